"""Choosing the plot, and the columns to print, for each kind of experiment."""

import textwrap
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcc.engine.errors import UserError
from simcc.show.plots import plot
from simcc.show.result_tables import summarize_table
from simcc.show.style import (
    BAND_ALPHA,
    BLUE,
    add_footnote,
    apply_style,
    create_figure,
    format_axis_as_percent,
    get_figure,
    get_image_format,
    render_image,
)
from simcc.show.tables import format_value
from simcc.study.experiments.results import MAIN_TABLE, Tables
from simcc.study.experiments.schema import WORTH_CHANGES, Experiment
from simcc.study.experiments.what_if import BASELINE

MAX_PANEL_COUNT, MAX_COLUMN_COUNT, MAX_TICK_COUNT, MAX_POINT_COUNT = 12, 4, 30, 100


def select_console_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of a main table that fit a terminal."""
    if frame.attrs.get("table") == "audit":  # its verdicts give the other price lists
        return frame[[*frame.attrs["parameters"], *frame.filter(regex="^(points|even_share|best_force|best_score)")]]
    if frame.attrs.get("table") != "what_if":
        return summarize_table(frame.attrs.get("table", ""), frame)
    suffixes = ("", "_low", "_high", "_change", "_change_low", "_change_high")
    figures = [f"{outcome}{suffix}" for outcome in frame.attrs["main"] for suffix in suffixes]
    return frame.filter([*frame.attrs["parameters"], *figures, "trials"])


@apply_style
def render_plot(experiment: Experiment, tables: Tables, path: Path) -> bytes:
    """Return the experiment's plot, in the image format of the suffix of `path`."""
    figure = get_figure(plot_experiment(experiment, tables))
    if experiment.title:
        title = textwrap.fill(experiment.title[:300], int(figure.get_figwidth() * 9))
        figure.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=12)
    return render_image(figure, get_image_format(path))


def plot_experiment(experiment: Experiment, tables: Tables) -> Axes | Figure:
    if experiment.balance or experiment.compare:
        return plot(tables[MAIN_TABLE])
    if experiment.solve and experiment.solve.is_joint:
        return plot(tables["targets"])
    if WORTH_CHANGES in tables:
        return plot(tables[WORTH_CHANGES])
    if experiment.distribution:
        with suppress(UserError):  # too many distributions for one plot
            return plot(tables[MAIN_TABLE])
        return plot_main_effects(tables["summary"], "mean") if len(tables["summary"]) > 1 else plot(tables["summary"])
    frame = tables.get("spread", tables.get("search", tables[MAIN_TABLE]))
    if experiment.study_name not in ("odds", "what_if", "solve"):
        return plot(frame)
    if experiment.samples is None:
        with suppress(UserError):  # too many lines or bars for one plot
            return plot(frame, frame.attrs["main"] if experiment.plot else None)
    frame, outcome = tables[MAIN_TABLE], frame.attrs["main"][0]
    if experiment.what_if:
        return plot_main_effects(frame[frame["variant"] != BASELINE], f"{outcome}_change")
    if experiment.solve:
        return plot_main_effects(frame.drop(columns=frame.attrs["parameters"][-1]), "crossing")
    return plot_main_effects(frame, outcome)


@apply_style
def plot_main_effects(frame: pd.DataFrame, outcome: str) -> Figure:
    """Plot a panel for each swept parameter: the outcome's mean over the others, and its 10th to 90th percentiles."""
    swept_names = [name for name in frame.attrs["parameters"] if name in frame and frame[name].nunique() > 1][
        :MAX_PANEL_COUNT
    ]
    swept_names = swept_names or frame.attrs["parameters"][:1]
    row_count = -(-len(swept_names) // MAX_COLUMN_COUNT)
    column_count = -(-len(swept_names) // row_count)
    figure = create_figure(max(2.7 * column_count, 7.5), 2.8 * row_count + 1)
    panels = figure.subplots(row_count, column_count, sharey=True, squeeze=False)
    for ax, name in zip(panels.flat, swept_names, strict=False):
        plot_effect_panel(ax, frame[name], frame[outcome])
    for ax in panels.flat[len(swept_names) :]:
        ax.remove()
    for ax in panels[:, 0]:
        ax.set_ylabel(outcome)
    if frame.attrs["outcomes"].get(outcome) != "number":
        format_axis_as_percent(panels[0, 0].yaxis)
    method_note = (
        f"{frame.attrs.get('model')}: the mean over all other parameters, and the middle 80% of {len(frame):,} cells."
    )
    add_footnote(figure, [method_note, *frame.attrs.get("notes", ())])
    return figure


def plot_effect_panel(ax: Axes, values: pd.Series, outcome: pd.Series) -> None:
    is_number = values.dtype.kind in "if"
    if is_number and values.nunique() > MAX_POINT_COUNT:
        values = values.groupby(pd.cut(values, MAX_TICK_COUNT, labels=False)).transform("mean")
    groups = outcome.groupby(values, sort=is_number)
    means, low, high = groups.mean(), groups.quantile(0.1), groups.quantile(0.9)
    ax.set_xlabel(str(values.name))
    if is_number:
        ax.plot(means.index, means, color=BLUE)
        ax.fill_between(means.index, low, high, color=BLUE, alpha=BAND_ALPHA, linewidth=0)
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=values.dtype.kind == "i"))
        return
    positions, tick_step = np.arange(len(means)), -(-len(means) // MAX_TICK_COUNT)
    ax.bar(positions, high - low, 0.6, low, color=BLUE, alpha=BAND_ALPHA)
    ax.plot(positions, means, "o", color=BLUE)
    labels = [format_value(label)[:24] for label in means.index[::tick_step]]
    ax.set_xticks(
        positions[::tick_step], labels, rotation=90 * (len("".join(labels)) > 24), fontsize=8 - 2 * (len(labels) > 15)
    )
