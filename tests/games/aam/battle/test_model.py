import os
import random
import subprocess
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import simcc
from simcc import house_rule
from simcc.engine.errors import UserError
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.state.event_log import Event
from simcc.games.aam.battle.state.game import DRAW, OBSTACLE_TYPES
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.units import load_roster
from simcc.study.execution.sampling import Sampler
from tests.support.aam.force_fixtures import (
    GERMAN,
    SOVIET,
    make_cells,
    make_random_unit,
    make_unit,
    write_map,
)
from tests.support.aam.recorded_battles import RecordedBattles


def play_trials(units, count, **settings):
    """Return the outcomes, by cell and trial."""
    return Sampler().play(BATTLE, BATTLE.prepare(make_cells(BATTLE, units, **settings)), 0, count)


def compute_score(table):
    return (table["a_wins"] + table["draw"] / 2).to_numpy()


@pytest.mark.slow
def test_event_logs_pass_validation():
    event_counts = Counter()
    for trial in range(160):
        rng = random.Random(trial)
        units = [make_random_unit(f"Unit {letter}", rng) for letter in "ABCDEFGHJKLMNP"]
        battles = RecordedBattles(
            [rng.choices(units, k=rng.randint(1, 12)) for _ in range(2)],
            a_tactics=rng.choice(["balanced", "aggressive", "random"]),
            b_tactics=rng.choice(["novice", "random"]),
            b_obstacles=rng.choice([0, 8]),
            obstacle_type=rng.choice(OBSTACLE_TYPES),
        )
        (outcomes, log), validator = battles.play(trial), battles.make_validator(trial)
        event_counts += validator.validate_log(log)
        shots = sum(validator.event_counts[name] for name in ("attack", "defensive_fire", "friendly_fire"))
        winner = validator.determine_result()[0]
        assert outcomes[winner] == 1
        assert outcomes[3:7].tolist() == [shots, validator.turn, *validator.points_history[-1]]
        leaders = [(int(b > a), turn) for turn, (a, b) in enumerate(validator.points_history) if a != b]
        if winner != DRAW:
            leaders = [each for each in leaders if each[1] < validator.turn] + [(winner, validator.turn)]
        first_turns = [next(run)[1] for _, run in groupby(leaders, key=lambda each: each[0])]
        assert outcomes[8] == max(len(first_turns) - 1, 0)
        assert outcomes[9] == (validator.turn if winner == DRAW else first_turns[-1])
    other_events = {"withdraw", "exit", "capture", "search", "overrun"}  # test_abilities has the last
    assert set(event_counts) >= {event.name.lower() for event in Event} - other_events


def test_attack_dice_are_unbiased():
    rolls = [line for trial in range(25) for line in simcc.replay("aam.battle", a=GERMAN, b=SOVIET, trial=trial).lines]
    parts = [line.rpartition(" dice on ") for line in rolls if " dice on " in line]
    dice, hit_on, successes = np.array(
        [(before.split()[-1], after[0], after.split()[2]) for before, _, after in parts], int
    ).T
    chance = (7 - hit_on) / 6
    assert abs(successes.sum() - dice @ chance) < 3.5 * np.sqrt(dice @ (chance * (1 - chance)))


@pytest.mark.slow
@pytest.mark.parametrize("force", [GERMAN, SOVIET, "Tiger I"])
def test_a_mirror_match_is_even_and_ends(force):
    table = simcc.odds("aam.battle", a=force, b=force, trials=6_400)
    assert compute_score(table) == pytest.approx(0.5, abs=3.3 * 0.5 / 80)
    assert table["turn_limit_reached"].item() < 0.01


@pytest.mark.parametrize("force", [GERMAN, SOVIET])
def test_every_style_beats_the_random_player(force):
    table = simcc.odds(
        "aam.battle", a=force, b=force, a_tactics="balanced,aggressive,cautious", b_tactics="random", trials=320
    )
    assert table["a_wins_low"].min() > 0.9


def test_outcomes_are_independent_of_force_and_roster_order():
    units, reversed_force = load_roster().units, " + ".join(reversed(GERMAN.split(" + ")))
    baseline = play_trials(units, 100, a=GERMAN, b=SOVIET)
    assert (play_trials(units[::-1], 100, a=reversed_force, b=SOVIET) == baseline).all()


@pytest.mark.parametrize("stat", ["defense=3:7", "rear_defense=1:5:2", "vehicle_medium=5:17:4", "soldier_short=3:15:6"])
def test_a_better_stat_never_lowers_the_chance(stat):
    name, values = stat.split("=")
    chances = compute_score(
        simcc.odds("aam.battle", {f"Panzer IV Ausf. E.{name}": values}, a=GERMAN, b=SOVIET, trials=1_600)
    )
    assert np.diff(chances).min() > -0.035
    assert chances[-1] > chances[0]


