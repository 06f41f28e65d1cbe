"""Forces, scenario files and maps as users write them, and at their limits."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import simcc
from simcc.engine.board import MAX_HEXES
from simcc.games.afv.battle.inputs.scenario_files import ScenarioFile, SideFile
from simcc.games.afv.battle.state.input_records import MAX_FORTIFICATIONS, MAX_PARTISANS, MAX_PURCHASES, MAX_TROOPS
from tests.support.afv.log_validator import TEST_SCENARIOS, validate_battles


def simulate_battles(**settings):
    return simcc.odds("afv.battle", trials=4, jobs=1, **settings)


def write_file(directory, text, name="mine.toml", encoding="utf-8"):
    (directory / name).write_text(text, encoding=encoding)
    return str(directory / name)


def write_open_map(directory, columns, rows):
    return write_file(directory, f'terrain = """{(". " * columns + chr(10)) * rows}"""', "open.toml")


force_tokens = st.sampled_from(
    ["Tiger I", "tiger", "Leader 9-2", "Medium MG", "PaK 40", "Higgins", "none", "+", "2x", "0x", "x3"]
)


@pytest.mark.slow
@settings(max_examples=80)
@given(st.lists(force_tokens | st.text(max_size=6), max_size=6).map(" ".join))
def test_any_text_is_a_force_or_a_clear_error(text):
    with suppress(simcc.UserError):
        table = simulate_battles(a=text, b="Firefly", map="steppe")
        assert (table.a_wins + table.b_wins + table.draw == 1).all()


toml_values = st.one_of(
    st.integers(-2, 120).map(str),
    st.sampled_from(["true", "false", "[]", '["A1"]', '["H5", "H5"]', '["Z99"]', "1.5", "{}"]),
    st.sampled_from(["defend", "north", "b", "village", "German platoon", "2x Tiger I", "Medium MG", "", "x.toml"]).map(
        repr
    ),
)


def draw_toml_tables(model):
    entries = st.dictionaries(
        st.sampled_from([name for name in model.model_fields if len(name) > 1]), toml_values, max_size=2
    )
    return entries.map(lambda table: "".join(f"{key} = {value}\n" for key, value in table.items()))


@pytest.mark.slow
@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.tuples(draw_toml_tables(ScenarioFile), draw_toml_tables(SideFile)).map("[b]\n".join))
def test_any_text_is_a_scenario_or_a_clear_error(tmp_path, text):
    with suppress(simcc.UserError):
        table = simulate_battles(scenario=write_file(tmp_path, text), a="Tiger I", b="Firefly")
        assert table.turns[0] > 0


def test_a_scenario_reads_the_same_in_any_case_and_encoding(tmp_path):
    clean = '[a]\nposture = "attack"\norder_of_battle = "German platoon"\n[b]\ntroops = "2x Russian Rifle Squad"\n'
    typed = '[A]\r\nPosture = "Attack"\r\n"Order of Battle" = "german  Platoon"\r\n[B]\r\nTroops = "russian rifle x2"'
    first, second = (
        simulate_battles(scenario=write_file(tmp_path, text, encoding=encoding)).drop(columns="scenario")
        for text, encoding in ((clean, "utf-8"), (typed, "utf-16"))
    )
    assert first.equals(second)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[a]\nedge = "west"\n[b]\nedge = "north"', "opposite edges"),
        ('map = "~nobody-here/x.toml"', "Cannot read"),
        ("[a]\nhull_down = true", "defend posture"),
        ("[a]\nartillery = 105", "needs a leader"),
        ('[a]\nmines = ["A1"]', "must name its map"),
        ('map = "steppe"\n[a]\nmines = ["A1"]\n[b]\nbunkers = ["a1"]', "holds only one"),
        ('[a]\nremovals = "Medium MG"', "take more of Medium MG"),
        ('[a]\npartisans = "Tiger I"', "no vehicles"),
        ('[a]\norder_of_battle = "German platon"', "German platoon"),
        ('[a]\ntroops = "German Rifle Squad + 2x Medium MG"', "machine guns"),
        ("[a]\nfoxhole = 2\nmine_fields = 1", "mine_fields"),
        (f'[a]\ntroops = "{MAX_TROOPS + 1}x Russian Rifle Squad"', f"limit is {MAX_TROOPS}"),
        (f'[a]\npartisans = "{MAX_PARTISANS + 1}x Russian Rifle Squad"', f"limit is {MAX_PARTISANS}"),
        (f"[a]\nmines = {MAX_FORTIFICATIONS}\nfoxholes = 1", f"limit is {MAX_FORTIFICATIONS}"),
    ],
)
def test_an_error_in_a_scenario_is_named(tmp_path, text, message):
    with pytest.raises(simcc.UserError, match=message):
        simulate_battles(scenario=write_file(tmp_path, text), a="Tiger I", b="Firefly")


def test_errors_on_the_command_line(cli):
    for arguments, message in [
        (["a=Tiger I"], "Give b="),
        (["a=Tiger I", "b=Firefly", "scenario=randm"], "random"),
        (["a=Tigre I", "b=Firefly"], "Tiger I"),
        ([f"a={MAX_PURCHASES + 1}x Puma", "b=Firefly"], f"limit of {MAX_PURCHASES}"),
    ]:
        result = cli("odds", "afv.battle", *arguments)
        assert (result.exit_code, message in result.output) == (2, True)


def test_a_side_without_units_is_rejected(tmp_path):
    scenario = write_file(tmp_path, '[b]\norder_of_battle = "German platoon"')
    with pytest.raises(simcc.UserError, match="Give a="):
        simulate_battles(scenario=scenario)
    with pytest.raises(simcc.UserError, match="no troops for a"):
        simulate_battles(scenario=scenario, a="Firefly", additions=False)


@pytest.mark.parametrize(("scenario", "noted"), [("meeting", True), ("meeting,random", False)])
def test_a_setting_of_random_scenarios_is_noted_elsewhere(scenario, noted):
    notes = simulate_battles(a="Tiger I", b="Firefly", scenario=scenario, size="company").attrs["notes"]
    assert ("size has no effect without scenario=random." in notes) == noted


def test_a_changed_stat_of_an_absent_unit_is_noted():
    notes = simulate_battles(a="Tiger I", b="Firefly", **{"Panther.morale": 9, "Firefly.morale": 9}).attrs["notes"]
    assert [("Panther" in note, "Firefly" in note) for note in notes if "morale" in note] == [(True, False)]


def test_a_roster_without_movement_uses_a_default_and_notes_it(tmp_path):
    roster = write_file(tmp_path, "name,morale,firepower,range\nHeavy,13,12,16\nLight,7,8,12\n", "units.csv")
    replay = simcc.replay("afv.battle", a="2x Heavy", b="3x Light", units=roster)
    assert any(len(track.hexes) > 1 for track in replay.tracks if track.name == "Heavy")
    assert "The roster gives no movement for Heavy, Light: it is taken to be 8." in replay.notes


def test_additions_can_be_left_out():
    published, added = simcc.odds("afv.battle", scenario="crossroads", additions="false,true", trials=48).itertuples()
    assert published.a_m4_sherman_survivors == 0 < added.a_m4_sherman_survivors


@pytest.mark.slow
def test_the_largest_forces_on_the_largest_map(tmp_path):
    side = (
        f'troops = "{MAX_TROOPS - 10}x Puma + 10x Leader 9-2"\npartisans = "{MAX_PARTISANS}x Russian Rifle Squad"\n'
        f"depth = 10\nfoxholes = {MAX_FORTIFICATIONS}\n"
    )
    scenario = write_file(tmp_path, f"sudden_death = 20\n[a]\n{side}[b]\n{side}")
    force = f"{MAX_PURCHASES}x Hellcat"
    [validator] = validate_battles(
        1, scenario=scenario, map=write_open_map(tmp_path, 26, MAX_HEXES // 26), a=force, b=force
    )
    assert len(validator.units) > 2 * (MAX_TROOPS + MAX_PURCHASES)


def test_maps_too_large_or_too_small(tmp_path):
    with pytest.raises(simcc.UserError, match="limit is 26 by 60"):
        simulate_battles(a="Tiger I", b="Firefly", map=write_open_map(tmp_path, 26, MAX_HEXES // 26 + 1))
    for columns, rows, force in ((1, 1, "Puma"), (2, 2, "9x Puma")):
        with pytest.raises(simcc.UserError, match="no room"):
            simulate_battles(a=force, b=force, map=write_open_map(tmp_path, columns, rows))
    for columns, rows in ((2, 1), (1, 8), (3, 3)):
        assert len([*validate_battles(4, a="Puma", b="Firefly", map=write_open_map(tmp_path, columns, rows))]) == 4


def test_a_scenario_finds_its_map_from_any_directory(tmp_path, monkeypatch):
    scenario = (TEST_SCENARIOS / "landing.toml").resolve()
    monkeypatch.chdir(tmp_path)
    assert simcc.replay("afv.battle", scenario=str(scenario)).board.name == "beach"


@pytest.mark.parametrize(("symbol", "terrain", "force"), [("w", "woods", "Puma"), ("l", "water", "PaK 40")])
def test_impassable_terrain_is_named_as_the_cause(tmp_path, symbol, terrain, force):
    path = write_file(tmp_path, f'terrain = """{(f"{symbol} " * 6 + chr(10)) * 5}"""')
    with pytest.raises(simcc.UserError, match=f"terrain.* 0 of its 30 hexes.*30 {terrain}"):
        simulate_battles(a=force, b=force, map=path)
