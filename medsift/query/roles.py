"""What each role of data/frames.tsv does to the lists of findings."""

from dataclasses import replace

from medsift.query.groups import Group, Groups, Member, stands_alone
from medsift.query.pieces import TERMS, Piece

_WORDLIKE = TERMS | {"light", "side", "non", "number"}
_BEFORE_A_TERM = ("filler", "link", "copula", "aside", "before", "not", "glue")
_PREPOSITIONS = (" of", " to", " for")


def group(pieces: list[Piece], notes: list[str]) -> list[Group]:
    return _Roles(pieces, notes).run()


class _Roles(Groups):
    """Each role has a method of its name, with an underscore in front."""

    def run(self) -> list[Group]:
        while self.at < len(self.pieces):
            piece = self.pieces[self.at]
            getattr(self, "_term" if piece.role in TERMS else f"_{piece.role}")(piece)
            self.at += 1
        last = self.groups[-1]
        if not last.members and len(self.groups) > 1:
            self.groups[-2].count = self.groups[-2].count or last.count
            if last.tie and last.tie.role != "purpose":
                self._set_aside(last.tie, "nothing that can be searched for follows it")
        if not last.members and last.negated:
            self.notes.append("A negation was set aside: nothing that can be searched for follows it.")
        return [each for each in self.groups if each.members]

    def _term(self, piece: Piece) -> None:
        if self.member is None:
            member = Member("")
            self._add(member)
            self.carried = [
                (tag, across) for tag, across in self.carried if tag in self.tags or member.joiner in across
            ]
            member.tags, self.tags = list(dict.fromkeys([*self.tags, *(tag for tag, _ in self.carried)])), []
            self.member = member
        self.member.terms.append(piece)

    _light = _non = _term

    def _side(self, piece: Piece) -> None:
        latest = self._latest()
        if self.member is None and latest and not self.joiner and self._ahead().role not in (*_WORDLIKE, "or", "and"):
            latest.members[-1].terms.insert(0, piece)  # "knee pain, on the left"
        else:
            self._term(piece)

    def _denial(self, piece: Piece) -> None:
        self.member, self.tags = None, [*self.tags, piece.argument]
        self._term(replace(piece, role="word", argument=""))

    def _bracket(self, piece: Piece) -> None:
        self._add(Member("", node=piece.node))
        self.member = None

    def _number(self, piece: Piece) -> None:
        if self.member and self.pieces[self.at - 1].role == "glue":
            self._amount(piece)
        elif not self._counts_drugs(piece):
            self._term(replace(piece, role="word"))

    def _amount(self, piece: Piece) -> None:
        if self._counts_drugs(piece):
            return
        latest = self._latest()
        if self._ahead(()).role in TERMS and piece.amount and not piece.amount.unit and self.member is None:
            if self._ahead(()).argument == "chemical":
                self._set_aside(piece, "different drugs of a class are not counted")
                return
            self.notes.append(f'"{piece.text}" was read as a number of notes.')
            self._count(replace(piece, amount=replace(piece.amount, unit="document")))
        elif latest and self.joiner == "or" and latest.members[-1].amounts:
            self._add(replace(latest.members[-1], amounts=[piece]))
        elif latest:
            latest.members[-1].amounts.append(piece)
            self.member = None
        else:
            self._set_aside(piece, "it follows nothing that is measured")

    def _filler(self, _: Piece) -> None:
        pass

    def _aside(self, piece: Piece) -> None:
        self._set_aside(piece, piece.argument)
        self._link(piece)

    def _regardless(self, piece: Piece) -> None:
        """ "With or without arthritis" asks nothing about arthritis."""
        said = [piece.text]
        while self._ahead(()).role in (*_WORDLIKE, "filler", "or", "glue"):
            self.at += 1
            said.append(self.pieces[self.at].text)
        self._aside(replace(piece, text=" ".join(said), argument="it neither admits nor leaves out anyone"))

    def _person(self, piece: Piece) -> None:
        self.member = None
        if piece.node is None:
            return
        if self.joiner != "or" and not (self.joiner and self.groups[-1].negated):
            self._new_group()
        self._add(Member("", node=piece.node))

    _filter = _person

    def _glue(self, piece: Piece) -> None:
        following = self._ahead(("filler", "side"))
        if self.member is None or following.role not in _WORDLIKE | {"amount"}:
            self._link(piece)
        elif following.role not in ("amount", "number"):
            # "Anemia in pregnancy" is two criteria; "pain in the knee" is one.
            apart = following.role == "concept" and following.argument != "anatomy" and piece.text.lower() != "of"
            if stands_alone(self.member.terms[-1]) and (apart or stands_alone(following)):
                self._link(piece)
            else:
                self.member.terms.append(piece)

    def _link(self, _: Piece) -> None:
        if self.joiner == "or" or (self.joiner == "comma" and self._list_ends_in_or()):
            self.member, self.carried = None, []
        else:
            self._new_group()

    def _copula(self, piece: Piece) -> None:
        """In "whose diabetes is poorly controlled", the words describe the finding before them."""
        if self.member is None or self._ahead(()).role != "word":
            self._link(piece)

    def _list_ends_in_or(self) -> bool:
        """Whether a comma parts the clauses of "with a stent, on warfarin, or taking aspirin"."""
        later = [piece.role.replace("copula", "link") for piece in self.pieces[self.at : self.at + 16]]
        return self.pieces[self.at].text.lower() not in ("who", "but") and "comma or link" in " ".join(later)

    def _stop(self, _: Piece) -> None:
        self._new_group()

    def _join(self, piece: Piece) -> None:
        self.member, self.joiner = None, piece.role if piece.role != "comma" or not self.joiner else self.joiner

    _and = _or = _comma = _join

    def _open(self, _: Piece) -> None:
        """Terms in brackets after a finding are other names for it, or examples: "computed tomography (CT)"."""
        roles = (piece.role for piece in self.pieces[self.at + 1 : self.at + 16])
        inside = next((role for role in roles if role not in (*TERMS, "or", "comma")), "close")
        if self.member is None or inside != "close":
            self.member = None
            return
        outer = self.member
        while self.at + 1 < len(self.pieces) and self.pieces[self.at].role != "close":
            self.at += 1
            if (piece := self.pieces[self.at]).role in TERMS:
                outer.terms.append(
                    replace(piece, role="alias") if self.pieces[self.at - 1].role not in TERMS else piece
                )
        outer.terms.append(Piece("close", ""))

    def _close(self, _: Piece) -> None:
        self.member = None

    def _not(self, piece: Piece) -> None:
        if self.joiner == "or" and self.groups[-1].members:
            self.member, self.negate_next = None, not self.groups[-1].negated
        else:
            current = self._new_group()
            current.negated, current.subtypes = True, piece.argument == "subtype"

    _exclude = _not

    def _naive(self, piece: Piece) -> None:
        if self.member and self._ahead(()).role not in _WORDLIKE:
            self.member.negated, self.member = True, None
        else:
            self._term(replace(piece, role="word"))

    def _before(self, piece: Piece) -> None:
        skipped = _BEFORE_A_TERM + ("relative", "or", "and") * (piece.role == "relative")
        if self._ahead(skipped).role not in _WORDLIKE:
            self._after(piece)
            return
        whole_list = piece.text.lower().endswith(_PREPOSITIONS) or piece.argument in ("subject:other", "status:absent")
        if self.member:
            self._new_group()
        self._tag_next(piece.argument, ("or", "comma", "and") if whole_list else ("or",))

    _relative = _before

    def _after(self, piece: Piece) -> None:
        latest = self._latest()
        if self.joiner == "comma" and " " in piece.text:
            self.joiner = ""
        adrift = self.member is None and " " not in piece.text  # "patients with allergies"
        if latest is None or self.joiner or adrift or (self._ahead(()).role in TERMS and " " not in piece.text):
            self._term(replace(piece, role="word"))
            return
        for member in reversed(latest.members):
            if piece.argument in member.tags:
                break
            member.tags.append(piece.argument)
            if member.joiner not in ("or", "comma"):
                break
        self.member = None

    def _setting(self, piece: Piece) -> None:
        current = self.groups[-1]
        if not current.members and current.tie and current.tie.role in ("window", "earlier", "later"):
            self._term(replace(piece, role="word"))
            return
        self._set_aside(
            piece, "notes seldom record the setting of care; add a filter such as type:discharge* if yours do"
        )
        self._link(piece)
        if piece.argument:
            self.notes.append(f'What follows "{piece.text}" must be current, and not just history.')
            self._tag_next("historical:no", ("or", "comma"))

    def _stay(self, piece: Piece) -> None:
        self.notes.append(f'"{piece.text}" was read as: not in the past, and in the same visit as the other findings.')
        if latest := self._latest():
            latest.same = "visit"
        else:
            self.groups[-1].same = "visit"
        self.member = None

    def _note(self, _: Piece) -> None:
        (self._latest() or self.groups[-1]).same, self.member = "note", None

    def _discharge(self, piece: Piece) -> None:
        self.notes.append(f'"{piece.text}" was read as: in a discharge section, or in a sentence about discharge.')
        latest = self._latest() if piece.argument == "after" else None
        (latest or self._new_group()).at_discharge, self.member = True, None

    def _count(self, piece: Piece) -> None:
        latest = self._latest() if piece.argument == "after" or self.member else None
        (latest or self._new_group()).count, self.member = piece.amount, None

    def _tie(self, piece: Piece) -> None:
        if self.joiner == "or" and piece.role == "purpose" and self.groups[-1].members:
            self._link(piece)
        elif self._latest() is None:
            if piece.argument != "loose" and piece.text.lower() != "for":
                self._set_aside(piece, "no finding comes before it")
            self._link(piece)
        elif (current := self._new_group()).tie is None:
            current.tie = piece
        elif current.tie.role == piece.role == "purpose":
            current.tie = replace(current.tie, text=f"{current.tie.text} ... {piece.text}")
        elif current.tie.amount is None and piece.role != "purpose":
            current.tie = piece

    _cause = _purpose = _earlier = _later = _tie

    def _window(self, piece: Piece) -> None:
        latest = self._latest()
        ends_the_question = self._ahead(("filler", "link", "copula", "glue")).role not in (*_WORDLIKE, "setting")
        if piece.argument == "later" and ends_the_question and latest and latest.tie:
            latest.tie = replace(piece, argument="after" if latest.tie.role == "earlier" else "later")
        elif piece.argument == "later" and ends_the_question and latest and len(self.groups) > 1:
            latest.tie = piece
        else:
            self._tie(piece)
        self.member = None
