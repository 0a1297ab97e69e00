"""`CaseframeError` is the one exception that callers need to catch."""


class CaseframeError(Exception):
    """A fault in the user's input or set-up. The message names the cause and the remedy."""


class RecordError(CaseframeError):
    """A fault in one record or sentence of a corpus, which can be skipped."""
