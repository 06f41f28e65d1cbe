"""Validating the rows of a user's table as records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets.cell_parsing import DASHES, parse_cell
from simcc.engine.io.spreadsheets.grid import InvalidCell, format_column_letters
from simcc.engine.io.spreadsheets.header import (
    Header,
    describe_ignored_columns,
    find_header,
    is_transposed,
    match_columns,
)
from simcc.engine.io.spreadsheets.reader import MAX_HEADER_ROWS, read_grids
from simcc.engine.io.validation import list_validation_errors, make_validation_error, normalize_key

MAX_ROWS = 5_000
TOTAL_LABELS = {"total", "totals", "sum", "average"}
WRONG_SHEET_HINT = "Check the titles, and that the file is meant for this game."

type ColumnCheck = Callable[[Set[str]], str | None]


class SkippedRow(Exception):  # noqa: N818 (not an error)
    """Raised by a model's validator for a valid row that is not a record. The message becomes a note."""


@dataclass(frozen=True)
class Table[M: BaseModel]:
    rows: tuple[M, ...]
    row_fields: tuple[frozenset[str], ...]  # for each row, the fields that its sheet has a column for
    notes: tuple[str, ...]  # what was ignored or assumed
    sources: tuple[tuple[Header, int], ...] = ()  # for each row, its sheet's header and its row index there


@dataclass(frozen=True)
class Column:
    title: str
    field: str | None
    cells: list[str]  # one for each row of data


def read_columns(path: Path | str, model: type[BaseModel], check_columns: ColumnCheck | None = None) -> list[Column]:
    """Return every titled column of the tables that `read_rows` would read, including those that `model` lacks."""
    columns: dict[tuple[str, int], Column] = {}
    for header in _find_tables(path, model, check_columns)[0]:
        row_indices, key_counts = list(_iterate_data_rows(header, [])), Counter[str]()
        for index, title in enumerate(header.titles):
            if key := header.fields.get(index) or normalize_key(title):
                key_counts[key] += 1
                column = columns.setdefault((key, key_counts[key]), Column(title, header.fields.get(index), []))
                column.cells.extend(header.grid.get_cell(row_index, index) for row_index in row_indices)
    return list(columns.values())


def read_rows[M: BaseModel](
    path: Path | str,
    model: type[M],
    unique_key: Callable[[M], Hashable] | None = None,
    check_columns: ColumnCheck | None = None,
) -> Table[M]:
    """Read a record from each row of a CSV, TSV, xlsx or ods file, or raise one `UserError` that lists every error.

    Args:
        path: The file.
        model: The record type. Columns match its fields by name or by `FieldAliases`. An empty cell leaves the field
            at its default, except that an empty boolean is false.
        unique_key: Rows with equal keys are rejected as duplicates.
        check_columns: Given the fields that the file has columns for, returns why it is unusable, or None.
    """
    headers, notes = _find_tables(path, model, check_columns)
    data_rows = [(header, index) for header in headers for index in _iterate_data_rows(header, notes)]
    if len(data_rows) > MAX_ROWS:
        raise UserError(f"{path} has {len(data_rows):,} rows: the limit is {MAX_ROWS:,}.")
    records, row_fields, sources, errors = [], [], [], []
    first_locations: dict[Hashable, str] = {}
    rows_by_missing_column = defaultdict(list)
    for header, row_index in data_rows:
        location = header.grid.format_location(row_index)
        try:
            record, row_errors = validate_row(header, row_index, model)
        except SkippedRow as reason:
            notes.append(f"Ignored {location}: {reason}")
            continue
        if record is not None:
            records.append(record)
            sources.append((header, row_index))
            row_fields.append(frozenset(header.fields.values()))
            if unique_key and (first := first_locations.setdefault(unique_key(record), location)) != location:
                row_errors.append(("name", f"a duplicate of {first}"))
        for field, message in row_errors:
            if field is None or field in header.fields.values():
                errors.append(f"{location}{_format_column(header, field)}: {message}")
            else:
                rows_by_missing_column[f"{header.location}: no column for {field}, but {message}"].append(row_index)
    errors += [f"{message} (first in row {rows[0] + 1})" for message, rows in rows_by_missing_column.items()]
    column_notes = list(dict.fromkeys(note for header in headers for note in _list_ignored_columns(header, model)))
    if errors:
        raise UserError("\n".join([str(make_validation_error(str(path), errors)), *column_notes]))
    if not records:
        raise UserError(" ".join([f"{path} has a header, but no rows under it.", *notes[:3]]))
    file_notes = tuple(f"{Path(path).name}: {note}" for note in dict.fromkeys(notes + column_notes))
    return Table(tuple(records), tuple(row_fields), file_notes, tuple(sources))


def validate_row[M: BaseModel](
    header: Header, row_index: int, model: type[M]
) -> tuple[M | None, list[tuple[str | None, str]]]:
    """Return the row's record if it is valid, and the field and message of each error."""
    if header.grid.sheet_name is None and any(header.grid.rows[row_index][len(header.titles) :]):
        return None, [(None, "more cells than the header has; put quotes around text that holds the separator")]
    field_infos = {field.alias or name: field for name, field in model.model_fields.items()}
    values, cell_errors = {}, {}
    for column, field in header.fields.items():
        try:
            values[field] = parse_cell(header.grid.get_cell(row_index, column), field_infos[field])
        except ValueError as error:
            cell_errors[field] = str(error)
    errors: list[tuple[str | None, str]] = [*cell_errors.items()]
    try:
        record = model.model_validate({field: value for field, value in values.items() if value is not None})
    except ValidationError as error:
        for location, message in list_validation_errors(error):
            # After an unreadable cell, a missing value is a consequence and not another error.
            failed_field = str(location[0]) if location else None
            if not cell_errors or values.get(failed_field or "") is not None:
                errors.append((failed_field, message))
        return None, errors
    return None if errors else record, errors


