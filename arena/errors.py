"""The errors that a user's mistake can cause. The command line prints these without a traceback."""


class ArenaError(Exception):
    """Something was asked that cannot be done; the message says why."""


class DataError(ArenaError, ValueError):
    """A file or an object is not valid. The message names the source, the entry and the field."""


class MissingExtraError(ArenaError):
    """A feature needs packages that are not installed by default."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra: in the checkout, run pip install ".[{extra}]"'
        )
