"""The `medsift` command: its subcommands, and how an error ends it."""

import os
import sys
from typing import Any

import typer

from medsift.cli.annotate import annotate
from medsift.cli.audit import audit
from medsift.cli.check import check
from medsift.cli.cohort import cohort
from medsift.cli.delete import delete
from medsift.cli.demo import demo
from medsift.cli.eval import evaluate
from medsift.cli.export import export
from medsift.cli.index import index
from medsift.cli.info import info
from medsift.cli.ontology import ontology
from medsift.cli.output import note
from medsift.cli.run import run
from medsift.cli.search import search
from medsift.cli.serve import serve
from medsift.cli.user import user
from medsift.errors import MedsiftError, UsageError

app = typer.Typer(
    help="Semantic search and cohorts over clinical records and biomedical literature.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, and so patients' text
)
for command in (demo, index, info, search, cohort, serve, audit, run, annotate, export, delete, check):
    app.command()(command)
app.command("eval")(evaluate)
app.add_typer(ontology, name="ontology")
app.add_typer(user, name="user")


def _explain_usage(error: Any) -> None:
    """One line, where the library would print four. A command given nothing prints its help."""
    message, command = error.format_message(), error.ctx.command_path if getattr(error, "ctx", None) else "medsift"
    if message.startswith("Usage:"):
        print(message, file=sys.stderr)
        return
    remedy = "put a query of several words in quotes" if "extra argument" in message else f"see {command} --help"
    note(f"medsift: {message.replace('Value error, ', '').rstrip('.')}; {remedy}")


def main() -> None:
    try:
        sys.exit(app(prog_name="medsift", standalone_mode=False) or 0)
    except typer.Abort:
        sys.exit(1)
    except typer.TyperException as error:
        _explain_usage(error)
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MedsiftError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if named and isinstance(error, OSError) else str(error)
        note(f"medsift: {cause}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
