import numpy as np
import pytest

from simcc.study.pointbuy.equilibrium import (
    TOLERANCE,
    build_equilibrium_table,
    compute_deal_probabilities,
    find_equilibrium,
    solve_game,
)
from simcc.study.pointbuy.list_optimizer import ListOptimizer
from tests.support.pointbuy import (
    NATIONAL_ROSTER,
    ExactWinModel,
    build_ring_roster,
    build_space,
    compute_true_probabilities,
    enumerate_lists,
    run_pointbuy,
)
from tests.support.synthetic_game import STATS, build_roster


class CounterModel(ExactWinModel):
    """Adds a random antisymmetric term for each pair of units."""

    def compute_payoff_matrix(self, a, b, vp=0):
        counters = np.random.default_rng(0).normal(0, 0.5, (8, 8))
        a_counts, b_counts = ((forces[:, :, None] == np.arange(8)).sum(axis=1) for forces in (a, b))
        return super().compute_payoff_matrix(a, b, vp) + a_counts @ (counters - counters.T) @ b_counts.T


def test_weighted_rock_paper_scissors_has_the_known_solution():
    payoffs = np.array([[0, 1, -2], [-1, 0, 3], [2, -3, 0]])
    assert solve_game(payoffs, np.zeros(3, int)) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_deal_probabilities_match_the_sampled_army_pairs():
    space = build_space(NATIONAL_ROSTER.with_changes({("Scout", "year"): 1943}), 20)
    counts = np.zeros((len(space.armies),) * 2)
    np.add.at(counts, space.sample_army_pairs(np.random.default_rng(0), 200_000), 1)
    assert compute_deal_probabilities(space) == pytest.approx(counts / counts.sum(), abs=0.002)


@pytest.mark.parametrize("nations", [[None] * 8, ["German", "Russian", "British"] * 3])
def test_no_legal_list_gains_against_the_equilibrium(nations):
    roster = build_roster(
        **{name: {"nation": nation, "year": 1943} for name, nation in zip(STATS, nations, strict=False)}
    )
    space = build_space(roster, 14)
    optimizer = ListOptimizer(space, CounterModel(roster))
    strategy = find_equilibrium(optimizer)
    assert len(strategy.purchases) > len(space.armies)
    assert np.bincount(strategy.armies, strategy.shares) == pytest.approx(1)
    for army in range(len(space.armies)):
        opponents, played = (
            strategy.get_opponents(army),
            optimizer.build_forces(strategy.purchases)[strategy.armies == army],
        )
        best_score = optimizer.predict_scores(enumerate_lists(space, army), opponents).max()
        assert best_score <= optimizer.predict_scores(played, opponents).min() + TOLERANCE


def test_table_matches_the_known_scores():
    space, rng = build_space(NATIONAL_ROSTER, 20), np.random.default_rng(0)
    optimizer = ListOptimizer(space, ExactWinModel(NATIONAL_ROSTER))
    strategy = find_equilibrium(optimizer)
    table, summary = build_equilibrium_table(strategy, 40_000)
    own, enemies = space.sample_army_pairs(rng, 50_000)
    best_lists = optimizer.build_forces([*map(strategy.get_main_purchase, range(len(space.armies)))])
    expected = compute_true_probabilities(NATIONAL_ROSTER, best_lists[own], space.sample_forces(rng, enemies)).mean()
    assert table["strong_score"].iloc[0] == pytest.approx(expected, abs=0.01)
    assert table.set_index("army").loc["Russian 1943", "force"] == "Bunker + 4x Hunter"
    assert f"uses {table['unit_share'].iloc[0] * 8:.0f} of the 8 units" in summary


def test_ring_of_counters_is_mixed_equally():
    table = run_pointbuy(10, build_ring_roster(), table="equilibrium", prices="listed")
    assert sorted(table["force"]) == ["Paper", "Rock", "Scissors"]
    assert list(table["share"]) == pytest.approx([1 / 3] * 3, abs=0.05)
    assert table["strong_score"][0] == pytest.approx(0.5, abs=0.03)
    assert "mixes 3 lists" in table.attrs["verdicts"][0]


def test_default_verdicts_include_the_equilibrium():
    verdicts = run_pointbuy(18, prices="listed", battles=16_000).attrs["verdicts"]
    assert any("always buys 3x Heavy, uses 1 of the 8 units" in verdict for verdict in verdicts)
