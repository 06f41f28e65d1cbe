"""Plots of single shots and of duels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simcc.show.gunnery import plot_by_range
from simcc.show.plots import plot_heat_map, set_probability_scale
from simcc.show.prices import label_points
from simcc.show.style import BLACK, BLUE, VERMILION, apply_style, format_axis_as_percent, get_or_create_axes


def plot_shot(shots: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot one shot's effects by range. `shots` needs a `broken_or_worse` column."""
    effects = ("broken_or_worse", "wrecked", "immobilized")
    return plot_by_range({effect.replace("_", " "): (shots, effect) for effect in effects}, ax)


@apply_style
def plot_duel_records(records: pd.DataFrame, marked: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Plot `duel_record` against `cost`, labelling first the `marked` units and the extremes of each cost."""
    ax = get_or_create_axes(ax)
    is_marked = records["name"].isin(marked)
    ax.scatter(records["cost"], records["duel_record"], color=np.where(is_marked, VERMILION, BLUE), alpha=0.8)
    ax.set(xlabel="listed cost (points)", ylabel="mean score against the others", ylim=(-0.02, 1.02))
    ax.margins(x=0.15)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    format_axis_as_percent(ax.yaxis)
    by_cost = records.groupby("cost")["duel_record"]
    rows = records.loc[
        [*dict.fromkeys([*records.index[is_marked], *by_cost.idxmax(), *by_cost.idxmin(), *records.index])]
    ]
    label_points(ax, rows["name"], rows["cost"], rows["duel_record"], marked)
    return ax


@apply_style
def plot_duel_matrix(scores: pd.DataFrame, order: Sequence[str], ax: Axes | None = None) -> Axes:
    """Plot duel scores as a heat map centred on 50%, with the units in `order`."""
    ordered = scores.sort_values(["a", "b"], key=lambda names: names.map(order.index))
    ax = plot_heat_map(ordered, "b", "a", "score", ax)
    ax.set(xlabel="opponent", ylabel="unit")
    ax.images[0].set_cmap("RdBu")
    set_probability_scale(ax, "the row's score (a draw is half a win)")
    for cell_label, score in zip(ax.texts, ordered["score"], strict=False):
        cell_label.set_color(BLACK if abs(score - 0.5) < 0.3 else "white")
    return ax
