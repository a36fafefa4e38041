"""The merged vocabulary in the cache.

Its file also holds the built-in vocabulary that it grew from and every loaded terminology's terms. So adding or
superseding one merges them all afresh, and needs none of the earlier files.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from medsift.arrays import Array, Strings, read_arrays
from medsift.errors import MedsiftError
from medsift.ontology.builtin import compiler_digest
from medsift.ontology.cache import cached
from medsift.ontology.loading.files import content_digest, read_terminologies
from medsift.ontology.loading.merge import merge
from medsift.ontology.loading.terminology import Terminology, read_stored, stored
from medsift.ontology.vocabulary import Vocabulary

_CORE = "core/"
_DATED = re.compile(r"(?:19|20)\d\d")


def merged_path(paths: Sequence[Path], base: Vocabulary) -> Path:
    arrays = dict(base.arrays)
    held = read_stored(arrays)
    wanted = _superseded(held, _newest(terminology for path in paths for terminology in _read(path)))
    if _identities(wanted) == _identities(held):
        return base.path
    core = {name.removeprefix(_CORE): array for name, array in arrays.items() if name.startswith(_CORE)} or arrays
    about = json.loads(Strings.read(core, "about")[0])
    fingerprint = _digest(about["fingerprint"], *_identities(wanted))

    def compile_merged() -> dict[str, Array]:
        sources = about["sources"] | {each.label.name: each.label.release for each in wanted}
        described = Strings.of([json.dumps({"fingerprint": fingerprint, "sources": sources})]).arrays("about")
        kept = {_CORE + name: array for name, array in core.items()} | stored(wanted)
        return merge(Vocabulary(base.path, core), wanted) | described | kept

    return cached(f"merged-{fingerprint}", compile_merged)


def _read(path: Path) -> list[Terminology]:
    """Naming the same release on every run costs only its digest."""
    file = cached(f"terminology-{_digest(content_digest(path))}", lambda: stored(read_terminologies(path)))
    return read_stored(read_arrays(file))


def _newest(given: Iterable[Terminology]) -> list[Terminology]:
    """Of each source, the parts of its latest release."""
    parts = list({_identities([each])[0]: each for each in given}.values())
    return [each for each in parts if not any(_is_older(each, other) for other in parts)]


def _superseded(held: list[Terminology], given: list[Terminology]) -> list[Terminology]:
    """A source keeps its place in the order, since the first to name a concept gives it its key."""
    for new, old in ((new, old) for new in given for old in held if _is_older(new, old)):
        name, release = new.label.name, new.label.release
        raise MedsiftError(
            f"{name} {release} is older than the loaded release, {old.label.release}; leave it out, or make a new index"
        )
    known = set(_identities(held))
    changed = {each.label.name for each in given if _identities([each])[0] not in known}
    names = dict.fromkeys(each.label.name for each in (*held, *given))
    return [each for name in names for each in (given if name in changed else held) if each.label.name == name]


def _is_older(one: Terminology, other: Terminology) -> bool:
    releases = one.label.release, other.label.release
    return one.label.name == other.label.name and all(map(_DATED.match, releases)) and releases[0] < releases[1]


def _identities(terminologies: Iterable[Terminology]) -> list[str]:
    return [f"{each.label.name} {each.label.release} {each.label.digest}" for each in terminologies]


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join((_code_digest(), *parts)).encode(errors="replace")).hexdigest()[:16]


@cache
def _code_digest() -> str:
    folder = Path(__file__).parent
    files = sorted([*folder.rglob("*.py"), *folder.rglob("*.tsv")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest() + compiler_digest()
