"""Finds the built-in vocabulary in the cache, compiling it on first use."""

import gc
import hashlib
from pathlib import Path

from medsift.arrays import write_arrays
from medsift.ontology.cache import cache_folder
from medsift.ontology.tables import DATA


def builtin_path() -> Path:
    fingerprint = _fingerprint()
    path = cache_folder() / f"vocabulary-{fingerprint}.arrays"
    if not path.exists():
        _compile(path, fingerprint)
    return path


def _fingerprint() -> str:
    """A digest of the data and of the code that compiles it, so that no version number can be forgotten."""
    package = DATA.parent
    digest = hashlib.sha256()
    for path in sorted([*DATA.glob("*.tsv*"), *package.glob("*.py"), package.parent / "text" / "forms.py"]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _compile(path: Path, fingerprint: str) -> None:
    # Imported here because opening must be quick, and nearly always finds the file.
    from filelock import FileLock

    from medsift.ontology.compiler import compile_builtin

    with FileLock(path.with_name("vocabulary.lock")):
        if path.exists():
            return
        # The compiler makes a million objects and frees none: looking for garbage would double its time.
        gc.disable()
        try:
            write_arrays(path, compile_builtin(fingerprint))
        finally:
            gc.enable()
