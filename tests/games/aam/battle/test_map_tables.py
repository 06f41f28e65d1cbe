import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.games.aam.battle.map_tables import MAX_UNITS
from tests.support.aam.force_fixtures import write_map


def test_exceeded_limit_is_named_in_the_error(tmp_path):
    for settings, message in (
        ({"a": f"{MAX_UNITS + 1}x Mauser"}, "limit of 64 units"),
        ({"map": write_map(tmp_path, 26, 21)}, "limit is 520"),
        ({"map": write_map(tmp_path, 2, 2), "a": "5x Mauser"}, "room for only 4"),
        ({"map": write_map(tmp_path, 1, 5)}, "room for only 0"),
        ({"map": write_map(tmp_path, 6, 1, "l")}, "room for only 0"),
    ):
        with pytest.raises(UserError, match=message):
            simcc.odds("aam.battle", {"a": "Mauser", "b": "Mosin"} | settings, trials=1)


def test_edited_map_is_reloaded(tmp_path):
    def list_notes():
        return simcc.odds("aam.battle", a="Mauser", b="PPSh", map=file, trials=1).attrs["notes"]

    file = write_map(tmp_path, 8, 4)
    original_notes = list_notes()
    write_map(tmp_path, 8, 4, "o")
    [added_note] = set(list_notes()) - set(original_notes)
    assert "counts as clear on 8x4" in added_note


def test_impassable_terrain_is_named_as_the_cause(tmp_path):
    marsh = write_map(tmp_path, 6, 1, "m")
    with pytest.raises(UserError, match="3 of its 3 hexes are marsh or water, which Vehicles cannot enter"):
        simcc.odds("aam.battle", a="Tiger I", b="Mosin", map=marsh, trials=1)
    assert simcc.odds("aam.battle", a="Mauser", b="PPSh", map=marsh, trials=8)["shots"].item() > 0
    with pytest.raises(UserError, match="3 of its 3 hexes are water, which Soldiers cannot enter"):
        simcc.odds("aam.battle", a="Mauser", b="PPSh", map=write_map(tmp_path, 6, 1, "l"), trials=1)
    with pytest.raises(UserError, match="Use fewer units or a larger map"):
        simcc.odds("aam.battle", a="7x Mauser", b="PPSh", map=write_map(tmp_path, 6, 1), trials=1)
