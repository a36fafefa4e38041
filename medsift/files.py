"""Writing a file so that it appears whole or not at all, and only its owner can read it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from medsift.errors import MedsiftError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary file to write, which takes the place of `path` if all goes well."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    except OSError as error:
        raise MedsiftError(f"{path} cannot be written: {error.strerror}") from error
    temporary = Path(name)
    try:
        try:
            yield temporary
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
