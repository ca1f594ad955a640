"""Workbooks. Each sheet becomes delimited text, so that titles, empty rows and dates are read as they are in CSV."""

import csv
import io
import logging
import re
import zipfile
from contextlib import suppress
from datetime import timedelta
from typing import Any

import pyarrow as pa

from iae_fast.core.formulas import escape_formulas
from iae_fast.core.wording import listing
from iae_fast.errors import InputError
from iae_fast.read.files import InputFile
from iae_fast.read.formats.delimited import find_header
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.extras import require_extra

MAX_CELLS = 100_000_000
_EXACT_NUMBERS = 1e15  # Excel keeps 15 digits
logger = logging.getLogger(__name__)


def sheets(file: InputFile, options: ReadOptions) -> list[InputFile]:
    """The visible sheets that have a known header or, if none has, the first that is not empty."""
    require_extra("excel", f"Reading {file.name}")
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_extent(file)
        workbook, texts = CalamineWorkbook.from_filelike(io.BytesIO(file.data)), {}
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                texts[sheet.name] = _as_text(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} cannot be read as a workbook: {error}") from None
    filled = {name: InputFile(f"{file.name}/{name}", text) for name, text in texts.items() if text.strip()}
    if len(workbook.sheet_names) == 1:
        return [InputFile(file.name, sheet.data) for sheet in filled.values()]
    read = [name for name, sheet in filled.items() if find_header(sheet, options)] or list(filled)[:1]
    if skipped := [name for name in workbook.sheet_names if name not in read and texts.get(name, b"hidden").strip()]:
        logger.info("%s: sheets not read, being hidden or without a known header: %s.", file.name, listing(skipped))
    return [filled[name] for name in read]


def _check_extent(file: InputFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would take all memory."""
    if zipfile.is_zipfile(packed := io.BytesIO(file.data)):
        archive = zipfile.ZipFile(packed)
        for xml in (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")):
            widest = max(
                set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml)), key=lambda x: (len(x), x), default=b"Z"
            )
            columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(widest)))
            last_row = re.compile(rb'<row r="(\d+)').match(xml, max(xml.rfind(b"<row r="), 0))
            if last_row and columns * int(last_row[1]) > MAX_CELLS:
                raise InputError(f"{file.name} has a sheet that spans more than the limit of {MAX_CELLS:,} cells.")


def _as_text(sheet: Any) -> bytes:
    from python_calamine import MergedCellsNotSupported

    rows, text = sheet.to_python(skip_empty_area=False), io.StringIO()
    # A cell that is merged down several rows holds for each of them.
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : right + 1] = rows[top][left : right + 1]
    csv.writer(text, "excel-tab").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # Reading removes the apostrophe that guards a formula in CSV. Without line ends, line n is row n.
        value = escape_formulas(pa.array([value]))[0].as_py() if value.startswith("'") else value
        return value.replace("\n", " ").replace("\r", " ")
    if isinstance(value, float):
        # In this form a long number still serves as a time, and is refused as an id that has lost digits.
        return f"{value:.16E}" if abs(value) >= _EXACT_NUMBERS else int(value) if value.is_integer() else value
    return value.total_seconds() if isinstance(value, timedelta) else value
