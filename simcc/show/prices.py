"""Plots of fair prices."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import Bbox

from simcc.engine.roster import ESTIMATE_NOTICE
from simcc.show.style import (
    BAND_ALPHA,
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    add_footnote,
    apply_style,
    format_axis_as_percent,
    get_figure,
    get_or_create_axes,
)
from simcc.study.prices.verdicts import FAIR, TOLERANCE, TOO_CHEAP, TOO_DEAR, UNSETTLED, compute_fair_margin

VERDICT_STYLES = {TOO_CHEAP: (VERMILION, "^"), FAIR: (GREEN, "o"), TOO_DEAR: (BLUE, "v"), UNSETTLED: (GREY, "s")}
MAX_LABEL_COUNT = 30
MAX_LABEL_LENGTH = 28
LABEL_POINTS = 9
# From a point to the near end of its label, in points, nearest first.
LABEL_OFFSETS = sorted(
    ((side * dx, 11 * row) for dx in (6, 22, 60, 120) for row in range(-12, 13) for side in (1, -1)),
    key=lambda offset: math.hypot(*offset),
)
OUTLIER_RATIO = 5  # times the median price
SQUARE_ROOT_TICKS = (0, 1, 2, 5, 10, 20, 30, 40, 50, 75, 100, 150, 200)


def mark_estimates(artist: Axes | Figure, frame: pd.DataFrame) -> None:
    add_footnote(artist, [ESTIMATE_NOTICE] * (ESTIMATE_NOTICE in frame.attrs.get("notes", ())))


def compute_error_bars(frame: pd.DataFrame, column: str, limit: float) -> list[pd.Series]:
    """Return the distances from `column` to its bounds. Matplotlib omits an infinite bar, so it ends at ±`limit`."""
    low, high = (frame[f"{column}_{end}"].clip(-limit, limit) for end in ("low", "high"))
    return [(frame[column] - low).clip(lower=0), (high - frame[column]).clip(lower=0)]


def shorten_label(name: str) -> str:
    return name if len(name) <= MAX_LABEL_LENGTH else f"{name[: MAX_LABEL_LENGTH - 1]}…"


def _compute_price_limit(priced: pd.DataFrame) -> float:
    return float(max(1.08 * priced["fair_high"].clip(upper=2 * priced["fair"].max()).max(), priced["cost"].max()))


@apply_style
def plot_prices(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot worth against cost, with the named units in bold. For a sweep, plot worth and cost by variant."""
    priced, ax = frame.dropna(subset="fair"), get_or_create_axes(ax, 8, 5.5)
    if swept_parameters := [name for name in frame.attrs.get("parameters", ()) if frame[name].nunique() > 1]:
        _plot_variants(ax, priced, swept_parameters)
    else:
        _plot_cost_against_worth(ax, priced, frame.attrs.get("tolerance", TOLERANCE), frame.attrs.get("named", ()))
    add_footnote(ax, [ESTIMATE_NOTICE] * bool(priced["estimated"].any()))
    return ax


def _plot_cost_against_worth(
    ax: Axes, priced: pd.DataFrame, tolerance: float, highlighted_names: Sequence[str]
) -> None:
    costs = np.linspace(0, 1.12 * priced["cost"].max() + 1, 400)
    tolerance_band = np.array([compute_fair_margin(cost, tolerance) for cost in costs])
    ax.fill_between(
        costs, costs - tolerance_band, costs + tolerance_band, color=GREEN, alpha=BAND_ALPHA / 2, linewidth=0
    )
    ax.plot(costs, costs, color=GREEN, linewidth=1)
    # Units of equal cost are offset horizontally, in order of worth, so that their intervals do not overlap.
    same_cost = priced.groupby("cost")["fair"]
    x_positions = priced["cost"] + 0.6 * ((same_cost.rank(method="first") - 0.5) / same_cost.transform("size") - 0.5)
    y_limit = _compute_price_limit(priced)
    for verdict, (colour, marker) in VERDICT_STYLES.items():
        if len(rows := priced[priced["verdict"] == verdict]):
            errors = compute_error_bars(rows, "fair", y_limit)
            ax.errorbar(
                x_positions[rows.index], rows["fair"], errors, fmt=marker, color=colour, linewidth=1, label=verdict
            )
    ax.set(
        xlim=(0, costs[-1]), ylim=(0, y_limit), xlabel="cost (points)", ylabel="worth in battle (points, 95% interval)"
    )
    set_price_scales(ax, priced["cost"], priced["fair"])
    ax.set_title("Cost against worth: units above the band are too cheap")
    ax.legend(loc="upper left")
    gaps = (priced["fair"] - priced["cost"]).abs().where(~priced["name"].isin(highlighted_names), np.inf)
    label_order = gaps.sort_values(ascending=False).index
    label_points(
        ax,
        priced.loc[label_order, "name"],
        x_positions[label_order],
        priced.loc[label_order, "fair"],
        highlighted_names,
    )


def set_price_scales(ax: Axes, xs: pd.Series, ys: pd.Series) -> None:
    """Use a square-root scale on an axis whose maximum is over `OUTLIER_RATIO` times its median."""
    for axis, set_scale, points in ((ax.xaxis, ax.set_xscale, xs), (ax.yaxis, ax.set_yscale, ys)):
        if points.max() > OUTLIER_RATIO * max(points.median(), 4):
            set_scale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: x * np.abs(x)))
            tick_scale = 10 ** max(0, math.ceil(math.log10(points.max() / SQUARE_ROOT_TICKS[-1])))
            axis.set_major_locator(FixedLocator([tick * tick_scale for tick in SQUARE_ROOT_TICKS]))
        else:
            axis.set_major_locator(MaxNLocator(integer=True))


