import io

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.dice import Die, Successes
from simcc.games import find_model
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import parse_grid


@pytest.fixture(autouse=True)
def declare_model(monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})

    @simcc.model(one_of=("routs", "holds"), mean="tenths", carry="left")
    def morale(left=3, passed=Successes(1, 3), roll=Die(2)):
        return "routs" if not passed else "holds" if left == 1 else "again", 0.1 * roll + 0.1 * left, left - 1


def test_exact_values_rounds_and_conditions():
    rounds = simcc.odds("morale", distribution="rounds")
    assert list(rounds) == ["value", "chance", "at_least"]
    np.testing.assert_allclose(rounds, [[1, 1 / 3, 1], [2, 2 / 9, 2 / 3], [3, 4 / 9, 4 / 9]])
    routs = simcc.odds("morale", distribution="rounds", given="routs")
    assert routs.chance.tolist() == pytest.approx([9 / 19, 6 / 19, 4 / 19])
    tenths = simcc.odds("morale", distribution="tenths")
    assert tenths.value.tolist() == [0.2, 0.3, 0.4, 0.5]  # 0.1 + 0.2 and 0.2 + 0.1 are one row
    assert tenths.chance.tolist() == pytest.approx([2 / 9, 1 / 3, 5 / 18, 1 / 6])
    assert simcc.odds("morale", distribution="holds").chance.tolist() == pytest.approx([19 / 27, 8 / 27])
    summary = simcc.odds("morale", left="1,3", distribution="rounds", summary=True)
    np.testing.assert_allclose(summary[["mean", "sd", "p50"]], [[1, 0, 1], [19 / 9, 62**0.5 / 9, 2]], atol=1e-12)


@pytest.mark.parametrize(
    ("model", "parameters", "outcome", "given"),
    [
        ("morale", {}, "tenths", "routs"),
        ("afv.duel", {"a": "Panther", "b": "Firefly", "distance": 8}, "rounds", "b_wins"),
        ("krieg.strength", {"pool": "4x1 2x2 3", "drawn": 3, "at_least": 5}, "strength", "reaches"),
        ("krieg.partisan", {}, "soviet", None),
        ("aam.operation", {"win_chance": 0.6}, "days", "attacker_wins"),
        ("aam.campaign", {"win_chance": 0.6}, "axis_points", None),
    ],
)
@pytest.mark.slow
def test_exact_distributions_match_the_mean_and_the_sampled_trials(model, parameters, outcome, given):
    summary = simcc.odds(model, parameters, distribution=outcome, summary=True)
    assert summary["mean"].item() == pytest.approx(simcc.odds(model, parameters)[outcome].item(), rel=1e-10)
    exact = simcc.odds(model, parameters, distribution=outcome, given=given)
    sampled = simcc.odds(model, parameters, distribution=outcome, given=given, trials=20_000, jobs=1)
    assert "trials" not in exact
    errors = sampled.at_least - exact.set_index("value").at_least[sampled.value].to_numpy()
    assert errors.abs().max() < 2 / sampled.trials[0] ** 0.5  # the Kolmogorov-Smirnov bound at 0.1%


def test_a_sampled_distribution_counts_the_models_own_trials():
    model, forces = find_model("atkm.firefight"), {"a": "2x medium tank", "b": "2x medium tank"}
    trials = Sampler().play(model, model.prepare(parse_grid(model, forces)), 0, 1_500)[0]
    losses = trials[:, [outcome.name for outcome in model.outcomes].index("a_losses")]
    frame = simcc.odds(model, forces, distribution="a_losses", trials=1_500)
    assert frame.chance.tolist() == pytest.approx([np.mean(losses == value) for value in np.unique(losses)])
    assert ((frame.chance_low < frame.chance) & (frame.chance < frame.chance_high)).all()


def test_precision_holds_under_a_rare_condition():
    frame = simcc.odds("morale", left=6, distribution="tenths", given="holds", precision=0.02)
    assert (frame.chance_high - frame.chance_low).max() <= 0.04


@pytest.mark.slow
def test_the_command_and_an_experiment(cli, tmp_path):
    result = cli("odds", "morale", "left=2,3", "--distribution", "Rounds", "--format", "csv")
    assert list(pd.read_csv(io.StringIO(result.stdout))) == ["left", "value", "chance", "at_least"]
    assert "rounds at left=3: mean 2.11, standard deviation 0.87" in result.stderr
    assert "Did you mean rounds" in cli("odds", "morale", "--distribution", "round").stderr
    assert "is a number" in cli("odds", "morale", "--distribution", "rounds", "--given", "tenths").stderr
    experiment = {"model": "morale", "distribution": "rounds", "trials": 999, "sweep": {"left": [2, 3]}}
    frame = simcc.run(experiment, tmp_path, jobs=1)
    pd.testing.assert_frame_equal(frame, simcc.odds("morale", left=[2, 3], distribution="rounds", trials=999))
    assert simcc.run(experiment, tmp_path, jobs=1).attrs["work"]["jobs_played"] == 0
    assert simcc.load(tmp_path, "summary").p95.tolist() == [2, 3]
    histogram, curve = simcc.plot(frame).figure.axes
    assert [bar.get_height() for bar in histogram.patches] == frame.chance.tolist()
    assert list(curve.lines[1].get_ydata()) == frame.at_least[frame.left == 3].tolist()


def test_rows_that_draw_from_a_deck_are_sampled_alone():
    frame = simcc.odds("afv.bog", bog=4, deck="fair,german")
    assert (frame.trials > 0).tolist() == [False, True]
    assert "deck=german is sampled, because it has rolls drawn from a deck" in frame.attrs["notes"][-1]
