"""Two purchase protocols: open purchase with alternating best responses, and payment in victory points."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from simcc.engine.stats.estimates import UNKNOWN, Interval
from simcc.engine.stats.logistic import estimate_logistic_root
from simcc.study.pointbuy.list_optimizer import ListOptimizer
from simcc.study.pointbuy.search import PurchaseSearch
from simcc.study.prices.legal_purchases import Purchase, PurchaseSpace
from simcc.study.prices.matchup_runner import CYCLE, estimate_score
from simcc.study.prices.request import get_vp_parameter

MAX_PICK_COUNT = 8
VP_RATES = (0, 0.5, 1, 2, 3, 5)  # VP per price unit


@dataclass(frozen=True)
class BestResponseSequence:
    """Each pick responds to the previous one. `scores` are those of the picks after the first, on held-out trials."""

    picks: list[Purchase]
    scores: list[Interval]
    ending: Literal["settles", "cycles", "is still changing"]

    def compute_last_pick_score(self) -> float:
        """Average over the two players, so that army strength is not confounded with picking last."""
        values = [score.value for score in self.scores]
        return float(np.mean(values[::2]) + np.mean(values[1::2])) / 2


@dataclass(frozen=True)
class VpExchange:
    """The outcome when one side buys `extra_points` more than the other, and pays for them in VP."""

    extra_points: float
    vp_paid: int
    score: Interval  # of the side that pays `vp_paid`
    even_rate: Interval  # the VP per point at which it would score 50%


def iterate_best_responses(
    optimizer: ListOptimizer, opening: list[Purchase], score: Interval, battles: int
) -> BestResponseSequence:
    """From a force and its counter (which scores `score`), the players alternate picks, keeping their armies."""
    picks, scores = list(opening), [score]
    while len(picks) < MAX_PICK_COUNT:
        incumbent, opponent = picks[-2:]
        runner = optimizer.space.runner.fork_stream(f"pick {len(picks) + 1}", battles)
        pick, score = PurchaseSearch(optimizer, runner, opponent).find_best([incumbent.army], battles, incumbent)
        if pick == incumbent or score.low <= 1 - scores[-1].low:
            return BestResponseSequence(picks, scores, "settles")
        is_repeated = pick in picks[len(picks) % 2 :: 2]
        picks.append(pick)
        scores.append(score)
        if is_repeated:
            return BestResponseSequence(picks, scores, "cycles")
    return BestResponseSequence(picks, scores, "is still changing")


def estimate_vp_exchange(space: PurchaseSpace, price_unit: float, battles: int) -> VpExchange:
    """One side buys about one unit more than the other, and pays for it at each of `VP_RATES`."""
    runner, vp = space.runner.fork_stream("buying with VP", battles), get_vp_parameter(space.runner.model)
    prices = space.prices[np.unique(np.concatenate([army.sampler.available for army in space.armies]))]
    reduction = min(max(np.median(prices[prices <= space.points]), 2 * price_unit), space.points)
    pair_count = max(battles // CYCLE // len(VP_RATES), 2)
    buyers, opponents = space.sample_army_pairs(runner.rng, pair_count * len(VP_RATES))
    a, b = space.sample_forces(runner.rng, buyers), space.sample_forces(runner.rng, opponents, space.points - reduction)
    sampler = space.armies[0].sampler
    extra_points = float((sampler.compute_costs(a) - sampler.compute_costs(b)).mean())
    payments = np.minimum(np.round(extra_points / price_unit * np.array(VP_RATES)), -vp.low)
    scores = []
    for payment, rows in zip(payments, np.arange(len(a)).reshape(len(payments), pair_count), strict=True):
        paying = runner.with_settings({vp.name: -int(payment)})
        first_trials, armies = runner.reserve_trials(pair_count), space.encode_armies(buyers[rows], opponents[rows])
        scores.append(estimate_score(paying.play_pairs(a[rows], b[rows], first_trials=first_trials, armies=armies)))
    even_rate = estimate_logistic_root(payments, scores).scale(1 / extra_points) if extra_points else UNKNOWN
    return VpExchange(extra_points, int(payments[VP_RATES.index(1)]), scores[VP_RATES.index(1)], even_rate)
