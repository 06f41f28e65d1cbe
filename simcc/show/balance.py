"""Plots of a recommended cost list."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from simcc.engine.stats.estimates import Interval
from simcc.show.prices import compute_error_bars, label_points, mark_estimates, set_price_scales, shorten_label
from simcc.show.style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    apply_style,
    create_figure,
    format_axis_as_percent,
    get_or_create_axes,
)
from simcc.study.balance.result_tables import LISTED
from simcc.study.prices.evenness import BIN_CENTRES, EVEN_HIGH, EVEN_LOW, EVEN_MARGIN

MAX_ROWS_PER_COLUMN, MAX_COLUMN_COUNT = 24, 3
ROW_HEIGHT, COST_MARGIN_HEIGHT, SPREAD_HEIGHT, TITLE_HEIGHT = 0.23, 1.1, 2.3, 0.6  # inches
LIGHT_GREY = "#bdbdbd"
MEASURES = {
    "even_share": "even games, random lists",
    "strong_even_share": "even games, strong lists",
    "strong_score": "a strong list's score",
}


def _compute_balance_size(frame: pd.DataFrame) -> tuple[float, float]:
    """Return the width and height of `plot_balance`, in inches."""
    column_count = _compute_column_count(frame)
    row_count = -(-frame["name"].nunique() // column_count)
    height = TITLE_HEIGHT + SPREAD_HEIGHT * ("spread" in frame.attrs) + COST_MARGIN_HEIGHT + ROW_HEIGHT * row_count
    return 6 + 2 * column_count, height


@apply_style
def plot_balance(frame: pd.DataFrame) -> Figure:
    """Plot the `costs` table: the win chances before and after, above each unit's listed and new cost.

    A sweep has no single pair of distributions, so it shows only the new costs of each variant.
    """
    width, height = _compute_balance_size(frame)
    figure = create_figure(width, height)
    if "spread" in frame.attrs:
        heights = [SPREAD_HEIGHT, height - SPREAD_HEIGHT - TITLE_HEIGHT]
        upper, lower = figure.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
        _plot_before_and_after(upper, frame)
        _plot_costs(lower, frame)
        further_changes = textwrap.fill(" ".join(frame.attrs["further_changes"]), int(13 * width))
        lower.supxlabel(further_changes, x=0.01, ha="left", size=9)
    else:
        _plot_costs(figure, frame)
    mark_estimates(figure, frame)
    return figure


def _compute_column_count(frame: pd.DataFrame) -> int:
    return min(-(-frame["name"].nunique() // MAX_ROWS_PER_COLUMN), MAX_COLUMN_COUNT)


def _label_variants(frame: pd.DataFrame, *columns: str) -> pd.Series:
    """Label each row with its values of the swept parameters, followed by those of `columns`."""
    swept = [name for name in frame.attrs["parameters"] if frame[name].nunique() > 1]
    rows = frame.to_dict("records")
    labels = [", ".join([*(f"{name} {row[name]}" for name in swept), *(row[name] for name in columns)]) for row in rows]
    return pd.Series(labels, frame.index)


def _plot_before_and_after(figure: SubFigure, frame: pd.DataFrame) -> None:
    recommended = frame.attrs["recommended"]
    titles = (
        {LISTED: "As listed", recommended: f"With {recommended}"} if recommended != LISTED else {LISTED: "As listed"}
    )
    axes = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for ax, (label, title) in zip(axes, titles.items(), strict=True):
        even_share = Interval(*frame.attrs["even_shares"][label])
        _plot_histogram(ax, frame.attrs["spread"][label])
        ax.set_title(f"{title}:\n{even_share.format('.0%')} of games are even")
    axes[0].set_ylabel("share of games")


@apply_style
def plot_win_chances(frame: pd.DataFrame, label: str, ax: Axes | None = None) -> Axes:
    """Plot the win chances under the cost list `label` of a `costs` table, on the scale of all its lists."""
    ax = get_or_create_axes(ax)
    _plot_histogram(ax, frame.attrs["spread"][label])
    ax.set(ylim=(0, 1.05 * np.max([*frame.attrs["spread"].values()])), ylabel="share of games")
    return ax


def _plot_histogram(ax: Axes, shares: Sequence[float]) -> None:
    is_even = np.abs(BIN_CENTRES - 0.5) < EVEN_MARGIN
    ax.bar(BIN_CENTRES, shares, 0.092, color=np.where(is_even, GREEN, LIGHT_GREY))
    ax.set(xlim=(0, 1), xlabel="win chance between random legal lists")
    ax.grid(False, axis="x")
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:.0%}")
    format_axis_as_percent(ax.xaxis)


def _plot_costs(figure: Figure | SubFigure, frame: pd.DataFrame) -> None:
    """Plot a row for each unit, the highest new cost first, in columns that share one scale."""
    frame = frame.assign(variant=_label_variants(frame))
    units = frame.drop_duplicates("name").sort_values(["new_cost", "cost"], ascending=False, kind="stable")
    column_count, variants = _compute_column_count(frame), list(frame["variant"].unique())
    row_count, max_cost = -(-len(units) // column_count), frame[["cost", "new_cost"]].to_numpy().max()
    axes = figure.subplots(1, column_count, squeeze=False, gridspec_kw={"wspace": 0.06})[0]
    for column, ax in enumerate(axes):
        names = units["name"].iloc[column * row_count : (column + 1) * row_count]
        rows = frame[frame["name"].isin(names)]
        rows = rows.assign(y=pd.Index(names).get_indexer(pd.Index(rows["name"])))
        ax.hlines(rows["y"], rows["cost"], rows["new_cost"], color=LIGHT_GREY, zorder=1)
        ax.plot(rows["cost"], rows["y"], "o", color=GREY, markerfacecolor="white", markersize=6, label="listed cost")
        for index, variant in enumerate(variants):
            points, colour = rows[rows["variant"] == variant], COLOURS[index % len(COLOURS)]
            y_offset = 0.5 * ((index + 0.5) / len(variants) - 0.5)
            ax.plot(
                points["new_cost"], points["y"] + y_offset, "o", color=colour, markersize=6, label=variant or "new cost"
            )
        if len(variants) == 1:
            _label_costs(ax, rows)
        ax.set_yticks(range(len(names)), [*map(shorten_label, names)], size=9)
        ax.set(xlim=(-0.09 * max_cost, 1.1 * max_cost), ylim=(row_count - 0.4, -0.6), xlabel="points")
        ax.set_xticks([tick for tick in MaxNLocator(6, integer=True).tick_values(0, max_cost) if tick <= max_cost])
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        ax.grid(False, axis="x")
    handles = axes[0].get_legend_handles_labels()[0]
    figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 4), handlelength=1)


def _label_costs(ax: Axes, rows: pd.DataFrame) -> None:
    """Write each cost on the outer side of its marker."""
    for cost, new_cost, y in rows[["cost", "new_cost", "y"]].to_numpy():
        direction = 1 if new_cost >= cost else -1
        labels = [(new_cost, direction, BLUE, "bold"), *[(cost, -direction, GREY, "normal")] * int(cost != new_cost)]
        for x, side, colour, weight in labels:
            alignment = "left" if side > 0 else "right"
            ax.annotate(
                str(x),
                (x, y),
                (6 * side, 0),
                textcoords="offset points",
                ha=alignment,
                va="center_baseline",
                size=9,
                color=colour,
                weight=weight,
            )


@apply_style
def plot_comparison(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the `comparison` table: each measure of fairness under each cost list."""
    ax = get_or_create_axes(ax, 7.5, 1.8 + 0.5 * len(frame))
    for index, ((column, label), colour, marker) in enumerate(
        zip(MEASURES.items(), (GREEN, BLUE, ORANGE), "osD", strict=True)
    ):
        positions = np.arange(len(frame)) + 0.2 * (index - 1)
        ax.errorbar(
            frame[column], positions, xerr=compute_error_bars(frame, column, 1), fmt=marker, color=colour, label=label
        )
    ax.set_yticks(range(len(frame)), [textwrap.fill(label, 30) for label in _label_variants(frame, "prices")])
    ax.set(xlim=(0, 1), ylim=(len(frame) - 0.5, -0.5), xlabel="in fresh battles (95% interval)")
    ax.set_title("How fair is each cost list?")
    format_axis_as_percent(ax.xaxis)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.5)
    mark_estimates(ax, frame)
    return ax


