"""`medsift info`"""

from medsift.cli.options import IndexFolder, Json
from medsift.cli.output import one_line, print_json


def info(folder: IndexFolder, as_json: Json = False) -> None:
    """Count what an index holds, and show what built it."""
    from medsift.api.index import Index

    with Index.open(folder) as index:
        facts = index.info()
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key}={part}" if name == "settings" else f"{key} {part}" for key, part in value.items())
        print(f"{name:<11}", f"{value:,}" if isinstance(value, int) else one_line(value or "none"))
