"""`medsift export`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from medsift.cli.options import IndexFolder
from medsift.cli.output import counted, note, results_to


def export(
    folder: IndexFolder,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="PATH", help="A file or, for Pyserini, a folder.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "pyserini"], Option(help="Documents with their mentions, or a Pyserini collection.")
    ] = "jsonl",
) -> None:
    """Write out an index's documents."""
    from medsift.api import maintenance
    from medsift.api.index import Index
    from medsift.api.outputs import check_output

    check_output(output, folder)
    with Index.open(folder) as index:
        index.audit.record_locally("export", f"all {len(index):,} documents, as {format}")
    if output and format == "pyserini" and not output.suffix:
        output.mkdir(mode=0o700, parents=True, exist_ok=True)
        output /= "documents.jsonl"
    count = 0
    with results_to(output) as file:
        for line in maintenance.exported_lines(folder, format):
            print(line, file=file)
            count += 1
    note(f"Exported {counted(count, 'document')}.")
