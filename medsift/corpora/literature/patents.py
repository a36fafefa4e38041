"""USPTO's full-text grants and applications from 2005 on. A weekly file is one XML document after another."""

import re
from collections.abc import Iterator

from medsift.corpora import xml_stream
from medsift.corpora.document import Record
from medsift.corpora.literature.article import Article, paragraphs, xml_articles
from medsift.corpora.literature.prose import all_plain, lines, plain
from medsift.corpora.literature.spellings import languages, published, with_initials
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

_TYPES = {"us-patent-grant": "patent", "us-patent-application": "patent application"}
_INVENTORS = "*/inventors/inventor | parties/applicants/applicant[@app-type='applicant-inventor']"
_PRIORITIES = (
    "priority-claims/priority-claim | us-related-documents/us-provisional-application/document-id"
    " | us-related-documents/*/relation/parent-doc/document-id | pct-or-regional-filing-data/document-id"
)
_OLD_IPC = re.compile(r"([A-H]\d\d[A-Z])[ 0]*(\d+)/(\d+)")


def recognises(source: Source, head: str, options: Options) -> bool:
    return xml_stream.root_name(head) in _TYPES


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    return xml_articles(source, list(_TYPES), _article, concatenated=True)


def _article(root: Element) -> Article:
    front = next(root.iterchildren("us-bibliographic-data-grant", "us-bibliographic-data-application"), root)
    if (publication := front.find("publication-reference/document-id")) is None:
        return Article()
    priorities, filed = front.xpath(_PRIORITIES), _day(front.find("application-reference/document-id/date"))
    claims = root.findall("claims/claim")
    return Article(
        own_id=_number(publication),
        title=plain(front.find("invention-title")),
        abstract=lines(root.find("abstract")),
        text=paragraphs("\n".join(["Claims", *map(plain, claims)]) if claims else "", lines(root.find("description"))),
        date=published(plain(publication.find("date"))),
        type=_TYPES[root.tag],
        authors=[_name(each) for each in front.xpath(_INVENTORS)],
        languages=languages([root.get("lang", "")]),
        more={
            "application_number": plain(front.find("application-reference/document-id/doc-number")),
            "filing_date": filed,
            "priority_date": min(filter(None, [filed, *(_day(each.find("date")) for each in priorities)]), default=""),
            "priorities": list(dict.fromkeys(_number(each, kind=False) for each in priorities)),
            "assignees": [_name(each) for each in front.iterfind("assignees/assignee")],
            "claims": len(claims),
            "cpc": _classes(front, "classifications-cpc//classification-cpc"),
            "ipc": _classes(front, "classifications-ipcr/classification-ipcr") or _old_classes(front),
            "us_classes": [plain(each) for each in front.xpath("classification-national/*[contains(name(), 'class')]")],
            "citations": [_number(each) for each in front.iterfind("*/*/patcit/document-id")],
            "references": all_plain(front, "*/*/nplcit/othercit"),
        },
    )


def _number(document: Element, kind: bool = True) -> str:
    """`US7272630B2`. A patent pads its own number with zeros, and cites an application's with a slash."""
    country, number = plain(document.find("country")), plain(document.find("doc-number"))
    if country == "US" and kind:
        number = re.sub(r"^([A-Z]*)0+", r"\1", re.sub(r"[/,. ]", "", number))
    prefix = "" if number.startswith((country, "PCT")) else country
    return f"{prefix}{number}{plain(document.find('kind')) if kind else ''}" if number else ""


def _day(element: Element | None) -> str:
    return date.isoformat() if (date := published(plain(element))) else ""


def _name(party: Element) -> str:
    given = f"{plain(party.find('.//first-name'))} {plain(party.find('.//middle-name'))}"
    return plain(party.find(".//orgname")) or with_initials(plain(party.find(".//last-name")), given)


def _classes(front: Element, path: str) -> list[str]:
    parts = ("section", "class", "subclass", "main-group", "subgroup")
    symbols = ("{}{}{}{}/{}".format(*(plain(each.find(part)) for part in parts)) for each in front.iterfind(path))
    return list(dict.fromkeys(symbols))


def _old_classes(front: Element) -> list[str]:
    """Until 2006 a symbol was one padded string, `A61B005/00`."""
    return ["{}{}/{}".format(*parts) for parts in _OLD_IPC.findall(" ".join(all_plain(front, "classification-ipc/*")))]
