"""The index's folder while it is being changed: one writer at a time, and no stray file afterwards."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from medsift.errors import MedsiftError
from medsift.indexer.store import DATABASE, ROLES, Role, Store, database_errors

_LOCK = "writer.lock"


def new_file(folder: Path, role: Role) -> Path:
    return folder / f"{role}-{uuid.uuid4().hex[:16]}.arrays"


@contextmanager
def writing(folder: Path, create: bool = True) -> Iterator[Store]:
    """Opens an index for changes, making it if need be. A new index that is never committed is taken away."""
    if not create:
        Store.finished(folder).close()
    existed = folder.exists()
    if existed and not (folder / DATABASE).exists() and not _is_unused(folder):
        raise MedsiftError(f"{folder} exists and is not an index; give a new or empty folder as the index")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK, mode=0o600)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise MedsiftError(f"another process is writing to {folder}; wait for it to finish, then try again") from None
    try:
        if not (folder / DATABASE).exists():
            folder.chmod(0o700)
            (folder / DATABASE).touch(0o600)
        with database_errors(folder), closing(Store(folder)) as store:
            try:
                yield store
            finally:
                if store.version:
                    sweep(store)
                elif not existed:
                    store.close()
                    shutil.rmtree(folder)
    finally:
        lock.release()


def _is_unused(folder: Path) -> bool:
    return folder.is_dir() and all(path.name == _LOCK for path in folder.iterdir())


def sweep(store: Store) -> None:
    """Removes what the last commit does not list: merged files, and those of a run that failed or was killed."""
    listed = {path for role in ROLES for path, _ in store.files(role)}
    for pattern in (*(f"{role}-*.arrays" for role in ROLES), "tmp*.tmp"):
        for path in set(store.folder.glob(pattern)) - listed:
            path.unlink()
