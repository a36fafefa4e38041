"""The members of zip and tar archives as Sources. Nothing is unpacked to disk."""

import functools
import io
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO

from medsift.corpora.source import DAMAGE, DAMAGED, Source
from medsift.errors import InputError

MAX_MEMBERS = 1_000_000
MAX_DEPTH = 2  # an archive in an archive
MAX_INNER = 256_000_000  # bytes of an archive in an archive, which is held in memory

_HELD = 16_000_000  # a member of a tar up to this size is held while it is read, since going back in gzip is slow
_SUFFIX = re.compile(r"(?i)(?<=.)\.(zip|tgz|tar(\.gz|\.bz2)?)$")
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}


def _zip_file(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except (ValueError, NotImplementedError):
        raise zipfile.BadZipFile from None


class _Zip:
    def __init__(self, stream: IO[bytes]) -> None:
        self._zip = _zip_file(stream)

    def entries(self) -> Iterator[tuple[zipfile.ZipInfo, str, int, int]]:
        for info in sorted(self._zip.infolist(), key=lambda info: PurePosixPath(info.filename).parts):
            if not info.is_dir():
                yield info, info.filename, info.file_size, info.compress_size

    def open(self, info: zipfile.ZipInfo) -> IO[bytes]:
        # Python expands a whole block of the other methods at once, however large it turns out.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError
        return self._zip.open(info)


class _Tar:
    def __init__(self, stream: IO[bytes]) -> None:
        self._tar = tarfile.TarFile(fileobj=stream)
        self._stream = stream
        self._held: tuple[int, bytes] = (-1, b"")

    def entries(self) -> Iterator[tuple[tarfile.TarInfo, str, int, int]]:
        for info in self._tar:
            if info.size < 0:
                raise tarfile.ReadError  # which would have tarfile go round for ever
            if info.isfile():
                yield info, info.name, info.size, info.size
        self._stream.seek(self._tar.offset)
        if self._stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError  # tarfile takes a cut between members, or a damaged header, for the end

    def open(self, info: tarfile.TarInfo) -> IO[bytes]:
        member = self._tar.extractfile(info)
        assert member
        if info.size > _HELD:
            return member
        if self._held[0] != info.offset:
            self._held = (info.offset, member.read())
        return io.BytesIO(self._held[1])


def is_archive(source: Source) -> bool:
    """Word and Excel files are zips too: they are held to the limits, and then left to their own readers."""
    with source.binary() as stream:
        opening = stream.read(512)
        if not opening.startswith(b"PK\x03\x04"):
            return opening[257:262] == b"ustar" and b"\0" in opening
        with _zip_file(stream) as archive:
            if _OFFICE_PARTS.isdisjoint(archive.namelist()):
                return True
            source.allowance.spend(sum(info.file_size for info in archive.infolist()))
            return False


class Archives:
    """Keeps the last few archives of a run open, so that a member is reached without reading the directory again."""

    def __init__(self) -> None:
        self._open: dict[Source, tuple[_Zip | _Tar, ExitStack]] = {}

    def members(self, source: Source, named: bool) -> list[Source]:
        """An archive stands for a folder of its name, which the ids below it leave out if the user named it."""
        stem = _SUFFIX.sub("", source.path.name)
        folder = PurePosixPath() if named else PurePosixPath(source.name).with_name(stem)
        if source.depth >= MAX_DEPTH:
            raise InputError(source.path, None, f"archives are nested more than {MAX_DEPTH} deep; unpack the outer one")
        found, allowance = [], source.allowance
        try:
            archive = self._archive(source)
            for info, name, size, stored in archive.entries():
                allowance.members += 1
                if allowance.members > MAX_MEMBERS:
                    raise InputError(source.path, None, f"it holds more than {MAX_MEMBERS:,} files; unpack it")
                if isinstance(info, zipfile.ZipInfo) or info.issparse():  # a tar's other bytes were counted by its gzip
                    allowance.spend(size)
                inner = PurePosixPath(name.replace("\\", "/").lstrip("/"))
                below = (folder / inner.as_posix().removeprefix(f"{stem}/")).as_posix()
                opener = functools.partial(self._member, source, info)
                found.append(Source(Path(source.path, inner), below, opener, stored, allowance, source.depth + 1))
        except DAMAGE:
            raise InputError(source.path, None, DAMAGED) from None
        return found

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()

    def _member(self, source: Source, info: zipfile.ZipInfo | tarfile.TarInfo) -> IO[bytes]:
        try:
            return self._archive(source).open(info)  # type: ignore[arg-type]
        except NotImplementedError:
            raise InputError(source.path, None, "it is encrypted or compressed in an unusual way; unpack it") from None
        except ValueError:
            raise zipfile.BadZipFile from None

    def _archive(self, source: Source) -> _Zip | _Tar:
        if source not in self._open:
            with ExitStack() as stack:
                stream = stack.enter_context(source.binary())
                if source.depth:
                    stream = _in_memory(source, stream)
                zipped = stream.read(2) == b"PK"
                stream.seek(0)
                self._open[source] = (_Zip(stream) if zipped else _Tar(stream), stack.pop_all())
        self._open[source] = self._open.pop(source)  # the latest last
        if len(self._open) > MAX_DEPTH + 1:
            self._open.pop(next(iter(self._open)))[1].close()
        return self._open[source][0]


def _in_memory(source: Source, stream: IO[bytes]) -> IO[bytes]:
    held = io.BytesIO()
    while block := stream.read(1 << 20):
        held.write(block)
        if held.tell() > MAX_INNER:
            cause = f"an archive in an archive is larger than the limit of {MAX_INNER:,} bytes; unpack the outer one"
            raise InputError(source.path, None, cause)
    held.seek(0)
    return held
