"""A sheet as rows of text cells, whichever file format it came from."""

import re
from dataclasses import dataclass
from typing import Self
from unicodedata import normalize

from simcc.engine.io.spreadsheets.writer import unescape_formula
from simcc.engine.io.text import replace_control_characters

# As Excel and LibreOffice write them, in any language: #REF!, #DIV/0!, #NAME?, #N/A, #ЗНАЧ!, Err:502.
ERROR_VALUE = re.compile(r"#[^\W\d][\w/]{2,15}[!?]|#N/A|#NV|#Н/Д|#{3,}|Err:\d{3}", re.IGNORECASE)


class InvalidCell(str):
    """A cell that no field can accept. It is an error only in a column that is read."""

    reason: str

    def __new__(cls, text: str, reason: str) -> Self:
        cell = super().__new__(cls, text)
        cell.reason = reason
        return cell


@dataclass(frozen=True)
class Grid:
    sheet_name: str | None  # None for a text file
    rows: list[list[str]]
    notes: tuple[str, ...] = ()
    separator: str | None = None  # None for a workbook

    def format_location(self, row_index: int) -> str:
        """Name a row as a spreadsheet program numbers it."""
        row = f"row {row_index + 1}"
        return row if self.sheet_name is None else f"sheet {self.sheet_name!r}, {row}"

    def get_cell(self, row_index: int, column: int) -> str:
        row = self.rows[row_index]
        return row[column] if column < len(row) else ""


def normalize_cell(text: str) -> str:
    """Return a cell's trimmed text, as an `InvalidCell` if it is an error value or has control characters."""
    text = unescape_formula(normalize("NFC", text.strip()))
    if ERROR_VALUE.fullmatch(text):
        return InvalidCell(text, f"the cell holds the spreadsheet error {text}: correct its formula, or type a value")
    if (printable_text := replace_control_characters(text)) != text:
        return InvalidCell(printable_text, f"expected printable text, not {text[:60]!r}")
    return text


def format_column_letters(column: int) -> str:
    return (format_column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
