"""`medsift annotate`"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote

from typer import Argument, Option

from medsift.cli.options import columns
from medsift.cli.output import counted, note
from medsift.errors import InputError, UsageError

if TYPE_CHECKING:
    from medsift.api.annotation import AnnotatedDocument


def annotate(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files and folders, or - for text on stdin.")],
    kind: Annotated[Literal["note", "article"] | None, Option(help="Do not decide it from the columns.")] = None,
    format: Annotated[Literal["jsonl", "pubtator", "brat"], Option(help="How mentions are written.")] = "jsonl",
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=COLUMN", help="As in text=NOTE_TEXT. Repeatable.")
    ] = None,
    rules: Annotated[Path | None, Option(metavar="FOLDER", help="A site's own annotation rules.")] = None,
    folder: Annotated[
        Path | None, Option("-o", "--output", metavar="FOLDER", help="For brat: write a .txt and an .ann per document.")
    ] = None,
) -> None:
    """List the concepts in documents, and how each is asserted. No index is needed."""
    mapping = columns(column)
    if folder and format != "brat":
        raise UsageError("-o is for --format brat; redirect the other formats with >")
    from medsift.api.annotation import annotate_files, annotate_text

    documents: Iterable[AnnotatedDocument]
    if paths == [Path("-")]:
        documents = [annotate_text(_standard_input(), kind, rules)]
    else:
        documents = annotate_files(paths, kind, mapping, rules)
    if folder:
        _write_brat(documents, folder)
        return
    for document in documents:
        if format == "brat":
            # brat keeps a file per document, so here a line with the id parts them.
            print(f"# {quote(document.document.id)}\n{document.brat()}", end="")
        else:
            print(document.json() if format == "jsonl" else document.pubtator())


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("standard input", None, "is not UTF-8; convert it, or give it as a file") from None


def _write_brat(documents: Iterable["AnnotatedDocument"], folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    count = 0
    for document in documents:
        count += 1
        name = quote(document.document.id, safe="")
        for suffix, content in ((".txt", document.document.text), (".ann", document.brat())):
            # Never over an existing file, which may be a source note or somebody's corrections.
            descriptor = os.open(folder / (name + suffix), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(content)
    note(f"Wrote {counted(count, 'document')} to {folder}.")
