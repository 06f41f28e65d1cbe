"""The best purchase against random legal lists or one given list: the win model shortlists, and battles select."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import ceil, log

import numpy as np

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.model import Forces
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.pointbuy.list_optimizer import ListOptimizer, Opponents
from simcc.study.prices.legal_purchases import Purchase
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner, estimate_score

SHORTLIST_SIZE, UNIFORM_LIST_COUNT = 9, 17
REDUCTION_FACTOR = 3  # of the candidates, in each round of successive halving
SELECTION_SHARE = 0.6  # of the battles; the rest score the winner


@dataclass(frozen=True)
class PurchaseSearch:
    optimizer: ListOptimizer
    runner: MatchupRunner
    opponent: Purchase | None = None  # None means random legal lists

    def find_best(
        self, armies: Sequence[int], battles: int, incumbent: Purchase | None = None
    ) -> tuple[Purchase, Interval]:
        """Return the best of the shortlist and `incumbent`, and its score on held-out trials."""
        best = self.select_best(armies, int(battles * SELECTION_SHARE), incumbent)
        pair_count = max(int(battles * (1 - SELECTION_SHARE)) // CYCLE, 2)
        return best, estimate_score(self.play_candidates([best], pair_count)[0])

    def _build_shortlist(self, armies: Sequence[int]) -> list[Purchase]:
        """Hill-climb from the best initial lists, which stay eligible in case the optima exploit a model error."""
        optimizer, opponents = self.optimizer, {army: self._get_opponents(army) for army in armies}
        predicted: dict[Purchase, float] = {}
        for army in armies:
            forces = optimizer.initial_lists[army]
            scores = optimizer.predict_scores(forces, opponents[army])
            predicted |= {Purchase.from_force(army, force): score for force, score in zip(forces, scores, strict=True)}
        initial = nlargest(SHORTLIST_SIZE, predicted, key=predicted.__getitem__)
        predicted |= dict(optimizer.improve_list(purchase, opponents[purchase.army]) for purchase in initial)
        shortlist = nlargest(SHORTLIST_SIZE, predicted, key=predicted.__getitem__)
        if self.runner.model.has_large_forces:  # the model errs most on lists of one type, which are often the best
            uniform_lists = [purchase for purchase in predicted if len(set(purchase.units)) == 1]
            for purchase in nlargest(UNIFORM_LIST_COUNT, uniform_lists, key=predicted.__getitem__):
                sampler, budget = optimizer.space.armies[purchase.army].sampler, np.full(1, optimizer.space.points)
                [force], _ = sampler.fill_forces(optimizer.rng, budget, optimizer.build_forces([purchase]))
                shortlist.append(Purchase.from_force(purchase.army, force))
        return shortlist

    def _get_opponents(self, army: int) -> Opponents:
        if self.opponent:
            armies = self.optimizer.space.encode_armies(army, np.array([self.opponent.army]))
            return Opponents(self.optimizer.build_forces([self.opponent]), np.ones(1), armies)
        return self.optimizer.get_random_opponents(army)

    def select_best(self, armies: Sequence[int], battles: int, incumbent: Purchase | None = None) -> Purchase:
        """Run successive halving on the shortlist: each round has the same number of battles, for fewer candidates."""
        candidates = list(dict.fromkeys([*self._build_shortlist(armies), *([incumbent] if incumbent else [])]))
        round_count = max(ceil(log(len(candidates), REDUCTION_FACTOR) - 1e-9), 1)
        totals = np.zeros(len(candidates))
        while len(candidates) > 1:
            pair_count = max(battles // round_count // len(candidates) // CYCLE, 2)
            totals += self.play_candidates(candidates, pair_count).sum(axis=1)
            survivors = np.argsort(-totals, kind="stable")[: ceil(len(candidates) / REDUCTION_FACTOR)]
            candidates, totals = [candidates[index] for index in survivors], totals[survivors]
        return candidates[0]

    def play_candidates(self, candidates: list[Purchase], pair_count: int) -> Floats:
        """Return scores by candidate and pair. Candidates share their trials, and those of one army their opponents."""
        armies = [candidate.army for candidate in candidates]
        opponents = {army: self._sample_opponents(army, pair_count) for army in dict.fromkeys(armies)}
        a = self.optimizer.build_forces(candidates)
        b, codes = (np.concatenate(parts) for parts in zip(*map(opponents.__getitem__, armies), strict=True))
        first_trials = np.tile(self.runner.reserve_trials(pair_count), len(candidates))
        scores = self.runner.play_pairs(a.repeat(pair_count, axis=0), b, first_trials=first_trials, armies=codes)
        return scores.reshape(len(candidates), pair_count)

    def _sample_opponents(self, army: int, count: int) -> tuple[Forces, ArmyCodes]:
        if self.opponent:
            opponents = self._get_opponents(army)
            return opponents.forces.repeat(count, axis=0), opponents.armies.repeat(count, axis=0)
        space, rng = self.optimizer.space, self.runner.rng
        enemies = space.sample_enemies(rng, np.full(count, army))
        return space.sample_forces(rng, enemies), space.encode_armies(army, enemies)
