"""Plots of any table of odds: bars, lines or a heat map, depending on the swept parameters."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simcc.engine.errors import UserError
from simcc.games import find_model
from simcc.show.style import (
    BAND_ALPHA,
    BLACK,
    COLOURS,
    LINES,
    add_footnote,
    apply_style,
    format_axis_as_percent,
    get_figure,
    get_or_create_axes,
)
from simcc.show.tables import format_label, format_percent, format_value
from simcc.study.outcomes import choose_outcomes
lazy from simcc.show.result_tables import plot_study_table

MAX_LINE_COUNT = 24
MAX_BAR_COUNT = 200
MAX_LABELLED_CELL_COUNT = 300


@apply_style
def plot(frame: pd.DataFrame, outcomes: str | Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    """Plot a result with its intervals.

    Args:
        frame: A result of `simcc.odds`, or of a study such as `balance`, `price`, `pointbuy` or `tilt`.
        outcomes: The outcome columns to plot, for a result of `simcc.odds`. By default, the main ones.
        ax: The axes to draw on. By default, a new figure is created.
    """
    if "table" in frame.attrs:
        return plot_study_table(frame, ax)
    kinds: dict[str, str] = frame.attrs.get("outcomes", {})
    if not kinds or frame.empty:
        raise UserError("There is nothing to plot: expected rows from simcc.odds.")
    parameters = [name for name in frame.attrs["parameters"] if name in frame]
    swept_parameters = [name for name in parameters if frame[name].nunique() > 1]
    numeric_parameters = sorted(
        (name for name in swept_parameters if frame[name].dtype.kind in "if"), key=lambda name: -frame[name].nunique()
    )
    series_count = len(frame) // frame[numeric_parameters[0]].nunique() if numeric_parameters else len(frame)
    is_heat_map = (
        len(swept_parameters) == 2
        and series_count > len(COLOURS)
        and min(frame[name].nunique() for name in swept_parameters) > 3
    )
    names = choose_outcomes(kinds, outcomes, 1 if is_heat_map else len(COLOURS) // max(series_count, 1))
    is_new = ax is None
    if is_heat_map:
        ax = plot_heat_map(frame, swept_parameters[1], swept_parameters[0], names[0], ax)
    elif numeric_parameters:
        ax = plot_lines(
            frame,
            numeric_parameters[0],
            [name for name in swept_parameters if name != numeric_parameters[0]],
            names,
            ax,
        )
    else:
        ax = plot_bars(frame, swept_parameters, names, ax)
    add_title(ax, frame, [name for name in parameters if name not in swept_parameters])
    if is_new:
        add_footnote(ax, frame.attrs.get("notes", ()))
    return ax


def add_title(ax: Axes, frame: pd.DataFrame, fixed_parameters: Sequence[str], max_line_length: int = 75) -> None:
    """Set the title to the model's question and `fixed_parameters`, wrapped to the width that the y labels leave."""
    paragraphs = [get_question(frame.attrs.get("model", "")), describe_row(fixed_parameters, frame.iloc[0])]
    labels = ax.yaxis.get_tightbbox()
    available_width = 0.98 * get_figure(ax).bbox.width - (ax.bbox.x0 - labels.x0 if labels else 0)
    # Matplotlib's own wrapping would parse a name such as "$5 tank $" as mathtext.
    for width in range(max_line_length, 15, -5):
        title = ax.set_title("\n".join(textwrap.fill(text, width) for text in paragraphs if text), parse_math=False)
        if title.get_window_extent().width <= available_width:
            break


def get_question(model_name: str) -> str:
    """Return the first sentence of the model's description, or its name if a saved result's model is not loaded."""
    with suppress(UserError):
        return re.split(r"(?<=[.?])\s|\n", find_model(model_name).doc)[0] or model_name
    return model_name


def describe_row(names: Sequence[str], row: Any) -> str:
    return ", ".join(
        f"{format_label(name)} {f'{row[name]:g}' if isinstance(row[name], float) else format_value(row[name])}"
        for name in names
    )


def label_value_axis(frame: pd.DataFrame, names: Sequence[str], axis: Any) -> None:
    is_probability = all(frame.attrs.get("outcomes", {}).get(name) != "number" for name in names)
    quantity = f"{'chance' if is_probability else 'mean'}{f': {format_label(names[0])}' if len(names) == 1 else ''}"
    axis.set_label_text(quantity + (" (with 95% interval)" if f"{names[0]}_low" in frame else ""))
    if is_probability:
        format_axis_as_percent(axis)


@apply_style
def plot_lines(frame: pd.DataFrame, x: str, by: Sequence[str], outcomes: Sequence[str], ax: Axes | None = None) -> Axes:
    """Plot a line for each outcome and each combination of the columns `by`."""
    if (count := len(outcomes) * (frame.groupby(list(by)).ngroups if by else 1)) > MAX_LINE_COUNT:
        raise UserError(f"That is {count:,} lines, and a plot holds {MAX_LINE_COUNT}: sweep fewer parameters.")
    groups = (
        [group.sort_values(x) for _, group in frame.groupby(list(by), sort=False)] if by else [frame.sort_values(x)]
    )
    ax = get_or_create_axes(ax)
    for index, (outcome, group) in enumerate((outcome, group) for outcome in outcomes for group in groups):
        colour, dash = divmod(index, len(groups))
        if len(outcomes) == 1 or len(groups) > len(LINES) or len(outcomes) > len(COLOURS):
            dash, colour = divmod(index, len(COLOURS))
        label = ", ".join(
            filter(None, [format_label(outcome) if len(outcomes) > 1 else "", describe_row(by, group.iloc[0])])
        )
        marker = "o" if len(group) <= 25 else ""
        ax.plot(group[x], group[outcome], LINES[dash], color=COLOURS[colour], marker=marker, label=label)
        if f"{outcome}_low" in group:
            ax.fill_between(
                group[x],
                group[f"{outcome}_low"],
                group[f"{outcome}_high"],
                color=COLOURS[colour],
                alpha=BAND_ALPHA,
                linewidth=0,
            )
    if len(groups) * len(outcomes) > 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    if frame[x].dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if frame[list(outcomes)].to_numpy().min() >= 0:
        ax.set_ylim(bottom=0)
    ax.set_xlabel(format_label(x))
    label_value_axis(frame, outcomes, ax.yaxis)
    return ax


