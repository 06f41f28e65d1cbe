import numpy as np
import pytest

from simcc.study.pointbuy.list_optimizer import ListOptimizer
from simcc.study.prices.legal_purchases import Purchase
from tests.support.pointbuy import NATIONAL_ROSTER, ExactWinModel, build_space, enumerate_lists
from tests.support.synthetic_game import build_roster


@pytest.mark.parametrize("roster", [build_roster(), NATIONAL_ROSTER])
def test_neighbours_are_legal(roster):
    space = build_space(roster, 14, copies=2)
    optimizer = ListOptimizer(space, ExactWinModel(roster))
    for army, forces in enumerate(optimizer.random_lists):
        legal = {Purchase.from_force(army, force) for force in enumerate_lists(space, army)}
        neighbours = optimizer.sample_neighbours(Purchase.from_force(army, forces[0]))
        assert {Purchase.from_force(army, force) for force in neighbours} <= legal


@pytest.mark.parametrize("required_unit", [None, *range(8)])
def test_hill_climbing_matches_brute_force(required_unit):
    space = build_space(build_roster(), 17)
    optimizer = ListOptimizer(space, ExactWinModel(build_roster()))
    opponents, forces = optimizer.get_random_opponents(0), enumerate_lists(space, 0)
    if required_unit is not None:
        forces = forces[(forces == required_unit).any(axis=1)]
    _, score = optimizer.improve_list(Purchase.from_force(0, forces[0]), opponents, required_unit)
    assert score == pytest.approx(optimizer.predict_scores(forces, opponents).max())


@pytest.mark.parametrize(("unspent_vp", "is_fully_spent"), [(0, True), (6, False)])
def test_best_list_saves_points_only_for_vp(unspent_vp, is_fully_spent):
    space = build_space(build_roster(), 18, unspent_vp=unspent_vp)
    optimizer = ListOptimizer(space, ExactWinModel(build_roster()))
    best, _ = optimizer.improve_list(Purchase(0, (0,)), optimizer.get_random_opponents(0))
    assert (np.take(space.prices, best.units).sum() == 18) == is_fully_spent
