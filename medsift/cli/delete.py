"""`medsift delete`"""

from typing import Annotated

from typer import Option

from medsift.cli.options import IndexFolder
from medsift.cli.output import counted, note
from medsift.errors import UsageError


def delete(
    folder: IndexFolder,
    ids: Annotated[list[str] | None, Option("--id", metavar="ID", help="A document. Repeatable.")] = None,
    patients: Annotated[
        list[str] | None, Option("--patient", metavar="ID", help="A patient, whom later imports leave out. Repeatable.")
    ] = None,
    readmit: Annotated[bool, Option("--readmit", help="Instead, let an erased patient be imported again.")] = False,
) -> None:
    """Erase documents or patients from every file of an index."""
    from medsift.api import maintenance

    if not readmit:
        note(f"Erased {counted(maintenance.delete(folder, ids or (), patients or ()), 'document')}.")
    elif ids or not patients:
        raise UsageError("--readmit goes with --patient; an erased document can be imported again as it is")
    else:
        maintenance.readmit(folder, patients)
        note(f"Readmitted {counted(len(patients), 'patient')}; index their notes again.")
