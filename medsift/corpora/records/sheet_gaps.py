"""The cells of a sheet that only seem empty. openpyxl does not tell of them while it streams."""

from typing import Any, NamedTuple

from medsift.corpora import xml_stream
from medsift.corpora.source import Source
from medsift.errors import InputError


class SheetGaps(NamedTuple):
    """Lines and columns count from 1."""

    merged: dict[int, list[tuple[int, int]]]  # by the first line of a merged cell, its column and its last line
    uncalculated: list[tuple[int, int]]  # the line and column of each formula that has no saved result


def gaps_in(source: Source, sheet: Any) -> SheetGaps:
    from openpyxl.utils import coordinate_to_tuple

    gaps, line = SheetGaps({}, []), 0
    for found in xml_stream.elements(Source(source.path, opener=sheet._get_source), "{*}row", "{*}mergeCell"):
        if isinstance(found, InputError):
            raise found
        if cells := found.element.get("ref"):
            corners = [coordinate_to_tuple(corner) for corner in cells.split(":")]
            gaps.merged.setdefault(corners[0][0], []).append((corners[0][1], corners[-1][0]))
            continue
        line = int(float(found.element.get("r", line + 1)))
        for formula in found.element.iter("{*}f"):
            cell = formula.getparent()
            is_empty_string = cell.get("t") == "str" and cell.find("{*}v") is not None
            if not cell.findtext("{*}v") and not is_empty_string:
                name = cell.get("r")
                gaps.uncalculated.append(coordinate_to_tuple(name) if name else (line, found.element.index(cell) + 1))
    return gaps
