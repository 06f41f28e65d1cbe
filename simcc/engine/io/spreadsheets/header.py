"""Finding a table's header, and the field that each column maps to."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import zip_longest

from pydantic import BaseModel

from simcc.engine.io.spreadsheets.cell_parsing import NUMBER
from simcc.engine.io.spreadsheets.grid import Grid, format_column_letters
from simcc.engine.io.spreadsheets.reader import MAX_HEADER_ROWS
from simcc.engine.io.validation import get_field_names, get_field_types, normalize_key

MAX_TITLE_LENGTH = 60
MAX_HEADER_COLUMNS = 500
MAX_LISTED_COLUMNS = 20
TITLE_SUFFIX = re.compile(r"[(\[（¹²³⁴⁵⁶⁷⁸⁹].*", re.DOTALL)  # as in "Range (hexes)", or a footnote mark
PHYSICAL_UNIT = re.compile(
    r"(?<![^\W\d])(km/?h|kph|mph|m/s|[mck]m|(?:milli|centi|kilo)?met(?:re|er)s|inch(?:es)?|ft|feet|yds?|yards|miles"
    r'|kg|tons|tonnes|rpm|мм|км/ч|км)(?!\w)|(?<![^\W\d])(in|m|t|м)\.?(?=[)\]]|$)|["″]',
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    grid: Grid
    row_indices: range  # one row, or two if the upper one groups the columns
    titles: list[str]
    fields: dict[int, str]  # by column index

    @property
    def location(self) -> str:
        return self.grid.format_location(self.row_indices[0])

    @property
    def field_count(self) -> int:
        return len(set(self.fields.values()))


def match_columns(titles: list[str], model: type[BaseModel]) -> dict[int, str]:
    """Return the field of each known column, by column index."""
    field_names = get_field_names(model)
    candidates = {
        column: title
        for column, title in enumerate(titles[:MAX_HEADER_COLUMNS])
        if 0 < len(title) <= MAX_TITLE_LENGTH and not _find_physical_unit(title, model)
    }
    fields = {
        column: field_names[key] for column, title in candidates.items() if (key := normalize_key(title)) in field_names
    }
    exact_matches = set(fields.values())
    for column, title in candidates.items():
        if (field := _match_title(title, model)) and field not in exact_matches:
            fields.setdefault(column, field)
    # A column titled with the field's own name wins over an alias: beside "Name", "Unit" is something else.
    canonical = {column for column, field in fields.items() if normalize_key(titles[column]) == normalize_key(field)}
    canonical_fields = {fields[column] for column in canonical}
    return {
        column: field
        for column, field in sorted(fields.items())
        if column in canonical or field not in canonical_fields
    }


def _match_title(title: str, model: type[BaseModel]) -> str | None:
    field_names = get_field_names(model)
    return field_names.get(normalize_key(title)) or field_names.get(normalize_key(TITLE_SUFFIX.sub("", title)))


def _find_physical_unit(title: str, model: type[BaseModel]) -> str | None:
    """Return the unit of a title such as `Speed (km/h)`, if the title otherwise names an integer field."""
    suffix = TITLE_SUFFIX.search(title)
    if getattr(model, "allows_physical_units", False):  # the game's own scale is unknown
        return None
    if not suffix or get_field_types(model).get(_match_title(title, model) or "") is not int:
        return None
    unit = PHYSICAL_UNIT.search(suffix[0])
    # In "Morale (M)", the letter abbreviates the title.
    return unit[0] if unit and unit[0].casefold() != title[0].casefold() else None


def find_header(grid: Grid, model: type[BaseModel]) -> Header:
    """Return the first leading row that names the most fields, joined with an adjacent row if that completes it."""

    def build_header(row_indices: range, titles: list[str]) -> Header:
        return Header(grid, row_indices, titles, match_columns(titles, model))

    rows = grid.rows[:MAX_HEADER_ROWS]
    single = max(
        (build_header(range(index, index + 1), titles) for index, titles in enumerate(rows)),
        key=lambda header: header.field_count,
    )
    best, index = single, single.row_indices[0]
    for upper in (index - 1, index):
        if 0 <= upper < len(rows) - 1 and not any(_is_value(cell, model) for cell in rows[upper + 1]):
            titles = _join_titles(rows[upper], rows[upper + 1], model, prefer_lower=upper < index)
            joined = build_header(range(upper, upper + 2), titles)
            has_units = any(_find_physical_unit(title, model) for title in joined.titles)
            if joined.fields != best.fields and (joined.field_count >= best.field_count or has_units):
                best = joined
    return best


def _is_value(cell: str, model: type[BaseModel]) -> bool:
    return bool(NUMBER.fullmatch(cell)) and not _match_title(cell, model)


def _join_titles(upper_row: list[str], lower_row: list[str], model: type[BaseModel], prefer_lower: bool) -> list[str]:
    """Merge two header rows. An upper title also applies to the columns after it that have only a lower title.

    If both titles of a column name a field, the lower one wins under `prefer_lower` or a title that spans columns.
    """
    pairs = list(zip_longest(upper_row[:MAX_HEADER_COLUMNS], lower_row[:MAX_HEADER_COLUMNS], fillvalue=""))
    titles, group = [], ""
    for (upper, lower), (next_upper, next_lower) in zip_longest(pairs, pairs[1:], fillvalue=("", "")):
        group = upper or (group if lower else "")
        if PHYSICAL_UNIT.fullmatch(unit := lower.strip("()[]")) and not _match_title(f"{group} {lower}", model):
            titles.append(f"{group} ({unit})")
            continue
        is_group = bool(next_lower) and not next_upper
        candidates = [f"{group} {lower}".strip(), *((lower, upper) if is_group or prefer_lower else (upper, lower))]
        titles.append(next((title for title in candidates if _match_title(title, model)), candidates[0]))
    return titles


def describe_ignored_columns(header: Header, model: type[BaseModel]) -> list[str]:
    """Describe each non-empty column that maps to no field, with the reason or a suggested field."""
    rows = header.grid.rows[header.row_indices[0] :]
    columns = sorted({column for row in rows for column, cell in enumerate(row) if cell} - set(header.fields))
    unused_names = {key: field for key, field in get_field_names(model).items() if field not in header.fields.values()}
    descriptions = []
    for column in columns[:MAX_LISTED_COLUMNS]:
        title = header.titles[column][:MAX_TITLE_LENGTH] if column < len(header.titles) else ""
        if not title:
            descriptions.append(f"{format_column_letters(column)} (no heading)")
        elif unit := _find_physical_unit(title, model):
            descriptions.append(f"{title!r} (in {unit}, so not the game's {_match_title(title, model)})")
        elif (match := PHYSICAL_UNIT.search(title)) and match[1]:  # renaming it to a stat would misread its values
            descriptions.append(f"{title!r} (in {match[1]})")
        elif matches := get_close_matches(normalize_key(title), unused_names, n=1, cutoff=0.7):
            descriptions.append(f"{title!r} (did you mean {unused_names[matches[0]]}?)")
        else:
            descriptions.append(repr(title))
    unlisted_count = len(columns) - len(descriptions)
    return [*descriptions, f"{unlisted_count:,} more"] if unlisted_count else descriptions


def is_transposed(header: Header, model: type[BaseModel]) -> bool:
    """Return whether some column names more fields than the header does."""
    rows = [row[:MAX_HEADER_COLUMNS] for row in header.grid.rows[:MAX_HEADER_ROWS]]
    field_counts = (len({*match_columns([*cells], model).values()}) for cells in zip_longest(*rows, fillvalue=""))
    return max(field_counts, default=0) > max(header.field_count, 1)
