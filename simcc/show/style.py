"""The shared style of all plots. `@apply_style` applies it without changing Matplotlib's global settings."""

import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, cast, override

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter

from simcc.engine.errors import UserError
from simcc.engine.io.output_files import OutputSet
from simcc.show.caveats import select_caveats
from simcc.show.plot_text import (
    MISSING_GLYPH_WARNING,
    list_font_families,
    report_missing_characters,
    sanitize_figure_text,
    sanitize_label,
)

# Okabe and Ito's colours, which colour-blind readers can distinguish.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, YELLOW = COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#000000",
    "#F0E442",
)
GREY = "#666666"
LINES = ("-", "--", ":", "-.")
BAND_ALPHA = 0.2
IMAGE_FORMATS = ("png", "svg", "pdf")

RC_PARAMETERS: Any = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "font.size": 10,
    "grid.color": "#e6e6e6",
    "image.cmap": "viridis",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.handlelength": 3.5,  # long enough to show dashes
    "lines.linewidth": 2,
    "lines.markersize": 4,
    "savefig.dpi": 130,
    "svg.hashsalt": "simcc",  # makes element IDs deterministic
    "text.parse_math": False,  # a unit may be called "$5 tank $"
}


@contextmanager
def suppress_glyph_warnings() -> Iterator[None]:
    """Matplotlib warns once for each missing glyph. `StyledFigure.savefig` logs one note instead."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH_WARNING)
        yield


@contextmanager
def enter_style() -> Iterator[None]:
    with mpl.rc_context(RC_PARAMETERS | {"font.family": list_font_families()}), suppress_glyph_warnings():
        yield


def apply_style[**P, R](plot_function: Callable[P, R]) -> Callable[P, R]:
    """Run `plot_function` in the shared style, and sanitise the text of the axes or figure that it returns."""

    @wraps(plot_function)
    def plot_in_style(*arguments: P.args, **options: P.kwargs) -> R:
        with enter_style():
            result = plot_function(*arguments, **options)
            if isinstance(result, Axes | Figure):
                sanitize_figure_text(get_figure(result))
            return result

    return plot_in_style


class StyledFigure(Figure):
    """A figure that needs no display. A notebook shows it as a cell's result."""

    @override
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with suppress_glyph_warnings():
            sanitize_figure_text(self)
            super().savefig(*arguments, **options)
        if mpl.rcParams["svg.fonttype"] != "none":  # otherwise the viewer supplies the fonts
            report_missing_characters(self)

    def _repr_png_(self) -> bytes:
        return render_image(self, "png")


@enter_style()
def create_figure(width: float = 7.5, height: float = 4.5) -> Figure:
    return StyledFigure((width, height), layout="constrained")


@enter_style()
def get_or_create_axes(ax: Axes | None, width: float = 7.5, height: float = 4.5) -> Axes:
    return enable_notebook_display(create_figure(width, height).add_subplot()) if ax is None else ax


def enable_notebook_display(ax: Axes) -> Axes:
    """Make a notebook show the whole figure when `ax` is a cell's result."""
    ax._repr_png_ = lambda: render_image(ax, "png")  # type: ignore[attr-defined]
    return ax


def get_figure(artist: Axes | Figure) -> Figure:
    return cast(Figure, artist.get_figure(root=True))


def format_axis_as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1))


@enter_style()
def add_footnote(artist: Axes | Figure, notes: Iterable[str]) -> None:
    """Put the caveats among `notes` under the plot, so that a copied image keeps them."""
    notes = select_caveats(notes)
    figure = get_figure(artist)
    lines = [line for note in notes for line in textwrap.wrap(sanitize_label(note), int(figure.get_figwidth() * 17))]
    if lines:
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7, color=GREY)


def get_image_format(path: Path | str) -> str:
    """Return the format that the suffix of `path` names, or raise `UserError`."""
    suffix = Path(path).suffix.casefold().removeprefix(".")
    if suffix not in IMAGE_FORMATS:
        raise UserError(f"Cannot save a plot as {path}: the name must end in .png, .svg or .pdf.")
    return suffix


@enter_style()
def render_image(artist: Axes | Figure, image_format: str) -> bytes:
    """Return the image file of the figure that holds `artist`, without a timestamp."""
    buffer = BytesIO()
    metadata: dict[str, Any] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
    get_figure(artist).savefig(buffer, format=image_format, metadata=metadata.get(image_format))
    return buffer.getvalue()


class ImageFile:
    """The destination of a plot. Create it before any long work: it rejects a path that cannot be written."""

    def __init__(self, path: Path | str, overwrite: bool = False) -> None:
        self.image_format = get_image_format(path)
        self.output = OutputSet(path, overwrite=overwrite)
        self.output.check()

    def save(self, artist: Axes | Figure) -> None:
        self.output.write(render_image(artist, self.image_format))
