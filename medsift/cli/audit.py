"""`medsift audit`"""

import json
import sys
from typing import Annotated

from typer import Option

from medsift.cli import options
from medsift.cli.output import one_line
from medsift.errors import UsageError

_SHOWN = 100


def audit(
    folder: options.IndexFolder,
    user: Annotated[str | None, Option(metavar="NAME", help="Only this user's entries.")] = None,
    action: Annotated[str | None, Option(metavar="NAME", help="Only this action, such as read or export.")] = None,
    id: Annotated[str | None, Option("--id", metavar="ID", help="Only what showed this patient or document.")] = None,
    k: Annotated[int, Option("-k", min=1, metavar="N", help="How many entries, from the newest.")] = _SHOWN,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the whole trail as CSV.")] = False,
) -> None:
    """Show who searched, read and exported what."""
    from medsift.api.index import Index
    from medsift.api.values import plain

    if as_csv and (user or action or id or as_json or k != _SHOWN):
        raise UsageError("--csv prints the whole trail; give it alone")
    with Index.open(folder) as index:
        if as_csv:
            index.audit.record_locally("export", "audit trail")
            sys.stdout.buffer.write(index.audit.to_csv())
            return
        for entry in index.audit.entries(user, action, id, k):
            columns = (entry.at, entry.user, entry.action, entry.detail, " ".join(entry.ids))
            print(json.dumps(plain(entry)) if as_json else "\t".join(map(one_line, columns)))
