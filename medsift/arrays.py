"""Named arrays in one immutable, memory-mapped file: how vocabularies, segments and vectors are stored."""

import bisect
import json
import mmap
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from medsift.errors import MedsiftError
from medsift.files import replacing

Array = NDArray[Any]

_MAGIC = b"medsift\x01"
_ALIGNMENT = 64
_CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any data followed by its own


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    table, offset = {}, 0
    for name, array in arrays.items():
        table[name] = (dtype_to_descr(array.dtype), array.shape, offset)
        offset += _aligned(array.nbytes)
    header = json.dumps(table).encode()
    pieces = [np.frombuffer(_MAGIC + len(header).to_bytes(8, "little") + header, np.uint8), *arrays.values()]
    with replacing(path) as temporary, temporary.open("wb") as file:
        checksum = 0
        for array in pieces:
            for data in (
                np.ascontiguousarray(array).reshape(-1).view(np.uint8).data,
                bytes(-array.nbytes % _ALIGNMENT),
            ):
                file.write(data)
                checksum = zlib.crc32(data, checksum)
        file.write(checksum.to_bytes(4, "little"))


def is_intact(path: Path) -> bool:
    """Reads the whole file, which ends with its own checksum."""
    if not path.is_file():
        return False
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            checksum = zlib.crc32(block, checksum)
    return checksum == _CRC_RESIDUE and path.stat().st_size > _ALIGNMENT


def read_arrays(path: Path) -> dict[str, Array]:
    """Read-only views of the file, which stay valid after it is unlinked."""
    try:
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if memory[:8] != _MAGIC:
            raise ValueError("not an array file")
        header_end = 16 + int.from_bytes(memory[8:16], "little")
        return {
            name: np.ndarray(shape, descr_to_dtype(descr), memory, _aligned(header_end) + offset)
            for name, (descr, shape, offset) in json.loads(memory[16:header_end]).items()
        }
    except (ValueError, TypeError) as error:
        raise MedsiftError(
            f"{path} is damaged; if it is part of an index, mend it with medsift check, or else delete it"
        ) from error


def offsets_of(sizes: Iterable[int] | Array) -> Array:
    """Where each of several consecutive runs starts, followed by where the last one ends."""
    counts = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.int64)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def distinct(numbers: Array) -> Array:
    """Sorted. Several times quicker than `np.unique`, which hashes."""
    ordered = np.sort(numbers)
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered.compress(first)


def ranges(starts: Array, stops: Array) -> Array:
    """`arange(start, stop)` for each pair, joined."""
    sizes = stops - starts
    offsets = offsets_of(sizes)
    joined: Array = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
    return joined


@dataclass(frozen=True, slots=True)
class Strings:
    """A list of strings as two arrays, so that it opens without being read. No string may hold a NUL."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        data = np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8)
        return cls(data, np.concatenate(([0], np.flatnonzero(data == 0) + 1)).astype(np.uint32))

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Strings":
        return cls(arrays[f"{name}.data"], arrays[f"{name}.offsets"])

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.data": self.data, f"{name}.offsets": self.offsets}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self.data.data[self.offsets.item(number) : self.offsets.item(number + 1) - 1], "utf-8")

    def tolist(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]

    def bisect(self, string: str) -> int:
        """Where `string` is, or would be, if the list is sorted."""
        return bisect.bisect_left(range(len(self)), string, key=self.__getitem__)
