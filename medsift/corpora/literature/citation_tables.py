"""The CSV files of PubMed's and Embase's export menus."""

import re
from collections.abc import Iterator
from dataclasses import replace

from medsift.corpora import tables
from medsift.corpora.columns import bare
from medsift.corpora.document import Change
from medsift.corpora.literature.article import Article, keyword
from medsift.corpora.literature.spellings import author, languages, published
from medsift.corpora.rows import Options, Row
from medsift.corpora.source import Source
from medsift.errors import InputError

_HEADERS = ({"pmid", "title", "firstauthor", "journalbook"}, {"title", "authornames"}, {"title", "pui"})
_EMPTY = ("", "NA", "N/A", "n/a", "NaN", "nan")  # as R and pandas save a table again
_TERM = re.compile(r"(?:[^,(]|\([^()]*\)|\(|,(?! ))+")  # commas part them, but not inside brackets or `2,4`


def recognises(source: Source, head: str, options: Options) -> bool:
    if options.columns or head.lstrip().startswith(("{", "[", "<")):
        return False
    rows = (set(map(bare, re.split("[,;\t|]", line))) for line in head.splitlines()[: tables.TITLE_ROWS])
    return any(header <= row for row in rows for header in _HEADERS)


def read(source: Source, options: Options) -> Iterator[Change | InputError]:
    # Embase may give no id at all, so the title stands in for one while the header is looked for.
    options = replace(options, columns={"id": "title", "title": "title"}, on_layout=lambda *_: None)
    for row in tables.read(source, options):
        yield _article(row.values).record(source, row.line) if isinstance(row, Row) else row


def _article(values: dict[str, str]) -> Article:
    left = {bare(name): name for name in values}

    def take(*names: str) -> str:
        cells = [values[left.pop(name)].strip() for name in names if name in left]
        return next((cell for cell in cells if cell not in _EMPTY), "")

    terms = [take(name) for name in list(left) if name.startswith("emtree") or name == "authorkeywords"]
    # PubMed's `Eur J Med Genet. 2020 Feb;63(2)` has the month, which its column of years lacks.
    cited = re.search(r"\. ((?:19|20)\d\d[^;.:]*)", values.get(left.get("citation", ""), ""))
    dates = (cited[1] if cited else "", take("dateofpublication"), take("publicationyear"))
    return Article(
        pmid=take("pmid", "medlinepmid").removesuffix(".0"),
        own_id=take("pui"),
        doi=take("doi"),
        pmcid=take("pmcid"),
        title=take("title"),
        abstract=take("abstract"),
        date=next(filter(None, map(published, dates)), None),
        codes=[keyword(term.strip()) for cell in terms for term in _TERM.findall(cell) if term.strip()],
        authors=[author(name) for name in re.split(r",\s", take("authors", "authornames"))],
        journal=take("journalbook", "sourcetitle"),
        publication_types=[kind for kind in [take("publicationtype")] if kind],
        languages=languages([take("articlelanguage")]),
        more={"_".join(name.lower().split()): values[name].strip() for name in left.values()},
    )
