"""The win model: the probability that one force beats another, with diminishing returns and counters.

A force has `FEATURE_COUNT` features: log(1 + Σ positive unit weights) for all but the last, and a plain sum. The logit
is linear in the difference of two forces' features, plus an antisymmetric bilinear term for counters, plus a term for
the starting VP. Where each nation brings its own troops, each army has a term for them. Swapping the sides negates the
logit.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from simcc.engine.battle.armies import NO_ARMY, ArmyCodes
from simcc.engine.battle.model import Forces
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import UnitIndices, count_units

CONCAVE_COUNT = 4
FEATURE_COUNT = CONCAVE_COUNT + 1
COUNTER_ROWS, COUNTER_COLUMNS = np.triu_indices(FEATURE_COUNT, 1)
# The parameters that follow the units': slopes, counters, the worth of a VP, and its change with the features.
SHARED_SIZES = (FEATURE_COUNT, len(COUNTER_ROWS), 1, FEATURE_COUNT)


@dataclass(frozen=True)
class Matchups:
    """Pairs of forces, as the number of copies of each unit of a pool, with force a's lead in starting VP."""

    a: sparse.csr_array
    b: sparse.csr_array
    vp: Floats
    armies: ArmyCodes  # by pair and side; `NO_ARMY` leaves out the term for troops

    @staticmethod
    def from_forces(a: Forces, b: Forces, pool: UnitIndices, vp: Any = 0, armies: Any = NO_ARMY) -> Matchups:
        leads = np.broadcast_to(vp, len(a)).astype(np.float64)
        return Matchups(count_units(a, pool), count_units(b, pool), leads, np.broadcast_to(armies, (len(a), 2)))

    def concatenate(self, other: Matchups) -> Matchups:
        a, b = (sparse.vstack(parts, format="csr") for parts in ((self.a, other.a), (self.b, other.b)))
        return Matchups(a, b, np.concatenate([self.vp, other.vp]), np.concatenate([self.armies, other.armies]))

    @cached_property
    def both_sides(self) -> sparse.csr_array:
        return sparse.csr_array(sparse.hstack([self.a, self.b], format="csr"))


