"""What can go wrong in reading a print."""


class PoorPrint(ValueError):
    """This one print can't be used. The message is a sentence that names the cause and never quotes the value."""


class MissingExtra(RuntimeError):
    """Fingerprint images need libraries that aren't installed."""

    def __init__(
        self,
        message: str = 'Fingerprint images need the `fingerprint` extra: run pip install ".[fingerprint]" '
        "in the clone. Minutiae records work without it.",
    ) -> None:
        super().__init__(message)
