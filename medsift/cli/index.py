"""`medsift index`"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from medsift.cli.options import IndexFolder, Terminologies, columns
from medsift.cli.output import counted, note, progress
from medsift.errors import InputError

if TYPE_CHECKING:
    from medsift.api.building import Changes

_WHY = {"note": "read for what is denied or said of others", "article": "literature, where every mention counts"}


def index(
    folder: IndexFolder,
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH...", help="Files and folders. With none, the vectors are finished.")
    ] = None,
    vectors: Annotated[
        bool, Option(" /--no-vectors", show_default=False, help="Index words and concepts only.")
    ] = True,
    model: Annotated[
        str | None, Option(metavar="NAME_OR_FOLDER", help="Another sentence-transformers encoder.")
    ] = None,
    kind: Annotated[Literal["note", "article"] | None, Option(help="Do not decide it from the columns.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=COLUMN", help="As in text=NOTE_TEXT. Repeatable.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read a date such as 03/04/21.")
    ] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Put NAME: before ids, to keep two sites apart.")] = None,
    rules: Annotated[Path | None, Option(metavar="FOLDER", help="A site's own annotation rules.")] = None,
    patient_folders: Annotated[
        bool, Option("--patient-folders", help="Each subfolder is named after its patient.")
    ] = False,
    terminologies: Terminologies = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="List bad records and go on, instead of stopping.")] = False,
) -> None:
    """Create an index, or add and replace documents."""
    from medsift.api.building import ReadOptions, update
    from medsift.api.index import Index

    if not paths and not terminologies:
        Index.open(folder).close()
    bad, started = 0, time.monotonic()
    layouts: set[str] = set()

    def on_layout(place: str, found: Mapping[str, str]) -> None:
        layout = ", ".join(f"{field}={name}" for field, name in found.items())
        if layout not in layouts:
            layouts.add(layout)
            note(f"Columns of {place}: {layout}.")

    def on_bad(error: InputError) -> None:
        nonlocal bad
        bad += 1
        note(f"skipped {error}")

    def on_searchable(changes: "Changes") -> None:
        for its_kind, count in changes.kinds.items():
            note(
                f"Read {counted(count, its_kind)}" + (f" ({_WHY[its_kind]}; --kind changes that)." if not kind else ".")
            )
        for field, count in changes.lacking.items():
            note(f"No {field} in {counted(count, 'note')}; if a column holds it, give --column {field}=NAME.")
        if changes.replaced_ids:
            more = changes.replaced - len(changes.replaced_ids)
            note(f"Replaced {', '.join(map(repr, changes.replaced_ids))}{f' and {more:,} more' if more else ''}.")
        if changes.annotated_again:
            note(f"Annotated {counted(changes.annotated_again, 'document')} again.")
        rarer = {
            f"merged {counted(changes.merged, 'duplicate')}": changes.merged,
            f"removed {changes.removed:,} withdrawn or superseded": changes.removed,
            f"kept out {changes.kept_out:,} erased, withdrawn or superseded": changes.kept_out,
            f"skipped {counted(bad, 'bad record')}": bad,
        }
        done = [f"Added {changes.added:,}", f"replaced {changes.replaced:,}", f"left {changes.unchanged:,} unchanged"]
        done += [words for words, count in rarer.items() if count]
        note(f"{', '.join(done)}, in {time.monotonic() - started:.1f} s. {folder} can be searched now.")

    reading = ReadOptions(
        kind=kind,
        columns=columns(column),
        date_order=date_order,
        source=source,
        patient_folders=patient_folders,
        on_bad=on_bad if skip_bad else None,
        on_skipped=lambda path, why: note(f"passed over {path}: {why}"),
        on_layout=on_layout,
    )
    with progress() as show:
        changes = update(
            folder,
            paths or (),
            reading,
            vectors=vectors,
            model=model,
            terminologies=terminologies or (),
            rules=rules,
            on_progress=show,
            on_searchable=on_searchable,
        )
    if changes.encoded:
        note(f"Made the vectors of {counted(changes.encoded, 'document')}; {time.monotonic() - started:.1f} s in all.")
