"""Editing a copy of an xlsx workbook, with its formatting and its other sheets."""

import io
import warnings
from collections.abc import Iterable
from copy import copy
from typing import Any

lazy import openpyxl

from simcc.engine.io.spreadsheets.grid_writer import convert_cell
from simcc.engine.io.spreadsheets.rows import is_total_row
from simcc.engine.io.spreadsheets.sheet_edits import SheetEdits


class UneditableWorkbookError(Exception):
    """The workbook is in a format that openpyxl cannot load, such as ods or Strict Open XML."""


def edit_xlsx(data: bytes, sheet_edits: Iterable[SheetEdits]) -> tuple[bytes, int]:
    """Return the edited workbook, and the number of formulas that were replaced by values.

    openpyxl saves formulas without their results, so those in the columns that simcc reads cannot be kept.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each extension that it drops
            workbook, stored_values = (
                openpyxl.load_workbook(io.BytesIO(data), data_only=data_only, rich_text=True)
                for data_only in (False, True)
            )
        sheets = [(edits, workbook[edits.header.grid.sheet_name or ""]) for edits in sheet_edits]
    except Exception as error:  # openpyxl has no base class for its errors
        raise UneditableWorkbookError from error
    formula_count = 0
    for edits, sheet in sheets:
        formula_count += _replace_formulas(sheet, stored_values[sheet.title], edits)
        _split_edited_ranges(sheet, edits)
        _format_appended_columns(sheet, edits)
        for (row_index, column), text in edits.cells.items():
            _set_value(sheet.cell(row_index + 1, column + 1), convert_cell(text))
    workbook.template = False
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue(), formula_count


def _set_value(cell: Any, value: Any) -> None:
    cell.value = value
    if cell.data_type == "f":  # text that starts with =
        cell.data_type = "s"


def _replace_formulas(sheet: Any, stored_sheet: Any, edits: SheetEdits) -> int:
    header, formula_count = edits.header, 0
    for row_index in range(header.row_indices[0], len(header.grid.rows)):
        is_final_total = is_total_row(header.grid.rows[row_index]) and not any(
            header.grid.get_cell(index, min(header.fields)) for index in range(row_index + 1, len(header.grid.rows))
        )
        for column in () if is_final_total else header.fields:
            if (cell := sheet.cell(row_index + 1, column + 1)).data_type == "f":
                _set_value(cell, stored_sheet[cell.coordinate].value)
                formula_count += 1
    return formula_count


def _split_edited_ranges(sheet: Any, edits: SheetEdits) -> None:
    """Unmerge each range that has an edited cell, and give its cells the values that they were read as."""
    grid = edits.header.grid
    for merged in list(sheet.merged_cells.ranges):
        indices = [(row - 1, column - 1) for row, column in merged.cells]
        if not edits.cells.keys().isdisjoint(indices):
            sheet.unmerge_cells(merged.coord)
            for row_index, column in indices:
                if row_index < len(grid.rows):
                    _set_value(sheet.cell(row_index + 1, column + 1), convert_cell(grid.get_cell(row_index, column)))


def _format_appended_columns(sheet: Any, edits: SheetEdits) -> None:
    """Give each appended cell the appearance of the cell to its left."""
    for column in edits.appended_columns.values():
        for row in range(edits.header.row_indices[0] + 1, len(edits.header.grid.rows) + 1):
            for attribute in ("font", "fill", "border", "alignment"):
                setattr(sheet.cell(row, column + 1), attribute, copy(getattr(sheet.cell(row, column), attribute)))
