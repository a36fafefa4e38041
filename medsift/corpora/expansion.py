"""How far a compressed file may expand, counted as it is read."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from medsift.errors import InputError

MAX_RATIO = 200  # text shrinks to a fifth, and the most repetitive XML to about a fiftieth
ALWAYS_ALLOWED = 256_000_000  # bytes, whatever the ratio


@dataclass(slots=True)
class Allowance:
    """Shared by everything inside one file on disk, so that nesting does not multiply it."""

    path: Path
    spent: int = 0
    members: int = 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > ALWAYS_ALLOWED and self.spent > MAX_RATIO * self.path.stat().st_size:
            cause = f"it expands to more than the limit of {MAX_RATIO} times its size; if that is right, unpack it"
            raise InputError(self.path, None, cause)


class Metered(io.RawIOBase):
    """A decompressed stream that reports each position that it reaches."""

    def __init__(self, stream: IO[bytes], reached: Callable[[int], None]) -> None:
        self._stream, self._reached = stream, reached

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._reached(self._stream.tell())
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET:
            self._reached(offset)  # beforehand, since seeking forwards decompresses all that lies between
        return self._stream.seek(offset, whence)