@dataclass(frozen=True)
class WinModel:
    """`parameters` has `FEATURE_COUNT` entries for each unit of `pool`, then those of `SHARED_SIZES`.

    They end with the logit of the troops of each of `armies`, which are sorted.
    """

    pool: UnitIndices
    parameters: Floats
    armies: ArmyCodes = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def unit_weights(self) -> Floats:
        """By column of the pool and feature. The parameters of the concave features are the weights' logarithms."""
        weights = self.parameters[: len(self.pool) * FEATURE_COUNT].reshape(-1, FEATURE_COUNT).copy()
        weights[:, :CONCAVE_COUNT] = np.exp(weights[:, :CONCAVE_COUNT])
        return weights

    @cached_property
    def coefficients(self) -> tuple[Floats, Floats, float, Floats]:
        """The slopes, the antisymmetric matrix of counters, the logit of one VP, and its slopes by feature."""
        slopes, upper, vp_logit, vp_slopes, _ = np.split(
            self.parameters[self.unit_weights.size :], np.cumsum(SHARED_SIZES)
        )
        counters = np.zeros((FEATURE_COUNT, FEATURE_COUNT))
        counters[COUNTER_ROWS, COUNTER_COLUMNS] = upper
        return slopes, counters - counters.T, float(vp_logit[0]), vp_slopes

    def get_troop_logits(self, armies: ArmyCodes) -> Floats:
        """Return the logit of the troops of each of `armies`. A year after a nation's last has that one's troops."""
        logits = np.append(self.parameters[len(self.parameters) - len(self.armies) :], 0)
        return logits[self._find_army_columns(armies)]

    def compute_troop_lead(self, armies: ArmyCodes) -> Floats:
        """Return the logit that side a gains from the troops. The last axis of `armies` is the side."""
        logits = self.get_troop_logits(armies)
        return logits[..., 0] - logits[..., 1]

    def remove_troops(self) -> WinModel:
        """Return the model of battles between equally strong troops."""
        return WinModel(self.pool, self.parameters[: len(self.parameters) - len(self.armies)])

    def _find_army_columns(self, armies: ArmyCodes) -> UnitIndices:
        """`NO_ARMY` gives -1."""
        return np.searchsorted(self.armies, armies, side="right") - 1

    def compute_features(self, counts: sparse.csr_array) -> Floats:
        features: Floats = counts @ self.unit_weights
        features[:, :CONCAVE_COUNT] = np.log1p(features[:, :CONCAVE_COUNT])
        return features

    def compute_logits(self, matchups: Matchups) -> Floats:
        a, b = self.compute_features(matchups.a), self.compute_features(matchups.b)
        return self._combine_features(a, b, matchups.vp) + self.compute_troop_lead(matchups.armies)

    def compute_probability(self, a: Forces, b: Forces, vp: Any = 0, armies: Any = NO_ARMY) -> Floats:
        """Return force a's expected score in each row, when it starts `vp` ahead."""
        return special.expit(self.compute_logits(Matchups.from_forces(a, b, self.pool, vp, armies)))

    def compute_payoff_matrix(self, a: Forces, b: Forces, vp: Any = 0) -> Floats:
        """Return the logit of each force of `a` (rows) against each of `b` (columns), between equal troops.

        `vp` is broadcast.
        """
        a_features, b_features = (self.compute_features(count_units(forces, self.pool)) for forces in (a, b))
        return self._combine_features(a_features[:, None], b_features[None], vp)

    def _combine_features(self, a: Floats, b: Floats, vp: Any) -> Floats:
        slopes, counters, vp_logit, vp_slopes = self.coefficients
        bilinear = np.einsum("...i,...i", a @ counters, b)
        logits: Floats = a @ slopes - b @ slopes + bilinear + vp * (vp_logit + a @ vp_slopes + b @ vp_slopes)
        return logits

    def compute_jacobian(self, matchups: Matchups) -> tuple[sparse.csr_array, Floats]:
        """Return the derivatives of the logits by the units' parameters, and by the shared ones.

        A unit that is on both sides has two entries in its row, which products add up.
        """
        slopes, counters, _, vp_slopes = self.coefficients
        a, b, vp = self.compute_features(matchups.a), self.compute_features(matchups.b), matchups.vp[:, None]
        by_sums = np.stack([slopes - b @ counters, a @ counters - slopes], axis=1) + (vp * vp_slopes)[:, None]
        by_sums[..., :CONCAVE_COUNT] *= np.exp(-np.stack([a, b], axis=1)[..., :CONCAVE_COUNT])
        weight_derivatives = self.unit_weights.copy()
        weight_derivatives[:, CONCAVE_COUNT] = 1

        counts = matchups.both_sides
        rows = np.arange(len(a)).repeat(np.diff(counts.indptr))
        sides, units = np.divmod(counts.indices, len(self.pool))
        values = by_sums[rows, sides] * weight_derivatives[units] * counts.data[:, None]
        columns = units[:, None].astype(np.int64) * FEATURE_COUNT + np.arange(FEATURE_COUNT)
        by_units = sparse.csr_array(
            (values.ravel(), columns.ravel(), counts.indptr.astype(np.int64) * FEATURE_COUNT),
            shape=(len(a), self.unit_weights.size),
        )
        by_counters = a[:, COUNTER_ROWS] * b[:, COUNTER_COLUMNS] - a[:, COUNTER_COLUMNS] * b[:, COUNTER_ROWS]
        army_columns, columns = self._find_army_columns(matchups.armies), np.arange(len(self.armies))
        by_troops = np.subtract(army_columns[:, :1] == columns, army_columns[:, 1:] == columns, dtype=np.float64)
        return by_units, np.hstack([a - b, by_counters, vp, vp * (a + b), by_troops])
