"""The picture of `simcc playtests`."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simcc.show.prices import compute_error_bars, mark_estimates, shorten_label
from simcc.show.style import BLACK, BLUE, GREEN, VERMILION, apply_style, create_figure, format_axis_as_percent
from simcc.study.playtests.result_tables import STRONGER, WEAKER

MAX_UNIT_COUNT = 16


@apply_style
def plot_playtests(frame: pd.DataFrame) -> Figure:
    """Plot the calibration, and the units that disagree most, from the `attrs` of any table of `playtests`."""
    calibration, units = (pd.DataFrame(frame.attrs["panels"][name]) for name in ("calibration", "units"))
    figure = create_figure(10, 5.2)
    figure.suptitle(textwrap.fill(frame.attrs["summary"], 115), x=0.01, ha="left", size=11)
    calibration_ax, unit_ax = figure.subplots(1, 2, width_ratios=[4, 5])
    _plot_calibration(calibration_ax, calibration)
    _plot_units(unit_ax, units.head(MAX_UNIT_COUNT))
    mark_estimates(figure, frame)
    return figure


def _plot_calibration(ax: Axes, rows: pd.DataFrame) -> None:
    ax.plot([0.5, 1], [0.5, 1], color=GREEN, linewidth=1, label="as predicted")
    errors = compute_error_bars(rows, "observed", 1)
    ax.errorbar(
        rows["predicted"], rows["observed"], errors, fmt="o", color=BLUE, linewidth=1, markersize=6, clip_on=False
    )
    for row in rows.to_dict("records"):
        ax.annotate(
            str(row["games"]), (row["predicted"], row["observed"]), (6, -10), textcoords="offset points", size=8
        )
    ax.set(xlim=(0.48, 1.02), ylim=(0, 1.02), title="How the favourites did")
    ax.set(xlabel="predicted score (labels count games)", ylabel="real score (95% interval)")
    ax.legend(loc="lower right", handlelength=1.5)
    format_axis_as_percent(ax.xaxis)
    format_axis_as_percent(ax.yaxis)


def _plot_units(ax: Axes, rows: pd.DataFrame) -> None:
    positions, is_flagged = np.arange(len(rows)), rows["verdict"].isin([STRONGER, WEAKER]).to_numpy()
    for mask, colour, label in ((~is_flagged, BLUE, "real"), (is_flagged, VERMILION, "real, beyond chance")):
        if mask.any():
            errors = compute_error_bars(rows[mask], "observed", 1)
            ax.errorbar(
                rows["observed"][mask], positions[mask], xerr=errors, fmt="o", color=colour, linewidth=1, label=label
            )
    ax.plot(rows["predicted"], positions, "|", color=BLACK, markersize=11, markeredgewidth=2, label="predicted")
    labels = [f"{shorten_label(name)} ({games})" for name, games in zip(rows["name"], rows["games"], strict=True)]
    ax.set_yticks(positions, labels, size=9)
    ax.set(xlim=(-0.02, 1.02), ylim=(max(len(rows), 1) - 0.4, -0.6), title="Units that disagree most (games)")
    ax.set_xlabel("score of the side with more of it (95% interval)")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=3, handlelength=1.5)
    format_axis_as_percent(ax.xaxis)
