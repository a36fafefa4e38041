"""Embase.com's headings, field codes and quotes, rewritten as PubMed or Ovid has them."""

import re

from medsift.errors import QueryError

_HEADING_TAGS = {"exp": "mh", "de": "mh:noexp", "mj": "majr", "exp/mj": "majr"}
_FORMS = re.compile(
    r"""(?:(?<!\w)'(?P<single>(?:[^']|'(?=\w))+)'(?!\w)|"(?P<double>[^"]*)")(?:/(?P<how>exp/mj|exp|de|mj)\b)?"""
    r"|(?<![\w-])(?P<word>[\w-]+)/(?P<word_how>exp/mj|exp)\b"
    r"|\[[^\[\]]*\]"
    r"|:(?P<fields>[a-z]{2}(?:,[a-z]{2})*)(?![^\s)])"
    r"|(?P<refused>/(?:exp|syn|br|lim)\b|\bnext/\d+)",
    re.IGNORECASE,
)


def from_embase(line: str, notes: list[str]) -> str:
    """Any other line comes back as it was."""

    def rewrite(found: re.Match[str]) -> str:
        if found["refused"]:
            raise QueryError(f"Embase's {found[0]} is not supported; use 'a term'/exp, /de, /mj, :ti,ab or NEAR/3")
        if found["fields"]:
            return f".{found['fields']}."
        term, how = found["single"] or found["double"] or found["word"], found["how"] or found["word_how"]
        # Ovid's "Heart Failure"/de has the subheading Drug Effects.
        if not term or (found["double"] and (how or "de").lower() == "de"):
            return found[0]
        if not how:
            return f'"{term}"'
        notes.append("An Emtree term was read as the MeSH heading of that name, whose narrower terms may differ.")
        return f'"{term}"[{_HEADING_TAGS[how.lower()]}]'

    return _FORMS.sub(rewrite, line)
