"""Reading xlsx and ods workbooks as grids."""

import datetime
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets.grid import Grid, InvalidCell, normalize_cell
from simcc.engine.io.spreadsheets.workbook_scan import MergedRange, SheetScan, scan_workbook


def read_workbook(data: bytes, path: Path | str) -> list[Grid]:
    """Return a grid for each visible worksheet."""
    scans = scan_workbook(data, path)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            _build_grid(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False), scans[sheet.name], path)
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, KeyError) as error:
        raise UserError(f"{path} cannot be read as an xlsx or ods workbook: {error}.") from None


def _build_grid(sheet: CalamineSheet, scan: SheetScan, path: Path | str) -> Grid:
    rows = [[""] * scan.width for _ in range(scan.height)]
    value_rows: Sequence[Sequence[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, values in zip(rows, value_rows, strict=False):
        row[: len(values)] = ["" if value == "" else _format_value(value) for value in values]
    for (row_index, column), text in scan.cell_overrides.items():
        rows[row_index][column] = text
    # Overlapping ranges are invalid, and could take unbounded time to fill.
    ranges = [merged.clip_to_sheet(scan.height, scan.width) for merged in scan.merged_ranges]
    if sum(len(merged.rows) * len(merged.columns) for merged in ranges) > scan.height * scan.width:
        raise UserError(f"{path} is a damaged workbook: merged cells overlap in sheet {sheet.name!r}.")
    for merged in ranges:
        if merged.rows and merged.columns:
            _fill_merged_range(rows, merged)
    return Grid(sheet.name, rows)


def _fill_merged_range(rows: list[list[str]], merged: MergedRange) -> None:
    """Copy a merged cell to each non-blank row that it spans. A number is also copied to each of its columns."""
    text = rows[merged.rows[0]][merged.columns[0]]
    cells = [text] + [text if text.isdecimal() else ""] * (len(merged.columns) - 1)
    for row_index in merged.rows:
        if any(rows[row_index]):
            rows[row_index][merged.columns.start : merged.columns.stop] = cells


def _format_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the precision that spreadsheets display
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        reason = f"the cell holds a date or time ({value}): format it as text, and type the value again"
        return InvalidCell(str(value), reason)
    return normalize_cell(str(getattr(value, "value", value)))  # a `CellError` has its text in `value`
