"""Where medsift keeps what it can make again."""

import gc
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from medsift.arrays import Array, write_arrays

_KINDS = ("vocabulary", "annotator", "terminology", "merged")
_KEPT = 4  # of each kind
_IN_USE = 3600  # seconds


def cache_folder() -> Path:
    """`MEDSIFT_CACHE`, else the user's cache folder. It is made if need be."""
    folder = Path(os.environ.get("MEDSIFT_CACHE") or platformdirs.user_cache_dir("medsift")).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(name: str, make: Callable[[], Mapping[str, Array]]) -> Path:
    """The file of this name, made first if it is not there."""
    path = cache_folder() / f"{name}.arrays"
    if path.exists():
        with suppress(OSError):  # the cache may be read-only
            os.utime(path)
        return path
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            # A compiler makes millions of objects and frees few: looking for garbage would double its time.
            gc.disable()
            try:
                write_arrays(path, make())
            finally:
                gc.enable()
    gc.collect()
    prune(path.parent)
    return path


def prune(folder: Path) -> None:
    """Removes all but the last few used of each kind. An index has its own copies, so it loses nothing."""
    for kind in _KINDS:
        with suppress(OSError):  # another process is pruning, or has the file open
            used = {path: max(path.stat().st_atime, path.stat().st_mtime) for path in folder.glob(f"{kind}-*.arrays")}
            for path in sorted(used, key=used.__getitem__)[:-_KEPT]:
                if used[path] < time.time() - _IN_USE:
                    path.unlink()
                    path.with_suffix(".lock").unlink(missing_ok=True)
