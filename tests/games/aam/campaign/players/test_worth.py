import math
from itertools import product

import numpy as np
import pytest

import simcc
from simcc.games.aam.campaign.parameters import CAMPAIGN_WEIGHTS
from simcc.games.aam.campaign.player_memory import CAMPAIGN_MEMORY
from simcc.games.aam.campaign.players.baskets import Budget, select_basket
from simcc.games.aam.campaign.players.forces import add_card
from simcc.games.aam.campaign.players.worth import estimate_card_worth, predict_day_log_odds
from simcc.games.aam.cards import build_card
from simcc.games.aam.house_rules import HOUSE_RULES, build_rule_record
from simcc.games.aam.units import load_roster

NAMES = ("Mauser", "MG 34", "Elite Panzer IV", "PaK 38", "KV-1", "PPSh")


def load_forces(own_counts, enemy_counts):
    """Return a memory with the untuned weights and two forces, whose counts are by NAMES, and the cards."""
    memory, cards = np.zeros(1, CAMPAIGN_MEMORY)[0], [build_card(load_roster().find(name)) for name in NAMES]
    memory.rule_tables = build_rule_record(HOUSE_RULES.load_tables(None))
    for weight in CAMPAIGN_WEIGHTS.weights:
        memory.policy.weights[weight.name] = weight.default
    for force, counts in ((memory.own, own_counts), (memory.enemy, enemy_counts)):
        for index in np.flatnonzero(counts).tolist():
            add_card(force, cards, index, counts[index])
    return memory, cards


def compute_worths(own_counts, enemy_counts):
    memory, cards = load_forces(own_counts, enemy_counts)
    predict_day_log_odds(memory, cards)
    return [estimate_card_worth(memory, cards, index) for index in range(4)]


def test_worth_is_the_derivative_of_the_log_strength_ratio():
    def compute_log_ratio(counts):
        memory, cards = load_forces(counts, enemy_counts)
        predict_day_log_odds(memory, cards)
        return math.log(memory.own.strength / memory.enemy.strength)

    counts, enemy_counts = np.array([6.0, 2, 2, 1, 0, 0]), [0, 0, 0, 0, 2, 8]
    expected = [(compute_log_ratio(counts + 1e-5 * step) - compute_log_ratio(counts)) / 1e-5 for step in np.eye(6)[:4]]
    assert compute_worths(counts, enemy_counts) == pytest.approx(expected, rel=1e-3)


def test_worth_depends_on_the_enemy():
    own_counts = [6, 2, 2, 1, 0, 0]
    against_tanks, against_soldiers = (
        compute_worths(own_counts, enemy) for enemy in ([0] * 4 + [3, 0], [0] * 5 + [30])
    )
    assert against_tanks[3] / against_tanks[1] > 2 * against_soldiers[3] / against_soldiers[1]


def test_basket_is_the_best_of_all_pairs_of_offers():
    rng, memory = np.random.default_rng(1), np.zeros(1, CAMPAIGN_MEMORY)[0]
    for _ in range(30):
        costs, sizes = rng.integers(2, 30, 4), rng.choice([1, 1, 3], 4)
        worths, budget = (
            costs * rng.uniform(0.8, 1.2, 4),
            Budget(*rng.integers([0, 20, 1], [60, 60, 7]).tolist(), 25, 0.0),
        )
        memory.candidate_count, memory.candidates[:4] = 4, list(zip(range(4), costs, sizes, worths, strict=True))
        counts = np.array([each for each in product(range(7), repeat=4) if each.count(0) >= 2])
        is_legal = (counts @ costs <= min(budget.points, budget.free_points)) & (counts @ sizes <= budget.free_slots)
        assert select_basket(memory, budget).worth == pytest.approx((counts @ worths)[is_legal].max())


def test_points_are_banked_only_if_they_are_worth_more_later():
    memory = np.zeros(1, CAMPAIGN_MEMORY)[0]
    memory.candidate_count, memory.candidates[0] = 1, (0, 5, 1, 5.0)
    assert [select_basket(memory, Budget(40, 99, 15, 25, rate)).first_count for rate in (0.9, 1.1)] == [8, 3]


@pytest.mark.parametrize("side", ["attacker", "defender"])
def test_default_buyer_beats_each_fixed_buyer(side):
    wins = simcc.odds("aam.operation", {f"{side}_buying": "worth,mixed,armour,infantry"}, trials=100)[f"{side}_wins"]
    assert wins[0] > wins[1:].max()


def test_side_concedes_only_days_that_it_can_afford_to_lose():
    """The defender starts far behind, and catches up with one day's supply."""
    settings = {"defender_core_points": 10, "poor_points": 50, "supply_lines": False, "accounts": True, "trials": 40}
    table = simcc.odds("aam.operation", attacker_needs=[1, 2], defender_needs=1, length=2, **settings)
    assert table["defender_conceded"].tolist() == [0, 1]