def label_points(ax: Axes, names: pd.Series, xs: pd.Series, ys: pd.Series, bold_names: Sequence[str] = ()) -> None:
    """Label points in the order given, at the nearest clear position.

    Every point of a small roster gets a label, with a leader line if need be. In a large one, crowded points get none.
    """
    get_figure(ax).draw_without_rendering()
    marker_positions, axes_box = ax.transData.transform(np.column_stack([xs, ys])), ax.get_window_extent()
    segments = (
        endpoints for lines in ax.collections if isinstance(lines, LineCollection) for endpoints in lines.get_segments()
    )
    bars = [Bbox(ax.transData.transform(endpoints)) for endpoints in segments if len(endpoints)]
    occupied_boxes = [legend.get_window_extent()] if (legend := ax.get_legend()) else []
    pixels_per_point = get_figure(ax).dpi / 72
    for name, x, y in list(zip(names, xs, ys, strict=True))[: 2 * MAX_LABEL_COUNT]:
        is_required = name in bold_names or len(names) <= MAX_LABEL_COUNT
        style: dict[str, Any] = {"size": LABEL_POINTS, "weight": "bold" if name in bold_names else "normal"}
        label = ax.annotate(shorten_label(name), (x, y), (0, 0), textcoords="offset points", va="center", **style)
        label.set_in_layout(False)
        origin_box = label.get_window_extent().padded(1)
        width = origin_box.width / pixels_per_point
        offsets = [(dx if dx > 0 else dx - width, dy) for dx, dy in LABEL_OFFSETS[: None if is_required else 2]]
        boxes = [origin_box.translated(dx * pixels_per_point, dy * pixels_per_point) for dx, dy in offsets]
        penalties = [
            100 * (not (axes_box.contains(box.x0, box.y0) and axes_box.contains(box.x1, box.y1)))
            + 10 * (box.count_overlaps(occupied_boxes) + box.count_contains(marker_positions))
            + min(box.count_overlaps(bars), 1)
            + index / len(LABEL_OFFSETS) * 3
            for index, box in enumerate(boxes)
        ]
        best = int(np.argmin(penalties))
        if not is_required and (penalties[best] >= 1 or len(occupied_boxes) > MAX_LABEL_COUNT):
            label.remove()
            continue
        label.set_position(offsets[best])
        occupied_boxes.append(boxes[best])
        if best >= 2:
            arrow = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0}
            ax.annotate("", (x, y), LABEL_OFFSETS[best], textcoords="offset points", arrowprops=arrow).set_in_layout(
                False
            )


def _plot_variants(ax: Axes, priced: pd.DataFrame, swept_parameters: list[str]) -> None:
    variants = priced[swept_parameters].astype(str).agg(", ".join, axis=1)
    positions = variants.map({variant: index for index, variant in enumerate(variants.unique())})
    y_limit = 1.05 * _compute_price_limit(priced)
    for name in priced["name"].unique()[:8]:
        rows = priced[priced["name"] == name]
        errors = compute_error_bars(rows, "fair", y_limit)
        line = ax.errorbar(positions[rows.index], rows["fair"], errors, fmt="o-", label=f" {name}: worth")[0]
        ax.plot(
            positions[rows.index], rows["cost"], "_:", color=line.get_color(), label=f" {name}: cost", linewidth=1.5
        )
    ax.set_xticks(positions.unique(), variants.unique(), parse_math=False, rotation=30 * (variants.str.len().max() > 8))
    ax.set(xlabel=", ".join(swept_parameters), ylabel="points (95% interval)", ylim=(0, y_limit))
    ax.set_title("Worth and cost of each variant")
    ax.legend()


@apply_style
def plot_break_even(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = get_or_create_axes(ax, 6, 3.8)
    for name, rows in frame.groupby("name", sort=False):
        [line] = ax.plot(rows["price"], rows["score"], "o-", label=f" {name}")
        ax.fill_between(rows["price"], rows["score_low"], rows["score_high"], color=line.get_color(), alpha=BAND_ALPHA)
    ax.axhline(0.5, color=GREY, linewidth=1)
    ax.set(xlabel="price paid (points)", ylabel="its side's score", ylim=(0, 1))
    ax.set_title("Score against equal points, as the price varies")
    format_axis_as_percent(ax.yaxis)
    ax.legend()
    mark_estimates(ax, frame)
    return ax


@apply_style
def plot_calibration(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = get_or_create_axes(ax, 4.5, 4)
    errors = [frame["observed"] - frame["observed_low"], frame["observed_high"] - frame["observed"]]
    ax.axline((0.5, 0.5), slope=1, color=GREY, linewidth=1)
    ax.errorbar(frame["predicted"], frame["observed"], errors, fmt="o", color=BLUE)
    ax.set(xlabel="score predicted by the win model", ylabel="score in fresh battles")
    ax.set_title("Does the win model predict battles?")
    format_axis_as_percent(ax.xaxis)
    format_axis_as_percent(ax.yaxis)
    mark_estimates(ax, frame)
    return ax
