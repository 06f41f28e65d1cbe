"""The units that are never worth buying: every list that holds one is worse than its army's equilibrium lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

import numpy as np
import pandas as pd
from scipy import special

from simcc.engine.stats.estimates import Interval, estimate_mean
from simcc.study.pointbuy.audit import MAX_NAMED_COUNT, Audit
from simcc.study.pointbuy.equilibrium import Strategy
from simcc.study.prices.legal_purchases import Purchase
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.study_result import format_list
from simcc.study.prices.verdicts import TOO_DEAR, UNSETTLED, classify_cost

MIN_LOGIT_LOSS = 0.08  # 2 percentage points in an even game
SEARCHED_CASE_COUNT = 3  # of armies and point totals, for each unit
MIN_PAIR_COUNT = 10
BATTLE_SHARE = 0.4  # of one audit's battles
COLUMNS = ("name", "cost", "fair", "verdict", "reason", "lost_score", "lost_score_low", "lost_score_high", "confirmed")


@dataclass(frozen=True)
class Substitution:
    """A list that holds a given unit, in place of its army's main list at the equilibrium."""

    strategy: Strategy
    purchase: Purchase
    main_score: float  # predicted, against the equilibrium
    score: float  # likewise

    @property
    def logit_loss(self) -> float:
        """Unlike a difference of scores, this does not vanish for an army that nearly always wins or loses."""
        main_logit, logit = special.logit(np.clip([self.main_score, self.score], 1e-9, 1 - 1e-9))
        return float(main_logit - logit)

    @property
    def main_purchase(self) -> Purchase:
        return self.strategy.get_main_purchase(self.purchase.army)


def build_never_table(audits: Sequence[Audit]) -> pd.DataFrame:
    """`audits` has one price list at each point total. The win model proposes units, and fresh battles test them."""
    strategies = [audit.equilibrium for audit in audits]
    used_units = {unit for strategy in strategies for unit in strategy.used_units}
    used_units |= {unit for audit in audits for purchase, _ in (audit.best, audit.counter) for unit in purchase.units}
    substitutions = _find_best_substitutions(strategies, used_units)
    space, estimate, battles = audits[0].space, audits[0].estimate, int(audits[0].battles * BATTLE_SHARE)
    dominated = {
        unit: substitution for unit, substitution in substitutions.items() if substitution.logit_loss > MIN_LOGIT_LOSS
    }
    pair_count = max(battles // CYCLE // max(2 * len(dominated), 1), MIN_PAIR_COUNT)
    runner = space.runner.fork_stream("units never bought", 2 * len(dominated) * pair_count * CYCLE)
    (lows, highs), rows = estimate.fit.bounds, []
    for unit, substitution in dominated.items():
        column, cost = estimate.config.get_column(unit), int(space.prices[unit])
        verdict = classify_cost(cost, lows[column], highs[column])
        loss = _estimate_loss(substitution, runner, pair_count)
        reason = "costs more than it is worth" if verdict == TOO_DEAR else _describe_alternative(substitution)
        rows.append((runner.get_unit_name(unit), cost, estimate.worth[unit], verdict, reason, *loss, loss.low > 0))
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype({"confirmed": bool})
    return table[table["lost_score"] > 0].sort_values("lost_score", ascending=False, kind="stable")


def describe_never_table(table: pd.DataFrame, price_list: str) -> str:
    confirmed, unconfirmed = table[table["confirmed"]], table[~table["confirmed"]]
    too_dear, others = confirmed[confirmed["verdict"] == TOO_DEAR], confirmed[confirmed["verdict"] != TOO_DEAR]
    clauses = [f"{format_list(list(too_dear['name']), MAX_NAMED_COUNT)} ({TOO_DEAR})"] * bool(len(too_dear))
    for (verdict, reason), rows in others.groupby(["verdict", "reason"], sort=False):
        price = "price unsettled" if verdict == UNSETTLED else verdict
        clauses.append(f"{format_list(list(rows['name']), MAX_NAMED_COUNT)} ({price}, but {reason})")
    fallback = "none confirmed" if len(unconfirmed) else "none"
    sentence = f"Never worth buying at {price_list} prices: {'; '.join(clauses) or fallback}."
    if len(unconfirmed):
        names = format_list(list(unconfirmed["name"]), MAX_NAMED_COUNT)
        sentence += f" The win model also rejects {names}, which these battles do not confirm."
    return sentence


def _find_best_substitutions(strategies: Sequence[Strategy], used_units: set[int]) -> dict[int, Substitution]:
    """Return the substitution of least loss for each affordable unit that is not in `used_units`."""
    cases: dict[int, list[Substitution]] = {}
    for strategy in strategies:
        optimizer = strategy.optimizer
        for index, army in enumerate(optimizer.space.armies):
            main, opponents = strategy.get_main_purchase(index), strategy.get_opponents(index)
            forces = np.concatenate([optimizer.sample_neighbours(main), optimizer.initial_lists[index]])
            [main_score] = optimizer.predict_scores(optimizer.build_forces([main]), opponents)
            scores = optimizer.predict_scores(forces, opponents)
            for unit in sorted(set(army.sampler.available.tolist()) - used_units):
                if len(rows := np.flatnonzero((forces == unit).any(axis=1))):
                    best = rows[scores[rows].argmax()]
                    purchase = Purchase.from_force(index, forces[best])
                    cases.setdefault(unit, []).append(Substitution(strategy, purchase, main_score, scores[best]))
    return {unit: _improve_substitutions(unit, unit_cases) for unit, unit_cases in cases.items()}


def _improve_substitutions(unit: int, cases: list[Substitution]) -> Substitution:
    improved = []
    for case in nsmallest(SEARCHED_CASE_COUNT, cases, key=lambda case: case.logit_loss):
        opponents = case.strategy.get_opponents(case.purchase.army)
        purchase, score = case.strategy.optimizer.improve_list(case.purchase, opponents, unit)
        improved.append(replace(case, purchase=purchase, score=score))
    return min(improved, key=lambda case: case.logit_loss)


def _estimate_loss(substitution: Substitution, runner: MatchupRunner, pair_count: int) -> Interval:
    """Play the main list and its substitute against the same equilibrium lists, on the same trials."""
    strategy, purchase = substitution.strategy, substitution.purchase
    a = strategy.optimizer.build_forces([substitution.main_purchase, purchase]).repeat(pair_count, axis=0)
    opponents = strategy.get_opponents(purchase.army)
    rows, first_trials = np.tile([opponents.sample_rows(runner.rng, pair_count), runner.reserve_trials(pair_count)], 2)
    scores = runner.play_pairs(a, opponents.forces[rows], first_trials=first_trials, armies=opponents.armies[rows])
    return estimate_mean(scores[:pair_count] - scores[pair_count:]).clip(-1, 1)


def _describe_alternative(substitution: Substitution) -> str:
    """Name the unit on which the main list spends the most points that the substitute does not."""
    space = substitution.strategy.optimizer.space
    displaced = Counter(substitution.main_purchase.units) - Counter(substitution.purchase.units)
    if not displaced:
        return "the same list is stronger without it"
    alternative = max(displaced, key=lambda unit: displaced[unit] * space.prices[unit])
    return f"{space.runner.get_unit_name(alternative)} is a better buy"
