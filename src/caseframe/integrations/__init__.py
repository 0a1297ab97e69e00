"""caseframe inside other programs."""
