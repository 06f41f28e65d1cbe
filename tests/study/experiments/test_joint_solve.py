"""`[solve]` with several values and targets, against a search of the exact table."""

from functools import cache

import pandas as pd
import pytest

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory")
DUELS = [{"a": "Tiger I", "b": "Sherman"}, {"a": "Firefly", "b": "Panther"}, {"a": "Firefly", "b": "Tiger I"}]
RANGES = {"Tiger I.morale": "8:14", "Tiger I.firepower": "10:14", "Panther.morale": "10:13"}


def run_solve(trials=None, **options):
    solve = {"vary": RANGES, "targets": DUELS, "tolerance": "12%"} | options
    return simcc.run({"model": "afv.duel", "trials": trials, "sweep": {"distance": 6}, "solve": solve}, "out")


@cache
def find_exact_solutions(tolerance):
    """Return the worst miss of each combination that meets every target."""
    table = simcc.odds("afv.duel", pd.DataFrame(DUELS), distance=6, **RANGES)
    misses = ((table["a_wins"] - table["b_wins"]).abs() / 2).to_numpy().reshape(len(DUELS), -1).max(axis=0)
    return pd.Series(misses, pd.MultiIndex.from_frame(table.loc[0].filter(like=".")))[misses <= tolerance]


@pytest.mark.slow
@pytest.mark.parametrize("trials", [None, 20_000])
def test_the_smallest_change_matches_a_search_of_the_exact_table(trials):
    table, solutions = run_solve(trials), find_exact_solutions(0.12)
    sizes = abs(solutions.index.to_frame() - table["old"].to_numpy()).sum(axis=1)
    assert table["solved"].all()
    assert tuple(table["new"]) in sizes.index[sizes == sizes.min()]
    targets = simcc.load("out", "targets")
    assert (targets["after"] - 0.5).abs().max() == pytest.approx(
        solutions[tuple(table["new"])], abs=0.015 if trials else 1e-9
    )
    assert (targets["before"] - 0.5).abs().max() > 0.12


@pytest.mark.usefixtures("without_plots")
def test_no_solution_is_stated_with_the_nearest_values():
    table = run_solve(2_000, vary={"Tiger I.morale": "13:16"}, targets=DUELS[:1])
    assert not table["solved"].any()
    assert table.attrs["verdicts"][0].startswith("No solution exists: none of the 4 combinations")
    assert table["new"].item() == 13


@pytest.mark.usefixtures("without_plots")
def test_a_target_that_is_met_needs_no_change():
    table = run_solve(vary=["Tiger I.morale"], targets=[{"a": "Tiger I", "b": "Tiger I", "target": "50%"}])
    assert table.attrs["verdicts"][0] == "Every target is already met."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": ["Tiger I.morale", "KV-1.morale"]}, "KV-1.morale affects no target"),
        ({"vary": ["Tiger I.turret"]}, "varies whole numbers"),
        ({"targets": [DUELS[0] | {"distance": "2:4"}]}, "cannot sweep distance"),
        ({"targets": [DUELS[0] | {"outcom": "a_wins"}]}, "outcom"),
        ({"tolerance": 5}, '"5%"'),
        ({"vary": dict.fromkeys([*RANGES, "Firefly.morale"], "1:99")}, "the limit is 1,000,000"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(simcc.UserError, match=message):
        run_solve(**options)
