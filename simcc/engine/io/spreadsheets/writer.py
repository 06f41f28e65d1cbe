"""Saving tables so that a spreadsheet program shows text as text, and never runs it as a formula."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy from xlsxwriter import Workbook

from simcc.engine.errors import UserError
lazy from simcc.engine.io.output_files import OutputSet

FORMULA_PREFIX = re.compile(r"'*[=+\-@\t\r]")
MAX_XLSX_ROWS = 1_048_575


def escape_formula(cell: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet program would evaluate as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA_PREFIX.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_PREFIX.match(cell) else cell


def format_csv(frame: pd.DataFrame, separator: str = ",") -> str:
    """Format `frame` as CSV, without its index and at full precision."""
    escaped = frame.copy(deep=False)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            column = frame.iloc[:, index]
            if any(escape_formula(value) is not value for value in column.drop_duplicates()):
                escaped.isetitem(index, column.map(escape_formula).to_numpy())
    return escaped.rename(columns=escape_formula).to_csv(index=False, sep=separator, lineterminator="\n")


def encode_csv(frame: pd.DataFrame, separator: str = ",") -> bytes:
    return encode_csv_text(format_csv(frame, separator))


def encode_csv_text(text: str) -> bytes:
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the BOM to detect UTF-8


def get_output_suffix(path: Path | str) -> str:
    """Return the lower-case suffix of `path`, or raise `UserError` if simcc cannot write that format."""
    suffix = Path(path).suffix.casefold()
    if suffix not in (".xlsx", ".csv", ".tsv"):
        raise UserError(f"Cannot write {path}: the name must end in .xlsx, .csv or .tsv.")
    return suffix


def encode_table(frame: pd.DataFrame, path: Path | str) -> bytes:
    """Return `frame` as CSV, TSV or xlsx, by the suffix of `path`."""
    suffix = get_output_suffix(path)
    return _encode_xlsx(frame) if suffix == ".xlsx" else encode_csv(frame, "," if suffix == ".csv" else "\t")


def write_table(
    frame: pd.DataFrame, path: Path | str, *, overwrite: bool = False, input_paths: Iterable[Path | str] = ()
) -> None:
    """Save `frame` as CSV, TSV or xlsx, by the suffix of `path`.

    A file that simcc did not write, or that was edited since, is replaced only with `overwrite`. A file among
    `input_paths` is never replaced.
    """
    content = encode_table(frame, path)
    output = OutputSet(path, overwrite=overwrite, input_paths=input_paths)
    output.check()
    output.write(content)


def write_text_cell(sheet: Any, row: int, column: int, text: str, *cell_format: Any) -> Any:
    """Write a text cell. It is never evaluated, so only text that `unescape_formula` would shorten is escaped."""
    return sheet.write_string(row, column, escape_formula(text) if text.startswith("'") else text, *cell_format)


def _encode_xlsx(frame: pd.DataFrame) -> bytes:
    if len(frame) > MAX_XLSX_ROWS:
        raise UserError(f"The table has {len(frame):,} rows, and xlsx holds {MAX_XLSX_ROWS:,}: save it as CSV.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, write_text_cell)
        sheet.write_row(0, 0, [str(title) for title in frame.columns], workbook.add_format({"bold": True}))
        for row, cells in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy().tolist(), start=1):
            sheet.write_row(row, 0, cells)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    return file.getvalue()
