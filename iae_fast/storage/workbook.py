"""Writing a table as an Excel workbook."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from iae_fast.errors import InputError

MAX_ROWS, MAX_CHARACTERS = 1_048_575, 32_767  # Excel's own limits, beside the header
_COLUMN_WIDTH = 20
_OPTIONS = {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}


def write_workbook(rows: Iterable[Iterable[Any]], names: list[str], file: pa.NativeFile) -> None:
    """Text is always written as text, so no id becomes a formula, a link or a rounded number."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(file, _OPTIONS) as workbook:
            sheet = workbook.add_worksheet()
            sheet.set_column(0, len(names) - 1, _COLUMN_WIDTH)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, names, workbook.add_format({"bold": True}))
            for row, values in enumerate(rows, 1):
                for column, value in enumerate(values):
                    _write_cell(sheet, row, column, value)
    except FileCreateError as error:
        raise error.args[0] from None


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif len(value) > MAX_CHARACTERS:
        raise InputError(f"A workbook's cell holds at most {MAX_CHARACTERS:,} characters; write .parquet or .csv.")
    elif value.startswith("<r>"):
        # XlsxWriter would take this for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        sheet.write_string(row, column, value)
