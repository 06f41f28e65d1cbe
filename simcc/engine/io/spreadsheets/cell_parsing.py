"""Converting a cell's text to a field's value, in the spellings that people and spreadsheet programs use."""

import re
import unicodedata
from typing import Any

from pydantic.fields import FieldInfo

from simcc.engine.io.spreadsheets.grid import InvalidCell
from simcc.engine.io.validation import match_choice, unwrap_annotation

DASHES = {"", "-", "--", "–", "—", "−"}
NULL_TOKENS = DASHES | {"n/a", "na", "none"}
TRUE_TOKENS = {"y", "yes", "x", "true", "t", "1", "1.0", "1,0", "✓", "✔", "×"}
TRUE_TOKENS |= {"ja", "wahr", "oui", "vrai", "да", "истина"}
FALSE_TOKENS = NULL_TOKENS | {"n", "no", "false", "f", "0", "0.0", "0,0"}
FALSE_TOKENS |= {"nein", "falsch", "non", "faux", "нет", "ложь"}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2})([.,' ])(\d{3})([.,]0{1,2})?")
MAX_NUMBER_LENGTH = 30
MAX_YEAR = 9_999


def parse_cell(cell: str, field: FieldInfo) -> Any:
    """Return the value for pydantic to validate as `field`, or None for an empty cell.

    Raises:
        ValueError: If the cell is an `InvalidCell`, or an ambiguous number.
    """
    if isinstance(cell, InvalidCell):
        raise ValueError(cell.reason)
    annotation = unwrap_annotation(field.annotation)
    token = unicodedata.normalize("NFKC", cell).casefold().replace("−", "-")
    if annotation is bool:
        return True if token in TRUE_TOKENS else False if token in FALSE_TOKENS else cell
    if annotation not in (int, float):
        return None if token in DASHES else match_choice(cell, annotation)
    if token in NULL_TOKENS:
        return None
    if any(character.isdigit() and not character.isdecimal() for character in cell):  # NFKC would turn 8¹ into 81
        raise ValueError(f"expected a number without a footnote mark, not {cell[:60]!r}")
    if annotation is int and (match := GROUPED_NUMBER.fullmatch(token)):
        return _parse_grouped_integer(match, field)
    if len(token) > MAX_NUMBER_LENGTH or not NUMBER.fullmatch(token):
        return cell
    number = float(token.replace(",", "."))
    return int(number) if number.is_integer() else number


def _parse_grouped_integer(match: re.Match[str], field: FieldInfo) -> int:
    """Parse a number such as `1,942` or `12.000`, whose separator may mark thousands or decimals."""
    leading_digits, separator, trailing_digits, decimals = match.groups()
    grouped_value = int(leading_digits + trailing_digits)
    if decimals or separator not in ".,":
        return grouped_value
    maximum = min((bound.le for bound in field.metadata if hasattr(bound, "le")), default=grouped_value)
    if trailing_digits == "000" and grouped_value > maximum:
        return int(leading_digits)
    if maximum == MAX_YEAR:  # a year has no decimals
        return grouped_value
    raise ValueError(f"{match[0]!r} may be {grouped_value} or a decimal: write a whole number with no separator")
