"""trec_eval's measures: their order, their parameters, and what `-m` may say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from medsift.errors import UsageError

_OFFICIAL = "runid num_q num_ret num_rel num_rel_ret map gm_map Rprec bpref recip_rank iprec_at_recall P"
_ALL = (
    f"{_OFFICIAL} relstring recall infAP gm_bpref Rprec_mult utility 11pt_avg binG G ndcg ndcg_rel Rndcg ndcg_cut"
    " map_cut relative_P success set_P set_relative_P set_recall set_map set_F num_nonrel_judged_ret rbp rbp_resid unj"
)
_SET = "runid num_q num_ret num_rel num_rel_ret utility set_P set_recall set_relative_P set_map set_F"
_GROUPS = {"official": _OFFICIAL.split(), "all_trec": _ALL.split(), "set": _SET.split()}
ORDER = _GROUPS["all_trec"]

TENTHS = "0,.1,.2,.3,.4,.5,.6,.7,.8,.9,1"
# Measures with a figure for each cut-off, and their default cut-offs.
_RANKS = dict.fromkeys(("P", "recall", "ndcg_cut", "map_cut", "relative_P"), "5,10,15,20,30,100,200,500,1000")
_RANKS |= {"success": "1,5,10", "unj": "5,10,20"}
_SHARES = {"iprec_at_recall": TENTHS, "Rprec_mult": ".2,.4,.6,.8,1,1.2,1.4,1.6,1.8,2"}

_NUMBER = r"(\d{1,9}(\.\d*)?|\.\d+)"
_NUMBERS = rf"{_NUMBER}(,{_NUMBER})*"
# Checked here because trec_eval's own code exits the process, or worse, on parameters that it cannot read.
_PARAMETERS = {
    **dict.fromkeys([*_RANKS, *_SHARES, "11pt_avg"], _NUMBERS),
    **dict.fromkeys(("G", "ndcg", "ndcg_rel", "Rndcg"), rf"\d{{1,4}}=-?{_NUMBER}(,\d{{1,4}}=-?{_NUMBER})*"),
    **dict.fromkeys(("rbp", "rbp_resid"), r"p=0?\.\d+"),
    "utility": rf"-?{_NUMBER}(,-?{_NUMBER}){{3}}",
    "set_F": _NUMBER,
    "relstring": r"\d{1,9}",
}


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    parameters: str = ""
    cutoffs: tuple[float, ...] = ()

    @property
    def labels(self) -> list[str]:
        """What its figures are called: `P_5`, `P_10`."""
        if self.cutoffs:
            return [f"{self.name}_{cutoff:.{2 if self.name in _SHARES else 0}f}" for cutoff in self.cutoffs]
        return [f"{self.name}_{self.parameters}" if self.parameters else self.name]


def parse_measures(requests: Iterable[str]) -> list[Measure]:
    """In trec_eval's order. `P.5,10` and `P_5` both name cut-offs, which add up; parameters replace the defaults."""
    asked: dict[str, list[str]] = {}
    for request in requests:
        for name, parameters in [(name, "") for name in _GROUPS.get(request, ())] or [_name_and_parameters(request)]:
            asked.setdefault(name, []).extend([parameters] if parameters else [])
    return [_measure(name, asked[name]) for name in ORDER if name in asked]


def _name_and_parameters(request: str) -> tuple[str, str]:
    if request in ORDER:
        return request, ""
    for name, pattern in _PARAMETERS.items():
        if re.fullmatch(rf"{name}[._]{pattern}", request, re.ASCII):
            return name, request[len(name) + 1 :]
    if (name := request.partition(".")[0]) in ORDER:
        raise UsageError(f"the measure {name} cannot take the parameters in '{request}'; cut-offs look like P.5,10")
    known = ", ".join([*_GROUPS, *ORDER])
    raise UsageError(f"there is no measure '{request}'; write cut-offs as in ndcg_cut.10, and choose from {known}")


def _measure(name: str, parameters: list[str]) -> Measure:
    defaults = _RANKS.get(name) or _SHARES.get(name)
    if not defaults:
        if len(set(parameters)) > 1:
            raise UsageError(f"the measure {name} is given two sets of parameters; ask for one at a time")
        return Measure(name, parameters[0] if parameters else "")
    cutoffs = {float(cutoff) for cutoff in (",".join(parameters) or defaults).split(",")}
    if name in _RANKS:
        cutoffs = {int(cutoff) for cutoff in cutoffs}
        if 0 in cutoffs:
            raise UsageError(f"the cut-offs of {name} are ranks, and start at 1")
    measure = Measure(name, ",".join(f"{cutoff:f}" for cutoff in sorted(cutoffs)), tuple(sorted(cutoffs)))
    if len(set(measure.labels)) < len(cutoffs):
        raise UsageError(f"the cut-offs of {name} must differ in their first two decimals, which label them")
    return measure
