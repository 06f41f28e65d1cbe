"""Rosters and oracles for point-buy audits of the synthetic game."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import special

import simcc
from simcc.engine.roster import Roster
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.force_sampling import pad_forces
from simcc.study.prices.legal_purchases import build_purchase_space
from simcc.study.prices.request import build_variants
from tests.support.synthetic_game import GAME, VP_LOGIT, SyntheticUnit, build_roster, compute_true_value

NATIONAL_ROSTER = build_roster(
    **{
        name: {"nation": nation, "year": year}
        for nation, years in {
            "German": {"Light": 1941, "Assault": 1942, "Heavy": 1943},
            "Russian": {"Bunker": 1941, "Hunter": 1942},
            "British": {"Cruiser": 1941, "Medium": 1943},
            "Italian": {"Scout": 1941},
        }.items()
        for name, year in years.items()
    }
)


class ExactWinModel:
    """The true logits of a roster without counters."""

    def __init__(self, roster):
        self.values = np.array([*map(compute_true_value, roster), 0])

    def compute_payoff_matrix(self, a, b, vp=0):
        return 4 * np.log(self.values[a].sum(axis=1)[:, None] / self.values[b].sum(axis=1)) + VP_LOGIT * vp

    def compute_troop_lead(self, armies):
        return 0


def build_ring_roster():
    preys = {"Rock": "Scissors", "Paper": "Rock", "Scissors": "Paper"}
    return Roster(SyntheticUnit(name=name, armour=10, gun=20, cost=10, prey=prey) for name, prey in preys.items())


def run_pointbuy(points=20, units=None, **options):
    return simcc.pointbuy(points, game=GAME, units=units or build_roster(), jobs=1, **options)


def build_space(roster, points, copies=4, **settings):
    [(_, runner)] = build_variants(GAME, roster, settings, Sampler())
    return build_purchase_space(runner, np.arange(len(roster)), runner.costs, points, copies, None)


def compute_true_probabilities(roster, a, b):
    values = ExactWinModel(roster).values
    return special.expit(4 * np.log(values[a].sum(axis=1) / values[b].sum(axis=1)))


def enumerate_lists(space, army):
    """Return every legal list of one army, other than the empty one."""
    sampler = space.armies[army].sampler
    lists = [
        units
        for size in range(1, int(space.points // space.prices[sampler.available].min()) + 1)
        for units in combinations_with_replacement(sampler.available.tolist(), size)
        if sum(space.prices[unit] for unit in units) <= space.points
        and max(map(units.count, units)) <= sampler.max_copies
    ]
    return pad_forces(lists, GAME.max_purchases)
