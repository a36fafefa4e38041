"""MediaWiki's XML dumps: the latest revision of each article, with its categories."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from medsift.corpora import xml_stream
from medsift.corpora.document import Record
from medsift.corpora.literature.article import Article
from medsift.corpora.literature.prose import plain
from medsift.corpora.literature.spellings import languages, published
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

MAX_PAGE = 2_100_000  # characters; MediaWiki itself saves no more than 2 MiB
MAX_OPEN = 500  # templates, links, tables or tags at once: the parser reads the rest of the page again for each

_CATEGORY, _FILE = "14", "6"  # namespaces, which each wiki names in its own language
_UNSEEN = frozenset({"ref", "references", "gallery", "imagemap", "timeline", "math", "score", "includeonly"})
_AROUND = {"br": "\n", "tr": "\n", "td": " ", "th": " ", "li": "\n", "dd": " ", "div": "\n"}
_BRACKET = re.compile(
    r"(\{\{|\[\[|\{\||<(?!(?:br|hr|li|t[dhr]|d[dt])\b)[a-z][^<>]*+(?<!/)>)|\}\}|\]\]|\|\}|</[a-z]", re.I
)
_SECTION = "\0"  # XML cannot hold it


def recognises(source: Source, head: str, options: Options) -> bool:
    return xml_stream.root_name(head) == "mediawiki"


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    wiki = _Wiki()
    for found in xml_stream.elements(source, "{*}siteinfo", "{*}page"):
        if isinstance(found, InputError):
            yield found
        elif found.element.tag.endswith("siteinfo"):
            wiki.learn(found.element)
        elif found.element.findtext("{*}ns", "0") == "0" and found.element.find("{*}redirect") is None:
            try:
                yield wiki.article(found.element).record(source, found.line)
            except ValueError as error:
                yield InputError(source.path, found.line, str(error))


class _Wiki:
    def __init__(self) -> None:
        self._name, self._language = "wiki", ""
        self._namespaces = {"category": _CATEGORY, "file": _FILE, "image": _FILE}

    def learn(self, site: Element) -> None:
        self._name = plain(site.find("{*}dbname")) or self._name
        self._language = site.getparent().get(xml_stream.LANGUAGE, "")
        self._namespaces |= {plain(each).lower(): each.get("key") for each in site.iterfind("*/{*}namespace")}

    def article(self, page: Element) -> Article:
        import mwparserfromhell

        latest = max(page.iterfind("{*}revision"), key=lambda each: each.findtext("{*}timestamp", ""), default=page)
        markup, title = latest.findtext("{*}text", ""), plain(page.find("{*}title"))
        if len(markup) > MAX_PAGE:
            raise ValueError(f"the page is longer than the limit of {MAX_PAGE:,} characters; split it")
        if _most_open(markup) > MAX_OPEN:
            raise ValueError(f"the page's markup is nested more than {MAX_OPEN} deep, or is not closed; mend it")
        categories: list[str] = []
        try:
            # Editors leave quote marks unpaired, which would hide the markup after them from the parser.
            text = self._text(mwparserfromhell.parse(markup, skip_style_tags=True), categories)
        except RecursionError:
            raise ValueError("the page's markup is nested too deeply; mend it") from None
        lead, _, body = re.sub(r"''+|__[A-Z]+__", "", text).partition(_SECTION)
        return Article(
            own_id=f"{self._name}:{plain(page.find('{*}id')) or title}",  # a bare number would be taken for a PMID
            title=title,
            abstract=_tidy(lead),
            text=_tidy(body),
            date=published(latest.findtext("{*}timestamp", "")),
            type="wiki page",
            languages=languages([self._language]),
            more={"categories": list(dict.fromkeys(categories))},
        )

    def _text(self, code: Any, categories: list[str]) -> str:
        """The library's own stripping keeps footnotes, captions' settings and categories in the prose."""
        return "" if code is None else "".join(self._node(node, categories) for node in code.nodes)

    def _node(self, node: Any, categories: list[str]) -> str:
        match type(node).__name__:
            case "Text":
                return str(node)
            case "HTMLEntity":
                return "".join(filter(str.isprintable, node.normalize())) or " "
            case "Heading":
                return _SECTION + self._text(node.title, categories)
            case "ExternalLink":
                return self._text(node.title, categories)
            case "Tag" if (name := str(node.tag).lower()) not in _UNSEEN:
                return _AROUND.get(name, "") + self._text(node.contents, categories)
            case "Template" if str(node.name).strip().lower() in ("convert", "cvt", "nowrap"):
                return " ".join(self._text(each.value, categories) for each in node.params[:2] if not each.showkey)
            case "Wikilink":
                prefix, colon, name = str(node.title).partition(":")
                namespace = self._namespaces.get(prefix.strip().lower()) if colon else None
                if namespace == _CATEGORY:
                    categories.append(" ".join(name.replace("_", " ").split()))
                return "" if namespace in (_CATEGORY, _FILE) else self._text(node.text or node.title, categories)
        return ""


def _most_open(markup: str) -> int:
    steps = (1 if found[1] else -1 for found in _BRACKET.finditer(markup))
    return max(itertools.accumulate(steps, lambda depth, step: max(depth + step, 0), initial=0))


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.replace(_SECTION, "\n").splitlines())))
