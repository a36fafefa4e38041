"""Printing for a terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import typer

from medsift.files import replacing

# A document could otherwise move the cursor, retitle the window or reverse the line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """Text from a document or a user, made harmless."""
    return re.sub(" {2,}", " ", _CONTROL.sub(" ", text))


def marked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With the spans in bold on a terminal, and between asterisks elsewhere."""
    pieces, at = [], 0
    for start, end in spans:
        inside = one_line(text[start:end])
        pieces += [
            one_line(text[at:start]),
            typer.style(inside, "yellow", bold=True) if sys.stdout.isatty() else f"*{inside}*",
        ]
        at = end
    return "".join([*pieces, one_line(text[at:])])


def note(message: object) -> None:
    print(one_line(str(message)), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


@contextmanager
def results_to(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a private file that appears only once it is whole."""
    if path is None:
        yield sys.stdout
    elif path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8") as device:
            yield device
    else:
        with replacing(path.resolve()) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            yield file


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes a stage, how much of it is done, and its total. Only a terminal gets the bar."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if bar.tasks[0].description != stage:
                bar.reset(task, description=stage)
            bar.update(task, completed=done, total=total)

        yield show
