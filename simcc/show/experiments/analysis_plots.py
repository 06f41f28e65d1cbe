"""Plots of what-if, target search and sensitivity tables."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simcc.engine.errors import UserError
from simcc.show.plots import add_title, describe_row, plot_bars, plot_lines
from simcc.show.style import (
    BAND_ALPHA,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    SKY,
    add_footnote,
    apply_style,
    format_axis_as_percent,
    get_or_create_axes,
)
from simcc.study.experiments.what_if import BASELINE

MAX_ROW_COUNT = 40
MAX_LABEL_LENGTH = 60


def list_swept_columns(frame: pd.DataFrame, excluded_name: str) -> list[str]:
    return [name for name in frame.attrs["parameters"] if name != excluded_name and frame[name].nunique() > 1]


def add_captions(ax: Axes, frame: pd.DataFrame, is_new_figure: bool) -> Axes:
    fixed_names = [name for name in frame.attrs["parameters"] if name != "variant" and frame[name].nunique() == 1]
    add_title(ax, frame, fixed_names, 60)
    if is_new_figure:
        add_footnote(ax, frame.attrs.get("notes", ()))
    return ax


@apply_style
def plot_what_if(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each variant's change in the main outcome: as lines over a swept number, or else as bars."""
    outcome, is_new_figure = frame.attrs["main"][0], ax is None
    change_column, rows = f"{outcome}_change", frame[frame["variant"] != BASELINE]
    swept_names = list_swept_columns(rows, "variant")
    numeric_names = [name for name in swept_names if rows[name].dtype.kind in "if" and rows[name].nunique() > 2]
    if numeric_names:
        x_name = max(numeric_names, key=lambda name: rows[name].nunique())
        ax = plot_lines(
            rows, x_name, ["variant", *(name for name in swept_names if name != x_name)], [change_column], ax
        )
        ax.autoscale(axis="y")
        ax.axhline(0, color=GREY, linewidth=1)
        labels = [line.get_label().removeprefix("variant") for line in ax.lines[:-1]]  # type: ignore[attr-defined]
        ax.legend(
            ax.lines[:-1], [label[:MAX_LABEL_LENGTH] for label in labels], loc="upper left", bbox_to_anchor=(1, 1)
        )
    else:
        ax = plot_change_bars(rows, swept_names, change_column, ax)
    axis = ax.yaxis if numeric_names else ax.xaxis
    is_proportion = frame.attrs["outcomes"][outcome] != "number"
    unit_labels = ["percentage points"] * is_proportion + ["95% interval"] * (f"{change_column}_low" in frame)
    axis.set_label_text(f"change in {outcome}" + f"\n({', '.join(unit_labels)})" * bool(unit_labels))
    axis.set_major_formatter(lambda value, _: f"{round(value * (100 if is_proportion else 1), 9):+g}")
    return add_captions(ax, frame, is_new_figure)


def plot_change_bars(rows: pd.DataFrame, swept_names: list[str], change_column: str, ax: Axes | None) -> Axes:
    if len(rows) > MAX_ROW_COUNT:
        raise UserError(f"A plot holds {MAX_ROW_COUNT} comparisons, not {len(rows):,}: sweep fewer parameters.")
    ax = get_or_create_axes(ax, 8, max(3.2, 2.2 + 0.28 * len(rows)))
    errors = None
    if f"{change_column}_low" in rows:
        errors = np.maximum(
            [rows[change_column] - rows[f"{change_column}_low"], rows[f"{change_column}_high"] - rows[change_column]], 0
        )
    ax.barh(range(len(rows)), rows[change_column], 0.6, xerr=errors, color=BLUE, ecolor=BLACK)
    labels = [", ".join(filter(None, [row["variant"], describe_row(swept_names, row)])) for _, row in rows.iterrows()]
    ax.set_yticks(range(len(rows)), [textwrap.fill(label[: 2 * MAX_LABEL_LENGTH], 40) for label in labels], fontsize=9)
    ax.axvline(0, color=GREY, linewidth=1)
    ax.set_ylim(len(rows) - 0.3, -0.7)
    ax.grid(False, axis="y")
    return ax


@apply_style
def plot_target_search(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the outcome at each evaluated value, and the target."""
    varied_name, is_new_figure = frame.attrs["parameters"][-1], ax is None
    ax = plot_lines(frame, varied_name, list_swept_columns(frame, varied_name), frame.attrs["main"], ax)
    ax.axhline(frame.attrs["target"], color=GREY, linewidth=1, linestyle="--")
    return add_captions(ax, frame, is_new_figure)


@apply_style
def plot_targets(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each target's band, with its outcome before and after the change."""
    rows, is_new_figure = frame.head(MAX_ROW_COUNT), ax is None
    ax, positions = get_or_create_axes(ax, 8, 2.6 + 0.5 * len(rows)), np.arange(len(rows))
    ax.barh(
        positions,
        2 * rows["tolerance"],
        0.7,
        rows["target"] - rows["tolerance"],
        color=GREEN,
        alpha=BAND_ALPHA,
        label="target",
    )
    for column, colour, face in (("before", GREY, "white"), ("after", BLUE, BLUE)):
        errors = [rows[column] - rows[f"{column}_low"], rows[f"{column}_high"] - rows[column]]
        ax.errorbar(rows[column], positions, xerr=errors, fmt="o", color=colour, mfc=face, markersize=7, label=column)
    labels = [
        ", ".join(filter(None, [row["title"], describe_row(frame.attrs["parameters"], row)]))
        for _, row in rows.iterrows()
    ]
    ax.set_yticks(positions, [textwrap.fill(label, 32, max_lines=3) for label in labels], fontsize=9)
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=", ".join(rows["outcome"].unique()))
    ax.use_sticky_edges = False
    ax.set_title(textwrap.fill(frame.attrs["verdicts"][0] if len(rows) == rows["title"].nunique() else "Targets", 55))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.5)
    ax.grid(False, axis="y")
    if frame.attrs["is_chance"]:
        format_axis_as_percent(ax.xaxis)
    if is_new_figure:
        add_footnote(ax, frame.attrs.get("notes", ()))
    return ax


@apply_style
def plot_sensitivity(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    is_new_figure = ax is None
    ax = plot_bars(frame.head(MAX_ROW_COUNT), ["factor"], ["total", "alone"], ax)
    for bar in ax.containers[-1]:
        bar.set_facecolor(SKY)
    ax.legend(loc="lower right")
    ax.set(ylabel="", xlabel=f"share of the variance of {frame.attrs['main'][0]} (95% interval)")
    format_axis_as_percent(ax.xaxis)
    return add_captions(ax, frame, is_new_figure)
