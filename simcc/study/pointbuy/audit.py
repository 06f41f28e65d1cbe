"""The audit of one point total under one price list: how even its games are, and how it can be exploited."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.stats.estimates import UNKNOWN, Interval
from simcc.study.pointbuy.equilibrium import Strategy, build_equilibrium_table, find_equilibrium, list_legal_units
from simcc.study.pointbuy.list_optimizer import ListOptimizer
from simcc.study.pointbuy.purchase_protocols import estimate_vp_exchange, iterate_best_responses
from simcc.study.pointbuy.search import PurchaseSearch
from simcc.study.pointbuy.win_distribution import (
    BLOCK_SIZE,
    WinDistribution,
    compute_pair_count,
    estimate_win_distribution,
)
from simcc.study.prices.evenness import BIN_CENTRES
from simcc.study.prices.legal_purchases import Purchase, PurchaseSpace, format_armies, format_army_name
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner, estimate_score
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.study_result import StudyResult, format_list

MIN_PAIRS_PER_ARMY = 20
MAX_NAMED_COUNT = 8
DISTRIBUTION_SHARE, SEARCH_SHARE, EQUILIBRIUM_SHARE = 0.6, 0.2, 0.2  # of an audit's battles
COUNTER_SHARE, NATIONS_SHARE, VP_SHARE = 0.08, 0.15, 0.4  # additional


def sample_win_distribution(space: PurchaseSpace, runner: MatchupRunner, battles: int) -> WinDistribution:
    army_pairs = space.sample_army_pairs(runner.rng, compute_pair_count(battles))
    a, b = (space.sample_forces(runner.rng, armies) for armies in army_pairs)
    codes = space.encode_armies(*army_pairs)
    _, pair_ids = np.unique(np.hstack([np.sort(a), np.sort(b), codes]), axis=0, return_inverse=True)
    return estimate_win_distribution(
        lambda rows: runner.play_pairs(a[rows], b[rows], BLOCK_SIZE, armies=codes[rows]), pair_ids, battles
    )


def describe_spending_limits(space: PurchaseSpace) -> dict[str, str]:
    """Return the text columns `underspending` (armies) and `unaffordable` (units), each empty if there are none."""
    armies, units = space.underspending_armies, list_legal_units(space)
    names = [space.runner.get_unit_name(unit) for unit in units[space.prices[units] > space.points]]
    return {
        "underspending": "" if not armies else format_armies(armies) if armies[0].nation else "A side",
        "unaffordable": format_list(names, MAX_NAMED_COUNT) if names else "",
    }


@dataclass(frozen=True)
class Audit:
    space: PurchaseSpace
    price_list: str
    estimate: PriceEstimate
    battles: int
    variant: str = ""

    @property
    def keys(self) -> dict[str, Any]:
        return {"points": self.space.points, "prices": self.price_list}

    @property
    def prefix(self) -> str:
        return f"At {self.space.points} points and {self.price_list} prices" + f" ({self.variant})" * bool(self.variant)

    @cached_property
    def optimizer(self) -> ListOptimizer:
        return ListOptimizer(self.space, self.estimate.win_model)

    @cached_property
    def best_runner(self) -> MatchupRunner:
        return self.space.runner.fork_stream("best force", int(self.battles * SEARCH_SHARE))

    @cached_property
    def best(self) -> tuple[Purchase, Interval]:
        """The best purchase found against random legal lists, and its score."""
        search = PurchaseSearch(self.optimizer, self.best_runner)
        return search.find_best(range(len(self.space.armies)), self.best_runner.expected_battles)

    @cached_property
    def counter(self) -> tuple[Purchase, Interval]:
        """The best purchase found against `best`, and its score."""
        (best, _), battles = self.best, int(self.battles * COUNTER_SHARE)
        search = PurchaseSearch(self.optimizer, self.space.runner.fork_stream("counter", battles), best)
        return search.find_best(self.space.list_enemies(best.army).tolist(), battles)

    @cached_property
    def equilibrium(self) -> Strategy:
        # A new optimizer, so that the result does not depend on which searches have used the random stream.
        return find_equilibrium(ListOptimizer(self.space, self.estimate.win_model))

    def add_tables(self, tables: Collection[str], result: StudyResult) -> None:
        if {"comparison", "spread", "counters", "open_purchase"} & set(tables):
            self._add_evenness(result)
            if "counters" in tables or "open_purchase" in tables:
                self._add_counters("open_purchase" in tables, result)
        if "equilibrium" in tables:
            table, summary = build_equilibrium_table(self.equilibrium, int(self.battles * EQUILIBRIUM_SHARE))
            result.add_table("equilibrium", table, f"{self.prefix}, {summary}.", keys=self.keys)
        if "nations" in tables and self.space.armies[0].nation:
            self._add_nations(result)
        if "victory_points" in tables and self.space.runner.model.vp_parameter:
            self._add_victory_points(result)

    def _add_evenness(self, result: StudyResult) -> None:
        space, limits = self.space, describe_spending_limits(self.space)
        pair_battles = int(self.battles * DISTRIBUTION_SHARE)
        runner = space.runner.fork_stream("random pairs", pair_battles)
        distribution, counts = sample_win_distribution(space, runner, pair_battles), runner.battle_counts
        counts.require_shots()
        best, score = self.best
        row = {
            **distribution.even_share.to_columns("even_share"),
            "best_force": space.format_force(best),
            **score.to_columns("best_score"),
            "best_army": space.format_army(best),
            **distribution.rms.to_columns("rms"),
            "draws": counts.draws / counts.battles,
            "shots": counts.shots / counts.battles,
            "battles": counts.battles + self.best_runner.battle_counts.battles,
            **limits,
        }
        result.add_table(
            "comparison",
            pd.DataFrame([row]),
            f"{self.prefix}, {distribution.even_share.format('.0%')} of games between random purchases are even, and "
            f"the best force found, {space.format_purchase(best)}, scores {score.format('.0%')}."
            + f" {limits['underspending']} cannot spend the points." * bool(limits["underspending"])
            + f" {limits['unaffordable']} cannot be bought." * bool(limits["unaffordable"]),
            keys=self.keys,
        )
        histogram = pd.DataFrame({"win_chance": BIN_CENTRES, "share": distribution.bin_shares, **limits})
        result.add_table("spread", histogram, keys=self.keys)

    def _add_counters(self, with_open_purchase: bool, result: StudyResult) -> None:
        space, (best, _), (counter, score) = self.space, self.best, self.counter
        row = {
            "best_force": space.format_force(best),
            "counter": space.format_force(counter),
            "army": space.format_army(counter),
        }
        result.add_table(
            "counters",
            pd.DataFrame([row | score.to_columns("score")]),
            f"{self.prefix}, the best counter to the best force, {space.format_purchase(counter)}, scores "
            f"{score.format('.0%')}.",
            keys=self.keys,
        )
        if not with_open_purchase:
            return
        sequence = iterate_best_responses(self.optimizer, [best, counter], score, int(self.battles * COUNTER_SHARE))
        rows = [
            {"pick": number, "army": space.format_army(pick), "force": space.format_force(pick)}
            | score.to_columns("score")
            for number, (pick, score) in enumerate(zip(sequence.picks, [UNKNOWN, *sequence.scores], strict=True), 1)
        ]
        if sequence.ending == "settles":
            last_pick, last_score = space.format_purchase(sequence.picks[-1]), sequence.scores[-1].format(".0%")
            outcome = f"{last_pick} then scores {last_score}, whoever picks last"
        else:
            outcome = f"whoever picks last scores {sequence.compute_last_pick_score():.0%} on average"
        sentence = f"{self.prefix}, open purchase {sequence.ending} after {len(rows)} picks: {outcome}."
        result.add_table("open_purchase", pd.DataFrame(rows), sentence, keys=self.keys)

    def _add_nations(self, result: StudyResult) -> None:
        space = self.space
        pair_count = max(int(self.battles * NATIONS_SHARE) // CYCLE, MIN_PAIRS_PER_ARMY * len(space.armies))
        runner = space.runner.fork_stream("nations", pair_count * CYCLE)
        a, b = space.sample_army_pairs(runner.rng, pair_count)
        a_forces, b_forces = space.sample_forces(runner.rng, a), space.sample_forces(runner.rng, b)
        scores = runner.play_pairs(a_forces, b_forces, armies=space.encode_armies(a, b))
        table = pd.DataFrame(
            {"nation": army.nation, "year": army.year}
            | estimate_score(np.concatenate([scores[a == index], 1 - scores[b == index]])).to_columns("score")
            for index, army in enumerate(space.armies)
        )
        worst, best = (
            f"{format_army_name(nation, year)} ({score:.0%})"
            for nation, year, score, *_ in table.sort_values("score").to_numpy()[[0, -1]]
        )
        sentence = f"{self.prefix}, random purchases do best for {best} and worst for {worst}."
        result.add_table("nations", table, sentence, keys=self.keys)

    def _add_victory_points(self, result: StudyResult) -> None:
        price_unit = self.estimate.config.price_unit
        exchange = estimate_vp_exchange(self.space, price_unit, int(self.battles * VP_SHARE))
        rate, score = exchange.even_rate, exchange.score
        conclusion = f"a point is worth {rate.format(f'.{1 + ceil(log10(price_unit))}f')} VP"
        row = {"extra_points": exchange.extra_points, **score.to_columns("score"), **rate.to_columns("vp_a_point")}
        result.add_table(
            "victory_points",
            pd.DataFrame([row]),
            f"{self.prefix}, a side that buys {exchange.extra_points:.1f} points more and pays {exchange.vp_paid} VP "
            f"scores {score.format('.0%')}: {'no rate tried makes it even' if np.isnan(rate.value) else conclusion}.",
            keys=self.keys,
        )
