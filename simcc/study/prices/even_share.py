"""The share of even games among pairs of lists, from a prediction for each pair and fresh battles for some."""

from dataclasses import dataclass

import numpy as np

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.model import Forces
from simcc.engine.stats.calibrated_share import draw_probabilities, estimate_share
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.evenness import BIN_CENTRES, EVEN_MARGIN
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner

POPULATION_SIZE, MIN_PLAYED_PAIRS, BLOCKS_PER_PAIR = 2_000, 10, 16  # a block is `CYCLE` battles
MIN_SPREAD = 0.04


@dataclass(frozen=True)
class Evenness:
    even_share: Interval
    bin_shares: Floats  # of pairs, by `BIN_CENTRES` of the win probability
    block_scores: Floats  # by played pair and block


def _compute_played_count(battles: int) -> int:
    return max(battles // CYCLE // BLOCKS_PER_PAIR, MIN_PLAYED_PAIRS)


def compute_population_size(battles: int) -> int:
    """Return the number of pairs to give to `estimate_evenness`."""
    return max(POPULATION_SIZE, _compute_played_count(battles))


def estimate_evenness(
    runner: MatchupRunner, a: Forces, b: Forces, armies: ArmyCodes, predictions: Floats, battles: int
) -> Evenness:
    """Play the first of a random sample of pairs, and extend their results to the rest through `predictions`."""
    played_count = _compute_played_count(battles)
    keys = np.hstack([np.sort(a), np.sort(b), armies])
    _, first, pair_ids, counts = np.unique(keys, True, True, True, axis=0)
    predictions = predictions[first]

    rows = np.arange(played_count).repeat(BLOCKS_PER_PAIR)
    block_scores = runner.play_pairs(a[rows], b[rows], armies=armies[rows])
    block_counts = np.bincount(pair_ids[rows], minlength=len(first))
    scores = np.bincount(pair_ids[rows], block_scores, len(first)) / np.maximum(block_counts, 1)
    # The binomial variance, scaled to that observed between blocks: draws and swapped roles make it smaller.
    spreads = np.maximum(predictions * (1 - predictions), MIN_SPREAD)
    block_scores = block_scores.reshape(played_count, -1)
    dispersion = max(block_scores.var(axis=1, ddof=1).sum() / spreads[pair_ids[:played_count]].sum(), MIN_SPREAD)
    variances = np.where(block_counts > 0, dispersion * spreads / np.maximum(block_counts, 1), np.inf)

    draws = draw_probabilities(runner.rng, predictions, scores, variances)
    even_share = estimate_share(runner.rng, np.abs(draws - 0.5) <= EVEN_MARGIN, counts.astype(np.float64))
    weights = np.broadcast_to(counts / counts.sum() / len(draws), draws.shape)
    bin_shares = np.histogram(draws.clip(0, 1), len(BIN_CENTRES), (0, 1), weights=weights)[0]
    return Evenness(even_share, (bin_shares + bin_shares[::-1]) / 2, block_scores)
