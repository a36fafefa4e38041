"""From a question's lists to its criteria: the scope of and, or and not, counts, and order in time."""

from dataclasses import replace
from itertools import compress

from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import TYPES
from medsift.query.coordination import completed
from medsift.query.findings import findings_of, words_of
from medsift.query.groups import Group, Member
from medsift.query.measures import measured
from medsift.query.pieces import Amount, Piece
from medsift.query.qualifiers import qualified
from medsift.query.shapes import all_of, any_of, children, is_filter, is_finding, without
from medsift.query.tree import After, And, AtLeast, Concept, Filter, Near, Node, Not, Or, Same, Where

_DISCHARGE_SECTIONS = ("discharge", "disposition")


def criteria_of(groups: list[Group], annotator: Annotator, notes: list[str]) -> list[Node]:
    criteria: list[Node] = []
    tied = False  # a criterion takes part in one tie, so that the tree stays shallow
    findings = sum(any(member.terms for member in group.members) for group in groups)
    last_list = 0  # how many of the criteria, at the end, came from the last list of findings
    affirmed: list[Node] = []  # what the last list of findings asks for
    for group in groups:
        own = _list(group, annotator, notes)
        if affirmed and not group.subtypes and len(own) == 1 and isinstance(own[0], Not) and _is_date(own[0]):
            notes.append("A negated date was read as: no note of that time has the findings just before it.")
            criteria += [Not(_dated(each, time)) for each in affirmed for time in _periods(own[0].child)]
            last_list = 0
            continue
        if not all(map(is_filter, own)):
            affirmed = [each for each in own if not is_filter(each) and not isinstance(each, Not)]
        if last_list and len(own) == 1 and _is_date(own[0]) and (findings > 1 or isinstance(criteria[-1], Not)):
            notes.append("A date was applied only to the findings just before it.")
            criteria[-last_list:] = [
                all_of(_dated(each, time) for time in _periods(own[0])) for each in criteria[-last_list:]
            ]
            continue
        last_list = 0 if all(map(is_filter, own)) else len(own)
        place = _last_finding(criteria)
        # Someone with skin cancer and lymphoma still has a "cancer other than skin cancer".
        left_out = [child for each in own for child in children(each)] if group.subtypes else []
        if left_out and place and (narrowed := without(criteria[place], any_of(left_out), annotator.vocabulary)):
            criteria[place], own = narrowed, []
        elif group.tie and place and own and not is_filter(own[0]) and not (tied and place == -1):
            both = _tied(criteria[place], own.pop(0), group.tie, annotator, notes)
            criteria[place:] = [*both, *criteria[len(criteria) + place + 1 :]]
            tied = len(both) == 1 and not own
        else:
            if group.tie and group.tie.role != "purpose":
                notes.append(f'"{group.tie.text}" was read as "and".')
            tied = False
        criteria += own
    criteria = _in_each_period(criteria, notes)
    same = next((group.same for group in groups if group.same), "")
    return _within_one(same, criteria) if same else criteria


def _last_finding(criteria: list[Node]) -> int:
    """Its place from the end, looking past a filter or two; or 0."""
    return next((-back for back, each in enumerate(reversed(criteria[-3:]), 1) if not is_filter(each)), 0)


def _within_one(unit: str, criteria: list[Node]) -> list[Node]:
    """Joins the findings into one criterion, which takes the place of the first."""
    joins = [not is_filter(each) and not isinstance(each, Not | After | AtLeast) for each in criteria]
    if sum(joins) < 2:
        return criteria
    others = [each for each, joined in zip(criteria, joins, strict=True) if not joined]
    others.insert(joins.index(True), qualified(all_of(compress(criteria, joins)), f"same {unit}", ()))
    return others


def _is_date(node: Node) -> bool:
    return node.name == "date" if isinstance(node, Filter) else is_filter(node) and all(map(_is_date, children(node)))


def _periods(date: Node) -> tuple[Node, ...]:
    """The two of "in 2019 and 2021", in both of which no one note can be."""
    bounds = [part for part in children(date) if isinstance(part, Filter) and part.comparison != "="]
    return date.parts if isinstance(date, And) and not bounds else (date,)


def _in_each_period(criteria: list[Node], notes: list[str]) -> list[Node]:
    dates = next((each for each in criteria if _is_date(each) and len(_periods(each)) > 1), None)
    if dates is None:
        return criteria
    filters = [each for each in criteria if is_filter(each) and each is not dates]
    if len(filters) + 1 == len(criteria):
        notes.append('Two dates joined by "and" were read as either.')
        return [*filters, any_of(_periods(dates))]
    notes.append('Two dates joined by "and" were read as: at each of them. Write "or" for either.')
    return [*filters, *(_dated(each, time) for each in criteria if not is_filter(each) for time in _periods(dates))]


def _dated(criterion: Node, date: Node) -> Node:
    """Inside a negation: "no colonoscopy since 2015" admits those who had one before."""
    if isinstance(criterion, Not):
        return Not(_dated(criterion.child, date))
    return all_of([*(criterion.parts if isinstance(criterion, And) else (criterion,)), date])


