"""The server's log, which says where something failed and never with what."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class Discreet(logging.Formatter):
    """Leaves out a record's arguments and an exception's message: either may quote a query or a note."""

    def format(self, record: logging.LogRecord) -> str:
        # Another library may have put the values into the message itself.
        said = record.msg if record.name.startswith("medsift.") else f"at {record.filename}, line {record.lineno}"
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {said}"]
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.walk_tb(error.__traceback__)
            lines += [f"  {frame.f_code.co_filename}:{line} in {frame.f_code.co_name}" for frame, line in frames]
            lines.append(f"  {type(error).__name__}")
        return "\n".join(lines)


@contextmanager
def discreet_logging() -> Iterator[None]:
    """Every library's log records, and Python's warnings, pass through the one formatter."""
    handler, root = logging.StreamHandler(sys.stderr), logging.getLogger()
    handler.setFormatter(Discreet())
    root.addHandler(handler)
    logging.captureWarnings(True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits for a thread
    try:
        yield
    finally:
        logging.captureWarnings(False)
        root.removeHandler(handler)
