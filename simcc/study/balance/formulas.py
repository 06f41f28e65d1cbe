"""Search for the one cost formula that gives the best games on the win model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import BattleModel
from simcc.engine.roster import Roster
from simcc.study.prices.expressions import (
    OPERATION_PENALTY,
    CostFormula,
    compute_relative_errors,
    get_unit_kind,
    read_present_stats,
)
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.formula import rank_game_formulas
from simcc.study.prices.unit_variants import Hybrids

MAX_SHORTLIST_LENGTH = 2_000
MAX_EXTRA_ERROR = 0.25  # in relative error, above that of the formula nearest to the target costs
MAX_SHORT_CLAUSE_OPERATIONS = 3
LOSS_PENALTY = 0.01  # the relative reduction in loss that justifies one more operation
ROUND_SHARES = (0.5, 0.3, 0.2)  # of the evaluations

type Costs = NDArray[np.int64]


@dataclass(frozen=True)
class _Clause:
    """The shortlisted formulas for the kinds that have the same stats, nearest to the target costs first."""

    kinds: list[str]
    units: UnitIndices
    formulas: list[CostFormula]

    def sort_by_distance(self, index: int) -> list[int]:
        """Return the indices of the formulas, by their complexity and their distance from formula `index`."""
        costs = np.array([formula.costs for formula in self.formulas])
        penalties = OPERATION_PENALTY * np.array([formula.operation_count for formula in self.formulas])
        return list(np.argsort(compute_relative_errors(costs, costs[index]) + penalties, kind="stable"))


def search_formula(
    model: BattleModel,
    roster: Roster[Any],
    pool: UnitIndices,
    target_costs: NDArray[Any],
    evaluate: Callable[[Costs], float],
    min_cost: int,
    max_cost: int,
    max_evaluations: int,
    hybrids: Hybrids | None = None,
) -> tuple[str, Costs]:
    """Return a rule that `compute_rule_costs` can parse, and its costs by roster index.

    The search is coordinate descent over the clauses. The first round tries the formulas nearest to `target_costs`,
    and later rounds try those nearest to the best so far.

    Args:
        model: Names the stats: `formula_stats`, or else `priced_stats`.
        roster: The units. Those outside `pool` keep their listed costs.
        pool: The roster indices of the units to price.
        target_costs: The optimized costs, by roster index.
        evaluate: The loss of costs by roster index. Lower is better.
        min_cost: The lowest cost allowed.
        max_cost: The highest cost allowed.
        max_evaluations: The limit on calls of `evaluate`.
        hybrids: Further units that the formula should fit, in a game of large forces.
    """
    clauses = _build_clauses(model, roster, pool, target_costs, int(min_cost), int(max_cost), hybrids)
    listed_costs = np.array([unit.cost for unit in roster], dtype=np.int64)

    def build_costs(selection: tuple[int, ...]) -> Costs:
        costs = listed_costs.copy()
        for clause, index in zip(clauses, selection, strict=True):
            costs[clause.units] = clause.formulas[index].costs
        return costs

    @cache
    def compute_score(selection: tuple[int, ...]) -> tuple[float, int]:
        loss = evaluate(build_costs(selection))
        count = sum(clause.formulas[index].operation_count for clause, index in zip(clauses, selection, strict=True))
        return loss + LOSS_PENALTY * abs(loss) * count, count

    best = (0,) * len(clauses)
    visited = {best}
    for round_index, round_share in enumerate(ROUND_SHARES):
        for clause_index, clause in enumerate(clauses):
            order = clause.sort_by_distance(best[clause_index]) if round_index else range(len(clause.formulas))
            neighbours = [(*best[:clause_index], index, *best[clause_index + 1 :]) for index in order]
            evaluation_count = int((max_evaluations - 1) * round_share * len(clause.units) / len(pool))
            if selections := [selection for selection in neighbours if selection not in visited][:evaluation_count]:
                visited.update(selections)
                best = min([best, *selections], key=compute_score)
    texts = [
        f"{', '.join(clause.kinds)}: " * (len(clauses) > 1) + clause.formulas[index].text
        for clause, index in zip(clauses, best, strict=True)
    ]
    return "; ".join(texts), build_costs(best)


def _build_clauses(
    model: BattleModel,
    roster: Roster[Any],
    pool: UnitIndices,
    target_costs: NDArray[Any],
    min_cost: int,
    max_cost: int,
    hybrids: Hybrids | None,
) -> list[_Clause]:
    """Return a clause for each group of kinds that have the same formula stats, starting with the most complete."""
    formula_stats = tuple(dict(model.formula_stats)) or model.priced_stats
    unit_kinds = np.array([get_unit_kind(roster.units[unit]) for unit in pool])
    kinds_by_stats: dict[tuple[str, ...], list[str]] = {}
    for kind in dict.fromkeys(unit_kinds.tolist()):
        present_stats = read_present_stats(roster, pool[unit_kinds == kind], formula_stats)
        kinds_by_stats.setdefault(tuple(present_stats), []).append(kind)
    clauses: list[_Clause] = []
    for stat_names, kinds in sorted(kinds_by_stats.items(), key=lambda item: -len(item[0])):
        units = pool[np.isin(unit_kinds, kinds)]
        # Other stats replace the missing ones: range distinguishes a gun from a hand weapon of equal firepower.
        extra_stats = model.priced_stats if len(stat_names) < len(formula_stats) else ()
        stats = read_present_stats(roster, units, (*stat_names, *extra_stats))
        targets = np.clip(target_costs[units].astype(np.float64), min_cost, max_cost)
        formulas = rank_game_formulas(model, stats, units, targets, hybrids, min_cost, max_cost)
        if clauses and not model.has_large_forces:
            formulas = [formula for formula in formulas if formula.operation_count <= MAX_SHORT_CLAUSE_OPERATIONS]
        clauses.append(_Clause(kinds, units, _select_nearest_formulas(formulas, targets)))
    return clauses


def _select_nearest_formulas(
    ranked_formulas: list[CostFormula], target_costs: NDArray[np.float64]
) -> list[CostFormula]:
    formulas = ranked_formulas[:MAX_SHORTLIST_LENGTH]
    errors = compute_relative_errors(np.array([formula.costs for formula in formulas]), target_costs)
    return [formula for formula, error in zip(formulas, errors, strict=True) if error <= errors[0] + MAX_EXTRA_ERROR]
