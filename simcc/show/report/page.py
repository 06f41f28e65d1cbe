"""Rendering the report as one HTML page with embedded plots, scripts and downloads."""

import base64
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from simcc.engine.io.spreadsheets.writer import encode_csv
from simcc.engine.roster import ESTIMATE_NOTICE, Roster
from simcc.show.html import render_template
from simcc.show.report.chapters import Chapter
from simcc.show.report.parts import Context, Download, Table, Widget
from simcc.show.tables import format_columns, format_heading

MAX_ROW_COUNT = 500  # on the page; the download has every row
MAX_UNSCROLLED_ROW_COUNT = 20
INTERVAL_NOTE = (
    "Brackets and bands are 95% intervals. They cover the luck of the dice, not errors in the stats or rulings."
)
COMMAND_PATTERN = re.compile(r"`((?:simcc |--)[^`]*)`")
HALF_PAGE_CHARACTER_COUNT = 50


def render_page(context: Context, roster: Roster[Any] | None, chapters: Sequence[Chapter], page_path: Path) -> str:
    """Return the page's HTML. `roster` is `None` if the report's game has no roster."""

    def render_widget(widget: Widget) -> str:
        return render_template(widget.template, widget.directory, template_globals, data=widget.data)

    template_globals = {
        "get_part_type": lambda part: type(part).__name__,
        "encode_data_url": _encode_data_url,
        "encode_download": encode_download,
        "format_table_file_name": partial(format_table_file_name, page_path),
        "render_widget": render_widget,
        "compute_table_layout": _compute_table_layout,
        "split_at_commands": COMMAND_PATTERN.split,
        "estimate_notice": ESTIMATE_NOTICE,
    }
    roster_notes = roster.list_notes() if roster else ()
    return render_template(
        "page.html",
        functions=template_globals,
        context=context,
        roster=roster,
        chapters=chapters,
        verdicts=[(chapter, verdict) for chapter in chapters for verdict in chapter.section.verdicts],
        estimated=ESTIMATE_NOTICE in roster_notes,
        assumptions=_group_assumptions(roster_notes, chapters),
    )


def format_table_file_name(page_path: Path, table_name: str) -> str:
    """The page's name is the prefix, so that reports in one directory have separate files."""
    return f"{page_path.stem}-{table_name}.csv"


def encode_download(table: Table | Download) -> bytes:
    """Return the table as a CSV file, with an `estimated` column if it depends on estimated stats."""
    if isinstance(table, Download):
        return table.content
    needs_column = table.estimated and "estimated" not in table.frame
    return encode_csv(table.frame.assign(estimated=True) if needs_column else table.frame)


def _group_assumptions(roster_notes: Sequence[str], chapters: Sequence[Chapter]) -> dict[str, list[str]]:
    """List each note once, under the title of the first chapter that has it."""
    notes_by_title = {"Throughout": [*roster_notes, INTERVAL_NOTE]}
    seen_notes = set(notes_by_title["Throughout"])
    for chapter in chapters:
        if notes := [note for note in dict.fromkeys(chapter.section.notes) if note not in seen_notes]:
            notes_by_title[chapter.title] = notes
            seen_notes.update(notes)
    return notes_by_title


def _encode_data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _compute_table_layout(table: Table) -> dict[str, Any]:
    """Return each column's heading, and each cell's text with its numeric sort key, if it has one."""
    frame = table.frame.head(MAX_ROW_COUNT).copy()
    frame.attrs["outcomes"] = {**frame.attrs.get("outcomes", {}), **dict.fromkeys(table.percent, "flag")}
    for name in frame.select_dtypes(bool):
        frame[name] = frame[name].map({True: "yes", False: "no"})
    texts = format_columns(frame, is_rounded=True)
    numeric_flags = [frame[name].dtype.kind in "iuf" for name in texts]
    columns = [
        [
            (text, f"{value:.6g}" if is_numeric and pd.notna(value) else "")
            for text, value in zip(column, frame[name], strict=True)
        ]
        for (name, column), is_numeric in zip(texts.items(), numeric_flags, strict=True)
    ]
    character_count = sum(max(map(len, [*name.split("_"), *column])) + 3 for name, column in texts.items())
    return {
        "headings": [*map(format_heading, texts)],
        "numeric_flags": numeric_flags,
        "is_narrow": character_count <= HALF_PAGE_CHARACTER_COUNT,
        "is_long": len(frame) > MAX_UNSCROLLED_ROW_COUNT,
        "rows": list(zip(*columns, strict=True)),
        "omitted_row_count": len(table.frame) - len(frame),
    }
