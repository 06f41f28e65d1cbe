"""House rules and their settings, in every model of CC:AFV."""

import json
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.games.afv.battle.kernel import play_on_map
from simcc.games.afv.battle.map_tables.records import AIMED
from simcc.games.afv.battle.players.odds import UNBROKEN_VEHICLE
from simcc.games.afv.battle.state.event_log import Event
from tests.support.afv import oracle, restated_rules
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import Position

RESTATED = restated_rules.__file__
WEAK_SIDES = str(Path(__file__).parents[3] / "examples" / "weak_sides.py")
TANKS = {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman"}
RESULTS = ["no_effect", "immobilized", "broken", "wrecked", "gun_broken"]


@simcc.house_rule("afv.targeting")
def ignore_hindrance(distance):
    return distance + 3


@simcc.house_rule("afv.firepower")
def reduce_firepower(firepower, distance):
    return firepower - distance // 4


@simcc.house_rule("afv.attack_total")
def double_twelves(firepower, roll):
    return firepower + roll * (1 + (roll == 12))


@simcc.house_rule("afv.defense_result")
def wreck_on_doubles(default):
    return "wrecked" if default == "gun_broken" else default


@simcc.house_rule("afv.bog")
def raise_bog_number(bog):
    return bog + 3


@simcc.house_rule("afv.spotting")
def improve_spotting(default):
    return default + 4


@simcc.house_rule("afv.kill_vp")
def score_full_morale(morale):
    return morale


def classify_under_doubles_rule(*arguments):
    return oracle.classify_defense(*arguments).replace("gun_broken", "wrecked")


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("targeting", {"distance": "0,9,35,36,500", "hindrance": "0,3,99"}),
        ("bog", {"bog": "0,4,99", "checks": 2}),
        ("spotting", {"distance": "0,9,16,17,500", "hindrance": "0,3,99"}),
        ("defense", {"firepower": "0,99", "morale": "1,99", "height": "below", "target_type": "afv,civilian"}),
        ("shot", {"firepower": 12, "morale": 9, "distance": 5, "facing": "side,rear", "state": "fresh,broken"}),
        ("kill", {"firepower": 12, "morale": 9, "distance": 5, "shots": 2, "hull_down": True, "tie": "base_game"}),
        ("duel", {"a": "Panther", "b": "PaK 40,Firefly", "distance": 6, "tie": "base_game", "a_hull_down": True}),
        ("battle", TANKS | {"scenario": "attack,random", "trials": 48}),
    ],
)
@pytest.mark.slow
def test_restating_the_built_in_rules_changes_no_table(model, settings):
    restated = simcc.odds(f"afv.{model}", house_rules=RESTATED, **settings)
    expected = simcc.odds(f"afv.{model}", **settings)
    pd.testing.assert_frame_equal(restated.drop(columns="house_rules"), expected, check_exact=True)
    assert any(note.startswith("House rules in force (restated_rules.py)") for note in restated.attrs["notes"])


@pytest.mark.parametrize(
    "weak_sides", [{"house_rules": WEAK_SIDES}, {"side_morale_offset": -2}, {"Tiger.side_morale": 12}]
)
def test_side_shots_at_two_less_morale_match_the_oracle(weak_sides):
    settings = {"firepower": "8,15", "target": "Tiger", "Tiger.morale": 14, "distance": 7, "facing": "front,side,rear"}
    for row in simcc.odds("afv.shot", settings | weak_sides).itertuples():
        expected = oracle.compute_defense_probabilities(row.firepower, {"front": 14, "side": 12, "rear": 7}[row.facing])
        for name in RESULTS:
            assert getattr(row, name) == pytest.approx(float(expected[name] * oracle.compute_hit_probability(7)))


def test_three_ways_to_weaken_the_sides_play_the_same_battles():
    forces = {"a": "2x Tiger I", "b": "3x Tiger I", "Tiger.morale": 14, "trials": 24}
    variants = [{"house_rules": WEAK_SIDES}, {"side_morale_offset": -2}, {"Tiger.side_morale": 12}, {}]
    first, *others = (simcc.odds("afv.battle", **forces, **each).loc[0, "a_wins":].tolist() for each in variants)
    assert [other == first for other in others] == [True, True, False]


