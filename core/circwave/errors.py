class CircWaveError(Exception):
    """A fault that the user can act on. Its text is a sentence naming the file and the cause."""


class Cancelled(CircWaveError):
    """The user stopped work that has no partial result."""
