"""The change in the evenness of games between legal lists, and in the best list, from fresh battles on shared dice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.estimates import Interval, estimate_difference, estimate_mean
from simcc.engine.stats.intervals import Floats, compute_mean_interval
from simcc.study.compare.edits import UnitMatch
from simcc.study.pointbuy.list_optimizer import ListOptimizer
from simcc.study.pointbuy.search import PurchaseSearch
from simcc.study.pointbuy.win_distribution import compute_squared_distances, estimate_rms
from simcc.study.prices.even_share import Evenness, compute_population_size, estimate_evenness
from simcc.study.prices.legal_purchases import Purchase, PurchaseSpace
from simcc.study.prices.matchup_runner import CYCLE, estimate_score

SEARCH_SHARE = 0.5  # of the battles for a best list; the rest score it


@dataclass(frozen=True)
class Change:
    before: Interval
    after: Interval
    change: Interval

    @property
    def is_significant(self) -> bool:
        return self.change.low > 0 or self.change.high < 0


@dataclass(frozen=True)
class EvennessChange:
    even_share: Change
    rms: Change  # of the distance of win probabilities from 50%
    bin_shares: tuple[Floats, ...]  # by version


@dataclass(frozen=True)
class BestListChange:
    lists: tuple[str, ...]  # by version
    score: Change  # against random legal lists
    is_replaced: bool
    old_list_score: Interval | None  # in the new version, if it is legal there


def estimate_evenness_change(optimizers: Sequence[ListOptimizer], battles: int) -> EvennessChange:
    """The versions draw their lists from the same random numbers, so lists differ only where costs or units do."""
    old, new = (_estimate_evenness(optimizer, battles) for optimizer in optimizers)
    even_share = Change(old.even_share, new.even_share, estimate_difference(new.even_share, old.even_share))
    return EvennessChange(
        even_share, estimate_rms_change(old.block_scores, new.block_scores), (old.bin_shares, new.bin_shares)
    )


def estimate_rms_change(old_scores: Floats, new_scores: Floats) -> Change:
    """The scores are by pair and block. A difference of roots is that of their squares, over the roots' sum."""
    before, after = estimate_rms(old_scores), estimate_rms(new_scores)
    differences = compute_squared_distances(new_scores) - compute_squared_distances(old_scores)
    bounds = compute_mean_interval(differences.sum(), np.square(differences).sum(), len(differences), step=0.1)
    squared = Interval.from_bounds(differences.mean(), bounds)
    low, high = (np.sqrt(max(before.value**2 + bound, 0)) - before.value for bound in squared[1:])
    change = after.value - before.value
    return Change(before, after, Interval(change, float(min(low, change)), float(max(high, change))))


def _estimate_evenness(optimizer: ListOptimizer, battles: int) -> Evenness:
    space, runner = optimizer.space, optimizer.space.runner.fork_stream("evenness", battles)
    armies = space.sample_army_pairs(runner.rng, compute_population_size(battles))
    a, b = (space.sample_forces(runner.rng, side) for side in armies)
    codes, vp = space.encode_armies(*armies), compute_starting_vp(runner.roster, a, b, runner.settings)
    return estimate_evenness(runner, a, b, codes, optimizer.win_model.compute_probability(a, b, vp, codes), battles)


def estimate_best_list_change(
    optimizers: Sequence[ListOptimizer], matches: Sequence[UnitMatch], battles: int
) -> BestListChange:
    """The old best list keeps its title unless it is illegal in the new version, or a list clearly outscores it."""
    search_battles = int(SEARCH_SHARE * battles)
    old_best, new_best = (
        PurchaseSearch(optimizer, optimizer.space.runner.fork_stream("best list", search_battles)).select_best(
            range(len(optimizer.space.armies)), search_battles
        )
        for optimizer in optimizers
    )
    old, new = optimizers
    incumbent = _convert_purchase(old_best, old.space, new.space, matches)

    def play_list(optimizer: ListOptimizer, purchase: Purchase, stream: str) -> Floats:
        runner = optimizer.space.runner.fork_stream(stream, battles - search_battles)
        pair_count = max(runner.expected_battles // CYCLE, 2)
        scores: Floats = PurchaseSearch(optimizer, runner).play_candidates([purchase], pair_count)[0]
        return scores

    if incumbent and incumbent != new_best:
        gains = play_list(new, new_best, "comparing lists") - play_list(new, incumbent, "comparing lists")
        new_best = new_best if estimate_mean(gains).low > 0 else incumbent
    before, after = play_list(old, old_best, "scoring lists"), play_list(new, new_best, "scoring lists")
    old_list_score = None
    if incumbent:
        old_list_score = estimate_score(after if incumbent == new_best else play_list(new, incumbent, "scoring lists"))
    score = Change(estimate_score(before), estimate_score(after), estimate_mean(after - before).clip(-1, 1))
    lists = old.space.format_purchase(old_best), new.space.format_purchase(new_best)
    return BestListChange(lists, score, incumbent != new_best, old_list_score)


def _convert_purchase(
    purchase: Purchase, old: PurchaseSpace, new: PurchaseSpace, matches: Sequence[UnitMatch]
) -> Purchase | None:
    """Return the same list in the new version, or None if it is not legal there."""
    partners = {match.old: match.new for match in matches if match.new is not None}
    units, old_army = [partners.get(unit, -1) for unit in purchase.units], old.armies[purchase.army]
    for index, army in enumerate(new.armies):
        is_same_army = (army.nation, army.year) == (old_army.nation, old_army.year)
        if is_same_army and np.isin(units, army.sampler.available).all() and new.prices[units].sum() <= new.points:
            return Purchase(index, tuple(sorted(units)))
    return None
