"""`medsift search`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from medsift.cli import options
from medsift.cli.output import counted, marked, note, one_line, print_json
from medsift.errors import UsageError

if TYPE_CHECKING:
    from medsift.api.index import Hit, Results, StrategyLine


def search(
    folder: options.IndexFolder,
    query: Annotated[str | None, Argument(metavar="QUERY", help="A question, or the query language.")] = None,
    k: Annotated[int, Option("-k", min=1, metavar="N", help="How many hits.")] = 10,
    mode: options.Mode = "hybrid",
    unit: options.Unit = "document",
    where: options.Where = None,
    strategy: options.Strategy = None,
    like: Annotated[str | None, Option(metavar="ID", help="Find what is like this document.")] = None,
    relevant: Annotated[
        list[str] | None, Option(metavar="ID", help="A hit that was relevant, to rank by as well. Repeatable.")
    ] = None,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip this many hits.")] = 0,
    sort: Annotated[Literal["relevance", "newest", "oldest"], Option(help="The order of the hits.")] = "relevance",
    collapse: Annotated[bool, Option("--collapse", help="Fold near-duplicates into the best of them.")] = False,
    facets: Annotated[bool, Option("--facets", help="Count the matches by concept, type, sex, age and date.")] = False,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Export to .csv or .ris.")] = None,
    fusion: options.Fusion = None,
    assignments: options.Assignments = None,
    explain: Annotated[
        bool, Option("--explain", help="Say how the query was read, and why each hit is there.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Find the best documents, visits or patients for a query."""
    from medsift.api.index import Index, Settings
    from medsift.api.outputs import check_output
    from medsift.api.values import plain

    if like is None or strategy:
        check_one(query, strategy, "QUERY")
    settings = Settings().changed(*options.assignments(assignments, fusion))
    check_output(output, folder, strategy)
    with Index.open(folder) as index:
        lines = index.strategy(strategy, unit=unit) if strategy else []
        results = index.search(
            lines[-1].query if lines else query or "",
            k,
            mode,
            unit=unit,
            where=where,
            settings=settings,
            offset=offset,
            sort=sort,
            collapse=collapse,
            like=like,
            relevant=relevant or (),
        )
        if output:
            asked = lines[-1].query.text if lines else query or f"like {like}"
            ids = (id for hit in results for id in (hit.id, hit.document.patient_id) if id)
            index.audit.record_locally("export", f"search: {asked}", dict.fromkeys(ids))
            results.export(output)
            note(f"Wrote {counted(len(results), 'hit')} to {output}.")
        if as_json:
            extras = {"strategy": lines, "facets": facets and results.facets()}
            print_json(results.to_dict(explain) | {name: plain(extra) for name, extra in extras.items() if extra})
            return
        show_strategy(lines)
        if results.reading and not lines and not explain:
            note(f"Read as: {results.reading}")
        if not output:
            show_results(results, unit, explain)
        for facet in results.facets() if facets else ():
            print(one_line(f"{facet.name}: {'; '.join(f'{value.label} ({value.count:,})' for value in facet.values)}"))


def check_one(query: str | None, strategy: Path | None, name: str) -> None:
    if bool(query and query.strip()) == bool(strategy):
        raise UsageError(f"give either {name} or --strategy FILE")


def show_strategy(lines: list["StrategyLine"]) -> None:
    for line in lines:
        print(f"{'#' + str(line.number):>4} {line.count:>9,}  {one_line(line.query.text)}")
        for remark in line.query.notes:
            print(f"{'':16}({one_line(remark)})")
    if lines:
        print()


def show_results(results: "Results", unit: str, explain: bool = False) -> None:
    if results.suggestion:
        note(f"Did you mean: {results.suggestion}")
    for remark in results.notes:
        note(f"Note: {remark}")
    if explain:
        print(*map(one_line, results.understanding), "", sep="\n")
    for rank, hit in enumerate(results, results.offset + 1):
        print(f"{rank:>2}. {one_line(hit.id)}  {hit.score:.3f}  {one_line(_heading(hit))}".rstrip())
        print(f"    {marked(hit.snippet, ((mark.start, mark.end) for mark in hit.highlights))}")
        for reason in hit.explanation if explain else ():
            print(f"      - {one_line(reason)}")
    related = sum(hit.related for hit in results)
    matching = f"{counted(results.total, unit)} match{'es' if results.total == 1 else ''}"
    note(matching + (f"; {related} of those shown only related." if related else "."))
    for loosening in results.loosenings:
        note(f"{loosening.description}: {counted(loosening.total, loosening.unit)}.")


def _heading(hit: "Hit") -> str:
    document = hit.document
    patient = document.patient_id not in ("", hit.id) and f"patient {document.patient_id}"
    parts = [document.title, document.id != hit.id and f"note {document.id}", patient, document.type, document.date]
    parts.append(counted(len(hit.duplicates), "near-duplicate") if hit.duplicates else None)
    return ", ".join(str(part) for part in parts if part) + (" (related)" if hit.related else "")
