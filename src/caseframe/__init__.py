"""caseframe"""
__version__ = "0.1.0"
from caseframe.errors import CaseframeError
from caseframe.extraction import extract
