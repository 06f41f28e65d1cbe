"""A sample of legal lists for every army and budget, bought again whenever a proposal changes their costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.stats.intervals import Floats
from simcc.study.balance import list_kernels
from simcc.study.balance.list_kernels import LIST_COUNT
from simcc.study.balance.proposal import Integers, Proposal
from simcc.study.prices.legal_purchases import Army
from simcc.study.prices.win_model import WinModel

MIN_CELL_COUNT = 48  # fewer armies and budgets are replicated, so that strong lists are not overfitted


@dataclass(frozen=True)
class Prediction:
    """The win model's view of a proposal. `unit_scores` is by roster index, and NaN for a unit that no list holds."""

    even_share: float
    strong_even_share: float
    strong_score: float
    unit_scores: Floats
    empty_share: float  # of the armies and budgets, those that can afford nothing


class ListSample:
    """Each cell is one army at one budget. Its random numbers stay fixed until `reseed`."""

    def __init__(
        self, armies: Sequence[Army], budgets: Sequence[int], model: WinModel, rng: np.random.Generator
    ) -> None:
        replica_count = max(
            ceil(MIN_CELL_COUNT / len(armies) / len(budgets)), 2 if armies[0].can_oppose(armies[0]) else 1
        )
        cells = np.array([*product(budgets, range(len(armies)), range(replica_count))])
        self.armies, self.model, self.rng = armies, model, rng
        self.budgets, self.army_indices, replicas = cells[:, 0].astype(np.float64), cells[:, 1], cells[:, 2]
        can_oppose = np.array([[army.can_oppose(other) for other in armies] for army in armies])
        is_enemy = can_oppose[np.ix_(self.army_indices, self.army_indices)] & (self.budgets[:, None] == self.budgets)
        is_enemy &= (replicas[:, None] + 1) % replica_count == replicas
        self.enemy_starts = np.append(0, np.cumsum(is_enemy.sum(axis=1)))
        self.enemy_cells = np.ascontiguousarray(np.nonzero(is_enemy)[1])

        sampler = armies[0].sampler
        self.max_purchases, unit_count = sampler.max_purchases, len(sampler.prices)
        self._max_copies = sampler.max_copies or sampler.max_purchases + 1
        self.is_available = np.array([np.isin(np.arange(unit_count), army.sampler.available) for army in armies])[
            self.army_indices
        ]
        self._available = np.zeros(self.is_available.shape, np.int64)
        for row, army in zip(self._available, self.army_indices, strict=True):
            row[: len(armies[army].sampler.available)] = armies[army].sampler.available
        self._available_counts = self.is_available.sum(axis=1)
        self._lists = np.full((len(cells), LIST_COUNT, min(sampler.max_purchases, max(budgets))), NO_UNIT, np.int16)
        self._terms = np.zeros((len(cells), list_kernels.TERM_COUNT, LIST_COUNT))
        self._scratch = np.zeros((len(cells), list_kernels.TERM_COUNT, 1)), np.zeros(LIST_COUNT), np.zeros(LIST_COUNT)
        self.strong_lists = np.zeros(len(cells), np.int64)
        self._columns = np.zeros(unit_count, np.intp)
        self._columns[model.pool] = np.arange(len(model.pool))
        self.army_codes = np.array([army.code for army in armies])[self.army_indices]
        self.reseed()

    def set_model(self, model: WinModel) -> None:
        """`model` has the same pool, perhaps followed by changed units."""
        self.model = model
        self.reseed()

    def reseed(self) -> None:
        self._keys = self.rng.integers(2**64, size=len(self.budgets), dtype=np.uint64)
        self._bought_costs, self._bought_columns = np.full((2, len(self._columns)), -1)

    def predict(self, proposal: Proposal) -> Prediction:
        self._buy_lists(proposal)
        has_vp = proposal.starting_vp.any()
        cell_vp = (self.is_available * proposal.starting_vp).max(axis=1) if has_vp else np.zeros(len(self.budgets))
        vp_rules = cell_vp.astype(np.float64), float(proposal.unspent_vp), self.model.coefficients[2]
        metrics, totals = np.zeros(list_kernels.METRIC_COUNT), np.zeros((len(self._columns), 3))
        enemies, results = (self.enemy_starts, self.enemy_cells), (metrics, self.strong_lists, totals)
        list_kernels.predict_games(self._lists, self._terms, enemies, vp_rules, self._scratch, results)
        unit_scores = totals[:, 0] / np.where(totals[:, 1] > 0, totals[:, 1], np.nan)
        even_share, strong_even_share, strong_score = metrics.tolist()
        empty_share = float((self._lists[:, 0, 0] == NO_UNIT).mean())
        return Prediction(even_share, strong_even_share, strong_score, unit_scores, empty_share)

    def predict_pairs(self, proposal: Proposal, a: Forces, b: Forces, vp: Integers, armies: ArmyCodes) -> Floats:
        """Return force a's predicted score in each row, with the proposal's unit changes in force."""
        indices = np.append(np.arange(len(self._columns)), NO_UNIT).astype(np.int16)
        for change in proposal.unit_changes.values():
            indices[change.unit] = self.model.pool[change.column]
        return self.model.compute_probability(indices[a], indices[b], vp, armies)

    def compute_vp_logit(self, proposal: Proposal) -> float:
        """Return the mean logit of one starting VP, in games between the proposal's random lists."""
        self._buy_lists(proposal)
        return self.model.coefficients[2] + 2 * float(self._terms[:, list_kernels.VP_SLOPE].mean())

    def sample_cell_pairs(self, count: int) -> tuple[Integers, Integers]:
        """Pair each cell in turn with a random enemy."""
        cells = np.resize(self.rng.permutation(len(self.budgets)), count)
        return cells, self.enemy_cells[self.rng.integers(self.enemy_starts[cells], self.enemy_starts[cells + 1])]

    def get_lists(self, cells: Integers, is_strong: bool) -> Forces:
        """Return the strong list of each of `cells`, or a random one, under the last proposal that was predicted."""
        indices = self.strong_lists[cells] if is_strong else self.rng.integers(LIST_COUNT, size=len(cells))
        padding = self.max_purchases - self._lists.shape[2]
        return np.pad(self._lists[cells, indices], ((0, 0), (0, padding)), constant_values=NO_UNIT)

    def _buy_lists(self, proposal: Proposal) -> None:
        """Buy the lists of only those cells that can afford a unit that changed since the last call."""
        columns = self._columns.copy()
        for change in proposal.unit_changes.values():
            columns[change.unit] = change.column
        changed = np.flatnonzero((proposal.costs != self._bought_costs) | (columns != self._bought_columns))
        is_affordable = np.minimum(proposal.costs, self._bought_costs)[changed] <= self.budgets[:, None]
        cells = np.flatnonzero((self.is_available[:, changed] & is_affordable).any(axis=1))
        slopes, counters, _, vp_slopes = self.model.coefficients
        coefficients = self.model.unit_weights[columns], slopes, counters, vp_slopes
        purchases = self._keys, self.budgets, self._available, self._available_counts, self._max_copies
        costs = proposal.costs.astype(np.float64)
        list_kernels.buy_lists(cells, purchases, costs, coefficients, self._lists, self._terms)
        self._terms[cells, list_kernels.STRENGTH] += self.model.get_troop_logits(self.army_codes[cells, None])
        self._bought_costs, self._bought_columns = proposal.costs, columns
