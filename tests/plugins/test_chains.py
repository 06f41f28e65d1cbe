"""Carried values: exact chains against closed forms and recursion, their limits, and both ways of sampling."""

from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import simcc
from simcc.dice import Chance, Die, Successes, Sum
from simcc.engine.model import Job
from simcc.study.sweep import parse_grid


def build_ruin():
    @simcc.model(one_of=("rich", "ruined"), mean="half", carry="money")
    def ruin(money=0, limit=5, wins=Chance(0.5)):
        money += 1 if wins else -1
        return "rich" if money >= limit else "ruined" if money <= -limit else "again", money / 2, money

    return ruin


@pytest.mark.parametrize("limit", [5, 400, 1_500])  # dense, factorized, and too cyclic to iterate
def test_a_random_walk_matches_the_gamblers_ruin(limit):
    frame = simcc.odds(build_ruin(), money=[-2, 3], limit=limit)
    assert frame.rich.tolist() == pytest.approx(((frame.money + limit) / (2 * limit)).tolist(), rel=1e-9)
    assert frame.rounds.tolist() == pytest.approx((limit**2 - frame.money**2).tolist(), rel=1e-9)
    assert frame.half.tolist() == pytest.approx([-1, 1.5], abs=1e-7)


def test_a_large_cyclic_chain_that_ends_soon():
    @simcc.model(one_of="stopped", mean="last", carry="position")
    def jump(position=0, step=Die(5), stops=Chance(0.125)):
        return "stopped" if stops else "again", step, (5 * position + step) % 2_503

    assert simcc.odds(jump).iloc[0].tolist() == pytest.approx([1, 3, 8], rel=1e-11)


def test_five_carried_values_match_a_recursion_in_fractions():
    @simcc.model(one_of=("won", "lost"), carry=("a", "b", "c", "d", "enemy"))
    def stacks(a=1, b=2, c=1, d=1, enemy=20, ours=Die(lambda a, b, c, d: 1 + a + b + c + d), theirs=Die(3)):
        units = [a, b, c, d]
        units[next(index for index, count in enumerate(units) if count)] -= theirs == 3
        return "lost" if not any(units) else "won" if enemy <= ours else "again", *units, enemy - ours

    @cache
    def get_win_chance(units, enemy):
        chances = [
            0 if units == lost else 1 if enemy <= ours else get_win_chance(units - lost, enemy - ours)
            for ours, lost in product(range(1, units + 2), (0, 0, 1))
        ]
        return Fraction(sum(chances), len(chances))

    assert simcc.odds(stacks).won.item() == pytest.approx(float(get_win_chance(5, 20)), rel=1e-12)


def test_an_unbounded_counter_is_exact_and_may_be_any_integer():
    @simcc.model(one_of="over", mean="final", carry=("total", "phase"))
    def count_up(total=0, phase=("day", "night"), roll=Die(4)):
        return "over" if roll == 1 else "again", total, total - 10**6, "night" if phase == "day" else "day"

    assert simcc.odds(count_up, total=10**9).iloc[0].tolist() == pytest.approx([1e9, 1, 1e9 - 3e6, 4], rel=1e-12)


@pytest.mark.slow
def test_only_the_rows_beyond_a_limit_are_sampled(monkeypatch, cli):
    monkeypatch.setattr("simcc.plugins.exact.MAX_STATE_COUNT", 50)

    @simcc.model(one_of="sunk", carry="hull")
    def siege(hull=3, hits=Successes(1, 4)):
        return "sunk" if hits == hull else "again", hull - hits

    frame = simcc.odds(siege, hull=[60, 2, 40])
    assert frame.trials.tolist() == [100_000, 0, 0]
    assert frame.rounds[1:].tolist() == frame.rounds_low[1:].tolist() == pytest.approx([4, 80])
    assert frame.rounds[0] == pytest.approx(120, abs=0.15)
    assert frame.attrs["notes"] == [
        "The row hull=60 is sampled, because it has over 50 combinations of carried values."
    ]

    @simcc.model(chance="high")
    def wide(sides=2, a=Die("sides"), b=Die("sides"), c=Die("sides")):
        return a + b + c > 5

    result = cli("odds", "wide", "sides=2,1000")
    assert result.stdout.splitlines()[2].split() == ["2", "12.5%", "exact"]
    assert "sides=1000 is sampled, because it has over 100,000,000 combinations" in result.stderr