def test_a_roster_gives_side_and_rear_morale_which_fall_with_a_broken_morale(tmp_path):
    (path := tmp_path / "units.csv").write_text("name,morale,broken morale,Side Armour,rear_morale\nTank,12,6,10,8\n")
    table = simcc.odds("afv.defense", firepower=9, target="Tank", state="fresh,broken", facing="side,rear", units=path)
    for row, morale in zip(table.itertuples(), (10, 8, 5, 4), strict=True):
        assert row.wrecked == pytest.approx(
            oracle.compute_defense_probabilities(9, morale, row.state == "broken")["wrecked"]
        )


def test_weak_sides_do_not_lower_the_morale_for_a_rally():
    settings = {"firepower": 12, "distance": 4, "shots": 3, "rally_chance": 1}
    side = simcc.odds("afv.kill", morale=10, facing="side", side_morale_offset=-2, **settings).wrecked[0]
    assert (
        simcc.odds("afv.kill", morale=10, **settings).wrecked[0]
        < side
        < oracle.compute_kill_probability(12, 8, 4, 3, 1)
    )


@pytest.mark.slow
def test_the_rules_of_a_shot_match_an_enumeration_of_the_dice(assert_agrees):
    rules = ignore_hindrance + reduce_firepower + double_twelves + wreck_on_doubles
    settings = {"firepower": 12, "morale": 11, "distance": 9, "hindrance": 5, "house_rules": ["none", rules]}
    expected = Counter()
    for (roll, chance), ((total, doubles), count) in product(oracle.TOTALS.items(), oracle.DEFENSES.items()):
        result = classify_under_doubles_rule(10 + roll + 12 * (roll == 12), 11 + total, doubles)
        expected[result] += oracle.compute_hit_probability(11) * chance * Fraction(count, 36)
    exact = simcc.odds("afv.shot", settings)
    assert exact.house_rules.tolist() == [
        "none",
        "ignore_hindrance + reduce_firepower + double_twelves + wreck_on_doubles",
    ]
    assert exact.loc[1, RESULTS].tolist() == pytest.approx([float(expected[name]) for name in RESULTS])
    assert exact.miss[0] == pytest.approx(float(1 - oracle.compute_hit_probability(9, 5)))
    assert_agrees(simcc.odds("afv.shot", settings, trials=100_000), exact, RESULTS)


def test_a_duel_under_house_rules_matches_the_oracle():
    @simcc.house_rule("afv.attack_total")
    def add_two(default):
        return default + 2

    stats = {"Panther.firepower": 12, "Panther.morale": 13, "Firefly.firepower": 11, "Firefly.morale": 9}
    table = simcc.odds(
        "afv.duel", stats, a="Panther", b="Firefly", distance=8, first="a", house_rules=add_two + reduce_firepower
    )
    assert [table.a_wins[0], table.b_wins[0]] == pytest.approx(oracle.solve_duel((12, 11), (13, 9), 8, 0.4, 0.25))


def test_bog_and_spotting_rules_match_the_oracle():
    bogged = simcc.odds("afv.bog", bog=2, checks=2, house_rules=raise_bog_number).bogged[0]
    spotted = simcc.odds("afv.spotting", distance=9, hindrance=1, house_rules=improve_spotting).spotted[0]
    assert bogged == pytest.approx(float(oracle.compute_bog_probability(5, 2)))
    assert spotted == pytest.approx(float(oracle.compute_spotting_probability(5, 1)))


