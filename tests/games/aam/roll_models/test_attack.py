import random

import pytest

import simcc
from simcc.games import find_model
from simcc.games.aam.roll_models.attack import ATTACK
from simcc.games.aam.rules import TERRAINS
from simcc.games.aam.units import load_roster
from simcc.study.execution.sampling import Sampler
from simcc.study.odds import evaluate_cells
from simcc.study.sweep import parse_grid
from tests.support.aam import oracle
from tests.support.aam.force_fixtures import (
    make_cells,
    make_random_unit,
    make_unit,
)

EFFECTS = ["no_effect", "disrupted", "damaged", "destroyed"]


def evaluate_attack(attacker, target, trials=None, **settings):
    cells = make_cells(ATTACK, [attacker, target], attacker=attacker.name, target=target.name, **settings)
    return evaluate_cells(ATTACK, cells, Sampler(), trials)


def test_raw_dice_give_the_known_odds():
    tank = simcc.odds("aam.attack", dice=15, defense=5)
    assert tank[EFFECTS].iloc[0].tolist() == pytest.approx([1941 / 32768, 3003 / 32768, 715 / 1024, 309 / 2048])
    rifles = simcc.odds("aam.attack", dice=8, defense=4, target="soldier", cover=True)
    assert rifles[EFFECTS].iloc[0].tolist() == pytest.approx([93 / 256, 233 / 512, 0, 93 / 512])


def check_against_oracle(attacker, target, rng):
    states = ["fresh", "disrupted", "damaged"]
    settings = {
        "distance": rng.choice([0, 0, 1, 2, 4, 5, 8, 9, 11, 40]),
        "facing": rng.choice(["front", "side", "rear"]),
        "terrain": rng.choice(["clear", *TERRAINS]),
        "state": rng.choice(states[: 2 + (target.kind == "vehicle")]),
        "attacker_state": rng.choice(states[: 2 + (attacker.kind == "vehicle")]),
    }
    is_defensive = rng.random() < 0.2
    is_special = not is_defensive and bool(set(attacker.abilities) & set(oracle.SPECIAL_ATTACKS))
    die = oracle.compute_effect_distribution(attacker, target, *settings.values(), is_defensive, is_special)
    settings |= {"special": is_special, "conditions": "defensive fire" if is_defensive else "not defensive fire"}
    expected = [float(die.probability(name)) for name in EFFECTS]
    actual = evaluate_attack(attacker, target, **settings)[EFFECTS].iloc[0].tolist()
    assert actual == pytest.approx(expected), (attacker, target, settings)


@pytest.mark.parametrize("seed", range(4))
def test_named_units_match_the_oracle(seed):
    rng = random.Random(seed)
    for _ in range(40):
        check_against_oracle(make_random_unit("Firer", rng), make_random_unit("Mark", rng), rng)


@pytest.mark.parametrize(
    ("attacker_abilities", "target_abilities"),
    [
        (["Guard Crew", "Lead the Way", "Vast Experience", "Double Shot"], ["Heavy Armor"]),
        (["Plentiful Ammo", "Flamethrower", "Extra Hull-Mounted Cannon"], ["Endurance", "Flammable"]),
        (["Headshot"], ["Lack of Determination"]),
        (["Sirens", "Rapid Fire"], ["Hero", "Fire Hazard"]),
    ],
)
def test_rolls_that_interact_match_the_oracle(attacker_abilities, target_abilities):
    rng = random.Random(1)
    for kind in ("vehicle", "soldier", "vehicle") * 3:
        check_against_oracle(
            make_unit("Firer", "vehicle", attacker_abilities), make_unit("Mark", kind, target_abilities), rng
        )


def test_sampling_agrees_through_every_stage(assert_agrees):
    attacker = make_unit("Firer", abilities=["Double Shot", "Lead the Way", "Vast Experience", "Guard Crew"])
    target = make_unit("Mark", "vehicle", ["Endurance", "Flammable", "Superior Armor 2"], defense=5)
    sweep = {"distance": "0:9", "cover": "true,false", "state": "fresh,damaged"}
    assert_agrees(
        evaluate_attack(attacker, target, 20_000, **sweep), evaluate_attack(attacker, target, **sweep), EFFECTS
    )


def test_maximum_and_zero_dice():
    table = simcc.odds("aam.attack", dice=[0, 99], defense=20, hit_on=2)
    assert table["no_effect"][0] == pytest.approx(1)
    assert table["destroyed"][1] == pytest.approx(1)


def test_an_unmodelled_ability_is_named_where_its_unit_is_used():
    def get_notes(*abilities):
        return " ".join(
            evaluate_attack(make_unit("Firer"), make_unit("Boat", abilities=abilities), distance=2).attrs["notes"]
        )

    assert "Boat (Water Craft)" in get_notes("Water Craft", "Elusive")
    assert "not modelled" not in get_notes("Elusive")


def test_partial_target_name_is_resolved_in_a_note():
    get_notes = simcc.odds("aam.attack", dice=8, target="infantry").attrs["notes"]
    assert get_notes == ["target=infantry is Romanian Infantry."]


@pytest.mark.parametrize(
    ("model", "sweep"),
    [
        ("aam.attack", {"dice": 8, "target": "KV-1"}),
        ("aam.battle", {"a": "KV-1", "b": "StuG"}),
        ("aam.operation", {}),
    ],
)
def test_stat_of_an_unused_unit_gives_a_note(model, sweep):
    model = find_model(model)
    get_notes = " ".join(model.prepare(parse_grid(model, sweep | {"T-34.defense": "4,5", "KV-1.defense": 5})).notes)
    assert "T-34/76.defense has no effect" in get_notes
    assert "KV-1.defense" not in get_notes


def test_roster_round_trips_through_csv(cli, tmp_path):
    (file := tmp_path / "units.csv").write_text(cli("units", "--game", "aam", "--format", "csv").stdout)
    assert load_roster(file).units == load_roster().units


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["defense=4"], "Give dice"),
        (["dice=4"], "Give defense"),
        (["attacker=Tiger I", "target=KV-1"], "Give distance"),
        (["dice=4", "defense=4", "target=soldier", "state=damaged"], "Only a Vehicle"),
        (["dice=4", "defense=4", "facing=rear"], "name the target"),
        (["dice=4", "defense=4", "cover=true", "terrain=town"], "not both"),
        (["dice=4", "defense=4", "special=true"], "needs an attacker that has Bombs"),
        (["dice=4", "defense=4", "conditions=in forrest"], "in forest"),
        (["dice=100", "defense=4"], "from 0 to 99"),
    ],
)
def test_invalid_input_gives_a_specific_error(cli, arguments, message):
    result = cli("odds", "aam.attack", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
