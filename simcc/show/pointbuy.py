"""Plots of a point-buy audit."""

import textwrap
from collections.abc import Mapping
from typing import Any, cast

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import MultipleLocator

from simcc.show.prices import mark_estimates
from simcc.show.style import (
    BAND_ALPHA,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    SKY,
    VERMILION,
    apply_style,
    create_figure,
    format_axis_as_percent,
    get_figure,
)
from simcc.study.prices.evenness import EVEN_HIGH, EVEN_LOW

PRICE_LIST_COLOURS = {"listed": VERMILION, "formula": ORANGE, "fitted": BLUE}
SPENDING_LIMIT_HEADINGS = {"underspending": "Cannot spend", "unaffordable": "Cannot be bought"}
CHARACTERS_PER_INCH, LINE_HEIGHT = 13, 0.14  # of the text under a panel; the height is in inches
MAX_PANEL_COLUMN_COUNT, MAX_PANEL_COUNT = 3, 12


@apply_style
def plot_spread(frame: pd.DataFrame) -> Figure:
    """Plot the `spread` table: the distribution of win chances under each price list, in a panel for each budget."""
    keys = [*frame.attrs.get("parameters", ()), "points"]
    panels = list(frame.groupby(keys, sort=False))[:MAX_PANEL_COUNT]
    column_count = min(len(panels), MAX_PANEL_COLUMN_COUNT)
    row_count = -(-len(panels) // column_count)
    figure = create_figure(max(3.4 * column_count, 6.5), 3.2 * row_count + 0.7)
    axes = figure.subplots(row_count, column_count, sharex=True, sharey=True, squeeze=False).flatten()
    for ax, ((*values, points), rows) in zip(axes, panels, strict=False):
        plot_spread_panel(ax, rows, ", ".join([*map(str, values), f"{points} points"]), frame["share"].max())
        ax.tick_params(labelbottom=True)
    for index, ax in enumerate(axes):
        ax.yaxis.label.set_visible(index % column_count == 0)
    for ax in axes[len(panels) :]:
        ax.remove()
    figure.suptitle(
        "Win chances between random legal purchases, with the dice taken out", x=0.01, ha="left", size=11, weight="bold"
    )
    _fit_height_to_annotations(figure)
    mark_estimates(figure, frame)
    return figure


@apply_style
def plot_spread_panel(ax: Axes, rows: pd.DataFrame, title: str, max_share: float) -> None:
    ax.axvspan(EVEN_LOW, EVEN_HIGH, color=GREEN, alpha=BAND_ALPHA / 2, linewidth=0)
    width = 0.08 / rows["prices"].nunique()
    for list_index, (prices, curve) in enumerate(rows.groupby("prices", sort=False)):
        even_share = curve["share"][curve["win_chance"].between(EVEN_LOW, EVEN_HIGH)].sum()
        left = curve["win_chance"] - 0.04 + list_index * width
        ax.bar(
            left,
            curve["share"],
            width,
            align="edge",
            color=PRICE_LIST_COLOURS.get(str(prices), SKY),
            label=f"{prices}: {even_share:.0%} even",
        )
    ax.set(xlim=(0, 1), ylim=(0, 1.5 * max_share), xlabel="win chance", ylabel="share of games", title=title)
    ax.legend(loc="upper left", handlelength=1.6)
    ax.yaxis.set_major_locator(MultipleLocator(0.1))
    format_axis_as_percent(ax.xaxis)
    ax.yaxis.set_major_formatter("{x:.0%}")
    cases = {str(prices): group.iloc[0].to_dict() for prices, group in rows.groupby("prices", sort=False)}
    _annotate_spending_limits(ax, cases)


def _annotate_spending_limits(ax: Axes, cases: Mapping[str, Mapping[Any, Any]]) -> None:
    """Write under `ax` who cannot spend the points and what cannot be bought, for each labelled row of `cases`."""
    width = int(get_figure(ax).get_figwidth() / _get_grid_shape(ax)[1] * CHARACTERS_PER_INCH)
    lines = []
    for column, heading in SPENDING_LIMIT_HEADINGS.items():
        labels_by_text: dict[str, list[str]] = {}
        for label, row in cases.items():
            if isinstance(text := row.get(column), str) and text:
                labels_by_text.setdefault(text, []).append(label)
        for text, labels in labels_by_text.items():
            lines += textwrap.wrap(f"{heading} ({'; '.join(labels)}): {text}", width, subsequent_indent="   ")
    ax.annotate(
        "\n".join(lines),
        (0, 0),
        (0, -6),
        xycoords=("axes fraction", ax.xaxis.label),
        textcoords="offset points",
        va="top",
        size=8,
    )


def _fit_height_to_annotations(figure: Figure) -> None:
    line_count = max(len(text.get_text().splitlines()) for ax in figure.axes for text in ax.texts)
    figure.set_figheight(figure.get_figheight() + line_count * LINE_HEIGHT * _get_grid_shape(figure.axes[0])[0])


def _get_grid_shape(ax: Axes) -> tuple[int, int]:
    return cast("GridSpec", ax.get_gridspec()).get_geometry()


@apply_style
def plot_audit(frame: pd.DataFrame) -> Figure:
    """Plot the `audit` table: the even share and the best score at each point total, under each price list."""
    figure = create_figure(9, 4)
    keys = [name for name in frame.attrs.get("parameters", ()) if frame[name].nunique() > 1]
    tick_labels = frame[[*keys, "points"]].astype(str).agg(", ".join, axis=1)
    first_price_list = frame["prices"].iloc[0]
    titles = {"even_share": "Share of even games", "best_score": "Score of the best force found"}
    for ax, (statistic, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for list_index, (prices, colour) in enumerate(PRICE_LIST_COLOURS.items()):
            if (column := statistic if prices == first_price_list else f"{prices}_{statistic}") in frame:
                errors = [frame[column] - frame[f"{column}_low"], frame[f"{column}_high"] - frame[column]]
                x_positions = [index + 0.12 * (list_index - 1) for index in range(len(frame))]
                ax.errorbar(x_positions, frame[column], errors, fmt="o", color=colour, label=f"{prices} prices")
        ax.set_xticks(range(len(frame)), tick_labels, rotation=30 * bool(keys))
        ax.set(xlabel=", ".join([*keys, "points"]), xlim=(-0.5, len(frame) - 0.5), ylim=(0, 1), title=title)
        format_axis_as_percent(ax.yaxis)
    cases = {
        f"{label} points, {prices}": {
            column: row.get(column if prices == first_price_list else f"{prices}_{column}")
            for column in SPENDING_LIMIT_HEADINGS
        }
        for label, row in zip(tick_labels, frame.to_dict("records"), strict=True)
        for prices in PRICE_LIST_COLOURS
    }
    for axes, column in zip(figure.axes, SPENDING_LIMIT_HEADINGS, strict=True):
        _annotate_spending_limits(axes, {label: {column: row[column]} for label, row in cases.items()})
    ax.axhline(0.5, color=GREY, linewidth=1)
    ax.legend(loc="lower left")
    _fit_height_to_annotations(figure)
    mark_estimates(figure, frame)
    return figure
