"""The wanted statements of an RDF file. Only the file is read: no import, context, DTD or external entity."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, Self

from medsift.corpora.source import Source
from medsift.corpora.xml_stream import root_name
from medsift.errors import InputError

Statements = dict[str, defaultdict[str, list[str]]]  # subject -> predicate's local name -> objects

_N_TRIPLES = re.compile(r"(?:\s*#.*\n)*\s*(?:<[^<>\s]+>|_:\S+)\s+<[^<>\s]+>\s.*\.\s*$", re.MULTILINE)
_TURTLE = re.compile(r"(?:\s*#.*\n)*\s*@?(?:prefix|base)\s+(?:\S*:\s*)?<", re.IGNORECASE)
_PREDICATE = re.compile(r"\S+\s+<[^<>\s]*[/#]([^/#<>\s]+)>\s.*\.$")


def syntax_of(source: Source, head: str) -> str:
    if root_name(head) == "RDF":
        return "xml"
    if _TURTLE.match(head) or (source.suffix == ".ttl" and head.strip()):
        return "turtle"
    return "nt" if _N_TRIPLES.match(head) else ""


def local_name(iri: str) -> str:
    return iri[max(iri.rfind("/"), iri.rfind("#")) + 1 :]


def read_statements(source: Source, predicates: Collection[str]) -> Statements:
    """Text in other languages than English is left out."""
    from rdflib import Graph

    statements: Statements = {}

    class Sink(Graph):
        """Keeps strings, which take a fraction of the memory of a graph."""

        def add(self, triple: tuple[Any, Any, Any]) -> Self:
            subject, predicate, value = triple
            name = local_name(predicate)
            if name in predicates and (getattr(value, "language", None) or "en").lower().startswith("en"):
                statements.setdefault(str(subject), defaultdict(list))[name].append(" ".join(value.split()))
            return self

    syntax = syntax_of(source, source.head())
    if syntax == "nt":
        _parse_lines(source, Sink(), predicates)
    else:
        _parse(source, Sink(), syntax)
    return statements


def _parse_lines(source: Source, sink: Any, predicates: Collection[str]) -> None:
    """Most lines of a large file are unwanted, and rdflib is slow."""
    from rdflib.exceptions import ParserError
    from rdflib.plugins.parsers.ntriples import NTGraphSink, W3CNTriplesParser

    parser = W3CNTriplesParser(NTGraphSink(sink))
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if not (found := _PREDICATE.match(line)) or found[1] in predicates:
            parser.line = line
            try:
                parser.parseline()
            except (ParserError, ValueError):
                raise InputError(source.path, number, "the line is not a triple; get the file again") from None


def _parse(source: Source, sink: Any, syntax: str) -> None:
    from xml.sax import SAXParseException

    from rdflib.exceptions import ParserError
    from rdflib.parser import InputSource
    from rdflib.plugins.parsers.notation3 import BadSyntax

    with source.binary() as stream:
        # A stream with no address, so that nothing is looked for beside it.
        given = InputSource()
        given.setByteStream(stream)
        try:
            sink.parse(given, format=syntax, publicID="urn:medsift:/")
        except SAXParseException as error:
            cause = f"the XML is malformed ({error.getMessage()}); export it again"
            raise InputError(source.path, error.getLineNumber(), cause) from None
        except BadSyntax as error:
            raise InputError(source.path, error.lines + 1, "the Turtle is malformed; export it again") from None
        except (ParserError, ValueError, LookupError, AssertionError, AttributeError, RecursionError) as error:
            place = re.search(r":(\d+):\d+: ", str(error))
            cause = "the RDF is malformed or cut short; export it again"
            raise InputError(source.path, int(place[1]) if place else None, cause) from None