def test_every_setting_has_an_effect():
    alternatives = {"map": "ridge", "a_edge": "west", "objective_turn": 3, "points_turn": 5, "turn_limit": 6}
    alternatives |= {"prepared_defense": 3, "obstacle_roll": 6, "a_obstacles": 0, "b_obstacles": 0}
    alternatives |= {"a_tactics": "cautious", "b_tactics": "aggressive", "stack_limit": 2}
    alternatives |= {"obstacle_type": "minefield", "house_rules": house_rule("aam.hit_number")(lambda: 3)}
    units = [*load_roster(), make_unit("Captain", abilities=["Commander Abilities 1", "Prepared Defense"])]
    units.append(make_unit("Lorry", "vehicle", ["High Gear 3"], speed=1))
    baseline = {
        "a": GERMAN.replace("Mauser Kar 98k", "Romanian") + " + Captain + Lorry",
        "b": SOVIET,
        "a_obstacles": 3,
        "b_obstacles": 3,
    }
    outcomes_by_trial = play_trials(units, 64, **baseline)
    for parameter in BATTLE.parameters[2:]:
        if parameter.player_weight:
            continue
        value = alternatives.get(parameter.name, not parameter.default)
        assert (play_trials(units, 64, **baseline | {parameter.name: value}) != outcomes_by_trial).any(), parameter.name


def test_replay_matches_the_sampled_trial():
    outcomes_by_trial = play_trials(load_roster().units, 12, a="Tiger I + PaK 38", b="2x T-34")[0]
    for trial, outcomes in enumerate(outcomes_by_trial):
        lines = simcc.replay("aam.battle", a="Tiger I + PaK 38", b="2x T-34", trial=trial).lines
        assert lines[-1].startswith(
            f"After turn {outcomes[4]}: {['a wins', 'b wins', 'a draw'][outcomes[:3].argmax()]}"
        )
        assert sum(" dice on " in line for line in lines) == outcomes[3]


def test_replay_matches_the_snapshot():
    """After a change of rules or tactics, read the new replay, and save it over this one."""
    replay = simcc.replay(
        "aam.battle", a="Panzer IV Ausf. E + Bf 110 + MG 34", b="T-34 + Commissar + 2x Mosin", trial=2, map="border"
    )
    assert f"{replay}\n" == (Path(__file__).parent / "replay.txt").read_text("utf-8")


@pytest.mark.slow
def test_nothing_is_indexed_out_of_bounds_at_the_limits(tmp_path):
    environment = os.environ | {
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_OPT": "1",
        "PYTHONPATH": str(Path(__file__).parents[4]),
    }
    command = [sys.executable, "-m", "tests.support.aam.limit_cases", write_map(tmp_path, 26, 20, "w")]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "32 48\n"), result.stderr[-2_000:]


def test_identical_units_give_identical_trials_regardless_of_name():
    units = [make_unit(name, "vehicle") for name in ("Alpha", "Zulu", "Foe")] + [
        make_unit("Medium", "vehicle", defense=5)
    ]
    alpha, zulu = play_trials(units, 100, a="2x Alpha + Medium,2x Zulu + Medium", b="3x Foe")
    assert (alpha == zulu).all()


@pytest.mark.parametrize(("model", "settings"), [(BATTLE, {"a": "Truck", "b": "Truck"}), (OPERATION, {})])
def test_roster_without_attack_dice_is_rejected(model, settings):
    no_dice = {f"{kind}_{band}": 0 for kind in ("soldier", "vehicle") for band in ("short", "medium", "long")}
    with pytest.raises(UserError, match="No unit in the roster can fire"):
        model.prepare(make_cells(model, [make_unit("Truck", "vehicle", **no_dice)], **settings))


@pytest.mark.parametrize(
    "weight",
    [each for each in BATTLE_WEIGHTS.weights if not each.name.startswith(("withdrawal_attraction", "search_"))],
    ids=lambda weight: weight.name,
)
def test_every_weight_has_an_effect(weight):
    """The campaign tests cover `withdrawal_attraction`, since a side withdraws only in a campaign."""
    units = [
        *load_roster(),
        make_unit("Scout", abilities=["Spotter", "Superior Camouflage", "Headshot"], vehicle_medium=1, vehicle_long=1),
        make_unit("Raider", abilities=["Paratrooper"]),
        make_unit("Hunter", "vehicle", ["Surprise Fire", "Elusive"]),
    ]
    force = f"{SOVIET} + StuG + PaK 38 + Tenacious Officer + Panzer III + Scout + Raider + Hunter"
    sweep = {f"a_weight_{weight.name}": [weight.default, weight.low, weight.high]}
    default, low, high = play_trials(units, 48, a=force, b=f"{force} + Tiger I", a_obstacles=4, **sweep)
    assert (default != low).any() or (default != high).any()


def test_weight_overrides_reproduce_a_preset_for_one_side():
    units, forces = load_roster().units, {"a": GERMAN, "b": SOVIET}
    overrides = {f"b_weight_{name}": value for name, value in BATTLE_WEIGHTS.presets["cautious"].items()}
    assert (
        play_trials(units, 32, **overrides, **forces) == play_trials(units, 32, b_tactics="cautious", **forces)
    ).all()


def test_loss_tables_are_rebuilt_between_cells():
    units, forces = load_roster().units, {"a": GERMAN, "b": SOVIET}
    swept = play_trials(units, 16, a_weight_disrupted_loss="0.9,0.3", **forces)
    assert (swept[1] == play_trials(units, 16, a_weight_disrupted_loss=0.3, **forces)[0]).all()
