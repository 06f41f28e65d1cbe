"""`[sensitivity]`, compared with the variances of a full grid."""

import pytest

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")


def test_sensitivity_agrees_with_the_variances_of_the_full_grid():
    sweep = {"firepower": "6:16", "morale": "8:12", "distance": "1:12", "mine_firepower": "4:9"}
    frame = simcc.run({"model": "afv.shot", "sweep": sweep, "sensitivity": {"outcome": "broken"}}, "out")
    full_sweep = simcc.odds("afv.shot", sweep)
    variance = full_sweep["broken"].var(ddof=0)
    for row in frame.itertuples():
        others = [name for name in sweep if name != row.factor]
        alone = full_sweep.groupby(row.factor)["broken"].mean().var(ddof=0) / variance
        total = full_sweep.groupby(others)["broken"].var(ddof=0).mean() / variance
        assert (row.alone, row.total) == pytest.approx((alone, total), abs=0.01)
    assert list(frame["factor"][[0, 3]]) == ["firepower", "mine_firepower"]


def test_sensitivity_reports_zero_variance_and_sampling_noise():
    experiment = {"model": "afv.shot", "sweep": {"firepower": "11:12", "morale": "10:11", "distance": 5}, "samples": 64}
    flat = simcc.run(experiment | {"sensitivity": {"outcome": "miss"}}, "flat")
    assert (flat["total"].max(), flat.attrs["verdicts"]) == (0, ["miss is the same in every cell."])
    noisy = simcc.run(experiment | {"sensitivity": {"outcome": "broken", "tables": "cells"}}, "noisy", trials=50)
    assert list(simcc.load("noisy", "cells")["trials"]) == [50] * 4
    assert "more trials" in noisy.attrs["notes"][1]
