"""Whether real games disagree with the simulator by more than chance, allowing for every question that is asked.

Each question has a statistic. Its null distribution comes from logs of the same games, with results drawn from the
simulator. The p-values are adjusted for the whole family by Westfall and Young's minimum-p method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import special, stats

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_proportion_interval
from simcc.study.playtests.log import LoggedGame
from simcc.study.playtests.simulation import Simulation
from simcc.study.prices.evenness import EVEN_MARGIN

SIGNIFICANCE = 0.03  # under 5%, since the predictions have sampling error too
POWER = 0.8
NULL_LOG_COUNT = 10_000
TOLERANCE = EVEN_MARGIN  # a smaller gap in score is agreement
PLANNED_GAPS = (TOLERANCE, 0.3)  # a larger gap in a few games is mostly chance
MIN_VARIANCE = 0.1  # of a game's score, in planning


@dataclass(frozen=True)
class SideComparison:
    """The score of some side, such as the one with more of a unit, over the games that have such a side."""

    games: int
    predicted: float
    observed: Interval
    variance: float  # the mean of one game's score, by the simulator

    @staticmethod
    def from_signs(signs: Floats, scores: Floats, chances: Floats) -> SideComparison:
        """`signs` is 1 for side a, -1 for side b and 0 for neither. `chances` are of a loss, a draw and a win."""
        rows, predicted = signs != 0, chances @ [0, 0.5, 1]
        total, count = (0.5 + signs * (scores - 0.5))[rows].sum(), int(rows.sum())
        # An odd draw is rounded outwards.
        low, high = compute_proportion_interval([np.floor(total), np.ceil(total)], count)
        variance = (chances @ [0, 0.25, 1] - predicted**2)[rows].mean()
        observed = Interval.from_bounds(total / count, (low[0], high[1]))
        return SideComparison(count, float((0.5 + signs * (predicted - 0.5))[rows].mean()), observed, float(variance))

    @property
    def gap(self) -> float:
        return self.observed.value - self.predicted

    @property
    def is_agreement(self) -> bool:
        return self.predicted - TOLERANCE <= self.observed.low and self.observed.high <= self.predicted + TOLERANCE

    def compute_detectable_gap(self, question_count: int) -> float:
        return _compute_noncentrality(question_count) * float(np.sqrt(max(self.variance, MIN_VARIANCE) / self.games))

    def count_further_games(self, question_count: int) -> int:
        """Return the games that would show the observed gap with `POWER`, if it is within `PLANNED_GAPS`."""
        ratio = self.compute_detectable_gap(question_count) / float(np.clip(abs(self.gap), *PLANNED_GAPS))
        return max(ceil(self.games * (ratio**2 - 1)), 1)


def _compute_noncentrality(question_count: int) -> float:
    return float(special.ndtri(1 - SIGNIFICANCE / 2 / question_count) + special.ndtri(POWER))


def compute_margin_ranks(simulation: Simulation, margins: np.ndarray) -> Floats:
    """Return the share of simulated margins that are below each of `margins`, with ties as half."""
    assert simulation.margins is not None
    ordered = np.sort(simulation.margins)
    return (np.searchsorted(ordered, margins, "left") + np.searchsorted(ordered, margins, "right")) / (2 * len(ordered))


def compute_p_values(
    rng: np.random.Generator, games: Sequence[LoggedGame], simulations: Sequence[Simulation], signs: Floats
) -> tuple[Floats, float, float]:
    """Return the adjusted p-values of each column of `signs` (games by sides), the largest upset and the margins."""
    # Column 0 is the real log.
    sums = np.zeros((signs.shape[1] + 2, 1 + NULL_LOG_COUNT))
    side_sums, upsets, margin_sums = sums[:-2], sums[-2], sums[-1]
    for game, simulation, game_signs in zip(games, simulations, signs, strict=True):
        chances, columns = simulation.result_chances, np.flatnonzero(game_signs)
        results = np.append(int(2 * game.score), rng.choice(3, NULL_LOG_COUNT, p=chances))
        side_sums[columns] += np.outer(game_signs[columns], results / 2 - chances @ [0, 0.5, 1])
        np.maximum(upsets, (-np.log(chances) * [1, 0, 1])[results], out=upsets)  # a draw is no upset
        if game.margin is not None and simulation.margins is not None:
            ranks = compute_margin_ranks(simulation, np.append(game.margin, np.sort(simulation.margins)))
            margin_sums += np.append(ranks[0], rng.choice(ranks[1:], NULL_LOG_COUNT)) - 0.5
    sizes = np.abs(sums).round(9)
    z_scores = sizes / np.maximum(np.sqrt(np.square(sizes).mean(axis=1, keepdims=True)), 1e-9)
    # The z-score only breaks ties in rank, which are common at the top when there are many questions.
    extremeness = stats.rankdata(sizes, "min", axis=1) + z_scores / (1 + z_scores)
    maxima = np.sort(extremeness.max(axis=0))
    p_values = 1 - np.searchsorted(maxima, extremeness[:, 0]) / len(maxima)
    return p_values[:-2], float(p_values[-2]), float(p_values[-1])
