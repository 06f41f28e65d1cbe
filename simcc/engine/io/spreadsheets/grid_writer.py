"""Encoding grids as files of values, without formatting."""

import csv
import io
import re
from collections.abc import Iterable

lazy from xlsxwriter import Workbook

from simcc.engine.io.spreadsheets.cell_parsing import DASHES, NUMBER
from simcc.engine.io.spreadsheets.grid import Grid
from simcc.engine.io.spreadsheets.workbook_scan import UNCACHED_FORMULA
from simcc.engine.io.spreadsheets.writer import encode_csv_text, escape_formula, write_text_cell

MAX_SHEET_NAME_LENGTH = 31
INVALID_SHEET_NAME_CHARACTER = re.compile(r"[\[\]:*?/\\]|^'|'$")


def convert_cell(text: str) -> float | str | None:
    """Return the value to store in a workbook. Text is a number only if it reads back the same, unlike `007`."""
    if not text or text is UNCACHED_FORMULA:
        return None
    if NUMBER.fullmatch(text) and "," not in text and f"{float(text):.15g}" == text:
        return float(text)
    return str(text)


def encode_grid_as_csv(grid: Grid, separator: str) -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(map(_escape_cell, row) for row in grid.rows)
    return encode_csv_text(file.getvalue().rstrip("\n") + "\n")


def _escape_cell(text: str) -> str:
    if text is UNCACHED_FORMULA:
        return ""
    return text if text in DASHES or NUMBER.fullmatch(text) else escape_formula(text)


def encode_grids_as_xlsx(grids: Iterable[Grid]) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        for sheet_number, grid in enumerate(grids, start=1):
            name = INVALID_SHEET_NAME_CHARACTER.sub("_", (grid.sheet_name or "Units")[:MAX_SHEET_NAME_LENGTH])
            if any(sheet.name.lower() == name.lower() for sheet in workbook.worksheets()):
                name = f"{name[: MAX_SHEET_NAME_LENGTH - 8]} ({sheet_number})"
            sheet = workbook.add_worksheet(name)
            sheet.add_write_handler(str, write_text_cell)
            for row_index, row in enumerate(grid.rows):
                sheet.write_row(row_index, 0, map(convert_cell, row))
            sheet.autofit()
    return file.getvalue()
