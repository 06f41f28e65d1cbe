"""Users' text in plots. `tests/cli/test_console.py` covers the terminal."""

import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib.figure import Figure

import simcc
from simcc.engine.board.maps import MapFile, parse_board
from simcc.engine.model import Replay, Track
from simcc.show import plot_text
from simcc.show.style import render_image

pytestmark = pytest.mark.filterwarnings("error")

CONTROL_TEXT = "a\x1b[31m\x07\x00\x9b\uffff\t<b>$\\x{$"
SANITIZED_TEXT = "a\ufffd[31m\ufffd\ufffd\ufffd\ufffd <b>$\\x{$"


@pytest.fixture(autouse=True)
def reset_logged_notes():
    plot_text._log_missing_characters.cache_clear()


def make_odds_table(names, distances):
    frame = pd.DataFrame([(name, distance, 0.5) for name in names for distance in distances])
    frame.columns = ["attacker", "distance", "hit"]
    frame.attrs = {"outcomes": {"hit": "flag"}, "parameters": ["attacker", "distance"], "notes": names[:1]}
    return frame


def plot_example(kind, text, ax=None):
    board = parse_board("x", MapFile(title=text, terrain=". . .\n. . ."))
    match kind:
        case "map":
            return simcc.plot_map(board, ax=ax)
        case "replay":
            return simcc.plot_replay(Replay((), board, (Track(text, 0, (0, 1), True),)), ax)
        case "title":
            return simcc.plot(make_odds_table([text], [1]), ax=ax)
        case "bars":
            return simcc.plot(make_odds_table([text, "b"], [1]), ax=ax)
        case "lines":
            return simcc.plot(make_odds_table([text, "b"], [1, 2]), ax=ax)
    return simcc.plot(make_odds_table([text, *"bcdefghij"], range(4)), ax=ax)


def read_svg_text(figure):
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))  # text is kept in comments
    return " ".join(node.text or "" for node in ElementTree.fromstring(buffer.getvalue(), parser).iter())


@pytest.mark.parametrize("kind", ["map", "replay", "title", "bars", "lines", "heat map"])
def test_control_characters_are_replaced_in_every_plot(kind, caplog):
    text = read_svg_text(plot_example(kind, CONTROL_TEXT).figure)
    assert SANITIZED_TEXT.replace("<b>", "&lt;b&gt;") in text
    assert not caplog.messages


@pytest.mark.parametrize("kind", ["map", "title", "bars", "heat map"])
def test_control_characters_are_replaced_on_the_callers_axes(kind):
    ax = plot_example(kind, CONTROL_TEXT, Figure().add_subplot())
    assert "a\ufffd[31m" in read_svg_text(ax.figure)


def test_missing_glyphs_give_one_note_and_no_warning(caplog, monkeypatch):
    monkeypatch.setattr(plot_text, "FALLBACK_FONT_FAMILIES", ())
    ax = plot_example("bars", "九七式 Т-34")
    for image_format in ("png", "svg", "pdf"):
        render_image(ax, image_format)
    [message] = caplog.messages
    assert "boxes for 七九式, which" in message


def test_an_installed_fallback_font_supplies_missing_glyphs(caplog, monkeypatch):
    images = []
    # Matplotlib ships the last two fonts: one has no bold weight, and STIX has this kana.
    for families in (("No Such Font", "DejaVu Sans Display", "STIXGeneral"), ()):
        monkeypatch.setattr(plot_text, "FALLBACK_FONT_FAMILIES", families)
        images.append(render_image(plot_example("bars", "の"), "png"))
        assert len(caplog.messages) == (0 if families else 1)
    assert images[0] != images[1]
