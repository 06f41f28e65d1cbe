"""The plot of a scenario's tilt."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simcc.show.prices import mark_estimates
from simcc.show.style import BAND_ALPHA, BLUE, GREEN, VERMILION, apply_style, format_axis_as_percent, get_or_create_axes


@apply_style
def plot_tilt_curve(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the `curve` table: side a's score with the additions, by starting VP, and the score to restore."""
    ax, target, required_vp = get_or_create_axes(ax, 6.5, 4), frame.attrs["target"], frame.attrs["vp_needed"][0]
    ax.plot(frame["vp"], frame["score"], "o-", color=BLUE, label="with the additions (95% interval)")
    ax.fill_between(frame["vp"], frame["score_low"], frame["score_high"], color=BLUE, alpha=BAND_ALPHA, linewidth=0)
    ax.axhline(target, color=GREEN, linewidth=1.5, label=f"the score wanted: {target:.0%}")
    if not np.isnan(required_vp):
        ax.axvline(
            required_vp, color=VERMILION, linewidth=1.5, linestyle="--", label=f"reached at {required_vp:+.1f} VP"
        )
    ax.set(xlabel="starting VP added to side a", ylabel="side a's score", ylim=(0, 1))
    ax.set_title("The starting VP that makes up for the additions")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    format_axis_as_percent(ax.yaxis)
    ax.legend()
    mark_estimates(ax, frame)
    return ax