def _find_tables(
    path: Path | str, model: type[BaseModel], check_columns: ColumnCheck | None
) -> tuple[list[Header], list[str]]:
    """Return the header of each sheet that holds a table of `model`, and notes on the file."""
    grids = read_grids(path, lambda titles: len(match_columns(titles, model)))
    headers = [find_header(grid, model) for grid in grids if grid.rows]
    if not headers:
        raise UserError(f"{path} is empty.")
    best = max(headers, key=lambda header: len(header.fields))
    required_fields = [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
    if missing_fields := [field for field in required_fields if field not in best.fields.values()]:
        raise _make_header_error(path, best, model, f"no column for {', '.join(missing_fields)}. {WRONG_SHEET_HINT}")
    tables, notes = [], list(best.grid.notes)
    for header in headers:
        if set(required_fields) <= set(header.fields.values()) and len(header.fields) >= min(3, len(best.fields)):
            _reject_duplicate_columns(path, header)
            tables.append(header)
        else:
            notes.append(f"Ignored the sheet {header.grid.sheet_name!r}, which has no such table.")
    all_fields = dict.fromkeys(field for header in tables for field in header.fields.values())
    if check_columns and (reason := check_columns(all_fields.keys())):
        raise _make_header_error(path, best, model, reason)
    for header in tables:
        if absent_fields := [field for field in all_fields if field not in header.fields.values()]:
            notes.append(f"The sheet {header.grid.sheet_name!r} has no column for {', '.join(absent_fields)}.")
    return tables, notes


def _make_header_error(path: Path | str, header: Header, model: type[BaseModel], reason: str) -> UserError:
    """Return the error for an unusable header, which names a more basic cause than `reason` if there is one."""
    if is_transposed(header, model):
        return UserError(
            f"{path} has its entries in columns, with the titles down the side. Transpose it, so that the titles are "
            "in one row and each entry has a row."
        )
    if not header.fields:
        return UserError(
            f"{path} has no header in its first {MAX_HEADER_ROWS} rows: "
            f"expected a row with columns such as {', '.join(list(model.model_fields)[:8])}."
        )
    return UserError(" ".join([f"{path}, {header.location}: {reason}", *_list_ignored_columns(header, model)]))


def _list_ignored_columns(header: Header, model: type[BaseModel]) -> list[str]:
    descriptions = describe_ignored_columns(header, model)
    return [f"Ignored columns: {', '.join(descriptions)}."] if descriptions else []


def _reject_duplicate_columns(path: Path | str, header: Header) -> None:
    first_columns: dict[str, int] = {}
    for column, field in header.fields.items():
        if (first := first_columns.setdefault(field, column)) != column:
            both = " and ".join(f"{format_column_letters(index)} ({header.titles[index]})" for index in (first, column))
            raise UserError(f"{path}, {header.location}: columns {both} both give {field}. Rename one.")


def _iterate_data_rows(header: Header, notes: list[str]) -> Iterator[int]:
    """Yield the indices of the rows under a header, except blank rows, comments, repeated headers and a final total."""
    grid, first_index = header.grid, header.row_indices.stop
    header_rows = [grid.rows[index] for index in header.row_indices]
    row_indices = [index for index in range(first_index, len(grid.rows)) if _has_content(header, grid.rows[index])]
    for index in row_indices:
        cells = [cell for cell in grid.rows[index] if cell]
        is_comment = len(cells) == 1 and cells[0].startswith(("#", "```")) and not isinstance(cells[0], InvalidCell)
        if index == row_indices[-1] and is_total_row(cells):
            notes.append(f"Ignored {grid.format_location(index)}, a total.")
        elif index == first_index and _is_legend(header, index):
            notes.append(f"Ignored {grid.format_location(index)}, which has no figures.")
        elif grid.rows[index] not in header_rows and not is_comment:
            yield index


def is_total_row(cells: list[str]) -> bool:
    return normalize_key(next(filter(None, cells), "")) in TOTAL_LABELS


def _has_content(header: Header, cells: list[str]) -> bool:
    """Return whether a row is not blank. A failed formula in an ignored column does not count."""
    return any(cells) and any(
        cell and (column in header.fields or not isinstance(cell, InvalidCell)) for column, cell in enumerate(cells)
    )


def _is_legend(header: Header, row_index: int) -> bool:
    """Return whether a row explains the columns ("hexes", "points"): the first is empty, and it has no digit."""
    has_digit = any(character.isdigit() for cell in header.grid.rows[row_index] for character in cell)
    return header.grid.get_cell(row_index, min(header.fields)) in DASHES and not has_digit


def _format_column(header: Header, field: str | None) -> str:
    for column, column_field in header.fields.items():
        if column_field == field:
            return f", column {format_column_letters(column)} ({header.titles[column]})"
    return ""
