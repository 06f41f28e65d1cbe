"""Reading a file as grids: the choice of format, and delimited text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import MAX_TEXT_BYTES, check_file_size, read_bytes
from simcc.engine.io.spreadsheets.grid import Grid, normalize_cell
from simcc.engine.io.text import decode_text
lazy from simcc.engine.io.spreadsheets.workbook import read_workbook

MAX_HEADER_ROWS = 50  # the number of leading rows that are searched for the header
MAX_TEXT_CELLS = 500_000
SEPARATORS = ",;\t|"
ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
UNSUPPORTED_FORMATS = {
    "JSON": re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*[\["]'),
    "HTML": re.compile(r"\s*<(!doctype html|html|table)\b", re.IGNORECASE),
    "XML": re.compile(r"\s*<[?!\w][^<>]*>\s*<"),
}


def read_grids(path: Path | str, count_known_columns: Callable[[list[str]], int]) -> list[Grid]:
    """Return a grid for each visible sheet. A text file is split at the separator that gives the most known columns."""
    data = read_bytes(path)
    if data.startswith(XLS_SIGNATURE):
        raise UserError(f"{path} is an old .xls workbook, or has a password: save it as plain xlsx, ods or CSV.")
    if data.startswith(ZIP_SIGNATURE):
        return read_workbook(data, path)
    check_file_size(data, path, MAX_TEXT_BYTES)
    text, encoding_note = decode_text(data, path)
    for format_name, pattern in UNSUPPORTED_FORMATS.items():
        if pattern.match(text):
            raise UserError(f"{path} is {format_name}, not a spreadsheet: save its table as CSV, xlsx or ods.")
    if text.count("\n") + max(map(text.count, SEPARATORS)) > MAX_TEXT_CELLS:
        raise UserError(f"{path} has more than the limit of {MAX_TEXT_CELLS:,} cells.")

    def score_separator(separator: str) -> int:
        return max(map(count_known_columns, islice(_iterate_rows(text, separator), MAX_HEADER_ROWS)), default=0)

    try:
        separator = max(SEPARATORS, key=score_separator)
        # An unclosed quote consumes the rest of the file, including the blank line appended here.
        rows = list(_iterate_rows(text + "\n\n", separator))
    except csv.Error as error:
        raise UserError(f"{path} cannot be read as CSV: {error}.") from None
    if rows[-1]:
        raise UserError(f'{path}, row {len(rows)}: a quote (") is opened and never closed.')
    notes = (encoding_note,) if encoding_note else ()
    return [Grid(None, [[normalize_cell(cell) for cell in row] for row in rows], notes, separator)]


def _iterate_rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
