"""The report's plots as SVG images whose text stays readable on a phone."""

import re
import warnings
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.text import Text

from simcc.show.caveats import ESTIMATE_CAVEAT
from simcc.show.report.parts import Plot
from simcc.show.style import add_footnote, apply_style, get_figure, get_or_create_axes, render_image

MAX_HALF_PAGE_INCHES = 6
PHONE_INCHES, MIN_FONT_POINTS = 4.4, 9  # this font is 10 px when this width fills a phone's screen
MIN_FONT_PIXELS = 10
POINTS_PER_INCH = 72
LEGEND_ROW_CHARACTERS, LEGEND_HANDLE_CHARACTERS = 58, 6
FONT_SIZE_PATTERN = re.compile(rb"font(?:-size)?: [^;\"]*?([\d.]+)px")


class PlotImage(NamedTuple):
    caption: str
    svg: bytes
    min_width: float  # in pixels; on a narrower screen the image scrolls
    is_half_page: bool


@apply_style
def render_plot(plot: Plot) -> PlotImage:
    """A half-page plot is drawn at a phone's width, and enlarged on a wider screen."""
    width, height = plot.size
    if is_half_page := width <= MAX_HALF_PAGE_INCHES:
        width = PHONE_INCHES
    # The browser renders the text, so names show in any script, even if Matplotlib's fonts lack the glyphs.
    with mpl.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True):
        ax = get_or_create_axes(None, width, height)
        figure = get_figure(ax)
        plot.draw(ax)
        ax.set_title("")  # the caption replaces it
        if is_half_page:
            _move_legend_above(ax)
        add_footnote(figure, [ESTIMATE_CAVEAT] * plot.estimated)
        for text in figure.findobj(Text):
            text.set_fontsize(max(float(text.get_fontsize()), MIN_FONT_POINTS))
        svg = render_image(figure, "svg")
    min_font_points = min(map(float, FONT_SIZE_PATTERN.findall(svg)), default=MIN_FONT_POINTS)
    return PlotImage(plot.caption, svg, width * POINTS_PER_INCH * MIN_FONT_PIXELS / min_font_points, is_half_page)


def _move_legend_above(ax: Axes) -> None:
    """A legend beside narrow axes, or in one long row, would take most of their width."""
    legend = ax.get_legend()
    if legend and legend.get_window_extent().x1 > ax.get_window_extent().x1:
        labels = [text.get_text() for text in legend.get_texts()]
        column_count = min(max(LEGEND_ROW_CHARACTERS // (max(map(len, labels)) + LEGEND_HANDLE_CHARACTERS), 1), 4)
        options: dict[str, Any] = {"columnspacing": 1, "handlelength": 1.7, "handletextpad": 0.6, "borderaxespad": 0.2}
        handles = [handle for handle in legend.legend_handles if handle]
        ax.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=column_count, **options)
