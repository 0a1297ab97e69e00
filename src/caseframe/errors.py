"""The one exception that callers need to catch."""


class CaseframeError(Exception):
    """A fault in the user's input or set-up. The message names the cause and the remedy."""
