"""Formatting tables for display: rounded, with each interval beside its estimate."""

import math
import re
import shutil
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

lazy import pandas as pd
lazy from rich.cells import cell_len

from simcc.engine.io.text import replace_control_characters
from simcc.show.caveats import INTERVAL_CAVEAT

MAX_PRINTED_ROW_COUNT = 2_000  # CSV and JSON have every row
MIN_WRAP_WIDTH, PIPE_WRAP_WIDTH = 32, 120
MAX_FULL_DISTRIBUTION_ROW_COUNT, RARE_TAIL = 40, 1e-6
HEADINGS = {
    "name": "unit",
    "prices": "cost list",
    "whole_cost": "worth, rounded",
    "references": "worth in reference units",
    "even_share": "even games",
    "strong_even_share": "even games between strong lists",
    "strong_score": "a strong list's score",
    "depends_on_skill": "skill matters",
    "best_force": "best list",
    "best_score": "its score",
}


def format_label(name: str) -> str:
    return name.replace("_", " ")


def format_heading(column: str) -> str:
    """Return a column's heading for a reader who does not use its name in a program."""
    return HEADINGS.get(column, format_label(column))


def format_single_line(text: str) -> str:
    return re.sub(r"[\t\n]", " ", replace_control_characters(text))


def format_percent(chance: float, decimals: int = 1) -> str:
    """Format a probability, adding decimals so that only 0 prints as 0% and only 1 as 100%."""
    if math.isnan(chance):
        return ""
    if chance < -1e-14:  # a difference of probabilities
        return f"-{format_percent(-chance, decimals)}"
    if chance <= 0 or chance > 1 - 1e-14:
        return f"{max(chance, 0):.0%}"
    tail_percent = 100 * min(chance, 1 - chance)
    if tail_percent < 10**-decimals:
        decimals = min(1 - math.floor(math.log10(tail_percent)), 12)
    return f"{100 * chance:.{decimals}f}%" if chance > 1e-10 else f"{100 * chance:.1e}%"


def format_estimated_percent(chance: float, decimals: int = 1) -> str:
    """Format an estimate whose interval justifies `decimals`. Within two more decimals of 0 or 1, it is rounded."""
    nearest_limit = float(chance > 0.5)
    return format_percent(nearest_limit if abs(chance - nearest_limit) < 10 ** -(decimals + 4) else chance, decimals)


def format_value(value: Any, decimals: int = 2) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.{decimals}f}".replace("inf", "∞")
    return "" if value is None or str(value) == "<NA>" else str(value)


def list_interval_columns(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name in frame if f"{name}_low" in frame and f"{name}_high" in frame]


def has_intervals(frame: pd.DataFrame) -> bool:
    return any(frame[f"{name}_low"].notna().any() for name in list_interval_columns(frame))


def format_estimate(value: float, low: float, high: float, is_chance: bool, is_rounded: bool) -> str:
    """Format a value and its interval. If `is_rounded`, the last digit is that of the interval's half-width."""
    scale, suffix = (100, "%") if is_chance else (1, "")
    width = (high - low) * scale
    if is_rounded and 0 < width < math.inf:
        decimals = max(-math.floor(math.log10(width / 2)), 0)
        value_text, low_text, high_text = (f"{scale * number:z.{decimals}f}" for number in (value, low, high))
        return f"{value_text}{suffix} ({low_text} to {high_text})"
    decimals = max(1 if is_chance else 2, -math.floor(math.log10(width)) if 0 < width < 1 else 0)
    format_number = format_estimated_percent if is_chance else format_value
    interval = f" ({format_number(low, decimals).rstrip('%')} to {format_number(high, decimals).rstrip('%')})"
    return format_number(value, decimals) + ("" if math.isnan(width) else interval)


def format_columns(frame: pd.DataFrame, is_rounded: bool = False) -> dict[str, list[str]]:
    """Format each column as text, with `X_low` and `X_high` folded into `X`.

    `attrs["outcomes"]` maps columns to a kind: any but "number" is shown as a percentage.
    """
    kinds, parameters = frame.attrs.get("outcomes", {}), frame.attrs.get("parameters", ())
    is_unsampled = frame["trials"] == 0 if "trials" in frame else False
    exact_rows = (frame.notna().all(axis=1) & is_unsampled).tolist()
    interval_columns, columns = list_interval_columns(frame), {}
    for name in frame.columns:
        if str(name).endswith(("_low", "_high")) and str(name).rpartition("_")[0] in interval_columns:
            continue
        is_chance, values = kinds.get(name, "number") != "number", frame[name].tolist()
        format_cell = format_percent if is_chance else format_value
        if name in interval_columns:
            rows = zip(values, frame[f"{name}_low"].tolist(), frame[f"{name}_high"].tolist(), strict=True)
            texts = [
                format_cell(row[0]) if is_exact else format_estimate(*row, is_chance, is_rounded)
                for row, is_exact in zip(rows, exact_rows, strict=True)
            ]
        elif name == "trials":
            texts = ["exact" if is_exact else f"{value:,}" for value, is_exact in zip(values, exact_rows, strict=True)]
        elif name in parameters:
            texts = [f"{value:.12g}" if isinstance(value, float) else format_value(value) for value in values]
        else:
            texts = [format_cell(value) for value in values]
        columns[str(name)] = texts
    return columns


