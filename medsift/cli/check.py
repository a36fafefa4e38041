"""`medsift check`"""

from medsift.cli.options import IndexFolder, Terminologies


def check(folder: IndexFolder, terminologies: Terminologies = None) -> None:
    """Read every file of an index, and rebuild those that are damaged."""
    from medsift.api import maintenance

    repaired = maintenance.check(folder, terminologies or (), print)
    print(f"{folder} is sound{' again' if repaired else ''}.")