@pytest.mark.slow
def test_the_kernel_and_numpy_play_the_same_trials(monkeypatch):
    @simcc.model(one_of=("sunk", "fled"), mean="damage", carry="hull")
    def raid(hull=9, hits=Successes(3, 4), damage=Sum("hits", 3, explode=[3]), morale=Die(10)):
        return "sunk" if damage >= hull else "fled" if morale == 1 else "again", damage / 2, hull - damage

    job = Job("raid", raid.prepare(parse_grid(raid, {"hull": "2,4"})), 7, 123, 5_000)
    monkeypatch.setattr("simcc.plugins.evaluator.is_loaded", lambda kernel: False)
    trials, moments = raid.play(job), raid.accumulate_moments(job)
    monkeypatch.setattr("simcc.plugins.evaluator.MIN_KERNEL_TRIALS", 0)
    monkeypatch.setattr("simcc.plugins.evaluator.ROUNDS_PER_LINK", 1)
    monkeypatch.delattr("simcc.plugins.evaluator.sample_trials")
    np.testing.assert_array_equal(raid.play(job), trials)
    np.testing.assert_array_equal(raid.accumulate_moments(job), moments)
    errors = trials.mean(axis=1) - raid.solve(job.setup)
    assert (np.abs(errors) < 4 * trials.std(axis=1) / np.sqrt(trials.shape[1])).all()


@pytest.mark.slow
def test_a_what_if_keeps_fractions(tmp_path):
    build_ruin()
    experiment = {"model": "ruin", "trials": 2_000, "sweep": {"limit": 1}, "what_if": {"money": 5}}
    assert simcc.run(experiment, tmp_path, jobs=1).half[1] == pytest.approx(2.5, abs=0.05)


def test_a_what_if_samples_only_the_cells_beyond_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("simcc.plugins.tabulation.MAX_COMBINATIONS", 10)

    @simcc.model(chance="hit")
    def shot(sides=6, bonus=0, roll=Die("sides")):
        return roll + bonus > 4

    frame = simcc.run({"model": "shot", "sweep": {"sides": "8,20"}, "what_if": {"bonus": 1}}, tmp_path, jobs=1)
    assert (frame.trials > 0).tolist() == [False, False, True, True]
    assert frame.hit_change[1] == frame.hit_change_low[1] == frame.hit_change_high[1] == 0.125
    assert frame.hit_change_low[3] < frame.hit_change[3] == pytest.approx(0.05, abs=0.01)
    assert ["(" in verdict for verdict in frame.attrs["verdicts"]] == [False, True]
    assert "The row sides=20 is sampled, because it has over 10 combinations of rolls." in frame.attrs["notes"]


def test_a_small_sample_says_how_common_an_unseen_value_may_be():
    for trials, expected in ((100, True), (1_000, False), (None, False)):
        notes = simcc.odds(build_ruin(), limit=1, distribution="half", trials=trials).attrs["notes"]
        assert any("can miss a value whose chance is up to 3.0%" in note for note in notes) == expected


def test_a_joint_solve_refuses_values_beyond_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("simcc.plugins.tabulation.MAX_COMBINATIONS", 10)

    @simcc.model(chance="hit")
    def shot(sides=6, bonus=0, roll=Die("sides")):
        return roll + bonus > 9

    solve = {"vary": {"sides": "6:20", "bonus": "0:1"}, "targets": [{"outcome": "hit", "target": 0.5}]}
    with pytest.raises(simcc.UserError, match="no exact odds for some values of vary"):
        simcc.run({"model": "shot", "solve": solve}, tmp_path, jobs=1)