@apply_style
def plot_balance_spread(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the `spread` table: the distribution of win chances under each cost list."""
    ax = get_or_create_axes(ax)
    ax.axvspan(EVEN_LOW, EVEN_HIGH, color=GREEN, alpha=0.1, linewidth=0)
    for label, rows in frame.groupby(_label_variants(frame, "prices"), sort=False):
        ax.plot(rows["win_chance"], rows["share"], "o-", label=label)
    ax.set(xlim=(0, 1), ylim=(0, None), xlabel="win chance between random legal lists", ylabel="share of games")
    ax.set_title("Games in the band are even")
    format_axis_as_percent(ax.xaxis)
    format_axis_as_percent(ax.yaxis)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.5)
    mark_estimates(ax, frame)
    return ax


@apply_style
def plot_worth(frame: pd.DataFrame, ax: Axes | None = None, highlighted_names: Sequence[str] = ()) -> Axes:
    """Plot the `worth` table: each unit's worth against its new cost, on one scale."""
    ax, y_limit = get_or_create_axes(ax, 8, 5.5), 1.15 * frame[["worth", "new_cost"]].to_numpy().max()
    diagonal = np.linspace(0, y_limit, 400)  # a curve, if one axis has a square-root scale
    ax.plot(diagonal, diagonal, color=GREEN, linewidth=1)
    errors = compute_error_bars(frame, "worth", y_limit)
    ax.errorbar(frame["new_cost"], frame["worth"], errors, fmt="o", color=BLUE, linewidth=1)
    ax.set(xlim=(0, 1.15 * frame["new_cost"].max()), ylim=(0, y_limit))
    ax.set(xlabel="new cost (points)", ylabel="worth on the new list's scale (95% interval)")
    set_price_scales(ax, frame["new_cost"], frame["worth"])
    ax.set_title("New cost against worth")
    gaps = (frame["worth"] - frame["new_cost"]).abs().where(~frame["name"].isin(highlighted_names), np.inf)
    rows = frame.loc[gaps.sort_values(ascending=False).index]
    label_points(ax, rows["name"], rows["new_cost"], rows["worth"], highlighted_names)
    mark_estimates(ax, frame)
    return ax
