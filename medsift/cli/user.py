"""`medsift user`"""

import datetime
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer, prompt

from medsift.cli import options
from medsift.cli.output import counted, note
from medsift.errors import InputError, UsageError

if TYPE_CHECKING:
    from medsift.api.values import Study
    from medsift.webui.users import User, Users

user = Typer(help="Manage who may sign in to the web pages.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, Argument(metavar="NAME")]
Role = Literal["articles", "notes"]
_ROLE = Option(help="Articles only, or patients' notes too.")
Patients = Annotated[Path | None, Option(metavar="FILE", help="Confine the user to these patient ids, one a line.")]
First = Annotated[
    datetime.datetime | None, Option("--from", formats=["%Y-%m-%d"], metavar="DATE", help="Hide earlier notes.")
]
Last = Annotated[
    datetime.datetime | None, Option("--to", formats=["%Y-%m-%d"], metavar="DATE", help="Hide later notes.")
]


@user.command()
def add(
    folder: options.IndexFolder,
    name: Name,
    role: Annotated[Role, _ROLE] = "articles",
    patients: Patients = None,
    first: First = None,
    last: Last = None,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    users, study = _users(folder), _study(None, patients, first, last)
    users.add(name, _password(), role, study)
    _report(folder, "added", name, _rights(users.named(name)))


@user.command()
def change(
    folder: options.IndexFolder,
    name: Name,
    role: Annotated[Role | None, _ROLE] = None,
    patients: Patients = None,
    first: First = None,
    last: Last = None,
    no_study: Annotated[bool, Option("--no-study", help="Lift the limits on patients and dates.")] = False,
) -> None:
    """Change what a user may see, and end their sessions. What is not given stays as it is."""
    if not (role or patients or first or last or no_study):
        raise UsageError("say what to change: --role, --patients, --from, --to or --no-study")
    users = _users(folder)
    before = users.named(name)
    kept = None if no_study or role == "articles" else before.study
    users.set_rights(name, role or before.role, _study(kept, patients, first, last))
    _report(folder, "changed", name, _rights(users.named(name)))


@user.command()
def password(folder: options.IndexFolder, name: Name) -> None:
    """Set a user's password, and end their sessions."""
    users = _users(folder)
    users.set_password(users.named(name).name, _password())
    _report(folder, "changed", name, "a new password")


@user.command()
def remove(folder: options.IndexFolder, name: Name) -> None:
    """Remove a user, and end their sessions. Their reviews and their audit trail stay."""
    _users(folder).remove(name)
    _report(folder, "removed", name, "no access")


@user.command("list")
def list_users(folder: options.IndexFolder) -> None:
    """List the users and what each may see."""
    users = _users(folder)
    for name in users.names():
        print(f"{name}\t{_rights(users.named(name))}")


def _users(folder: Path) -> "Users":
    from medsift.api.index import Index
    from medsift.webui.users import Users

    Index.open(folder, kinds=()).close()  # refuses a folder that is no index
    return Users(folder)


def _password() -> str:
    if sys.stdin.isatty():
        return str(prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _study(
    kept: "Study | None", patients: Path | None, first: datetime.datetime | None, last: datetime.datetime | None
) -> "Study | None":
    from medsift.api.values import Study

    if patients:
        lines = patients.read_text("utf-8-sig", errors="replace").splitlines()
        if not (ids := frozenset(filter(None, map(str.strip, lines)))):
            raise InputError(patients, None, "it names no patient; give one id a line")
        kept = replace(kept or Study(), patients=ids)
    if first:
        kept = replace(kept or Study(), first_date=first.date())
    if last:
        kept = replace(kept or Study(), last_date=last.date())
    return kept


def _rights(user: "User") -> str:
    if user.role == "articles":
        return "articles only"
    if (study := user.study) is None:
        return "articles and all notes"
    limits = (
        study.patients is not None and f"of {counted(len(study.patients), 'patient')}",
        study.first_date and f"from {study.first_date}",
        study.last_date and f"to {study.last_date}",
    )
    return " ".join(["articles and notes", *(limit for limit in limits if limit)])


def _report(folder: Path, action: str, name: str, outcome: str) -> None:
    from medsift.api.index import Index

    with Index.open(folder, kinds=()) as index:
        index.audit.record_locally("user", f"{action} {name}: {outcome}")
    note(f"{action.capitalize()} {name}: {outcome}.")
