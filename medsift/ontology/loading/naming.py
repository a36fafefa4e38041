"""Which loaded names are matched in text. The rest can still be looked up.

The longest name wins in a text, so a careless one hides what the built-in vocabulary would have found there.
"""

import re
from collections.abc import Iterator, Sequence

from medsift.ontology.curation import curated_forms, is_acronym, normal
from medsift.ontology.draft import LOADED_NAME, LOADED_SYNONYM, OURS, UNMATCHED, Draft, Node
from medsift.ontology.loading.terminology import DATA, Term
from medsift.ontology.tables import rows

_EVERYDAY = 60  # a frequency in the English word list
_LONGEST_SHORT = 4
_SPELLED_OUT = re.compile(r"^[A-Z][A-Za-z0-9]{1,7} - ")  # "CHF - Congestive heart failure"
_SHORTHAND = re.compile("[cho] [eo] ")  # "H/O: asthma", "O/E - fever"
_SOUGHT = ("problem", "chemical", "procedure", "test", "device")


def everyday_words() -> frozenset[str]:
    """The normal forms of common English words."""
    from spellchecker import SpellChecker

    english = SpellChecker().word_frequency.dictionary
    return frozenset(normal(word) for word, frequency in english.items() if frequency > _EVERYDAY)


class Namer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._offered: list[tuple[Node, Term, bool]] = []
        self._everyday = everyday_words()
        self._cues = {normal(cue) for row in rows("unmatched.tsv", DATA) for cue in row.items(1)}
        self._known = {form: held[1] for form in list(draft.by_name) if (held := draft.holder(form))}
        self._medical = {form for form, node in self._known.items() if node.type != "other"}
        self._sought = {
            form: node
            for form, node in self._known.items()
            if node.type in _SOUGHT and len(form) > 3 and not is_acronym(node.names[form][1])
        }
        self._openings = {
            " ".join(words[:size]) for words in map(str.split, self._sought) for size in range(1, len(words) + 1)
        }

    @property
    def is_waiting(self) -> bool:
        return bool(self._offered)

    def offer(self, terms: Sequence[Term], from_site: bool) -> None:
        """Own names are known at once, so that a later terminology can merge by them."""
        for term in terms:
            node = self._draft.by_key[term.id]
            self._offered.append((node, term, from_site))
            form = normal(term.name)
            if term.matched and node.key == term.id and not self._draft.by_name.get(form) and form in node.names:
                self._draft.by_name[form].append(node)

    def settle(self) -> None:
        """Once the hierarchy is final."""
        offered, self._offered = self._offered, []
        for node, term, from_site in offered:
            written = [term.name, *term.synonyms, *term.entry_terms]
            if from_site:
                names = {normal(name): name for name in written}
            else:
                names = curated_forms([_SPELLED_OUT.sub("", name) if " - " in name else name for name in written])
            kinds: dict[Node, bool] = {}
            for form, name in names.items():
                held = node.names.get(form)
                if not form or (held and held[0] != UNMATCHED) or self._is_anothers(node, form, name):
                    continue
                if from_site:
                    priority = OURS
                elif term.matched and self._is_safe(node, form, kinds):
                    priority = LOADED_NAME if name == node.name else LOADED_SYNONYM
                else:
                    priority = UNMATCHED
                node.names[form] = (priority, held[1] if held else name)
                if priority != UNMATCHED and node not in (holders := self._draft.by_name[form]):
                    holders.append(node)

    def _is_anothers(self, node: Node, form: str, name: str) -> bool:
        if not (holders := self._draft.by_name.get(form)):
            return False
        return any(each is not node and is_acronym(each.names[form][1]) == is_acronym(name) for each in holders)

    def _is_safe(self, node: Node, form: str, kinds: dict[Node, bool]) -> bool:
        words = form.split()
        if len(form) <= _LONGEST_SHORT or not self._cues.isdisjoint(words) or _SHORTHAND.match(form):
            return False
        if self._everyday.issuperset(words) and (len(words) == 1 or self._medical.isdisjoint(words)):
            return False
        if node.type == "chemical" and form != normal(node.name) and self._reads_as_english(words):
            return False
        # A name that holds a built-in one may stand in for it only if it means a kind of it.
        for inner in self._inside(words):
            if inner not in kinds:
                kinds[inner] = _is_kind(node, inner)
            if not kinds[inner]:
                return False
        return True

    def _reads_as_english(self, words: list[str]) -> bool:
        """Brands do: Clear Eyes, Luminal."""
        return self._everyday.issuperset(words) or (len(words) == 1 and words[0].endswith(("al", "ic")))

    def _inside(self, words: list[str]) -> Iterator[Node]:
        """The built-in concepts that would be found in these words, longest first at each place."""
        start = 0
        while start < len(words):
            phrase, stop, found, after = words[start], start + 1, None, start + 1
            while phrase in self._openings:
                if phrase in self._sought:
                    found, after = self._sought[phrase], stop
                if stop == len(words):
                    break
                phrase, stop = f"{phrase} {words[stop]}", stop + 1
            if found:
                yield found
            start = after


def _is_kind(node: Node, supertype: Node) -> bool:
    seen, queue = {node}, [node]
    for each in queue:
        if each is supertype:
            return True
        for parent, strict in each.parents.items():
            if strict and parent not in seen:
                seen.add(parent)
                queue.append(parent)
    return False
