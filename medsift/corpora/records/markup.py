"""HTML, CDA narrative and RTF as the text that a reader would see, laid out so that sentences and rows stay apart."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree
from striprtf.striprtf import rtf_to_text

from medsift.corpora.xml_stream import MAX_TAGS

RTF = re.compile(r"\s*\{\\rtf")
HTML_PAGE = re.compile(r"(?is)\s*(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*+<(!doctype\s+html|html|head|body)[\s>]")

# Only a page, a closing tag or a break shows markup: "BP <120", "<p 0.05" and "<NAME>" are a clinician's own text.
_EVIDENCE = re.compile(r"(?i)</(html|body|p|div|span|b|i|u|em|strong|font|li|[ou]l|td|tr|table|h[1-6]|pre)>|<br\s*/?>")
_TAG_NAMES = (
    "a abbr address article aside b big blockquote body br caption center cite code col colgroup dd del div dl dt em "
    "font footer h[1-6] head header hr html i img ins label li link main mark meta nav ol p pre s script section small "
    r"span strike strong style sub sup table tbody td tfoot th thead title tr tt u ul \w+:\w+"
)
_NOT_A_TAG = re.compile(rf"(?i)<(?![!?]|/?(?:{_TAG_NAMES.replace(' ', '|')})(?:\s*/?>|\s+[\w:-]+\s*=))")
_STRUCTURE = re.compile(r"(?i)<(html|body|p|div|br|li|tr)\b")

# What stands before and after each block. CDA's names for them are `paragraph`, `list` and `item`.
_LINE = "address article blockquote caption dd div dl dt footer header hr list ol paragraph pre section table ul"
_AROUND = {
    **dict.fromkeys(_LINE.split(), ("\n", "\n")),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), ("\n\n", "\n")),
    **dict.fromkeys(("li", "item"), ("\n- ", "\n")),
    "p": ("\n\n", "\n\n"),
    "footnote": (" (", ")"),
    "sup": ("^", ""),  # or 10 to the 9th would read as 109
}
# Struck text has been retracted.
_UNSEEN = frozenset({"comment", "head", "script", "style", "template", "del", "s", "strike"})
_BREAK, _INDENT = "\x00", "\x01"  # kept apart from the white space that is merged; no parsed text holds either
_RTF_GROUP = re.compile(r"(?<!\\)\{((?:\\[a-z]++-?\d*+\s?)++)([^{}]*+)(?<!\\)\}")
_GAP = re.compile(r"[ \n]+")


def decoded(text: str) -> str:
    """A cell's text, with RTF or HTML undone if that is what it holds. Raises ValueError for damaged markup."""
    if RTF.match(text):
        return rtf_text(text)
    if "<" in text and (HTML_PAGE.match(text) or _EVIDENCE.search(text)):
        # A plain note with a bold word in it has line ends that matter.
        escaped = _NOT_A_TAG.sub("&lt;", text)
        return html_text(escaped if _STRUCTURE.search(escaped) else f"<pre>{escaped}</pre>")
    return text


def rtf_text(rtf: str) -> str:
    braces = re.sub(r"\\[\\{}]", "", rtf)
    if braces.count("{") > braces.count("}") and "\\bin" not in rtf:
        raise ValueError("the RTF is cut short; export the whole note")
    shown = _RTF_GROUP.sub(lambda group: group[0] if _is_shown(group[1], group[2]) else "", rtf.lstrip())
    try:
        # The library would add each link's address, and with it any text between two links.
        text: str = rtf_to_text(shown.replace("HYPERLINK ", "LINK "), errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, OverflowError):
        raise ValueError("the RTF is damaged; export the note again") from None
    # RTF spells a character beyond the first 65,536 as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _is_shown(formatting: str, content: str) -> bool:
    retracted = re.search(r"\\(deleted|strike|v)(1?\b)", formatting)
    return not retracted or re.search(rf"\\({retracted[1]}0|plain)\b", content) is not None


