"""Tables for readers, in a forum post or a notebook: plain headings, and no digits beyond the precision reached."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from simcc.engine.errors import UserError
from simcc.show.caveats import INTERVAL_CAVEAT, select_caveats
from simcc.show.result_tables import summarize_table
from simcc.show.rosters import summarize_roster
from simcc.show.tables import MAX_PRINTED_ROW_COUNT, format_columns, format_heading, format_single_line, has_intervals

MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=//)")
ZERO_WIDTH_SPACE = "\u200b"


def format_markdown(frame: pd.DataFrame) -> str:
    def escape_text(text: str) -> str:
        return MARKDOWN_SYNTAX_PATTERN.sub(r"\\\g<0>", text)

    frame = _select_columns(frame)
    headings, *rows = _list_rows(frame, escape_text)
    alignments = ["--:" if frame[name].dtype.kind in "iuf" else "---" for name in format_columns(frame.head(0))]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (headings, alignments, *rows))
    return "\n\n".join([table, *map(escape_text, _list_footnotes(frame))])


def format_bbcode(frame: pd.DataFrame) -> str:
    def escape_text(text: str) -> str:
        return text.replace("[", f"[{ZERO_WIDTH_SPACE}")  # BBCode has no escape that every forum knows

    frame = _select_columns(frame)
    headings, *rows = _list_rows(frame, escape_text)
    lines = [
        f"[tr]{''.join(f'[td]{text}[/td]' for text in row)}[/tr]"
        for row in ([f"[b]{heading}[/b]" for heading in headings], *rows)
    ]
    return "\n".join(["[table]", *lines, "[/table]", *map(escape_text, _list_footnotes(frame))])


def display_table(frame: pd.DataFrame, first: str | Sequence[str] = ()) -> Any:
    """Return a table of results or units for a notebook to display: every row, rounded, and with no empty column.

    Args:
        frame: A result of simcc, or some of its rows.
        first: The names of units whose rows go at the top.
    """
    frame, names = _select_columns(frame), [first] if isinstance(first, str) else first
    if names and "name" in frame:
        frame = frame.sort_values("name", key=lambda column: ~column.isin(names), kind="stable")
    headings, *rows = _list_rows(frame, str)
    style = pd.DataFrame(rows, columns=pd.Index(headings)).style.hide().format(escape="html")
    style = style.format_index(escape="html", axis="columns").set_table_attributes(
        'class="tex2jax_ignore mathjax_ignore"'
    )
    return style.set_caption(INTERVAL_CAVEAT * has_intervals(frame))


def _select_columns(frame: pd.DataFrame) -> pd.DataFrame:
    if len(frame) > MAX_PRINTED_ROW_COUNT:
        raise UserError(f"The table has {len(frame):,} rows, and this format holds {MAX_PRINTED_ROW_COUNT:,}. Use CSV.")
    if "table" in frame.attrs:
        return summarize_table(frame.attrs["table"], frame)
    return summarize_roster(frame) if "estimated" in frame and "outcomes" not in frame.attrs else frame


def _list_rows(frame: pd.DataFrame, escape_text: Callable[[str], str]) -> list[Sequence[str]]:
    """Return the headings, and then each row."""
    columns = format_columns(frame, is_rounded=True)
    is_parameter_list = "role" in frame and "meaning" in frame  # whose names are not those of units
    texts = ([name if is_parameter_list else format_heading(name), *cells] for name, cells in columns.items())
    return [*zip(*([escape_text(format_single_line(text)) for text in column] for column in texts), strict=True)] or [
        ()
    ]


def _list_footnotes(frame: pd.DataFrame) -> list[str]:
    notes = [*[INTERVAL_CAVEAT] * has_intervals(frame), *select_caveats(frame.attrs.get("notes", ()))]
    return [*map(format_single_line, notes)]
