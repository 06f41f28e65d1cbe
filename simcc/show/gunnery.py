"""Plots of fire at a vehicle, by range and facing and by the firing hex. They read only the columns of a table."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from simcc.engine.errors import UserError
from simcc.show.style import (
    BAND_ALPHA,
    BLACK,
    COLOURS,
    GREY,
    LINES,
    add_footnote,
    apply_style,
    format_axis_as_percent,
    get_figure,
    get_or_create_axes,
)

FACING_LABELS = {"front": "front or side", "side": "side", "rear": "rear"}
MARKERS = "os."  # distinguish lines in greyscale, and where they overlap
DANGER_COLOUR_MAP = "YlOrBr"  # monotonic in lightness, for colour-blind readers and greyscale print


@apply_style
def plot_by_range(curves: Mapping[str, tuple[pd.DataFrame, str]], ax: Axes | None = None) -> Axes:
    """Plot `curves`, which maps each label to a table and an outcome. Facing and rally chance set the line style."""
    is_new, ax = ax is None, get_or_create_axes(ax)
    legend_handles, dashes = [], dict[str, Any]()
    for colour, marker, (label, (frame, outcome)) in zip(cycle(COLOURS), cycle(MARKERS), curves.items()):
        line_options: dict[str, Any] = {"color": colour, "marker": marker, "linewidth": 1.6}
        legend_handles.append(Line2D([], [], label=label, **line_options))
        for style_label, rows in frame.groupby(_label_line_styles(frame), sort=False):
            if rows["distance"].duplicated().any():
                raise UserError("This plot is for one attacker and target: simcc.plot draws other sweeps.")
            dash = dashes.setdefault(str(style_label), LINES[len(dashes) % len(LINES)])
            ax.plot(rows["distance"], rows[outcome], dash, clip_on=False, **line_options)
            if f"{outcome}_low" in rows:
                low, high = rows[f"{outcome}_low"], rows[f"{outcome}_high"]
                ax.fill_between(rows["distance"], low, high, color=colour, alpha=BAND_ALPHA, linewidth=0)
    legend_handles += [
        Line2D([], [], color=GREY, linestyle=dash, label=style_label)
        for style_label, dash in dashes.items()
        if style_label
    ]
    ax.legend(
        handles=legend_handles,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=5,
        columnspacing=1,
        handlelength=1.7,
        handletextpad=0.6,
        borderaxespad=0.2,
    )
    ax.set(xlabel="range (hexes)", ylabel="chance" + " (95% bands)" * ("trials" in frame), ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    ax.yaxis.set_major_formatter(lambda chance, _: f"{100 * chance:g}%")
    if is_new:
        add_footnote(ax, frame.attrs.get("notes", ()))
    return ax


def _label_line_styles(frame: pd.DataFrame) -> pd.Series[str]:
    """Label each row with the facing and the rally chance, where those vary."""
    formatters: dict[str, Any] = {
        "facing": FACING_LABELS.get,
        "rally_chance": lambda chance: f"rally {chance:.0%}" if chance else "no rally",
    }
    labels = pd.Series("", frame.index)
    for name, formatter in formatters.items():
        if name in frame and frame[name].nunique() > 1:
            labels += ", " + frame[name].map(formatter)
    return labels.str.removeprefix(", ")


def plot_kills(kills: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the chance of a wreck by range, with a colour for each number of shots.

    Args:
        kills: A table with `distance`, `shots` and `wrecked` columns. `facing` and `rally_chance` may vary too.
        ax: The axes to draw on. By default, a new figure is created.
    """
    counts = sorted(set(kills["shots"].tolist()), reverse=True)
    return plot_by_range(
        {f"{count} shot{'s' * (count != 1)}": (kills[kills["shots"] == count], "wrecked") for count in counts}, ax
    )


@apply_style
def plot_danger(hexes: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the chance of a wreck from each hex around a vehicle.

    Args:
        hexes: A result of `simcc.danger`, or any table with `x`, `y`, `distance` and `wrecked` columns.
        ax: The axes to draw on. By default, a new figure is created.
    """
    is_new, ax = ax is None, get_or_create_axes(ax, 6, 5)
    angles = np.arange(6) * np.pi / 3
    corners = hexes[["x", "y"]].to_numpy()[:, None] + np.column_stack([np.cos(angles), np.sin(angles)])
    hex_polygons = PolyCollection(
        list(corners), array=hexes["wrecked"], cmap=DANGER_COLOUR_MAP, edgecolor="#0003", linewidth=0.4
    )
    hex_polygons.set_clim(0, max(hexes["wrecked"].max(), 0.01))
    ax.add_collection(hex_polygons)
    ax.fill([-0.5, 0, 0.5], [-0.5, 0.7, -0.5], color=BLACK)
    radius = int(hexes["distance"].max())
    ticks = [tick for tick in range(-radius, radius + 1) if tick % max(radius // 2, 1) == 0]
    ax.set_xticks([1.5 * tick for tick in ticks], [str(abs(tick)) for tick in ticks])
    ax.set_yticks([np.sqrt(3) * tick for tick in ticks], [str(abs(tick)) for tick in ticks])
    ax.set(aspect="equal", xlabel="hexes to the side", ylabel="hexes behind and ahead")
    ax.autoscale_view()
    ax.grid(False)
    colour_bar = get_figure(ax).colorbar(hex_polygons, ax=ax, label="chance of a wreck")
    format_axis_as_percent(colour_bar.ax.yaxis)
    if is_new:
        add_footnote(ax, hexes.attrs.get("notes", ()))
    return ax