def _list(group: Group, annotator: Annotator, notes: list[str]) -> list[Node]:
    """`or` binds tighter than `and`, and a comma means whichever of the two comes next."""
    members = completed(group.members, annotator)
    joiners, following = [], "and"
    for member in reversed(members):
        following = member.joiner if member.joiner in ("and", "or") else following
        joiners.append(following if member.joiner else "and")
    alternatives: list[list[list[Node]]] = []
    for member, joiner in zip(members, reversed(joiners), strict=True):
        if nodes := _member(member, group, annotator, notes):
            if joiner == "or" and alternatives:
                alternatives[-1].append(nodes)
            else:
                alternatives.append([nodes])
    if len(alternatives) > 1 and group.negated:
        notes.append("A negation was applied to each item of the list after it.")
    elif len(alternatives) > 1 and any(len(each) > 1 for each in alternatives):
        notes.append('In a list with both "and" and "or", the "or" was applied first.')
    alone = not group.negated
    criteria = [
        node for each in alternatives for node in (each[0] if alone and len(each) == 1 else [any_of(map(all_of, each))])
    ]
    if group.count:
        criteria = [node for criterion in criteria for node in _counted(criterion, group.count)]
    return [Not(criterion) for criterion in criteria] if group.negated else criteria


def _member(member: Member, group: Group, annotator: Annotator, notes: list[str]) -> list[Node]:
    if member.node is not None:
        return [Not(member.node) if member.negated else member.node]
    terms, negated = member.terms, member.negated
    if terms[0].role == "non" and len(terms) == 2:
        terms, negated = terms[1:], not negated
    nodes = (
        measured(terms, member.amounts, annotator, notes) if member.amounts else findings_of(terms, annotator, notes)
    )
    ages, nodes = [node for node in nodes if is_filter(node)], [node for node in nodes if not is_filter(node)]
    tags = [*member.tags, *["historical:no"] * (group.same == "visit")]
    if tags:
        nodes = [qualified(node, ", ".join(tags), ()) for node in nodes]
    if tags == ["status:allergy"] and len(nodes) == 1:
        allergy = annotator.vocabulary.named(f"{' '.join(term.text for term in terms)} allergy")
        nodes = nodes if allergy is None else [Or((Concept(allergy), nodes[0]))]
    if group.at_discharge:
        nodes = [_at_discharge(node, annotator) for node in nodes]
    return [*([Not(all_of(nodes))] if negated and nodes else nodes), *ages]


def _at_discharge(node: Node, annotator: Annotator) -> Node:
    if not is_finding(node):
        return node
    sections = frozenset(name for name in annotator.sections if name.startswith(_DISCHARGE_SECTIONS))
    return Or((Where(node, sections=sections), Near((node, words_of("discharged", annotator)), scope="sentence")))


def _counted(node: Node, count: Amount) -> list[Node]:
    def at_least(least: float) -> Node:
        return AtLeast(node, int(least), "visit" if count.unit == "visit" else "document") if least >= 2 else node

    nodes = [at_least(bound + (sign == ">")) for sign, bound in count.bounds if sign in ("=", ">", ">=")] or [node]
    return nodes + [Not(at_least(bound + (sign == "<="))) for sign, bound in count.bounds if sign in ("<", "<=")]


def _tied(first: Node, second: Node, tie: Piece, annotator: Annotator, notes: list[str]) -> list[Node]:
    negations = isinstance(first, Not), isinstance(second, Not)
    if (
        tie.role == "purpose"
        and not tie.argument
        and not any(negations)
        and _is_done(first, annotator) != _is_done(second, annotator)
    ):
        # A chart lists old diagnoses beside every scan. Medication lists seldom give reasons, so drugs are left alone.
        notes.append(f'"{tie.text}" was read as: in one sentence, or both current in one visit.')
        together = Same(Where(And((first, second)), historical=False), "visit")
        return [
            Or((Near((first, second), scope="sentence"), together))
            if is_finding(first) and is_finding(second)
            else together
        ]
    if tie.role == "purpose" or all(negations) or (tie.role == "cause" and any(negations)):
        notes.append(f'"{tie.text}" was read as "and": that one was for, or due to, the other is not checked.')
        return [first, second]
    if tie.role == "cause":
        notes.append(f'"{tie.text}" was read as "in the same note": the link itself is not checked.')
        return [Same(And((first, second)), "document")]
    if isinstance(first, Not):
        return [second, Not(_timed(first.child, second, tie, notes))]
    if isinstance(second, Not):
        return [first, Not(_timed(first, second.child, tie, notes))]
    return [_timed(first, second, tie, notes)]


def _is_done(node: Node, annotator: Annotator) -> bool:
    """Whether it names a procedure or a test."""
    if isinstance(node, Concept):
        return TYPES[annotator.vocabulary.types.item(node.number)] in ("procedure", "test")
    return any(_is_done(child, annotator) for child in children(node))


def _timed(first: Node, second: Node, tie: Piece, notes: list[str]) -> Node:
    in_order = tie.role == "later" or tie.argument in ("later", "before", "prior to")
    earlier, later = (first, second) if in_order else (second, first)
    if tie.amount is None and later == earlier:
        return After(later, earlier, 1)
    if tie.amount is None:
        # A note about a complication names the operation as history, and many notes have no date.
        notes.append(f'"{tie.text}" was read as: in a later note, or in one that names both, the later as current.')
        return Or((After(later, earlier, 1), Same(And((Where(later, historical=False), earlier)), "document")))
    if tie.argument == "of":
        notes.append(f'"{tie.text}" was read as "after".')
    after = After(later, earlier)
    for sign, days in tie.amount.bounds:
        if sign in (">", ">="):
            after = replace(after, least=int(days) + (sign == ">"))
        else:
            after = replace(after, most=max(int(days) - (sign == "<"), after.least))
            if sign == "=":
                notes.append(f'"{tie.text}" was read as "within".')
    return after
