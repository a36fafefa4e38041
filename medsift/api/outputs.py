"""Keeping an output from overwriting what cannot be made again."""

import hashlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from medsift.cohorts.export import KEY_HEADER
from medsift.errors import UsageError
from medsift.indexer.store import Store

_KEY_OPENING = ",".join(KEY_HEADER).encode("utf-8-sig")
_MOST_REMEMBERED = 1000


def _digest(path: Path) -> str:
    # A file's name may hold a patient's id, which erasure could not reach here.
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]


def remember_sources(store: Store, paths: Iterable[Path]) -> None:
    known = store.settings().get("sources", [])
    if (now := [*dict.fromkeys([*known, *map(_digest, paths)])][-_MOST_REMEMBERED:]) != known:
        with store.transaction():
            store.set("sources", now)


def check_output(output: Path | None, folder: Path, *inputs: Path | None) -> None:
    """`folder` is the index, and `inputs` are the other files that the command reads."""
    if output is None or not output.is_file():
        return
    with closing(Store.finished(folder)) as store, output.open("rb") as file:
        dangers = {
            "is read by this command": any(path and path.exists() and output.samefile(path) for path in inputs),
            "belongs to the index": folder.resolve() in output.resolve().parents,
            "is a file that was indexed": _digest(output) in store.settings().get("sources", []),
            "is the key to study ids": file.read(len(_KEY_OPENING)) == _KEY_OPENING,
        }
    for danger, holds in dangers.items():
        if holds:
            raise UsageError(f"{output} {danger}, and would be overwritten; give -o another name")
