"""The plot of a delay track."""

import pandas as pd
from matplotlib.axes import Axes

from simcc.show.style import BLACK, BLUE, VERMILION, add_footnote, apply_style, get_or_create_axes


@apply_style
def plot_delays(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the mean delay by DRM, on a track and by the standard rule.

    Args:
        frame: A result of `simcc.delays`.
        ax: The axes to draw on. By default, a new figure is created.
    """
    axes = get_or_create_axes(ax)
    axes.plot(frame["drm"], frame["standard_mean"], color=BLUE, label="standard rule")
    axes.plot(frame["drm"], frame.get("before", frame["mean"]), "o--", color=VERMILION, label="track")
    if "before" in frame:
        axes.plot(frame["drm"], frame["mean"], "s", color=BLACK, markersize=7, label="closer track")
    axes.set(xlabel="delay DRM", ylabel="mean turns until arrival", xticks=frame["drm"], ylim=(0, None))
    axes.legend()
    if ax is None:
        axes.set_title("A delay track against the standard rule")
        add_footnote(axes, frame.attrs["notes"][1:])
    return axes
