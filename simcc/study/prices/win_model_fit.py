"""Fit of the win model by penalized maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from scipy import linalg, sparse, special
from scipy.spatial import distance

from simcc.engine.battle.armies import NO_ARMY, ArmyCodes, decode_armies
from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.matchup_runner import CYCLE
from simcc.study.prices.win_model import CONCAVE_COUNT, FEATURE_COUNT, SHARED_SIZES, Matchups, WinModel

# The Gaussian prior. It keeps the redundant parameters finite, and lets units with similar stats share evidence.
MEAN_LOG_WEIGHTS = np.linspace(-2.5, 0.5, CONCAVE_COUNT)  # distinct, so that the features saturate at different sizes
COMMON_DEVIATION, STAT_DEVIATION, UNIT_DEVIATION = 2.5, 1.5, 0.45  # of a log weight
LINEAR_SCALE = 0.15  # the same deviations for the linear feature, in logits
STAT_LENGTH_SCALE = 1.5  # in standard deviations of each stat
SHARED_MEANS = np.concatenate([[0.5] * CONCAVE_COUNT, [1.0], np.zeros(sum(SHARED_SIZES[1:]))])
SHARED_DEVIATIONS = np.concatenate([[2.0] * CONCAVE_COUNT, [0.01], np.repeat([0.5, 1.0, 0.03], SHARED_SIZES[1:])])
NATION_DEVIATION, YEAR_DEVIATION = 1.0, 0.25  # of the logit of an army's troops

MAX_ITERATION_COUNT = 60
LOSS_TOLERANCE = 0.5  # in log likelihood; a change of this size is within the noise of one parameter
MAX_LOG_WEIGHT_STEP = 2.0


@dataclass(frozen=True)
class WinModelFit:
    """A fitted model, with its data. `scores` are force a's means over `CYCLE` battles."""

    model: WinModel
    matchups: Matchups
    scores: Floats
    information: Floats  # the inverse of the parameters' posterior covariance
    effective_parameter_count: float


def compute_unit_similarity(units: Sequence[Any], stats: Sequence[str]) -> Floats:
    """Return the prior correlation of units: 1 for equal `stats`, and 0 for different kinds."""
    values = np.array([[getattr(unit, stat) or 0 for stat in stats] for unit in units], dtype=np.float64)
    scaled = values / np.maximum(values.std(axis=0), 1e-9) / STAT_LENGTH_SCALE
    kinds = np.array([getattr(unit, "kind", "") for unit in units])
    similarity: Floats = np.exp(-distance.cdist(scaled, scaled, "sqeuclidean") / 2) * (kinds[:, None] == kinds)
    return similarity


def fit_win_model(
    pool: UnitIndices,
    similarity: Floats,
    matchups: Matchups,
    scores: Floats,
    initial: WinModel | None = None,
    tolerance: float = LOSS_TOLERANCE,
) -> WinModelFit:
    """Minimize the cross-entropy plus the prior's penalty, by the Levenberg-Marquardt method."""
    armies = np.setdiff1d(matchups.armies, [NO_ARMY])
    mean, precision = _build_prior(similarity, armies)

    def compute_loss(model: WinModel) -> float:
        logits, offset = model.compute_logits(matchups), model.parameters - mean
        return float(CYCLE * (np.logaddexp(0, logits) - scores * logits).sum() + offset @ precision @ offset / 2)

    start = np.append(initial.remove_troops().parameters, initial.get_troop_logits(armies)) if initial else mean
    model = WinModel(pool, start, armies)
    loss, damping = compute_loss(model), 1.0 if initial else 30.0
    gain = np.inf
    for iteration in count():
        probability, (by_units, by_shared) = (
            special.expit(model.compute_logits(matchups)),
            model.compute_jacobian(matchups),
        )
        residuals, variances = CYCLE * (scores - probability), CYCLE * probability * (1 - probability)
        gradient = np.append(residuals @ by_units, residuals @ by_shared) - precision @ (model.parameters - mean)
        information = _compute_information(by_units, by_shared, variances) + precision
        # Stop only here: `information` from before the last step would leave flat directions uncovered.
        if gain < tolerance or iteration == MAX_ITERATION_COUNT:
            break
        while True:
            step = linalg.cho_solve(linalg.cho_factor(information + damping * precision), gradient)
            candidate = WinModel(pool, model.parameters + step.clip(-MAX_LOG_WEIGHT_STEP, MAX_LOG_WEIGHT_STEP), armies)
            if (gain := loss - compute_loss(candidate)) > -1e-9:
                break
            damping = 4 * damping + 0.1
        model, loss, damping = candidate, loss - gain, damping / 3
    prior_share = np.trace(linalg.cho_solve(linalg.cho_factor(information), precision))
    return WinModelFit(model, matchups, scores, information, max(len(mean) - prior_share, 1.0))


def _build_prior(similarity: Floats, armies: ArmyCodes) -> tuple[Floats, Floats]:
    """Return the mean and the precision matrix of the parameters."""
    unit_count = len(similarity)
    covariance = COMMON_DEVIATION**2 + STAT_DEVIATION**2 * similarity + UNIT_DEVIATION**2 * np.eye(unit_count)
    feature_precision = np.diag(np.where(np.arange(FEATURE_COUNT) < CONCAVE_COUNT, 1, LINEAR_SCALE**-2))
    nations, _ = decode_armies(armies)
    troop_covariance = NATION_DEVIATION**2 * (nations[:, None] == nations) + YEAR_DEVIATION**2 * np.eye(len(armies))
    precision = linalg.block_diag(
        np.kron(linalg.inv(covariance), feature_precision), np.diag(SHARED_DEVIATIONS**-2), linalg.inv(troop_covariance)
    )
    return np.concatenate([np.tile([*MEAN_LOG_WEIGHTS, 0], unit_count), SHARED_MEANS, np.zeros(len(armies))]), precision


def _compute_information(by_units: sparse.csr_array, by_shared: Floats, weights: Floats) -> Floats:
    gram = np.zeros((by_units.shape[1], by_units.shape[1]))
    indptr, indices = (array.astype(np.int64, copy=False) for array in (by_units.indptr, by_units.indices))
    _accumulate_gram_matrix(indptr, indices, by_units.data, weights, gram)
    weighted = weights[:, None] * by_shared
    cross = by_units.T @ weighted
    return np.block([[gram + gram.T, cross], [cross.T, by_shared.T @ weighted]])


@compile_kernel
def _accumulate_gram_matrix(indptr: Any, indices: Any, values: Floats, weights: Floats, half: Floats) -> None:
    """Add to `half` a matrix whose sum with its transpose is Jᵀ diag(weights) J. It is faster than SciPy."""
    for row in range(len(weights)):
        for first in range(indptr[row], indptr[row + 1]):
            weighted, target = weights[row] * values[first], half[indices[first]]
            target[np.uint64(indices[first])] += weighted * values[first] / 2
            for second in range(np.uint64(indptr[row]), np.uint64(first)):
                target[np.uint64(indices[second])] += weighted * values[second]
