"""NLM's PubMed XML: baseline and update files, efetch's answers, books, and the MedlineCitationSet of before 2017."""

from collections.abc import Iterator

from medsift.corpora import xml_stream
from medsift.corpora.document import Change, Removal
from medsift.corpora.literature.article import PMID, Article, heading, keyword
from medsift.corpora.literature.prose import plain
from medsift.corpora.literature.spellings import published, with_initials
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "BookDocument", *_DELETIONS)
_ROOTS = {*_RECORDS, "PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet"}
_WRAPPERS = frozenset(
    {"MedlineCitation", "Article", "Journal", "JournalIssue", "Pagination", "MedlineJournalInfo", "PubmedData"}
    | {"BookDocument", "PubmedBookData"}
)

_Parts = dict[str, list[Element]]


def recognises(source: Source, head: str, options: Options) -> bool:
    return xml_stream.root_name(head) in _ROOTS


def read(source: Source, options: Options) -> Iterator[Change | InputError]:
    for found in xml_stream.elements(source, *_RECORDS, concatenated=True):
        if isinstance(found, InputError):
            yield found
        elif found.element.tag in _DELETIONS:
            for pmid in map(plain, found.element):
                yield (
                    Removal(pmid, str(source.path), found.line, kind="article")
                    if PMID.fullmatch(pmid)
                    else _no_id(source, found.line)
                )
        else:
            article = _article(_parts(found.element, {}))
            yield article.record(source, found.line) if article.pmid else _no_id(source, found.line)


def _no_id(source: Source, line: int) -> InputError:
    return InputError(source.path, line, "the record has no PMID; export the file again")


def _parts(element: Element, parts: _Parts) -> _Parts:
    """The elements below the wrappers, by tag. One walk is several times quicker than a search for each field."""
    for child in element[:]:
        if (tag := child.tag) in _WRAPPERS:
            _parts(child, parts)
        else:
            parts.setdefault(tag, []).append(child)
    return parts


def _article(parts: _Parts) -> Article:
    def first(tag: str) -> str:
        return plain(parts[tag][0]) if tag in parts else ""

    def items(tag: str) -> list[Element]:
        holders = parts.get(tag, [])
        return list(holders[0][:]) if len(holders) == 1 else [item for holder in holders for item in holder]

    for book in parts.get("Book", ()):
        parts = _parts(book, {}) | parts  # a chapter's own fields go before its book's
    ids = {item.get("EIdType"): item.text for item in parts.get("ELocationID", ()) if item.get("ValidYN") != "N"}
    ids |= {item.get("IdType"): item.text for item in items("ArticleIdList")}
    # An abstract from elsewhere, or in another language, stands in only for a missing one.
    abstract = items("Abstract") or items("OtherAbstract")
    types = items("PublicationTypeList") or parts.get("PublicationType", [])
    lists = [each for each in parts.get("AuthorList", ()) if each.get("Type") != "editors"]
    return Article(
        pmid=first("PMID"),
        doi=ids.get("doi") or "",
        pmcid=ids.get("pmc") or "",
        title=first("ArticleTitle") or first("VernacularTitle") or first("BookTitle"),
        abstract="\n".join(filter(None, [_section(item) for item in abstract if item.tag == "AbstractText"])),
        date=published(" ".join([item.text or "" for item in items("PubDate")])),
        codes=[
            *[_heading(item) for item in items("MeshHeadingList") if len(item)],
            *[_substance(item[-1]) for item in items("ChemicalList") if len(item)],
            *map(_substance, items("SupplMeshList")),
            *map(keyword, filter(None, map(plain, items("KeywordList")))),
        ],
        authors=[_author(item) for each in lists for item in each[:] if item.get("ValidYN") != "N"],
        journal=first("Title") or first("BookTitle"),
        publication_types=[item.text for item in types if item.text],
        languages=[item.text for item in parts.get("Language", ()) if item.text],
        retracted=any(item.get("RefType") == "RetractionIn" for item in items("CommentsCorrectionsList")),
        from_pubmed=True,
        more={
            "journal_abbreviation": first("MedlineTA") or first("ISOAbbreviation"),
            "volume": first("Volume"),
            "issue": first("Issue"),
            "pages": first("MedlinePgn"),
        },
    )


def _section(element: Element) -> str:
    label, text = element.get("Label", "").strip(), plain(element)
    return f"{label}: {text}".rstrip() if label and label != "UNLABELLED" else text


def _heading(element: Element) -> str:
    descriptor, *qualifiers = element[:]
    name, major = descriptor.text or "", descriptor.get("MajorTopicYN") == "Y"
    for qualifier in qualifiers:
        name, major = f"{name}/{qualifier.text or ''}", major or qualifier.get("MajorTopicYN") == "Y"
    return heading(name, descriptor.get("UI", ""), major)


def _substance(name: Element) -> str:
    return heading(name.text or "", name.get("UI", ""))


def _author(element: Element) -> str:
    if len(element) > 2 and (initials := element[2]).tag == "Initials":  # after LastName and ForeName, as is usual
        return f"{element[0].text or ''} {initials.text or ''}".strip()
    given = element.findtext("Initials") or element.findtext("ForeName", "")
    return plain(element.find("CollectiveName")) or with_initials(element.findtext("LastName", ""), given)
