"""Finds the built-in vocabulary in the cache, compiling it on first use."""

import hashlib
from pathlib import Path

from medsift.arrays import Array
from medsift.ontology.cache import cached
from medsift.ontology.tables import DATA

_ONLY_READING = {"builtin", "cache", "download", "ecl", "finder", "hierarchy", "listing", "vocabulary"}


def builtin_path() -> Path:
    # Of the data and of the code that compiles it, so that no version number can be forgotten.
    data = b"".join(path.read_bytes() for path in sorted(DATA.glob("*.tsv*")))
    fingerprint = hashlib.sha256(compiler_digest().encode() + data).hexdigest()[:16]
    return cached(f"vocabulary-{fingerprint}", lambda: _compile(fingerprint))


def compiler_digest() -> str:
    package = DATA.parent
    code = [path for path in sorted(package.glob("*.py")) if path.stem not in _ONLY_READING]
    files = [*code, package.parent / "text" / "forms.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _compile(fingerprint: str) -> dict[str, Array]:
    # Imported here because opening must be quick, and nearly always finds the file.
    from medsift.ontology.compiler import compile_builtin

    return compile_builtin(fingerprint)
