"""Translating changes to records into changes to the cells that they were read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from simcc.engine.io.spreadsheets.cell_parsing import parse_cell
from simcc.engine.io.spreadsheets.grid import Grid
from simcc.engine.io.spreadsheets.header import Header
from simcc.engine.io.spreadsheets.rows import Table, validate_row
from simcc.engine.io.validation import get_field_types


@dataclass
class SheetEdits:
    """The new text of a table's cells, by (row, column) index."""

    header: Header
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    appended_columns: dict[str, int] = field(default_factory=dict)

    def set_value(self, row_index: int, field_name: str, value: Any) -> None:
        columns = {title: column for column, title in enumerate(self.header.titles)}
        columns |= {name: column for column, name in self.header.fields.items()} | self.appended_columns
        column = columns[field_name] if field_name in columns else self._append_column(field_name)
        self.cells[row_index, column] = _format_value(value)

    def build_grid(self) -> Grid:
        """Return the sheet with the edits applied."""
        rows = [list(row) for row in self.header.grid.rows]
        width = max((column + 1 for _, column in self.cells), default=0)
        for row in filter(None, rows[self.header.row_indices[0] :]):
            row += [""] * (width - len(row))
        for (row_index, column), text in self.cells.items():
            rows[row_index][column] = text
        return replace(self.header.grid, rows=rows)

    def _append_column(self, title: str) -> int:
        rows, header_index = self.header.grid.rows, self.header.row_indices[0]
        last_column = max(column for row in rows[header_index:] for column, cell in enumerate(row) if cell)
        column = self.appended_columns[title] = last_column + 1 + len(self.appended_columns)
        # The title goes in the upper header row, where no group's title applies to it, and in each repeat of that row.
        for row_index in range(header_index, len(rows)):
            if rows[row_index] == rows[header_index]:
                self.cells[row_index, column] = title
        return column


def build_sheet_edits(table: Table[Any], changes: Mapping[int, Mapping[str, Any]]) -> list[SheetEdits]:
    """Return the edits to each sheet that has records. `changes` holds the new field values by record index."""
    edits_by_sheet = {header.grid.sheet_name: SheetEdits(header) for header, _ in table.sources}
    for record_index, values in changes.items():
        record, (header, row_index) = table.rows[record_index], table.sources[record_index]
        if not _is_read_back(record, header, row_index, values):
            values = _find_implied_values(record, header, row_index) | dict(values)
        for field_name, value in values.items():
            edits_by_sheet[header.grid.sheet_name].set_value(row_index, field_name, value)
    return list(edits_by_sheet.values())


def _format_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.15g}"


def _is_read_back(record: BaseModel, header: Header, row_index: int, values: Mapping[str, Any]) -> bool:
    """Return whether writing `values` to the record's row changes those fields and no others."""
    values = {name: value for name, value in values.items() if name in type(record).model_fields}
    cells = {name: header.grid.get_cell(row_index, column) for column, name in header.fields.items()}
    cells |= {name: _format_value(value) for name, value in values.items()}
    edited_header = Header(Grid("", [[*cells.values()]]), range(0), [*cells], dict(enumerate(cells)))
    edited_record, _ = validate_row(edited_header, 0, type(record))
    return edited_record is not None and dict(edited_record) == dict(record) | values


def _find_implied_values(record: BaseModel, header: Header, row_index: int) -> dict[str, Any]:
    """Return the integers that no cell states alone, such as a cost left to the rule, or both halves of `5/3`."""
    model = type(record)
    cells = {name: header.grid.get_cell(row_index, column) for column, name in header.fields.items()}
    implied_values = {}
    for name, field_info in model.model_fields.items():
        if get_field_types(model).get(name) is int:
            stated_value = parse_cell(cells.get(name, ""), field_info)
            if getattr(record, name) not in (None, field_info.default if stated_value is None else stated_value):
                implied_values[name] = getattr(record, name)
    return implied_values
