"""The picture of `simcc compare`, for a playtest group."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simcc.show.prices import mark_estimates, shorten_label
from simcc.show.style import BLUE, GREEN, GREY, VERMILION, apply_style, create_figure
from simcc.study.compare.edits import ADDED, REMOVED
from simcc.study.compare.worth_changes import GAINS, LOSES, UNCHANGED, UNSETTLED

MAX_ROW_COUNT = 40
WIDTH, ROW_HEIGHT, LINE_HEIGHT, MARGIN_HEIGHT = 10, 0.26, 0.19, 1.7  # inches
LINE_LENGTH, MAX_EDIT_LENGTH = 135, 36  # characters
VERDICT_COLOURS = {GAINS: BLUE, LOSES: VERMILION, UNCHANGED: GREY, UNSETTLED: "#b0b0b0", ADDED: GREEN, REMOVED: GREY}


@apply_style
def plot_worth_changes(frame: pd.DataFrame) -> Figure:
    """Plot each unit's worth before and after, beside the change and its interval, under the other conclusions."""
    rows = _select_rows(frame)
    lines = [line for text in frame.attrs.get("summary", ()) for line in textwrap.wrap(text, LINE_LENGTH, max_lines=4)]
    lines += [f"The {len(rows)} most changed of {len(frame)} rows are shown."] * (len(rows) < len(frame))
    text_height, plot_height = 0.1 + LINE_HEIGHT * len(lines), MARGIN_HEIGHT + ROW_HEIGHT * len(rows)
    figure = create_figure(WIDTH, text_height + plot_height)
    upper, lower = figure.subfigures(2, squeeze=False, height_ratios=[text_height, plot_height])[:, 0]
    upper.text(0.01, 0.95, "\n".join(lines), va="top", size=9.5, linespacing=1.35)
    worth_ax, change_ax = lower.subplots(1, 2, sharey=True)
    colours = rows["verdict"].map(VERDICT_COLOURS).tolist()
    _plot_worth(worth_ax, rows, colours)
    _plot_changes(change_ax, rows, colours)
    for label, verdict in zip(worth_ax.get_yticklabels(), rows["verdict"], strict=True):
        label.set_fontweight("normal" if verdict in (UNCHANGED, UNSETTLED) else "bold")
    handles = [
        Line2D([], [], color=GREY, marker="o", markersize=6, markerfacecolor="white", linestyle="", label="before")
    ]
    handles += [
        Line2D([], [], color=colour, marker="o", markersize=6, linestyle="", label=verdict)
        for verdict, colour in VERDICT_COLOURS.items()
        if verdict in set(rows["verdict"]) - {REMOVED}
    ]
    lower.legend(handles=handles, loc="outside lower center", ncols=len(handles), handlelength=1)
    mark_estimates(figure, frame)
    return figure


def _select_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Keep the table's order, and if it is too long, the clear and the largest changes."""
    is_clear = ~frame["verdict"].isin([UNCHANGED, UNSETTLED])
    return frame.iloc[np.sort(np.lexsort((-frame["change"].abs().fillna(0), ~is_clear))[:MAX_ROW_COUNT])]


def _plot_worth(ax: Axes, rows: pd.DataFrame, colours: list[str]) -> None:
    positions = np.arange(len(rows))
    ax.hlines(positions, rows["fair_before"], rows["fair_after"], colors=colours, zorder=1)
    ax.scatter(rows["fair_before"], positions, 40, "white", edgecolors=GREY, clip_on=False)
    ax.scatter(rows["fair_after"], positions, 22, colours, clip_on=False, zorder=3)
    suffixes = [textwrap.shorten(text, MAX_EDIT_LENGTH, placeholder="…") for text in rows.get("variant", rows["edit"])]
    labels = [
        shorten_label(name) + f" ({text})" * bool(text) for name, text in zip(rows["name"], suffixes, strict=True)
    ]
    ax.set_yticks(positions, labels, size=9)
    ax.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6), xlabel="points", title="Worth, before and after")
    ax.tick_params(axis="y", length=0)


def _plot_changes(ax: Axes, rows: pd.DataFrame, colours: list[str]) -> None:
    positions = np.arange(len(rows))
    ax.axvline(0, color=GREY, linewidth=1)
    ax.hlines(positions, rows["change_low"], rows["change_high"], colors=colours)
    ax.scatter(rows["change"], positions, 22, colours, zorder=3)
    for position, row in enumerate(rows.to_dict("records")):
        if row["verdict"] in (GAINS, LOSES):
            offset: dict[str, Any] = {
                "xytext": (5, 0),
                "textcoords": "offset points",
                "va": "center",
                "weight": "bold",
                "size": 9,
            }
            ax.annotate(f"{row['change']:+.1f}", (row["change_high"], position), color=colours[position], **offset)
    ax.margins(x=0.15)
    ax.set(xlabel="points (95% interval)", title="Change in worth")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
