"""The plot of the calibre table."""

import pandas as pd
from matplotlib.axes import Axes

from simcc.show.plots import plot_heat_map
from simcc.show.style import add_footnote, apply_style, get_or_create_axes


@apply_style
def plot_calibres(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the chance to destroy, by calibre, armour and facing.

    Args:
        frame: A result of `simcc.calibres`.
        ax: The axes to draw on. By default, a new figure is created.
    """
    pairs = frame.assign(target=frame["armour"] + ", " + frame["facing"])
    axes = plot_heat_map(pairs, "calibre", "target", "destroyed", get_or_create_axes(ax, 6, 5))
    axes.tick_params(axis="x", labelrotation=0)
    axes.set_ylabel("armour and facing")
    if ax is None:
        axes.set_title("One shot's chance to destroy an AFV (%)")
        add_footnote(axes, frame.attrs["notes"][1:])
    return axes