def html_text(html: str) -> str:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(re.sub("[\x00\x01]", " ", html).encode(errors="replace") or b" ", parser)
    try:
        if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
            raise RecursionError  # the parser gave up, and would drop the rest unsaid
        return "" if root is None else tree_text(root)
    except RecursionError:
        raise ValueError("the HTML is nested too deeply; save it as plain text") from None


def tree_text(element: Any) -> str:
    """The text of parsed HTML or of a CDA narrative block."""
    text = _GAP.sub(lambda gap: "\n\n" if "\n\n" in gap[0] else "\n" if "\n" in gap[0] else " ", _inner(element))
    text = re.sub(f" ?{_BREAK}[ \n]?", "\n", text).replace(_INDENT, " ")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def table_row(cells: list[str]) -> str:
    """Empty cells are kept, so that a value can still be matched with its column."""
    return f"| {' | '.join(' '.join(cell.split()) for cell in cells)} |" if "".join(cells).strip() else ""


def titled(title: str, parts: Iterable[str]) -> str:
    """A section of a structured document, or nothing if it is empty."""
    # In capitals and with a colon, a title closes the section before it even if the annotator does not know it.
    heading = f"{' '.join(title.split()).rstrip(':').upper()}:\n" if title.strip() else ""
    # A blank line would end a family history or a list of allergies early.
    body = "\n".join(filter(None, parts)).replace("\n\n", "\n")
    return heading + body if body else ""


def parsed_xml(content: bytes) -> Any:
    """XML that is already in memory, with no entity or network."""
    if content.count(b"<") > MAX_TAGS:
        raise ValueError(f"the XML has more than the limit of {MAX_TAGS:,} tags; split it")
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise ValueError("the XML inside it is cut short or damaged; export it again") from None


def local_name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2]) if isinstance(element.tag, str) else "comment"


def _inner(element: Any, preformatted: bool = False) -> str:
    def run(text: str | None) -> str:
        if preformatted:
            return re.sub(r"\r\n?|\n", _BREAK, text or "").replace(" ", _INDENT)
        return re.sub(r"\s+", " ", text or "")

    parts = [run(element.text)]
    for child in element:
        piece = _outer(child, preformatted)
        # Two blocks in a row share one line end.
        if piece.startswith("\n") and parts[-1].rstrip(" ").endswith("\n") and not piece.startswith("\n\n"):
            piece = piece[1:]
        parts += [piece] if piece else []
        tail = run(child.tail)
        parts += [tail] if tail.strip(" ") or (tail and not parts[-1].endswith("\n")) else []
    return "".join(parts)


def _outer(element: Any, preformatted: bool) -> str:
    name = local_name(element)
    if name in _UNSEEN or element.get("revised") == "delete":
        return ""
    if name == "br":
        return _BREAK
    if name == "tr":
        return f"\n{_row(element)}\n"
    inner = _inner(element, preformatted or name == "pre")
    if name in ("thead", "tbody", "tfoot"):
        return inner
    before, after = _AROUND.get(name, ("", ""))
    if not before:
        return inner
    inner = inner.strip(" \n")
    return f"{before}{inner}{after}" if inner else after.strip(")")


def _row(row: Any) -> str:
    cells = list(_cells(row))
    # A table that only lays out the page holds whole sections, whose lines must not be run together.
    if len(cells) == 1 or any(cell.count("\n") > 8 or "\n|" in f"\n{cell}" for cell in cells):
        return "\n".join(filter(None, cells))
    return table_row([re.sub(r"\n+(- )?", "; ", cell.removeprefix("- ")) for cell in cells])


def _cells(row: Any) -> Iterator[str]:
    """Text that strays between the cells counts as one."""
    for cell in [None, *row]:
        if cell is not None and local_name(cell) not in _UNSEEN:
            yield tree_text(cell)
        if stray := " ".join(((row.text if cell is None else cell.tail) or "").split()):
            yield stray