@apply_style
def plot_bars(frame: pd.DataFrame, by: Sequence[str], outcomes: Sequence[str], ax: Axes | None = None) -> Axes:
    """Plot a group of bars for each row. A single row gets a bar for each outcome."""
    count = len(frame) * len(outcomes)
    if count > MAX_BAR_COUNT:
        raise UserError(f"That is {count:,} bars, and a plot holds {MAX_BAR_COUNT}: sweep fewer parameters.")
    ax = get_or_create_axes(ax, height=max(3, 1.5 + 0.22 * count))
    step = len(outcomes) + (len(outcomes) > 1)
    for index, outcome in enumerate(outcomes):
        values, errors = frame[outcome], None
        if f"{outcome}_low" in frame:
            errors = np.maximum([values - frame[f"{outcome}_low"], frame[f"{outcome}_high"] - values], 0)
        positions = np.arange(len(frame)) * step + index
        bars = ax.barh(
            positions,
            values,
            xerr=errors,
            color=COLOURS[index % len(COLOURS)],
            ecolor=BLACK,
            label=format_label(outcome),
        )
        format_number = format_value if frame.attrs.get("outcomes", {}).get(outcome) == "number" else format_percent
        ax.bar_label(bars, [format_number(value) for value in values], padding=3, fontsize=8)
    if by:
        labels = [", ".join(format_value(value) for value in row) for row in frame[list(by)].itertuples(index=False)]
        ax.set_yticks(np.arange(len(frame)) * step + (len(outcomes) - 1) / 2, labels, parse_math=False)
        if len(outcomes) > 1:
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    else:
        ax.set_yticks(range(len(outcomes)), [*map(format_label, outcomes)])
    ax.set_ylabel(format_label(", ".join(by)) or "outcome")
    ax.margins(x=0.12, y=0.3 / count)
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    label_value_axis(frame, outcomes, ax.xaxis)
    return ax


def format_integer_percent(chance: float) -> str:
    return "<1" if 0 < chance < 0.005 else ">99" if 0.995 < chance < 1 - 1e-14 else f"{100 * chance:.0f}"


@apply_style
def plot_heat_map(frame: pd.DataFrame, x: str, y: str, outcome: str, ax: Axes | None = None) -> Axes:
    """Plot one outcome over two parameters, in the order in which their values first appear."""
    grid = frame.groupby([y, x], sort=False)[outcome].first().unstack().loc[frame[y].unique(), frame[x].unique()]
    values, is_chance = grid.to_numpy(float), frame.attrs.get("outcomes", {}).get(outcome) != "number"
    ax = get_or_create_axes(ax, height=6)
    image = ax.imshow(
        values, origin="lower" if frame[y].dtype.kind in "if" else "upper", aspect="auto", vmin=0 if is_chance else None
    )
    for axis, name, labels in ((ax.xaxis, x, grid.columns), (ax.yaxis, y, grid.index)):
        is_number = frame[name].dtype.kind in "if"
        tick_step = -(-len(labels) // (20 if is_number else 70))
        texts = [f"{label:g}" if is_number else format_value(label) for label in labels[::tick_step]]
        rotation = 90 if axis is ax.xaxis and not is_number else 0
        axis.set_ticks(
            range(0, len(labels), tick_step),
            texts,
            rotation=rotation,
            parse_math=False,
            fontsize=9 if len(texts) <= 25 else 6,
        )
        axis.set_label_text(format_label(name))
    if values.size <= MAX_LABELLED_CELL_COUNT:
        for (row, column), value in np.ndenumerate(values):
            text = "" if np.isnan(value) else format_integer_percent(value) if is_chance else f"{value:.3g}"
            ax.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                fontsize=7,
                color=BLACK if np.asarray(image.norm(value)) > 0.55 else "white",
            )
    ax.grid(False)
    colour_bar = get_figure(ax).colorbar(image, ax=ax)
    label_value_axis(frame.drop(columns=f"{outcome}_low", errors="ignore"), [outcome], colour_bar.ax.yaxis)
    if f"{outcome}_low" in frame:
        half_width = (frame[f"{outcome}_high"] - frame[f"{outcome}_low"]).max() / 2
        precision = format_percent(half_width) if is_chance else f"{half_width:.2g}"
        colour_bar.set_label(f"{colour_bar.ax.get_ylabel()} (to ±{precision} or better)")
    return ax


@apply_style
def set_probability_scale(ax: Axes, label: str) -> None:
    """Set the colour limits of a heat map to 0 and 1, so that it is comparable with other heat maps."""
    image = ax.images[0]
    image.set_clim(0, 1)
    if image.colorbar:
        image.colorbar.set_label(label)
        format_axis_as_percent(image.colorbar.ax.yaxis)
