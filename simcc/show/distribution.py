"""The plot of a distribution: a histogram, and the chance of at least each value."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcc.engine.errors import UserError
from simcc.show.plots import MAX_LINE_COUNT, add_title, describe_row
from simcc.show.style import (
    BAND_ALPHA,
    BLACK,
    COLOURS,
    LINES,
    add_footnote,
    apply_style,
    create_figure,
    format_axis_as_percent,
)
from simcc.show.tables import is_outside_tails

MAX_BAR_COUNT = 120  # beyond this, over all series, a histogram is drawn as an outline
MAX_BIN_COUNT = 200
HIDDEN_TAIL = 1e-4  # the axis ends where less than this probability remains


@apply_style
def plot_distribution(frame: pd.DataFrame) -> Figure:
    """Plot a series for each combination of the swept parameters."""
    parameters = [name for name in frame.attrs["parameters"] if name in frame and name != "value"]
    swept_names = [name for name in parameters if frame[name].nunique() > 1]
    groups = [group for _, group in frame.groupby(swept_names, sort=False)] if swept_names else [frame]
    if len(groups) > MAX_LINE_COUNT:
        raise UserError(f"That is {len(groups):,} distributions, and a plot holds {MAX_LINE_COUNT}: sweep less.")
    is_shown = is_outside_tails(frame, HIDDEN_TAIL)
    values = np.unique(frame["value"][is_shown] if is_shown.any() else frame["value"])
    spacing, span = (np.diff(values).min() if len(values) > 1 else 1), np.ptp(values)
    bin_width = spacing * max(np.ceil(span / spacing / MAX_BIN_COUNT), 1)
    edges = values[0] - spacing / 2 + bin_width * np.arange((span + spacing / 2) // bin_width + 2)
    figure = create_figure(7.5, 6.5)
    histogram, curve = figure.subplots(2, sharex=True)
    for index, group in enumerate(groups):
        dash, colour = divmod(index, len(COLOURS))
        style: dict[str, Any] = {"color": COLOURS[colour], "label": describe_row(swept_names, group.iloc[0])}
        if bin_width == spacing and len(values) * len(groups) <= MAX_BAR_COUNT and len(groups) <= len(COLOURS):
            width = 0.85 * spacing / len(groups)
            plot_chance_bars(histogram, group, (index - (len(groups) - 1) / 2) * width, width, style)
        else:
            chances = np.histogram(group["value"], edges, weights=group["chance"])[0]
            histogram.stairs(chances, edges, fill=len(groups) == 1, linestyle=LINES[dash], linewidth=1.5, **style)
        marker = "o" if len(values) <= 40 else ""
        curve.step(group["value"], group["at_least"], LINES[dash], marker=marker, markersize=4, **style)
        if "at_least_low" in group:
            bounds = group["at_least_low"], group["at_least_high"]
            curve.fill_between(
                group["value"], *bounds, step="pre", color=COLOURS[colour], alpha=BAND_ALPHA, linewidth=0
            )
    histogram.set_ylabel("chance" if bin_width == spacing else f"chance, in bins of {bin_width:.3g}")
    curve.set_ylabel("chance of at least this" + "\n(with 95% interval)" * ("at_least_low" in frame))
    curve.set_xlabel(frame.attrs["distribution"], parse_math=False)
    curve.set(xlim=(edges[0] - bin_width / 4, edges[-1] + bin_width / 4), ylim=(0, 1.04))
    curve.xaxis.set_major_locator(
        MaxNLocator(15, steps=[1, 2, 5, 10], integer=frame["value"].dtype.kind == "i", min_n_ticks=1)
    )
    for ax in (histogram, curve):
        format_axis_as_percent(ax.yaxis)
    if swept_names:
        histogram.legend(loc="upper left", bbox_to_anchor=(1, 1))
    add_title(histogram, frame, [name for name in parameters if name not in swept_names])
    add_footnote(figure, frame.attrs.get("notes", ()))
    return figure


def plot_chance_bars(ax: Axes, group: pd.DataFrame, offset: float, width: float, style: dict[str, Any]) -> None:
    errors = None
    if "chance_low" in group:
        errors = np.maximum([group["chance"] - group["chance_low"], group["chance_high"] - group["chance"]], 0)
    ax.bar(group["value"] + offset, group["chance"], width, yerr=errors, error_kw={"ecolor": BLACK, "lw": 0.8}, **style)
