"""The mistakes that a user can mend. The command line prints each as one line, with no traceback."""

from os import PathLike


class MedsiftError(Exception):
    """The message names the cause and the remedy, and never quotes a patient's text."""


class UsageError(MedsiftError, ValueError):
    """An argument or option that cannot be right, whatever the data."""


class InputError(MedsiftError):
    """A file, or one record of it, that cannot be read."""

    def __init__(self, path: str | PathLike[str], line: int | None, cause: str) -> None:
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
        self.path, self.line, self.cause = path, line, cause


class QueryError(MedsiftError):
    """A query that cannot be run as written."""


class EncoderError(MedsiftError):
    """The model that makes vectors cannot be had."""
