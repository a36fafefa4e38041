"""PubMed's field tags and ours: how a tag turns the text before it into a node."""

import datetime
import re
from dataclasses import dataclass, replace
from typing import Literal

from medsift.corpora.literature.spellings import table
from medsift.errors import QueryError
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.constraints import constraint_of
from medsift.query.filters import between, period
from medsift.query.shapes import DAYS, any_of, phrase_of
from medsift.query.tables import by_choice
from medsift.query.tree import Concept, Field, Filter, Near, Node, Or, Phrase, Where


@dataclass(frozen=True, slots=True)
class Tag:
    reads: Literal["words", "concept", "heading", "ecl", "substance", "subheading", "column", "date", "filter"]
    fields: frozenset[Field] | None = None
    expansion: Literal["subtypes", "hierarchy", "none"] = "none"
    column: str = ""
    gap: int | None = None


WORDS = Tag("words")
MAJOR_FIELDS: frozenset[Field] = frozenset({"title", "codes"})
INDEXED: frozenset[Field] = frozenset({"codes"})
_TAGS = {
    "tw|text word|all|all fields": WORDS,
    "ti|title": Tag("words", frozenset({"title"})),
    "ab|abstract": Tag("words", frozenset({"abstract"})),
    "tiab|title/abstract": Tag("words", frozenset({"title", "abstract"})),
    "concept": Tag("concept", expansion="subtypes"),
    "ecl": Tag("ecl"),
    "noexp": Tag("concept"),
    "mh|mesh|mesh terms": Tag("heading", expansion="hierarchy"),
    "majr|mesh major topic": Tag("heading", MAJOR_FIELDS, "hierarchy"),
    "nm|rn|supplementary concept": Tag("substance"),
    "sh|subheading|mesh subheading": Tag("subheading"),
    "au|author": Tag("column", column="authors"),
    "ta|journal": Tag("column", column="journal"),
    "pt|publication type": Tag("column", expansion="hierarchy", column="publication_types"),
    "la|lang|language": Tag("column", column="language"),
    "pmid|uid": Tag("column", column="id"),
    "doi": Tag("column", column="doi"),
    "filter": Tag("filter"),
    "dp|pdat|date - publication": Tag("date"),
}
TAGS = {name: tag for names, tag in _TAGS.items() for name in names.split("|")}

CONCEPT_ID = re.compile(r"(?i:mesh):[CDcd]\d+\S*|(?:ICD[A-Z\d-]+|[A-Z][A-Z\d_]+):\S+")
_RECENT = re.compile(r"last (\d{1,3}) (day|week|month|year)s?", re.IGNORECASE)
_NAME_AND_KEY = re.compile(r"(.*) \((\S+:.+)\)")
# MeSH has merged these three subheadings into one.
_IMAGING, _NOW_IMAGING = "diagnostic imaging", ("radiography", "radionuclide imaging", "ultrasonography")
_INITIALS = re.compile(r".* (?:[A-Z]{1,3}|[a-z]{1,2})")


def tag_named(text: str) -> Tag | None:
    """The tag written between square brackets, with its option: `mh:noexp`, `tiab:~3`."""
    name, _, option = (part.strip() for part in text.lower().partition(":"))
    tag = TAGS.get(name)
    if tag is None or not option:
        return tag
    if (tag.reads in ("concept", "heading", "subheading") or tag.expansion != "none") and option == "noexp":
        return replace(tag, expansion="none")
    if tag.reads == "concept" and option == "exp":
        return replace(tag, expansion="hierarchy")
    if tag.reads == "words" and re.fullmatch(r"~\s*\d{1,4}", option):
        return replace(tag, gap=int(option[1:]))
    raise QueryError(f"[{name}] has no option {option}; write [{name}] alone, [mh:noexp] or [tiab:~3]")


class UnknownConceptError(QueryError):
    pass


