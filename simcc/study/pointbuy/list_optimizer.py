"""Local search on the win model for an army's best list against given opponents. It plays no battles."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.intervals import Floats
from simcc.engine.stats.root_finding import Indices
from simcc.study.prices.force_sampling import build_uniform_forces, pad_forces
from simcc.study.prices.legal_purchases import Purchase, PurchaseSpace
from simcc.study.prices.win_model import WinModel

RANDOM_LIST_COUNT = 200  # for each army
RANDOM_OPPONENT_COUNT = 200  # over all the enemies of an army
MAX_NEIGHBOUR_COUNT = 1_000
MIN_IMPROVEMENT = 1e-4  # in predicted score


@dataclass(frozen=True)
class Opponents:
    """A probability distribution over enemy lists."""

    forces: Forces
    probabilities: Floats
    armies: ArmyCodes  # for each enemy list, the buyer's and its own

    def sample_rows(self, rng: np.random.Generator, count: int) -> Indices:
        return rng.choice(len(self.forces), count, p=self.probabilities)


class ListOptimizer:
    """`space.runner` must hold the audited prices as its roster's costs, since starting VP depend on them."""

    def __init__(self, space: PurchaseSpace, win_model: WinModel) -> None:
        self.space, self.win_model = space, win_model
        self.rng = space.runner.fork_stream("list search").rng
        self.random_lists = [
            space.sample_forces(self.rng, np.full(RANDOM_LIST_COUNT, army)) for army in range(len(space.armies))
        ]

    @cached_property
    def initial_lists(self) -> list[Forces]:
        """For each army, its random lists and the largest list of each single unit type."""
        initial_lists = []
        for army, random_lists in zip(self.space.armies, self.random_lists, strict=True):
            units = army.sampler.available
            counts = np.array([army.get_max_copies(unit, self.space.points) for unit in units])
            single_type = build_uniform_forces(units[counts > 0], counts[counts > 0], army.sampler.max_purchases)
            initial_lists.append(np.concatenate([single_type, random_lists]))
        return initial_lists

    def build_forces(self, purchases: list[Purchase]) -> Forces:
        return pad_forces([purchase.units for purchase in purchases], self.space.runner.model.max_purchases)

    def get_random_opponents(self, army: int) -> Opponents:
        enemies = self.space.list_enemies(army)
        count = min(RANDOM_OPPONENT_COUNT // len(enemies) + 1, RANDOM_LIST_COUNT)
        forces = np.concatenate([self.random_lists[enemy][:count] for enemy in enemies])
        armies = self.space.encode_armies(army, enemies.repeat(count))
        return Opponents(forces, np.full(len(forces), 1 / len(forces)), armies)

    def predict_matrix(self, a: Forces, b: Forces, armies: ArmyCodes) -> Floats:
        """Return the predicted score of each of `a` (rows) against each of `b` (columns). `armies` is broadcast."""
        runner = self.space.runner
        vp = compute_starting_vp(runner.roster, a[:, None], b[None], runner.settings)
        return special.expit(self.win_model.compute_payoff_matrix(a, b, vp) + self.win_model.compute_troop_lead(armies))

    def predict_scores(self, forces: Forces, opponents: Opponents) -> Floats:
        return self.predict_matrix(forces, opponents.forces, opponents.armies) @ opponents.probabilities

    def improve_list(
        self, purchase: Purchase, opponents: Opponents, required_unit: int | None = None
    ) -> tuple[Purchase, float]:
        """Hill-climb from `purchase`, keeping `required_unit`. Return the local optimum and its predicted score."""
        [score] = self.predict_scores(self.build_forces([purchase]), opponents)
        while True:
            neighbours = self.sample_neighbours(purchase)
            scores = self.predict_scores(neighbours, opponents)
            if required_unit is not None:
                scores[~(neighbours == required_unit).any(axis=1)] = -np.inf
            if scores.max() < score + MIN_IMPROVEMENT:
                return purchase, float(score)
            purchase, score = Purchase.from_force(purchase.army, neighbours[scores.argmax()]), scores.max()

    def sample_neighbours(self, purchase: Purchase) -> Forces:
        """Remove units and add copies of one unit type. Each result comes as it is, and filled up at random."""
        sampler, points = self.space.armies[purchase.army].sampler, self.space.points
        width, units = sampler.max_purchases, sampler.available
        reduced = pad_forces(_list_reductions(purchase.units), width)
        sizes = (reduced != NO_UNIT).sum(axis=1)
        # The most copies of each unit (columns) that each reduced list (rows) can add.
        limits = np.minimum(
            (points - sampler.compute_costs(reduced))[:, None] // sampler.prices[units], width - sizes[:, None]
        )
        if sampler.max_copies:
            limits = np.minimum(limits, sampler.max_copies - (reduced[:, :, None] == units).sum(axis=1))
        moves = np.argwhere(limits[:, :, None] > np.arange(limits.max()))
        rows, columns, extra_counts = self.rng.permutation(moves)[:MAX_NEIGHBOUR_COUNT].T
        slots = np.arange(width) - sizes[rows, None]
        extended = np.where((slots >= 0) & (slots <= extra_counts[:, None]), units[columns, None], reduced[rows])
        forces = np.concatenate([self.build_forces([purchase]), reduced[sizes > 0], extended], dtype=np.int16)
        filled, _ = sampler.fill_forces(self.rng, np.full(len(forces), float(points)), forces.copy())
        return np.concatenate([forces, filled[(filled != forces).any(axis=1)]])


def _list_reductions(units: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Return the sorted `units` less any number of copies of one type, or less one copy each of two types."""
    starts = {unit: units.index(unit) for unit in units}
    reductions = [units]
    for unit, start in starts.items():
        reductions += [units[:start] + units[start + count :] for count in range(1, units.count(unit) + 1)]
    for first, second in combinations(starts.values(), 2):
        reductions.append(units[:first] + units[first + 1 : second] + units[second + 1 :])
    return reductions
