"""Writes a tree in the query language, for a person to read and correct. Reading the text back gives the same tree."""

import datetime
import re

from medsift.annotator.annotations import STATUSES
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.filters import TEXT_COLUMNS, column_named, quote
from medsift.query.qualifiers import QUALIFIERS
from medsift.query.syntax import is_strict
from medsift.query.tags import INDEXED, MAJOR_FIELDS, TAGS, is_check_tag, named
from medsift.query.tree import After, And, AtLeast, Concept, Filter, Near, Node, Not, Or, Phrase, Same, Value, Where

# How tightly each form binds. An operand that binds less tightly than its place needs is put in brackets.
_CHAIN, _NEGATION, _TIMED, _NEAR, _EXCEPTED, _COMPARED, _TAGGED = range(7)
_EXPANSIONS = {"subtypes": "concept", "hierarchy": "mh", "none": "concept:noexp"}
_FIELD_TAGS = {TAGS[name].fields: name for name in ("ti", "ab", "tiab")}
_UNITS = {"document": "note", "visit": "visit"}


def to_text(node: Node, vocabulary: Vocabulary) -> str:
    text, binding = _write(node, vocabulary)
    # A lone phrase would pass for plain English, and [tw] changes nothing else.
    return text if is_strict(text) else f"{text}[tw]" if binding == _TAGGED else f"({text})[tw]"


def _operand(node: Node, least: int, vocabulary: Vocabulary) -> str:
    text, binding = _write(node, vocabulary)
    return text if binding >= least else f"({text})"


def _write(node: Node, vocabulary: Vocabulary) -> tuple[str, int]:
    match node:
        case Phrase(words):
            return f'"{" ".join(words)}"', _TAGGED
        case Concept(constraint=constraint) if constraint:
            return f"{quote(constraint)}[ecl]", _TAGGED
        case Concept(number, expansion, without):
            in_text = expansion == "hierarchy" and is_check_tag(number, vocabulary)
            text = _concept(number, "concept:exp" if in_text else _EXPANSIONS[expansion], vocabulary)
            if not without:
                return text, _TAGGED
            left_out = " OR ".join(_concept(each, "concept", vocabulary) for each in sorted(without))
            return f"{text} EXCEPT {left_out if len(without) == 1 else f'({left_out})'}", _EXCEPTED
        case Value(number, comparison, amount, also):
            bounds = [f"{sign} {_scalar(bound)}" for sign, bound in filter(None, ((comparison, amount), also))]
            return " ".join([_concept(number, "concept", vocabulary), *bounds]), _COMPARED
        case Filter():
            return _filter(node), _COMPARED
        case Near(parts):
            return f" {_near(node)} ".join(_operand(part, _EXCEPTED, vocabulary) for part in parts), _NEAR
        case Where():
            return _where(node, vocabulary), _TAGGED
        case Same(child, unit):
            return f"{_operand(child, _TAGGED, vocabulary)}[same {_UNITS[unit]}]", _TAGGED
        case AtLeast(child, count, unit):
            return (
                f"{_operand(child, _TAGGED, vocabulary)}[at least {count} {_UNITS[unit]}{'s' * (count > 1)}]",
                _TAGGED,
            )
        case After(later, earlier):
            return f" {_window(node)} ".join(_operand(part, _EXCEPTED, vocabulary) for part in (later, earlier)), _TIMED
        case Not(child):
            return f"NOT {_operand(child, _EXCEPTED, vocabulary)}", _NEGATION
        case And((Filter("age" | "date" as name, ">=", least), Filter(other, "<=", most))) if name == other:
            return f"{name}:{_scalar(least)}..{_scalar(most)}", _COMPARED
        case And(parts) | Or(parts):
            # Proximity and time need no brackets here, but they are easier to read with them.
            operands = [_operand(part, _NEGATION if isinstance(part, Not) else _EXCEPTED, vocabulary) for part in parts]
            return (" AND " if isinstance(node, And) else " OR ").join(operands), _CHAIN


def _concept(number: int, tag: str, vocabulary: Vocabulary) -> str:
    concept = vocabulary.concept(number)
    is_clear = named(concept.name, TAGS[tag.partition(":")[0]], vocabulary) == number
    return f"{quote(concept.name if is_clear else f'{concept.name} ({concept.key})')}[{tag}]"


def _scalar(value: str | float | datetime.date) -> str:
    return quote(value) if isinstance(value, str) else str(value).removesuffix(".0")


def _filter(node: Filter) -> str:
    name, value = node.name, node.value
    reserved = name in QUALIFIERS or column_named(name) != name or (name in TAGS and TAGS[name].column != name)
    if name in ("age", "date"):
        return (
            f"{name}{node.comparison.replace('=', ':') if node.comparison == '=' else node.comparison}{_scalar(value)}"
        )
    if re.fullmatch(r"[a-z]\w*", name) and not reserved and isinstance(value, str) and node.comparison == "=":
        bare = re.fullmatch(r"[\w*-]+", value) or (name in TEXT_COLUMNS and re.fullmatch(r"[\w*.-]+", value))
        return f"{name}:{value if bare else quote(value)}"
    return f"{quote(name)}[column] {node.comparison} {_scalar(value)}"


def _near(node: Near) -> str:
    usual = "clause" if node.gap is None else "field"
    options = [str(option) for option in (node.gap, node.scope) if option not in (None, usual)]
    return "/".join(["THEN" if node.ordered else "NEAR", *options])


def _window(node: After) -> str:
    if node.most is None:
        return f"AT LEAST {node.least} DAY{'S' * (node.least != 1)} AFTER" if node.least else "AFTER"
    if node.least == -node.most and node.most > 0:
        return f"WITHIN {node.most} DAYS OF"
    return f"WITHIN {f'{node.least}..' if node.least else ''}{node.most} DAYS AFTER"


def _where(node: Where, vocabulary: Vocabulary) -> str:
    child = node.child
    if node == Where(child, fields=node.fields):
        if isinstance(child, Phrase) and node.fields in _FIELD_TAGS:
            return f"{_write(child, vocabulary)[0]}[{_FIELD_TAGS[node.fields]}]"
        if isinstance(child, Concept) and child == Concept(child.number, "hierarchy") and node.fields == MAJOR_FIELDS:
            return _concept(child.number, "majr", vocabulary)
        if isinstance(child, Concept) and node.fields == INDEXED and is_check_tag(child.number, vocabulary):
            for tag, expansion in (("mh", "hierarchy"), ("mh:noexp", "none")):
                if child.expansion == expansion and not (child.without or child.constraint):
                    return _concept(child.number, tag, vocabulary)
    settings = []
    for name, attribute in QUALIFIERS.items():
        value = getattr(node, attribute)
        if isinstance(value, bool):
            settings.append("historical" if value else "current")
        elif value == frozenset(STATUSES):
            settings.append("status:any")
        elif value is not None:
            settings.append(f"{name}:{value if isinstance(value, str) else '|'.join(sorted(value))}")
    return _operand(child, _TAGGED, vocabulary) + (f"[{', '.join(settings)}]" if settings else "")