@pytest.mark.slow
def test_battles_obey_every_house_rule_with_the_same_kernel():
    rules = (
        ignore_hindrance + double_twelves + wreck_on_doubles + raise_bog_number + improve_spotting + score_full_morale
    )
    expected_rules = {
        "hit": lambda roll, distance, hindrance: roll >= distance + 3,
        "total": lambda strength, roll: strength + (24 if roll == 12 else roll),
        "result": classify_under_doubles_rule,
        "bog": lambda bog: bog + 3,
        "spotted": lambda roll, hider_roll, distance, hindrance: roll + distance + hindrance <= hider_roll + 10,
        "kill_vp": lambda morale: morale,
        "firepower": lambda firepower, distance: firepower - distance // 4,
    }
    settings = TANKS | {"scenario": "attack", "side_morale_offset": -3, "rear_morale_offset": 1}
    battles = validate_battles(48, rules=expected_rules, house_rules=rules + reduce_firepower, **settings)
    counts = sum((validator.event_counts for validator in battles), Counter())
    assert all(counts[name] for name in (Event.BOG, Event.SPOT, Event.WRECK, "side shot", "rear shot"))
    assert len(play_on_map.signatures) == 1


def test_a_battle_in_a_sweep_of_house_rules_is_the_battle_played_alone():
    swept = simcc.odds(
        "afv.battle",
        TANKS,
        house_rules=[score_full_morale, "none", reduce_firepower],
        a_tactics="cautious,novice",
        trials=8,
    )
    alone = simcc.odds("afv.battle", TANKS, house_rules=reduce_firepower, a_tactics="novice", trials=8)
    assert swept.loc[5, "a_wins":].tolist() == alone.loc[0, "a_wins":].tolist() != swept.loc[3, "a_wins":].tolist()


def test_the_players_odds_follow_the_house_rules():
    position = Position(TANKS | {"map": "steppe", "house_rules": ignore_hindrance + wreck_on_doubles}, 0)
    pairs, player = position.tables.hex_pairs[0], position.battle.players[0]
    assert pairs.chance[AIMED, 1] == 36 * oracle.compute_hit_probability(3)
    chances = oracle.compute_defense_probabilities(12, 10)
    break_share, tie_share = player.weights.break_share, player.weights.tie_share
    expected = chances["wrecked"] + break_share * chances["broken"] + tie_share * chances["immobilized"]
    expected += (1 - break_share) * chances["gun_broken"]
    assert player.loss_table[UNBROKEN_VEHICLE, 12, 10] == pytest.approx(expected, rel=1e-5)


def test_a_replay_shows_the_house_rules():
    @simcc.house_rule("afv.targeting")
    def force_hit():
        return 1

    replay = simcc.replay("afv.battle", TANKS, house_rules=force_hit + simcc.house_rule("afv.attack_total")(lambda: 20))
    assert "20 by a house rule" in str(replay)
    assert "misses" not in str(replay)
    assert any("force_hit for afv.targeting" in note for note in replay.notes)


@pytest.mark.parametrize(("radius", "is_shared"), [(99, True), (0, False)])
def test_one_order_activates_several_vehicles_within_the_radius(radius, is_shared):
    forces = {"a": "Tiger I", "b": "6x M4 Sherman", "vehicles_per_order": 3, "vehicle_command_radius": radius}
    counts = [validator.event_counts["shared order"] for validator in validate_battles(8, **forces)]
    assert (np.mean(counts) > 10) == is_shared


@pytest.mark.slow
def test_an_experiment_runs_a_rule_file_only_if_the_command_names_it(cli, tmp_path):
    (rules := tmp_path / "mud.py").write_text(
        'import simcc\n@simcc.house_rule("afv.bog")\ndef set_bog():\n  return 7\n'
    )
    (experiment := tmp_path / "bog.toml").write_text(
        'model = "afv.bog"\n[sweep]\nbog = 2\n[[what_if]]\nhouse_rules = "mud.py"\n'
    )
    arguments = ("run", experiment, "--out", tmp_path / "out", "--format", "json")
    refused = cli(*arguments)
    assert (refused.exit_code, "never runs code" in refused.output) == (2, True)
    assert [row["bogged"] for row in json.loads(cli(*arguments, "--plugin", rules).stdout)] == pytest.approx(
        [1 / 36, 21 / 36]
    )
    rules.write_text(rules.read_text().replace("7", "3"))
    assert json.loads(cli(*arguments, "--overwrite", "--house-rules", rules).stdout)[0]["bogged"] == pytest.approx(
        3 / 36
    )
