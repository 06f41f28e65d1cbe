import numpy as np
import pytest

import simcc
from simcc.engine.board import Grid
from simcc.engine.board.maps import MapFile, parse_board
from simcc.engine.model import Replay, Track
from simcc.show.board import CORNERS, compute_hex_centres

FORCES = ("a=Tiger I + 2x Mauser", "b=2x T-34 + 2x PPSh")


def test_a_hexside_is_drawn_between_the_two_hexes_that_share_it():
    board = parse_board("open", MapFile(terrain=". . . .\n" * 4))
    centres = compute_hex_centres(board)
    for hex_index in (Grid(4, 4).parse_hex("B2"), Grid(4, 4).parse_hex("C2")):
        for side in range(6):
            midpoint = (centres[hex_index] + centres[board.grid.get_neighbour(hex_index, side)]) / 2
            assert np.allclose(centres[hex_index] + CORNERS[side : side + 2].mean(axis=0), midpoint)


def test_legend_lists_only_features_of_the_map():
    board = parse_board("x", MapFile(terrain=". w1 .\n. . h", roads=["A1 C2"], hedges=["A1 S"], objectives=["B1"]))
    legend_labels = [text.get_text() for text in simcc.plot_map(board).get_legend().get_texts()]
    assert legend_labels == ["open", "woods", "building", "crest", "road", "hedge", "objective"]


def test_tags_keep_their_numbers_when_a_unit_never_enters_the_map():
    board = parse_board("x", MapFile(terrain=". . .\n. . ."))
    tracks = (Track("Plane", 0, (), True), Track("$5 tank $", 0, (0, 1), False), Track("Gun", 1, (1,), True))
    ax = simcc.plot_replay(Replay((), board, tracks, ((1, 1, 0),)))
    texts = {text.get_text() for text in [*ax.texts, *ax.figure.legends[0].get_texts()]}
    assert {"a2", "a2  $5 tank $ †", "b1", "b1  Gun"} <= texts
    assert "a1" not in texts


@pytest.mark.slow
def test_map_and_replay_commands_print_and_save_plots(cli, tmp_path):
    assert "Border village" in cli("map").stdout
    assert "H5" in cli("map", "Border", "--plot", tmp_path / "map.svg").stdout
    result = cli("replay", "aam.battle", *FORCES, "--trial", 3, "--plot", tmp_path / "battle.png")
    assert result.stdout.splitlines()[-1].startswith("After turn")
    assert (tmp_path / "map.svg").read_text().count("<path") > 150
    assert (tmp_path / "battle.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("map", "bordr"), "Did you mean border"),
        (("map", "missing.toml"), "Cannot read"),
        (("map", "--plot", "x.png"), "Name the map"),
        (("replay", "aam.attack", "dice=3", "defense=2"), "keeps no record"),
        (("replay", "aam.battle", *FORCES, "map=border,ridge"), "give map one value"),
        (("replay", "aam.battle", *FORCES, "--trial", "-1"), "trial must be"),
        (("replay", "aam.battle", *FORCES, "--battle", "2"), "from 1 to 1"),
    ],
)
def test_invalid_arguments_exit_with_a_message(cli, arguments, message):
    result = cli(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
