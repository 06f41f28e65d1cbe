"""Users' text in a Matplotlib figure: control characters, and scripts that the default font lacks."""

import logging
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from simcc.engine.io.text import replace_control_characters

MISSING_GLYPH_WARNING = r"Glyph \d+ .* missing from font|Matplotlib currently does not support .* natively"
# Japanese, Chinese and Korean fonts of Linux, Windows and macOS, in order of preference.
FALLBACK_FONT_FAMILIES = (
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic", "Droid Sans Fallback"),
    *("Yu Gothic", "MS Gothic", "Microsoft YaHei", "Malgun Gothic"),
    *("Hiragino Sans", "Arial Unicode MS"),
)
MAX_LISTED_CHARACTER_COUNT = 10

logger = logging.getLogger(__name__)


def should_log_font_message(record: logging.LogRecord) -> bool:
    """Many fallback fonts have no bold weight, which Matplotlib would report for every plot with a title."""
    message = record.getMessage()
    return not ("font weight" in message and any(family in message for family in FALLBACK_FONT_FAMILIES))


logging.getLogger(font_manager.__name__).addFilter(should_log_font_message)


def list_font_families() -> list[str]:
    """Return the default family and the installed fallback families. Matplotlib warns about any that is absent."""
    installed_families = set(font_manager.get_font_names())
    return ["sans-serif", *(family for family in FALLBACK_FONT_FAMILIES if family in installed_families)]


def sanitize_label(label: str) -> str:
    return replace_control_characters(label).replace("\t", " ")


def sanitize_figure_text(figure: Figure) -> None:
    """Remove control characters from every text of `figure`."""
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        labels = [label.get_text() for label in axis.get_majorticklabels()]
        if (sanitized_labels := [*map(sanitize_label, labels)]) != labels:
            axis.set_ticks(axis.get_majorticklocs(), sanitized_labels)  # the formatter resets labels on each draw
    for text in figure.findobj(Text):
        text.set_text(sanitize_label(text.get_text()))


def find_missing_characters(text: Text) -> set[str]:
    """Return the characters of `text` that none of its fonts has a glyph for."""
    characters = {character for character in text.get_text() if not character.isascii()}
    for family in text.get_fontfamily() if characters else ():
        properties = text.get_fontproperties().copy()
        properties.set_family(family)
        font = font_manager.get_font(font_manager.findfont(properties))
        characters = {character for character in characters if not font.get_char_index(ord(character))}
    return characters


def report_missing_characters(figure: Figure) -> None:
    if characters := {character for text in figure.findobj(Text) for character in find_missing_characters(text)}:
        _log_missing_characters("".join(sorted(characters)))


@cache  # once for a figure that is saved in several formats, or redrawn by a widget
def _log_missing_characters(characters: str) -> None:
    logger.warning(
        "The plot shows boxes for %s, which its fonts lack. For Japanese, Chinese or Korean, install the font "
        "Noto Sans CJK JP, and delete the fontlist file in Matplotlib's cache directory.",
        characters[:MAX_LISTED_CHARACTER_COUNT] + "…" * (len(characters) > MAX_LISTED_CHARACTER_COUNT),
    )
