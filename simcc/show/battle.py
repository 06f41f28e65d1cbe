"""The plot of `simcc battle`."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes

from simcc.show.style import (
    BAND_ALPHA,
    BLUE,
    GREEN,
    GREY,
    add_footnote,
    apply_style,
    format_axis_as_percent,
    get_or_create_axes,
)
from simcc.study.prices.budgets import format_points
from simcc.study.prices.evenness import EVEN_HIGH, EVEN_LOW

MAX_ROW_COUNT = 40
LABEL_WIDTH = 30  # in characters


@apply_style
def plot_battle(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each row's score between its two lists, over the band of even games."""
    rows, is_new = frame.head(MAX_ROW_COUNT), ax is None
    parameters = [name for name in frame.attrs.get("parameters", ()) if name in frame]
    swept_parameters = [name for name in parameters if frame[name].nunique() > 1]
    a_labels, b_labels = (_format_labels(rows, side) for side in "ab")
    for name in swept_parameters:
        a_labels = [f"{label}\n{name}={value}" for label, value in zip(a_labels, rows[name], strict=True)]
    line_count = max(label.count("\n") + 1 for label in (*a_labels, *b_labels))
    ax, positions = get_or_create_axes(ax, 9, 2 + len(rows) * (0.2 + 0.17 * line_count)), range(len(rows))
    ax.axvspan(EVEN_LOW, EVEN_HIGH, color=GREEN, alpha=BAND_ALPHA, linewidth=0)
    ax.axvline(0.5, color=GREY, linewidth=1)
    errors = [rows["score"] - rows["score_low"], rows["score_high"] - rows["score"]]
    ax.errorbar(rows["score"], positions, xerr=errors, fmt="o", color=BLUE, capsize=4, clip_on=False)
    for position, score in enumerate(rows["score"]):
        ax.annotate(f"{score:.0%}", (score, position), (0, 7), textcoords="offset points", ha="center", weight="bold")
    ax.set_yticks(positions, a_labels)
    ax.secondary_yaxis("right").set_yticks(positions, b_labels)
    fixed = "".join(f", {name}={frame[name].iloc[0]}" for name in parameters if name not in swept_parameters)
    ax.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.7), xlabel="score (95% interval); the band is an even game")
    ax.set_title(textwrap.fill(f"Score of the left list against the right one{fixed}", 60))
    format_axis_as_percent(ax.xaxis)
    if is_new:
        truncation = [f"Only the first {len(rows)} of {len(frame)} rows are shown."] * (len(rows) < len(frame))
        add_footnote(ax, [*truncation, *frame.attrs.get("notes", ())])
    return ax


def _format_labels(rows: pd.DataFrame, side: str) -> list[str]:
    return [
        f"{textwrap.fill(name, LABEL_WIDTH, max_lines=4)}\n{format_points(points)}{', not legal' * (not is_legal)}"
        for name, points, is_legal in zip(rows[side], rows[f"{side}_points"], rows[f"{side}_legal"], strict=True)
    ]
