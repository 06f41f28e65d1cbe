"""A copy of a user's roster file with new values, which keeps the user's own rows, columns and titles."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import read_bytes
from simcc.engine.io.spreadsheets.grid_writer import encode_grid_as_csv, encode_grids_as_xlsx
from simcc.engine.io.spreadsheets.reader import read_grids
from simcc.engine.io.spreadsheets.rows import read_rows
from simcc.engine.io.spreadsheets.sheet_edits import SheetEdits, build_sheet_edits
from simcc.engine.io.spreadsheets.writer import encode_table, get_output_suffix
from simcc.engine.io.spreadsheets.xlsx_editing import UneditableWorkbookError, edit_xlsx
from simcc.engine.roster import Roster


@dataclass(frozen=True)
class EditedRoster:
    content: bytes
    notes: tuple[str, ...] = ()  # what the copy does not keep


def build_edited_roster(
    roster: Roster[Any],
    source_path: Path | str | None,
    output_path: Path | str,
    column_changes: Mapping[str, Mapping[str, Any]],
) -> EditedRoster:
    """Return the file `source_path` with `column_changes` applied. Nothing is written.

    Call it with no changes before any long work, to detect an `output_path` whose format cannot hold the roster.

    Args:
        roster: The units, as the game loaded them from `source_path`.
        source_path: The user's file. If None, the result has a column for every field of `roster`.
        output_path: Its suffix selects CSV, TSV or xlsx.
        column_changes: The new numbers or booleans, by field and then by unit name. A missing column is appended.
    """
    suffix = get_output_suffix(output_path)
    changes: dict[int, dict[str, Any]] = defaultdict(dict)
    for column, values in column_changes.items():
        for name, value in values.items():
            changes[roster.find_index(name)][column] = value.item() if isinstance(value, np.generic) else value
    if source_path is None:
        return EditedRoster(encode_table(_build_edited_frame(roster, changes), output_path))
    table = read_rows(source_path, type(roster.units[0]))
    # A loader may append a suffix to a duplicate name.
    if len(table.rows) != len(roster) or not all(
        unit.name.startswith(row.name) for unit, row in zip(roster, table.rows, strict=True)
    ):
        raise UserError(f"Cannot write {output_path}: {source_path} no longer lists the units that were read from it.")
    sheet_edits = build_sheet_edits(table, changes)
    build_copy = _build_xlsx_copy if suffix == ".xlsx" else _build_text_copy
    return build_copy(Path(source_path), Path(output_path), sheet_edits)


def _build_edited_frame(roster: Roster[Any], changes: Mapping[int, Mapping[str, Any]]) -> pd.DataFrame:
    frame = roster.to_frame().astype(object)
    for index, values in changes.items():
        for column, value in values.items():
            if column not in frame:
                frame[column] = None
            frame.loc[index, column] = int(value) if isinstance(value, float) and value.is_integer() else value
    return frame


def _build_text_copy(source_path: Path, output_path: Path, sheet_edits: list[SheetEdits]) -> EditedRoster:
    if len(sheet_edits) > 1:
        raise UserError(
            f"{source_path} has units on {len(sheet_edits)} sheets, and {output_path} can hold one: "
            "give the output a name that ends in .xlsx."
        )
    grid = sheet_edits[0].build_grid()
    if output_path.suffix.casefold() == ".tsv":
        separator = "\t"
    else:
        separator = (source_path.suffix.casefold() == ".csv" and grid.separator) or ","
    note = f"{output_path.name} has only the values of the sheet {grid.sheet_name!r}, with formulas not recalculated."
    return EditedRoster(encode_grid_as_csv(grid, separator), () if grid.sheet_name is None else (note,))


def _build_xlsx_copy(source_path: Path, output_path: Path, sheet_edits: list[SheetEdits]) -> EditedRoster:
    if sheet_edits[0].header.grid.sheet_name is None:
        return EditedRoster(encode_grids_as_xlsx([sheet_edits[0].build_grid()]))
    try:
        content, formula_count = edit_xlsx(read_bytes(source_path), sheet_edits)
    except UneditableWorkbookError:
        edited_grids = {edits.header.grid.sheet_name: edits.build_grid() for edits in sheet_edits}
        content = encode_grids_as_xlsx(edited_grids.get(grid.sheet_name, grid) for grid in read_grids(source_path, len))
        note = f"has only the values of the visible sheets of {source_path.name}, without formatting or formulas."
    else:
        note = f"keeps the sheets and formatting of {source_path.name}, but may lose drawings and macros."
        if formula_count:
            note += f" In the columns that simcc reads, values replace the formulas ({formula_count:,} in all)."
    return EditedRoster(content, (f"{output_path.name} {note}",))
