from itertools import product

import numpy as np
import pytest

import simcc

WINS = ["attacker_wins", "defender_wins", "draw"]


def test_win_chance_of_one_half_gives_three_sixteenths():
    table = simcc.odds("aam.operation", win_chance=0.5)
    assert table[[*WINS, "days"]].iloc[0].tolist() == [3 / 16, 13 / 16, 0, 3.5]


@pytest.mark.parametrize(("length", "attacker_needs", "defender_needs"), [(1, 1, 1), (5, 3, 3), (4, 3, 3), (7, 2, 6)])
def test_exact_solution_matches_enumeration(length, attacker_needs, defender_needs):
    expected = np.zeros(4)
    for days in product((True, False), repeat=length):
        wins = np.cumsum(days)
        ends = [*np.flatnonzero((wins == attacker_needs) | (np.arange(1, length + 1) - wins == defender_needs)), None]
        winner = 2 if ends[0] is None else int(wins[ends[0]] < attacker_needs)
        chance = 0.3 ** sum(days) * 0.7 ** (length - sum(days))
        expected[[winner, 3]] += chance, chance * (length if ends[0] is None else ends[0] + 1)
    terms = {"length": length, "attacker_needs": attacker_needs, "defender_needs": defender_needs}
    assert simcc.odds("aam.operation", terms, win_chance=0.3)[[*WINS, "days"]].iloc[0].tolist() == pytest.approx(
        expected
    )


def test_sampling_agrees_with_the_exact_solution(assert_agrees, tmp_path):
    (file := tmp_path / "race.toml").write_text('goal = 4\noperations = ["barbarossa", "counterattack", "barbarossa"]')
    sweep = {"campaign": ["east", str(file)], "win_chance": "0:1:0.25"}
    sampled, exact = simcc.odds("aam.campaign", sweep, trials=20_000), simcc.odds("aam.campaign", sweep)
    assert_agrees(sampled, exact, ["axis_wins", "allies_wins", "draw"])
    means = ["days", "axis_points", "allies_points"]
    assert sampled[means].to_numpy() == pytest.approx(exact[means].to_numpy(), abs=0.06)
    # Attackers that always win: 4 to 0 and then 0 to 2, unless the goal of 4 ends it first.
    assert exact.loc[exact["win_chance"] == 1, means].to_numpy().tolist() == [[6, 4, 2], [4, 4, 0]]


@pytest.mark.parametrize("goal", [0, 150])
def test_exact_solution_at_the_limits_agrees_with_sampling(assert_agrees, tmp_path, goal):
    (tmp_path / "long.toml").write_text(
        'days = 21\nattacker = { nations = ["Germany"], rank = 1, bonus_points = 21 }\n'
        'defender = { nations = ["USSR"], rank = 1, bonus_points = 20 }'
    )
    (file := tmp_path / "war.toml").write_text(f"goal = {goal}\noperations = {['long.toml'] * 20}")
    sweep = {"campaign": str(file), "win_chance": "0.48,0.5"}
    sampled, exact = simcc.odds("aam.campaign", sweep, trials=5_000), simcc.odds("aam.campaign", sweep)
    assert_agrees(sampled, exact, ["axis_wins", "allies_wins", "draw"])
    means = ["days", "axis_points", "allies_points"]
    assert sampled[means].to_numpy() == pytest.approx(exact[means].to_numpy(), rel=0.03)