def tagged(text: str, tag: Tag, vocabulary: Vocabulary, notes: list[str]) -> Node:
    node: Node
    match tag.reads:
        case "column":
            narrower = _narrower_types(text, vocabulary) if tag.expansion == "hierarchy" else []
            return any_of(_column(tag.column, each) for each in (text.strip(), *narrower))
        case "filter":
            name, _, own = by_choice("pubmed_filters.tsv").get(re.sub(r"\W", "", text.lower()), "").partition("[")
            if not (meant := tag_named(own[:-1])):
                raise QueryError("this filter is not known; use one such as humans, english or review, or leave it out")
            return tagged(name, meant, vocabulary, notes)
        case "date" if recent := _RECENT.fullmatch(text.strip()):
            days = datetime.timedelta(int(recent[1]) * DAYS[recent[2].lower()])
            return Filter("date", ">=", datetime.date.today() - days)
        case "date":
            first, _, last = text.replace("..", ":").partition(":")
            return between("date", period(first.rstrip("*"))[0], period((last or first).rstrip("*"))[1])
        case "subheading":
            return _subheadings(text, notes)
        case "concept" | "heading":
            heading, slash, subheadings = text.partition("/")
            if slash and tag.reads == "heading" and named(text, tag, vocabulary) is None and not text.endswith(")"):
                return with_subheadings(tagged(heading, tag, vocabulary, notes), subheadings, notes)
            node = Concept(_concept(text, tag, vocabulary), tag.expansion)
            if tag.reads == "heading" and not tag.fields and is_check_tag(node.number, vocabulary):
                name = vocabulary.concept(node.number).name
                notes.append(f"{name} is a check tag, so it matches only articles that came with their MeSH headings.")
                return Where(node, fields=INDEXED)
        case "ecl":
            return constraint_of(text, vocabulary)
        case "substance":
            number = vocabulary.named(text)
            node = phrase_of(text) if number is None else Concept(number, "none")
        case "words":
            node = phrase = phrase_of(text)
            if tag.gap is not None and len(phrase.words) > 1:
                node = Near(tuple(Phrase((word,)) for word in phrase.words), tag.gap)
    return Where(node, fields=tag.fields) if tag.fields else node


def is_check_tag(number: int, vocabulary: Vocabulary) -> bool:
    """A paper on mice that speaks of human disease is not indexed under Humans."""
    return vocabulary.concept(number).key in by_choice("check_tags.tsv")


def _narrower_types(publication_type: str, vocabulary: Vocabulary) -> list[str]:
    number = vocabulary.heading(publication_type)
    if number is None or not any(tree.startswith("V") for tree in vocabulary.tree_numbers(number)):
        return []
    names = [vocabulary.concept(each).name.lower() for each in vocabulary.descendants(number)[0].tolist()]
    return [name for name in names if name != publication_type.strip().lower()]


def named(text: str, tag: Tag, vocabulary: Vocabulary) -> int | None:
    """A heading is the whole MeSH descriptor, where a concept may be one narrower sense of it."""
    number = vocabulary.heading(text) if tag.reads == "heading" else None
    return vocabulary.named(text) if number is None else number


def _concept(text: str, tag: Tag, vocabulary: Vocabulary) -> int:
    """By its name, its id, or both as in `Cold (MESH:D003139)`."""
    if (number := named(text, tag, vocabulary)) is not None:
        return number
    if CONCEPT_ID.fullmatch(text):
        number = vocabulary.number(text.upper() if text.lower().startswith("mesh:") else text)
        if number is None:
            raise QueryError(f"no concept has the id {text}; look it up with `medsift ontology find`")
        return number
    if (both := _NAME_AND_KEY.fullmatch(text)) and (number := vocabulary.number(both[2])) is not None:
        if both[1] != vocabulary.concept(number).name:
            raise QueryError(f"{both[2]} is {vocabulary.concept(number).name}; keep either the name or the id")
        return number
    raise UnknownConceptError(
        f'no concept is named "{text}"; look it up with `medsift ontology find`, or search for the words with [tw]'
    )


def with_subheadings(heading: Node, subheadings: str, notes: list[str]) -> Node:
    """The index keeps each indexed heading, with its subheadings, as one sentence."""
    return Near((heading, _subheadings(subheadings, notes)), scope="sentence")


def _subheadings(typed: str, notes: list[str]) -> Node:
    """Any of them, by name or by its two letters."""
    notes.append("A subheading matches only articles that came with their MeSH headings.")
    codes = table("subheadings.tsv") | {"US": "ultrasonography", "DG": _IMAGING}
    names = [codes.get(part.strip().upper(), part.strip().lower()) for part in typed.split(",")]
    names += [_IMAGING for name in names if name in _NOW_IMAGING]
    return Where(any_of(map(phrase_of, names)), fields=INDEXED)


def _column(column: str, text: str) -> Node:
    if column == "language":
        # MEDLINE's codes are the first three letters of a language's English name, with few exceptions.
        return Filter(column, "=", {"japanese": "jpn"}.get(text.lower(), text[:3] + "*"))
    if column != "authors" or "*" in text:
        return Filter(column, "=", text)
    name = " ".join(text.replace(",", " ").replace(".", "").split())
    if _INITIALS.fullmatch(name):
        return Filter(column, "=", f"{name}*")
    return Or((Filter(column, "=", name), Filter(column, "=", f"{name} *")))
