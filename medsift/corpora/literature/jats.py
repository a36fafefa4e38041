"""JATS and the older NLM journal tag sets: PubMed Central's full text, one article to a file or a set of them."""

import datetime
from collections.abc import Iterator

from medsift.corpora import xml_stream
from medsift.corpora.document import Record
from medsift.corpora.literature.article import PMID, Article, keyword, paragraphs, xml_articles
from medsift.corpora.literature.prose import all_plain, lines, plain
from medsift.corpora.literature.spellings import languages, published, with_initials
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

_META = "front/article-meta"
_TYPES = {
    "research-article": "Journal Article",
    "review-article": "Review",
    "case-report": "Case Reports",
    "correction": "Published Erratum",
    "retraction": "Retraction Notice",
    "abstract": "Meeting Abstract",
}
# As MEDLINE dates an article: by its issue, then by its appearance online.
_DATES = ("ppub", "epub-ppub", "epub", "pub", "", "collection")


def recognises(source: Source, head: str, options: Options) -> bool:
    root = xml_stream.root_name(head)
    return root == "pmc-articleset" or (root in ("article", "OAI-PMH") and "<front" in head)


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    return xml_articles(source, ["{*}article"], _article)


def _article(root: Element) -> Article:
    if namespace := root.tag.removesuffix("article"):
        for element in list(root.iter(f"{namespace}*")):
            element.tag = element.tag.removeprefix(namespace)
    ids = {each.get("pub-id-type"): plain(each) for each in root.iterfind(f"{_META}/article-id")}
    kind = root.get("article-type", "")
    people = root.xpath(f"{_META}/contrib-group/contrib[not(@contrib-type) or @contrib-type='author']")
    references = list(root.iterfind(".//ref-list/ref"))
    titles = all_plain(root, f"{_META}/title-group/article-title") + all_plain(root, f"{_META}/title-group/subtitle")
    return Article(
        pmid=pmid if PMID.fullmatch(pmid := ids.get("pmid", "")) else "",
        doi=ids.get("doi", ""),
        pmcid=ids.get("pmc") or ids.get("pmcid", ""),
        title=": ".join(titles),
        abstract=paragraphs(*map(lines, root.iterfind(f"{_META}/abstract"))),
        text=paragraphs(*map(lines, root.xpath("body | floats-group | floats-wrap | back/app-group | back/sec"))),
        date=_date(root),
        codes=[keyword(term) for term in all_plain(root, f"{_META}/kwd-group/kwd")],
        authors=[_person(each) for each in people],
        journal=plain(root.find("front/journal-meta//journal-title")),
        publication_types=[_TYPES.get(kind, kind.replace("-", " ").title())] if kind else [],
        languages=languages([root.get(xml_stream.LANGUAGE, "en")]),
        retracted=root.find(f"{_META}/related-article[@related-article-type='retraction-forward']") is not None,
        more={
            "journal_abbreviation": plain(root.find("front/journal-meta/journal-id[@journal-id-type='nlm-ta']")),
            "volume": plain(root.find(f"{_META}/volume")),
            "issue": plain(root.find(f"{_META}/issue")),
            "pages": "-".join(dict.fromkeys(map(plain, root.xpath(f"{_META}/fpage | {_META}/lpage")))),
            "sections": all_plain(root, "body/sec/title"),
            "references": [_reference(each) for each in references],
            "citations": [pmid for each in references for pmid in all_plain(each, ".//pub-id[@pub-id-type='pmid']")],
        },
    )


def _person(contributor: Element) -> str:
    if (group := contributor.find("collab")) is not None:
        return " ".join((group.text or "").split()) or plain(group)  # its members may be listed inside it
    return with_initials(plain(contributor.find(".//surname")), plain(contributor.find(".//given-names")))


def _date(root: Element) -> datetime.date | None:
    dates = {
        each.get("pub-type") or each.get("date-type", ""): date
        for each in reversed(root.findall(f"{_META}/pub-date"))
        if (date := published(" ".join(plain(each.find(part)) for part in ("year", "month", "season", "day"))))
    }
    return next((dates[kind] for kind in _DATES if kind in dates), None)


def _reference(reference: Element) -> str:
    """Its parts are often tagged with nothing between them."""
    return " ".join(" ".join(text for part in reference if part.tag != "label" for text in part.itertext()).split())
