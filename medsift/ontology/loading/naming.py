"""Which loaded names are matched in text. The rest can still be looked up.

The longest name wins in a text, so a careless one hides what the built-in vocabulary would have found there.
"""

import re
from collections.abc import Iterator, Sequence

from medsift.ontology.curation import curate, is_acronym, normal
from medsift.ontology.draft import LOADED_NAME, LOADED_SYNONYM, OURS, UNMATCHED, Draft, Node
from medsift.ontology.loading.terminology import DATA, Term
from medsift.ontology.tables import rows

_EVERYDAY = 60  # a frequency in the English word list
_LONGEST_SHORT = 4
_SPELLED_OUT = re.compile(r"^[A-Z][A-Za-z0-9]{1,7} - ")  # "CHF - Congestive heart failure"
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
        cues = [cue for row in rows("unmatched.tsv", DATA) for cue in row.items(1)]
        self._cue = re.compile(rf"\b(?:{'|'.join(cues)})\b")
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
        for node, term, from_site in self._offered:
            written = [term.name, *term.synonyms, *term.entry_terms]
            names = written if from_site else curate(_SPELLED_OUT.sub("", name) for name in written)
            supertypes: dict[Node, None] = {}
            for name in names:
                form = normal(name)
                held = node.names.get(form)
                if not form or (held and held[0] != UNMATCHED) or self._is_anothers(node, form, name):
                    continue
                if from_site:
                    priority = OURS
                elif term.matched and self._is_safe(node, form, supertypes):
                    priority = LOADED_NAME if name == node.name else LOADED_SYNONYM
                else:
                    priority = UNMATCHED
                node.names[form] = (priority, held[1] if held else name)
                if priority != UNMATCHED and node not in (holders := self._draft.by_name[form]):
                    holders.append(node)

    def _is_anothers(self, node: Node, form: str, name: str) -> bool:
        rivals = self._draft.by_name.get(form, ())
        return any(rival is not node and is_acronym(rival.names[form][1]) == is_acronym(name) for rival in rivals)

    def _is_safe(self, node: Node, form: str, supertypes: dict[Node, None]) -> bool:
        words = form.split()
        if len(form) <= _LONGEST_SHORT or self._cue.search(form):
            return False
        if self._everyday.issuperset(words) and (len(words) == 1 or self._medical.isdisjoint(words)):
            return False
        # A name that holds a built-in one may stand in for it only if it means a kind of it.
        for inner in self._inside(words):
            if not supertypes:
                supertypes |= node.supertypes()
            if inner not in supertypes:
                return False
        return True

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
