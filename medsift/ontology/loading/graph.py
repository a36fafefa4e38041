"""The draft while terminologies are added to it, and the rules that keep their edges from spoiling cohorts."""

from collections import Counter
from collections.abc import Collection, Iterator

from medsift.ontology.curation import normal
from medsift.ontology.draft import Draft, Node
from medsift.ontology.loading.terminology import curie
from medsift.ontology.senses import CANCER
from medsift.ontology.vocabulary import Vocabulary


class Graph:
    def __init__(self, draft: Draft, core: Vocabulary) -> None:
        self.draft, self._core = draft, core
        self._numbers = {node: number for number, node in enumerate(draft.nodes)}
        self._added: dict[tuple[Node, Node], bool] = {}  # the new true edges, and whether each is trusted
        self.doubted: list[Node] = []  # those that an ontology may have filed under their features
        self.citing: dict[str, list[Node]] = {}
        for node in draft.nodes:
            for xref in node.xrefs:
                self.citing.setdefault(xref, []).append(node)

    def is_built_in(self, node: Node) -> bool:
        return node in self._numbers

    def cite(self, xref: str, node: Node) -> None:
        if node not in self.citing.setdefault(xref, []):
            self.citing[xref].append(node)
            node.xrefs.append(xref)

    def identify(self, curie: str, node: Node) -> None:
        """The id means this node, whichever others used to cite it."""
        for other in self.citing.pop(curie, ()):
            other.xrefs.remove(curie)
        self.draft.by_key[curie] = node
        if curie != node.key:
            node.xrefs.append(curie)

    def referred_to(self, reference: str) -> Node | None:
        """By an id, a cross-reference or a name, as a person would write it in a table."""
        prefix, colon, code = reference.partition(":")
        key = curie(prefix, code) if colon else curie("SNOMEDCT" if reference.isdigit() else "MESH", reference)
        if node := self.draft.by_key.get(key) or next(iter(self.citing.get(key, ())), None):
            return node
        form = normal(reference)
        if held := self.draft.holder(form):
            return held[1]
        return next((node for node in self.draft.nodes[len(self._numbers) :] if form in node.names), None)

    def link(self, node: Node, parent: Node, strict: bool, trusted: bool = False) -> None:
        """An edge that is there already keeps its verdict, unless the site itself says otherwise."""
        if node is not parent and (parent not in node.parents or (trusted and not node.parents[parent])):
            node.link(parent, strict)
            if strict:
                self._added[node, parent] = trusted

    def settle(self) -> None:
        self._break_cycles()
        for node, forbidden in self._verdicts():
            while edge := self._way_to(node, forbidden):
                edge[0].link(edge[1], False)
        self._inherit_types()

    def _break_cycles(self) -> None:
        """Where terminologies disagree on which is the broader, the earlier is followed."""
        waiting = {node: sum(node.children.values()) for node in self.draft.nodes}
        peeled = [node for node, count in waiting.items() if not count]
        for node in peeled:
            for parent, strict in node.parents.items():
                waiting[parent] -= strict
                if strict and not waiting[parent]:
                    peeled.append(parent)
        doubtful = [(node, parent) for node, parent in self._added if waiting[node] and node.parents.get(parent)]
        for node, parent in doubtful:
            del node.parents[parent], parent.children[node]
        for node, parent in doubtful:
            if node not in parent.supertypes():
                node.link(parent, True)

    def _verdicts(self) -> Iterator[tuple[Node, Collection[Node]]]:
        """Concepts, each with what the built-in tables say that it is no kind of."""
        core, nodes = self._core, self.draft.nodes
        for child, parent in core.arrays["settled.not_kinds"].tolist():
            for number in core.descendants(child, strict=True)[0].tolist():
                if parent not in core.ancestors(number, strict=True):
                    yield nodes[number], {nodes[parent]}
        classes = set(core.arrays["settled.classes"].tolist())
        for drug in core.arrays["settled.drugs"].tolist():
            yield nodes[drug], {nodes[number] for number in classes.difference(core.ancestors(drug, strict=True))}
        cancer, tumour = (self._numbers[self.draft.by_key[key]] for key in (CANCER, CANCER.partition("#")[0]))
        malignant = set(core.descendants(cancer, strict=True)[0].tolist())
        for number in core.descendants(tumour, strict=True)[0].tolist():
            if number not in malignant:
                yield nodes[number], {nodes[cancer]}
        reviewed = {cancer, *core.arrays["settled.reviewed"].tolist()}
        reviewed = {number for number in reviewed if not nodes[number].is_grouping}
        for node in filter(self.is_built_in, self.doubted):
            others = reviewed.difference(core.ancestors(self._numbers[node], strict=True))
            yield node, {nodes[number] for number in others}

    def _way_to(self, start: Node, forbidden: Collection[Node]) -> tuple[Node, Node] | None:
        """The first new edge on a way up to something forbidden."""
        first_new: dict[Node, tuple[Node, Node] | None] = {start: None}
        queue = [start]
        for node in queue:
            for parent, strict in node.parents.items():
                trusted = self._added.get((node, parent))
                if strict and not trusted and parent not in first_new:
                    first_new[parent] = first_new[node] or (None if trusted is None else (node, parent))
                    if parent in forbidden and first_new[parent]:
                        return first_new[parent]
                    queue.append(parent)
        return None

    def _inherit_types(self) -> None:
        """A concept of no stated type has the commonest of its parents'."""
        untyped = [node for node in self.draft.nodes if not node.type]
        queue = [node for node in untyped if any(parent.type for parent in node.parents)]
        for node in queue:
            if not node.type:
                node.type = Counter(parent.type for parent in node.parents if parent.type).most_common(1)[0][0]
                queue += [child for child in node.children if not child.type]
        for node in untyped:
            node.type = node.type or "other"
