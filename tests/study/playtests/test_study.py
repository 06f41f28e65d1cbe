"""Logs that are drawn from the synthetic game's formula, with and without a planted bias."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import simcc
from simcc.study.playtests import disagreement, study_playtests
from simcc.study.playtests.disagreement import SIGNIFICANCE, SideComparison, compute_p_values
from simcc.study.playtests.log import LoggedGame
from simcc.study.playtests.simulation import Simulation
from tests.support.synthetic_game import GAME, build_roster, compute_true_value

ROSTER = build_roster()


def generate_log(game_count, real_roster=ROSTER, side_logit=0.0):
    rng, values = np.random.default_rng(0), np.array([*map(compute_true_value, real_roster)])
    forces = rng.integers(len(ROSTER), size=(2, game_count, 3))
    chances = special.expit(4 * np.log(np.divide(*values[forces].sum(axis=2))) + side_logit)
    a, b = ([" + ".join(ROSTER.units[unit].name for unit in force) for force in side] for side in forces)
    return pd.DataFrame({"a": a, "b": b, "winner": np.where(rng.random(game_count) < chances, "a", "b")}), chances


def run_playtests(log, **options):
    return study_playtests(log, game=GAME, units=ROSTER, **options)


def test_an_unbiased_log_is_predicted_row_by_row_and_not_flagged():
    log, chances = generate_log(40)
    result = run_playtests(log)
    games = result.frame("games")
    assert list(games.columns[:4]) == ["a", "b", "winner", "predicted"]
    assert games["predicted"].tolist() == pytest.approx(chances, abs=0.04)
    assert not games.attrs["is_flagged"]
    assert result.frame("calibration")["games"].sum() == 40
    assert (result.frame("units")["more_games"] > 0).all()
    for row in result.frame("next").itertuples():
        assert (row.name in row.a) != (row.name in row.b)
        assert 0.15 < row.predicted < 0.85
    assert simcc.plot(games).get_title("left") == "How the favourites did"


def test_a_planted_bias_is_flagged_and_located():
    units = run_playtests(generate_log(150, build_roster(Scout={"armour": 25}))[0], tables=()).frame("units")
    assert units.attrs["is_flagged"]
    assert units[["name", "verdict"]].iloc[0].tolist() == ["Scout", "stronger in play"]
    sides = run_playtests(generate_log(150, side_logit=-1.2)[0], tables=()).frame("sides").set_index("name")
    assert sides.loc["side a", "verdict"] == "weaker in play"


def draw_simulation(rng, chance):
    return Simulation((rng.random(400) < chance).astype(float), rng.poisson(8, 400))


@pytest.mark.slow
def test_unbiased_logs_are_flagged_at_most_one_time_in_twenty(monkeypatch):
    monkeypatch.setattr(disagreement, "NULL_LOG_COUNT", 499)
    rng, flags = np.random.default_rng(0), []
    for _ in range(600):
        chances = rng.beta(1, 1, 12)
        games = [LoggedGame("", (), float(rng.random() < chance), rng.poisson(8), {}) for chance in chances]
        simulations = [draw_simulation(rng, chance) for chance in chances]
        p_values = compute_p_values(rng, games, simulations, rng.integers(-1, 2, (12, 10)).astype(float))
        flags.append(np.hstack(p_values).min() <= SIGNIFICANCE)
    assert 0.01 < np.mean(flags) <= 0.05


def test_wide_margins_and_an_impossible_result_are_flagged():
    rng = np.random.default_rng(0)
    simulations = [draw_simulation(rng, chance) for chance in (0, *[0.5] * 11)]
    games = [LoggedGame("", (), float(index % 2 == 0), 13, {}) for index in range(12)]
    [side_p_value], upset_p_value, margin_p_value = compute_p_values(rng, games, simulations, np.ones((12, 1)))
    assert max(upset_p_value, margin_p_value) < 0.01 < SIGNIFICANCE < side_p_value


def test_the_further_games_would_show_the_gap_four_times_in_five():
    chances = np.tile([0.5, 0, 0.5], (10, 1))
    side = SideComparison.from_signs(np.ones(10), np.array([1] * 7 + [0] * 3), chances)
    count = 10 + side.count_further_games(12)
    z_scores = (np.random.default_rng(0).binomial(count, 0.7, 2_000) - count / 2) / np.sqrt(count / 4)
    assert np.mean(z_scores > special.ndtri(1 - SIGNIFICANCE / 24)) == pytest.approx(0.8, abs=0.06)


def test_a_games_own_settings_replace_the_shared_ones():
    log = pd.DataFrame({"a": "Heavy", "b": "Medium", "winner": "a", "terrain": [None, "open"]})
    games = run_playtests(log, terrain="fog", tables=()).frame("games")
    assert games["predicted"].tolist() == pytest.approx([0.5, 16 / 17], abs=0.03)
