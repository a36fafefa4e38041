"""What the two ICD readers share: a code's term, and lists of codes with their descriptions."""

import re
from collections.abc import Callable, Iterator

from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.loading.terminology import Term, unique

_OPTIONAL = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
# Circumstances, histories and external causes: they have codes, but are not diagnoses.
_NOT_A_DIAGNOSIS = re.compile(r"ICD9CM:[VE]|ICD10CM:[V-Z]")
_SAMPLE = 20


def icd_term(system: str, code: str, description: str, parent: str = "", included: tuple[str, ...] = ()) -> Term:
    """Words in brackets may be there or not: `Essential (primary) hypertension`."""
    key = f"{system}:{code}"
    term = Term(key, description, "procedure" if system == "ICD9PROC" else "problem")
    term.synonyms, term.entry_terms = (_OPTIONAL.sub("", description),), unique(_OPTIONAL.sub("", n) for n in included)
    term.is_a, term.codes = (f"{system}:{parent}",) if parent else (), (key,)
    term.matched = "-" not in code and not _NOT_A_DIAGNOSIS.match(key)
    return term


def is_list(head: str, shape: re.Pattern[str]) -> bool:
    lines = [line.rstrip() for line in head.splitlines()[:_SAMPLE] if line.strip()]
    return 2 * sum(shape.fullmatch(line) is not None for line in lines) > len(lines)


def listed_terms(source: Source, shape: re.Pattern[str], system: str, dotted: Callable[[str], str]) -> Iterator[Term]:
    """A code's parent is the longest listed code that it starts with."""
    described = {}
    for number, line in enumerate(map(str.rstrip, source.lines()), 1):
        if found := shape.fullmatch(line):
            described[found["code"]] = found["description"]
        elif line:
            raise InputError(source.path, number, "the line is not a code and its description; get the file again")
    for code, description in described.items():
        parent = next((code[:size] for size in range(len(code) - 1, 1, -1) if code[:size] in described), "")
        yield icd_term(system, dotted(code), description, dotted(parent))


def with_dot(code: str, place: int) -> str:
    return f"{code[:place]}.{code[place:]}" if len(code) > place and "-" not in code else code
