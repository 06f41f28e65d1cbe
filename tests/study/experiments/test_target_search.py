"""`[solve]`, compared with full sweeps."""

import numpy as np
import pytest

import simcc
from simcc.study.experiments.solution_table import summarize_root

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")


def test_solving_finds_what_a_full_sweep_would():
    sweep = {"firepower": "12,40", "distance": 0}
    solve_options = {"vary": "morale", "outcome": "no_effect", "target": "30%"}
    frame = simcc.run({"model": "afv.shot", "sweep": sweep, "solve": solve_options}, "out")
    full_sweep = simcc.odds("afv.shot", sweep, morale="1:99")
    for row, (_, curve) in zip(frame.itertuples(), full_sweep.groupby("firepower"), strict=True):
        assert row.morale == curve["morale"][(curve["no_effect"] - 0.3).abs().idxmin()]
        assert row.crossing == pytest.approx(np.interp(0.3, curve["no_effect"], curve["morale"]))
    assert len(simcc.load("out", "search")) < len(full_sweep) / 4


@pytest.mark.slow
def test_solving_for_a_real_number_and_its_interval():
    sweep = {"firepower": 12, "morale": 10, "distance": 2, "shots": 4}
    wreck_chance = simcc.odds("afv.kill", sweep, rally_chance="0.37")["wrecked"][0]
    experiment = {
        "model": "afv.kill",
        "sweep": sweep,
        "solve": {"vary": "rally_chance", "outcome": "wrecked", "target": wreck_chance},
    }
    assert simcc.run(experiment, "exact")["crossing"][0] == pytest.approx(0.37, abs=1e-5)
    row = simcc.run(experiment, "sampled", trials=50_000).iloc[0]
    assert 0.34 < row["crossing_low"] < row["crossing"] < row["crossing_high"] < 0.4


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ([0.0, 0.4, 0.8], [1.25, 1, 1.5, ""]),
        ([0.45, 0.85, 0.9], [0.125, np.nan, 0.375, ""]),
        ([0.1, 0.2, 0.3], [np.nan, np.nan, np.nan, "not reached"]),
        ([0.0, 1.0, 0.0], [0.5, 0.4, 1.6, "reached more than once"]),
        ([0.2, 0.2, 0.2], [np.nan, np.nan, np.nan, "has no effect"]),
    ],
)
def test_crossings_of_a_band(figures, expected):
    found = summarize_root(np.arange(3.0), np.array(figures) + np.array([[0], [-0.1], [0.1]]), 0.5)
    assert list(found.values()) == pytest.approx(expected, nan_ok=True)


@pytest.mark.slow
def test_the_cost_that_breaks_even_is_near_the_fair_price():
    experiment = {"model": "aam.battle", "trials": 6_000, "solve": {"vary": "KV-1.cost", "outcome": "score"}}
    fair = simcc.price(game="aam", battles=6_000).set_index("name").loc["KV-1", "fair"]
    assert simcc.run(experiment, "out")["crossing"][0] == pytest.approx(fair, rel=0.15)
