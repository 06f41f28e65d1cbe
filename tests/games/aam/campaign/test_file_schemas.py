import pytest

import simcc
from simcc.engine.errors import UserError

RAID = """
days = 3
maps = ["maps/field.toml"]
[attacker]
nations = ["german"]
core = "Tiger I + 2x Mauser Kar 98k"
rank = 0
[defender]
Nations = ["Soviet Union"]
banned = ["kv-1"]
Supply-Rank = 2
"""


@pytest.fixture
def write_file(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "field.toml").write_text('title = "A field"\nterrain = """\n' + f"{'. ' * 12}\n" * 6 + '"""')

    def write_file(text, name="raid.toml"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write_file


def test_a_file_is_played_as_written(write_file):
    text = str(simcc.replay("aam.operation", operation=write_file(RAID)))
    assert text.startswith("raid: Attacker attacks Defender")
    assert "Attacker buys Tiger I + 2x Mauser Kar 98k for 62, leaving 13 to lapse" in text
    assert "Day 1: A field" in text
    assert "Defender gets 35 supply at rank 2" in text
    assert simcc.odds("aam.operation", operation=write_file(RAID), win_chance=0.5)["days"].item() == 2.5


def test_a_campaign_retires_what_a_later_operation_bans(write_file):
    write_file(RAID.replace("rank = 0", "rank = 2\nwins_needed = 1").replace("Rank = 2", "Rank = 0\nwins_needed = 1"))
    write_file(RAID.replace('["german"]', '["german"]\nbanned = ["Tiger"]').replace("core =", "# "), "later.toml")
    file = write_file('operations = ["raid.toml", "later.toml"]', "both.toml")
    replays = [str(simcc.replay("aam.campaign", campaign=file, trial=trial)) for trial in range(8)]
    assert any("retires Tiger I, worth 56, for 28" in replay for replay in replays)
    assert not any(
        "fields" in line and "Tiger" in line
        for replay in replays
        for line in replay.partition("later:")[2].splitlines()
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"kv-1"', '"KW-1"', "Unknown unit 'KW-1'. Did you mean KV-1"),
        ('"german"', '"Germny"', "Did you mean Germany"),
        ("rank = 0", "rank = 3", "attacker.rank"),
        ("rank = 0", "rank = 0\nwins_needed = 4", "needs 4 wins, but it lasts 3 days"),
        ("days = 3", "days = 300", "days"),
        ("days = 3", "days = 3\nyear = 1941", "do not allow Tiger I"),
        ("days = 3", "days = 3\nyear = 1914", "no fighting unit"),
        ("Tiger I +", "2x Tiger I +", "costs 118 points, but the limits are 15 units and 75 points"),
        ("field.toml", "feld.toml", "Cannot read"),
        ('nations = ["german"]', "", "name the nations"),
        ("rank = 0", 'rank = 0\nplatoons = [{name = "Mob", units = "3x Mosin", cost = 5}]', "Mob cannot be bought"),
        ("rank = 0", 'rank = 0\nplatoons = [{name = "Ace", units = "Tiger I", cost = 5}]', "only one unit"),
        ("[attacker]", 'year = 1941\n[attacker]\nalso = ["Tiger"]', "Tiger is of 1942, after 1941"),
    ],
)
def test_invalid_input_gives_a_specific_error(write_file, old, new, message):
    with pytest.raises(UserError, match=message):
        simcc.odds("aam.operation", operation=write_file(RAID.replace(old, new)), trials=1)


def test_core_of_a_later_operation_gives_a_note(write_file):
    write_file(RAID)
    file = write_file('operations = ["barbarossa", "raid.toml"]', "both.toml")
    assert "raid.toml: its core is not used" in " ".join(
        simcc.odds("aam.campaign", campaign=file, trials=1).attrs["notes"]
    )


def test_a_campaign_needs_both_alliances(write_file):
    write_file(RAID.replace("Soviet Union", "Romania"))
    with pytest.raises(UserError, match='side = "axis"'):
        simcc.odds("aam.campaign", campaign=write_file('operations = ["raid.toml"]', "civil.toml"), trials=1)


def test_built_in_operation_accepts_a_user_roster_with_notes(write_file):
    rows = "name,nation,kind,cost,defense,speed,soldier_short\nRifles,Germany,soldier,3,4,1,8\nMob,USSR,soldier,3,4,1,8"
    notes = " ".join(simcc.odds("aam.operation", units=write_file(rows, "units.csv"), trials=5).attrs["notes"])
    assert "German infantry platoon cannot be bought" in notes
    assert "Unknown nation 'Poland'" in notes
