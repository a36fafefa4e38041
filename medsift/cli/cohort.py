"""`medsift cohort`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from medsift.cli import options
from medsift.cli.cohort_text import show_attrition, show_members, show_reading
from medsift.cli.output import counted, note, one_line, print_json
from medsift.cli.search import check_one, show_strategy
from medsift.errors import UsageError

if TYPE_CHECKING:
    from medsift.api.index import Index


def cohort(
    folder: options.IndexFolder,
    criteria: Annotated[str | None, Argument(metavar="CRITERIA", help="Plain English, or the query language.")] = None,
    unit: options.Unit = "patient",
    include_possible: Annotated[bool, Option("--include-possible", help="Count hedged findings as present.")] = False,
    exclude: Annotated[
        list[str] | None, Option(metavar="CONCEPT", help="A descendant that is not to admit anyone. Repeatable.")
    ] = None,
    strategy: options.Strategy = None,
    ids: Annotated[bool, Option("--ids", help="Print only the ids, one a line.")] = False,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Export to .csv or .xlsx.")] = None,
    evidence: Annotated[
        bool, Option("--evidence", help="Put the notes' sentences in the export or JSON; on the screen, show them all.")
    ] = False,
    study_ids: Annotated[
        Path | None, Option(metavar="KEY.csv", help="Export study ids in place of real ones, and keep the key here.")
    ] = None,
    save: Annotated[str | None, Option(metavar="NAME", help="Save the definition and who meets it.")] = None,
    saved: Annotated[
        str | None, Option(metavar="NAME", help="Rerun a saved one, and show who joined and left.")
    ] = None,
    list_saved: Annotated[bool, Option("--list", help="List the saved definitions.")] = False,
    as_json: options.Json = False,
) -> None:
    """Find every patient who meets the criteria, with attrition and evidence."""
    from medsift.api.index import Index
    from medsift.api.outputs import check_output

    if saved and (criteria or strategy or exclude or include_possible or unit != "patient"):
        raise UsageError("a saved cohort has its own criteria and options; give --saved without them")
    if not saved and not list_saved:
        check_one(criteria, strategy, "CRITERIA")
    if study_ids and not output:
        raise UsageError("study ids are for an export; add -o FILE")
    if ids and as_json:
        raise UsageError("give --ids or --json, not both")
    if save is not None and not save.strip():
        raise UsageError("--save needs a name")
    check_output(output, folder, strategy)
    with Index.open(folder) as index:
        if list_saved:
            _list_saved(index)
            return
        lines = (
            index.strategy(strategy, unit=unit, include_possible=include_possible, notes_only=True) if strategy else []
        )
        rerun = index.rerun_cohort(saved) if saved else None
        asked = lines[-1].query if lines else criteria or ""
        found = (
            rerun.cohort
            if rerun
            else index.cohort(asked, unit=unit, include_possible=include_possible, exclude=exclude or ())
        )
        if output:
            named = dict.fromkeys(
                found.ids if found.unit == "patient" else (id for each in found for id in (each.id, each.patient_id))
            )
            index.audit.record_locally("export", f"cohort{' with evidence' * evidence}: {found.reading}", named)
            found.export(output, evidence, study_ids)
        if as_json:
            changes = {"joined": rerun.joined, "left": rerun.left} if rerun else {}
            print_json(
                found.to_dict(evidence) | changes | ({"strategy": [line.to_dict() for line in lines]} if lines else {})
            )
        elif ids:
            show_reading(found, note)
            for id in found.ids:
                print(one_line(id))
        else:
            show_strategy(lines)
            show_reading(found, print)
            show_attrition(found)
            if not output:
                show_members(found, evidence)
        if rerun and not as_json:
            for change, who in (("Joined", rerun.joined), ("Left", rerun.left)):
                line = f"{change} since {rerun.definition.saved_at[:10]}: {', '.join(who) or 'nobody'}"
                (note if ids else print)(one_line(line))
        if output:
            note(f"Wrote {counted(len(found), found.unit)} to {output}.")
        if save is not None:
            index.save_cohort(save, found)
            note(f"Saved as {save}.")


def _list_saved(index: "Index") -> None:
    definitions = index.saved_cohorts()
    if not definitions:
        note("No cohort is saved yet; add --save NAME to a command.")
    for saved in definitions:
        columns = (saved.name, saved.saved_at, counted(len(saved.ids), saved.unit), saved.reading)
        print("\t".join(map(one_line, columns)))
