"""A file as characters: gzip and bzip2 undone, the encoding found, and line ends left as they are."""

import bz2
import codecs
import copy
import errno
import gzip
import io
import itertools
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, TextIO, cast

import charset_normalizer

from medsift.corpora.expansion import Allowance, Metered
from medsift.errors import InputError

StrPath = str | PathLike[str]

MAX_RECORD = 64_000_000  # characters in a line, a table's cell, a JSON object or a text file
TOO_LARGE = f"a record is longer than the limit of {MAX_RECORD:,} characters; split it"
UNDECODABLE = "some bytes do not fit the file's encoding; save the file as UTF-8"
DAMAGE = (EOFError, OSError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
DAMAGED = "the compressed data is cut short or damaged; copy it again"
SURROGATE = re.compile("[\ud800-\udfff]")

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]  # by preference, where the bytes fit several
_UTF8_SEQUENCE = re.compile(rb"(?:[\xc2-\xd1]|[\xe1-\xef][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf])[\x80-\xbf]")
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d1AY&SY")
_COMPRESSION_SUFFIX = re.compile(r"(?i)\.(gz|bz2)$")
_BLOCK = 1 << 16


def has_surrogates(text: str) -> bool:
    """Whether the text holds half of a UTF-16 pair, which is also how an undecodable byte is handed on."""
    # Encoding is many times faster than searching.
    return not text.isascii() and len(text.encode(errors="ignore")) != len(text.encode(errors="replace"))


class Source:
    """One file, on disk or in an archive, which may be read more than once."""

    __slots__ = ("_expanded", "_opener", "_raw", "_stored", "allowance", "depth", "name", "path")

    def __init__(
        self,
        path: Path,
        name: str = "",
        opener: Callable[[], IO[bytes]] | None = None,
        stored: int = 0,
        allowance: Allowance | None = None,
        depth: int = 0,
    ) -> None:
        self.path = path  # for messages: a member's continues its archive's, and cannot be opened
        self.name = name  # its path below the folder that the user named
        self.depth = depth  # the archives that it lies in
        self.allowance = allowance or Allowance(path)
        self._opener, self._stored, self._expanded = opener, stored, 0
        self._raw: IO[bytes] | None = None

    @property
    def suffix(self) -> str:
        return Path(_COMPRESSION_SUFFIX.sub("", self.path.name)).suffix.lower()

    @property
    def uncompressed_name(self) -> str:
        return _COMPRESSION_SUFFIX.sub("", self.name)

    def again(self) -> "Source":
        """The same file, for a second reading that leaves `position` alone."""
        return copy.copy(self)

    def size(self) -> int:
        return self._stored if self._opener else self.path.stat().st_size

    def position(self) -> int:
        """The bytes of the file that have been consumed, while it is being read."""
        return min(self._raw.tell(), self.size()) if self._raw and not self._raw.closed else 0

    def head(self) -> str:
        """The opening characters, by which a format is recognised."""
        with self.text(scan=False) as stream:
            return stream.read(_BLOCK // 4)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if not self._opener and not self.path.is_file():
            cause = "not a regular file; name a saved file" if self.path.exists() else "no such file or folder"
            raise InputError(self.path, None, cause)
        outer = self._raw
        try:
            with self._opener() if self._opener else self.path.open("rb", buffering=_BLOCK) as raw:
                self._raw = raw
                yield self._decompressed(raw)
        except PermissionError:
            raise InputError(self.path, None, "permission to read it is denied") from None
        except DAMAGE as error:
            if getattr(error, "errno", None) not in (None, errno.EINVAL):  # a damaged offset is an invalid seek
                raise  # the system's failure, not the file's
            raise InputError(self.path, None, DAMAGED) from None
        finally:
            self._raw = outer

    def _decompressed(self, raw: IO[bytes]) -> IO[bytes]:
        opening = raw.read(10)
        raw.seek(0)
        if not _COMPRESSED.match(opening):
            return raw
        stream = bz2.BZ2File(raw) if opening.startswith(b"BZ") else gzip.GzipFile(fileobj=raw, mode="rb")
        return io.BufferedReader(Metered(cast(IO[bytes], stream), self._reached))

    def _reached(self, position: int) -> None:
        self.allowance.spend(max(position - self._expanded, 0))
        self._expanded = max(position, self._expanded)

    @contextmanager
    def text(self, scan: bool = True) -> Iterator[TextIO]:
        """With `scan`, the encoding is judged at the first byte that is not ASCII, however far in that lies."""
        with self.binary() as stream:
            sample = _sample(stream, scan)
            stream.seek(0)
            try:
                yield io.TextIOWrapper(stream, _encoding(sample), errors="surrogateescape", newline="")
            except UnicodeError:
                raise InputError(self.path, None, UNDECODABLE) from None

    def lines(self, scan: bool = True) -> Iterator[str]:
        """Each line with its end. Damage that stops the reading is reported with the line that was reached."""
        number = 1
        try:
            with self.text(scan) as stream:
                while line := stream.readline(MAX_RECORD + 1):
                    if len(line) > MAX_RECORD:
                        raise InputError(self.path, number, TOO_LARGE)
                    yield line
                    number += 1
        except InputError as error:
            raise InputError(self.path, error.line or (number if number > 1 else None), error.cause) from None

    def whole(self) -> str:
        with self.text() as stream:
            text = stream.read(MAX_RECORD + 1)
        if len(text) > MAX_RECORD:
            raise InputError(self.path, None, TOO_LARGE)
        if has_surrogates(text):
            raise InputError(self.path, None, UNDECODABLE)
        return text


def _sample(stream: IO[bytes], scan: bool) -> bytes:
    sample, unbroken = stream.read(_BLOCK), 0
    # A line past the limit ends the reading anyway, so there is no use in looking beyond it.
    while scan and sample.isascii() and unbroken <= MAX_RECORD and (block := stream.read(_BLOCK)):
        sample, unbroken = block, 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return sample
    rest_of_character = itertools.takewhile(range(0x80, 0xC0).__contains__, stream.read(3))
    return sample + bytes(rest_of_character)


def _encoding(sample: bytes) -> str:
    # Damaged UTF-8 is valid Windows-1252, and must be reported instead of being read as nonsense.
    allowed = _ENCODINGS[:-1] if _UTF8_SEQUENCE.search(sample) else _ENCODINGS
    matches = charset_normalizer.from_bytes(sample, cp_isolation=allowed, threshold=float("inf"))
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return min(fitting, key=_ENCODINGS.index, default="utf_8").replace("utf_8", "utf_8_sig")
