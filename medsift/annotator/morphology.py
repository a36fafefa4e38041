"""Which spellings count as one word (a key), and which words as one family (a root)."""

import re
from dataclasses import dataclass

from medsift.annotator.phrases import word_code
from medsift.annotator.rules import Rules
from medsift.text.forms import american, fold
from medsift.text.tokens import words

_YEAR = re.compile(r"(?:19|20)\d\d")
# Endings that turn a noun into its adjective or its verb, and leave the meaning: aorta/aortic, dilated/dilation.
_ENDING = re.compile(
    r"(?<=.{4})(?:ification|ified|ational|ation|ating|ated|osity|ness|ment|ical|ing|eal|ial|ion|ium|ous|ary|ed"
    r"|al|ic|ar|ia|um|us|a|e|y)$"
)


def singular(form: str) -> str:
    if len(form) < 4 or form[-1] not in "se":
        return form
    if form.endswith("ae"):
        return form[:-1]
    if form[-1] == "e" or form.endswith(("ss", "us", "is")):
        return form
    if form.endswith("ies") and len(form) > 4:
        return form[:-3] + "y"
    if form.endswith(("sses", "xes", "shes", "tches", "nches", "rches")):
        return form[:-2]
    if form.endswith(("oses", "lyses")) and len(form) > 7:
        return form[:-2] + "is"
    return form[:-1]


@dataclass(frozen=True, slots=True)
class Morphology:
    irregular: dict[str, str]  # form -> key
    roots: dict[str, str]  # key -> root, where families.txt overrules the endings

    @classmethod
    def read(cls, rules: Rules) -> "Morphology":
        morphology = cls({}, {})
        for line in rules.lines("variants"):
            usual, others = line.cells(2, 2)
            morphology.irregular.update({american(fold(form)): fold(usual) for form in line.phrases(others)})
        for line in rules.lines("families"):
            family = [morphology.key(fold(form)) for form in line.phrases(line.cells(1, 2)[0])]
            known = (morphology.roots[key] for key in family if key in morphology.roots)
            morphology.roots.update(dict.fromkeys(family, next(known, f"={family[0]}")))
        return morphology

    def key(self, form: str) -> str:
        if form[0] in "12" and _YEAR.fullmatch(form):
            return "yyyy"
        form = american(form)
        return self.irregular.get(form) or singular(form)

    def root(self, key: str) -> str:
        return self.roots.get(key) or _ENDING.sub("", key[:-3] + "sis" if key.endswith("otic") else key)

    def keys(self, phrase: str) -> tuple[str, ...]:
        return tuple(self.key(fold(word)) for word in words(phrase))

    def codes(self, phrase: str) -> list[int]:
        return [word_code(key) for key in self.keys(phrase)]
