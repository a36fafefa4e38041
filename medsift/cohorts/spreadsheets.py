"""Tables that are safe to open in a spreadsheet, made in memory so that no temporary file holds a note's words."""

import csv
import datetime
import io
from collections.abc import Iterable, Mapping, Sequence

Cell = str | int | float | datetime.date | None
Table = Iterable[Sequence[Cell]]

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def to_csv(rows: Table) -> bytes:
    # Excel needs the byte-order mark to read UTF-8, and the apostrophe not to run a cell as a formula.
    text = io.StringIO(newline="")
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig", "replace")


def to_workbook(sheets: Mapping[str, Table]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(table):
                for column, cell in enumerate(row):
                    # write() would take some text for a formula or a link.
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell)
            sheet.set_row(0, None, workbook.add_format({"bold": True}))
            sheet.freeze_panes(1, 1)
            sheet.autofit(400)
    return file.getvalue()
