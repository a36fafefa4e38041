"""The `medsift` command: its subcommands, and how an error ends it."""

import os
import sys

import typer

from medsift.cli.eval import evaluate
from medsift.errors import MedsiftError, UsageError

app = typer.Typer(
    help="Semantic search and cohorts over clinical records and biomedical literature.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, and so patients' text
)
app.command("eval")(evaluate)


def main() -> None:
    try:
        app(prog_name="medsift")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MedsiftError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if named and isinstance(error, OSError) else str(error)
        print(f"medsift: {cause}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
