import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.board import (
    load_board,
    reverse_direction,
)
from simcc.engine.board.maps import TERRAIN_BY_LETTER
from simcc.engine.errors import UserError
from tests.support.board_fixtures import OPEN, make_board


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.data(), st.integers(2, 8), st.integers(2, 8), st.sampled_from([" ", "\t", ", "]), st.booleans())
def test_map_text_round_trips(data, columns, rows, gap, upper):
    cell = st.tuples(st.sampled_from(list(TERRAIN_BY_LETTER)), st.integers(0, 9))
    cells = data.draw(st.lists(cell, min_size=columns * rows, max_size=columns * rows))
    lines = [
        f"{row + 1}: " + gap.join(f"{letter}{level or ''}" for letter, level in cells[row::rows]) for row in range(rows)
    ]
    text = "# A B\n\n" + "\n".join(lines)
    corner = f"{'ABCDEFGH'[columns - 1]}{rows}"
    loaded = make_board(text.upper() if upper else text, roads=[f"a1-{corner}"], walls=["B1 all"])
    assert list(zip(loaded.terrain, loaded.level, strict=True)) == [
        (TERRAIN_BY_LETTER[letter], level) for letter, level in cells
    ]
    assert loaded.roads.sum() == 2 * loaded.grid.compute_distance(0, loaded.grid.size - 1)
    for (hex, direction), neighbour in np.ndenumerate(loaded.grid.list_neighbours()):
        if neighbour >= 0:
            assert loaded.sides[hex, direction] == loaded.sides[neighbour, reverse_direction(direction)]
            assert loaded.roads[hex, direction] == loaded.roads[neighbour, reverse_direction(direction)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(".wq19:# \n", max_size=12), st.lists(st.text("AB12 NS-é", max_size=6), max_size=2), st.integers(0, 2))
def test_arbitrary_terrain_text_is_parsed_or_rejected(terrain, entries, key):
    try:
        loaded = make_board(terrain, **{("roads", "hedges", "objectives")[key]: entries})
    except UserError:
        return
    assert len(loaded.terrain) == loaded.grid.size > 0


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["file", "terrain", "roads", "walls", "objectives"]), st.text(max_size=30))
def test_arbitrary_file_is_loaded_or_rejected_by_name(tmp_path_factory, key, text):
    values = {"terrain": OPEN} | {key: text if key == "terrain" else [text]}
    content = text if key == "file" else "\n".join(f"{name} = {json.dumps(value)}" for name, value in values.items())
    (file := tmp_path_factory.getbasetemp() / "any.toml").write_text(content, "utf-8")
    try:
        loaded = load_board(file, file.parent)
    except UserError as error:
        assert "any.toml" in str(error)  # noqa: PT017
    else:
        assert len(loaded.terrain) == loaded.grid.size > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('terrain = ". .\\n."', "row 2 has 1 hexes"),
        ('terrain = ". x"', "Hex B1 is 'x'"),
        (f'terrain = "{". " * 27}"', "limit is 26 by 60"),
        ('terrain = ". ."\nroads = ["A1 C1"]', "A1 to B1"),
        ('terrain = ". ."\nhedges = ["A1 E"]', "sides are N, NE"),
        ('terrain = ". ."\nhedges = ["A1 SE"]\nwalls = ["B1 NW"]', "both a hedge and a wall"),
        ('terrain = ". ."\nhedge = []', "hedge"),
    ],
)
def test_invalid_map_files_are_rejected(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_board("Mine", tmp_path)