def hide_rare_tails(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the values at both ends of a long distribution that together are too rare to read, with a note."""
    if frame.attrs.get("table") != "distribution" or len(frame) <= MAX_FULL_DISTRIBUTION_ROW_COUNT:
        return frame
    shown = frame[is_outside_tails(frame, RARE_TAIL)]
    if len(shown) < len(frame):
        note = f"{len(frame) - len(shown):,} rows in tails under {RARE_TAIL:.4%} are hidden. --format csv has them all."
        shown.attrs["notes"] = [note, *frame.attrs["notes"]]
    return shown


def is_outside_tails(distribution: pd.DataFrame, tail: float) -> pd.Series:
    """Return whether each value has at least the probability `tail` of being reached, from above and from below."""
    return (distribution["at_least"] >= tail) & (1 - distribution["at_least"] + distribution["chance"] >= tail)


def format_table(frame: pd.DataFrame) -> str:
    """Format aligned columns. Long text wraps, and a table that is still too wide for the terminal is split."""
    columns = {
        name: [*map(format_single_line, [name, *texts])]
        for name, texts in format_columns(frame.head(MAX_PRINTED_ROW_COUNT)).items()
    }
    widths = {name: max(map(cell_len, texts)) for name, texts in columns.items()}
    numeric_columns = {name for name in columns if frame[name].dtype.kind in "iuf"}
    terminal_width = shutil.get_terminal_size((0, 0)).columns  # 0 for a pipe or a file
    for _ in range(_measure_line(widths, [*widths]) - (terminal_width or PIPE_WRAP_WIDTH)):
        widest = max((name for name in widths if name not in numeric_columns), key=widths.__getitem__, default=None)
        if widest is None or widths[widest] <= min(MIN_WRAP_WIDTH, terminal_width // 3 or MIN_WRAP_WIDTH):
            break
        widths[widest] -= 1

    def format_block(names: Sequence[str]) -> str:
        lines = []
        for row in zip(*([columns[name][0], "─" * widths[name], *columns[name][1:]] for name in names), strict=True):
            cells = (
                textwrap.wrap(text, widths[name]) if cell_len(text) > widths[name] else [text]
                for name, text in zip(names, row, strict=True)
            )
            lines += [
                "  ".join(map(pad_cell, names, texts, strict=True)).rstrip()
                for texts in zip_longest(*cells, fillvalue="")
            ]
        return "\n".join(lines)

    def pad_cell(name: str, text: str) -> str:
        padding = " " * (widths[name] - cell_len(text))
        return padding + text if name in numeric_columns else text + padding

    keys = [name for name in (*frame.attrs.get("parameters", ()), "name") if len({*columns.get(name, "")[1:]}) > 1]
    blocks = _split_columns(widths, keys or [*widths][: len(frame) > 1], terminal_width or math.inf)
    lines = ["\n\n".join(map(format_block, blocks)), *[INTERVAL_CAVEAT] * has_intervals(frame)]
    if len(frame) > MAX_PRINTED_ROW_COUNT:
        lines.append(f"… and {len(frame) - MAX_PRINTED_ROW_COUNT:,} more rows. Use --format csv for all of them.")
    return "\n".join(lines)


def _measure_line(widths: dict[str, int], names: Sequence[str]) -> int:
    return sum(widths[name] + 2 for name in names) - 2


def _split_columns(widths: dict[str, int], keys: list[str], max_width: float) -> list[list[str]]:
    """Group the columns into blocks that fit. Each later block repeats those of `keys` that leave it room."""
    blocks: list[list[str]] = [[]]
    for name in widths:
        if blocks[-1] and _measure_line(widths, [*blocks[-1], name]) > max_width:
            repeated = [key for key in keys if any(key in block for block in blocks)]
            while repeated and _measure_line(widths, [*repeated, name]) > max_width:
                repeated.pop()
            blocks.append(repeated)
        blocks[-1].append(name)
    return blocks
