"""Enumeration of the cost formulas that a player can compute by hand, ranked by relative distance from target costs.

A formula is a term of the stats, multiplied by a simple ratio, plus an offset, rounded down and bounded.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import gcd
from typing import Any

import numpy as np

from simcc.engine.roster import MAX_COST, Roster
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import UnitIndices

WEIGHTS = (1, 2, 3)
MAX_SUMMANDS = 3
MAX_THRESHOLD_COUNT = 24  # for one stat or sum
MAX_THRESHOLD_SHARE = 0.75  # of its largest value
ROUND_NUMBERS = np.unique(np.outer(10 ** np.arange(5), [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 25]))
RATIOS = np.array(  # rows of multiplier and divisor
    [*((1, number) for number in ROUND_NUMBERS), *((number, 1) for number in ROUND_NUMBERS[1:]), (2, 3), (3, 2), (3, 4)]
)
MAX_RATIO_DEVIATION = 3  # as a factor, from the ratio that gives a term the range of the target costs
MAX_OFFSET_COUNT = 16
MIN_UNITS_FOR_CONSTANTS = 4  # with fewer, thresholds, offsets and bounds would fit any costs
FORMULAS_PER_TERM = 10
OPERATION_PENALTY = 0.01  # the reduction in relative error that justifies one more operation
SMALL_COST_SHARE = 0.01  # of the largest target cost; below it, errors are absolute


@dataclass(frozen=True)
class CostFormula:
    """`costs` are those that `text` gives when it is rounded down to at least 1."""

    text: str
    operation_count: int
    costs: Floats


@dataclass(frozen=True)
class _Term:
    text: str
    operation_count: int
    values: Floats
    is_sum: bool = False  # needs parentheses as a factor
    is_signed: bool = False  # below zero it decreases with a stat, so a positive offset would misorder weak units

    @property
    def factor_text(self) -> str:
        return f"({self.text})" if self.is_sum else self.text


def get_unit_kind(unit: Any) -> str:
    return str(getattr(unit, "kind", "unit"))


def read_stat_values(roster: Roster[Any], units: UnitIndices, stat: str) -> Floats:
    return np.array([getattr(roster.units[unit], stat) or 0 for unit in units], dtype=np.float64)


def read_present_stats(roster: Roster[Any], units: UnitIndices, stat_names: Iterable[str]) -> dict[str, Floats]:
    """Return the values of each of `stat_names` that at least one of `units` has."""
    return {stat: values for stat in stat_names if (values := read_stat_values(roster, units, stat)).any()}


def compute_relative_errors(costs: Floats, target_costs: Floats) -> Floats:
    """Return the RMS log ratio over the last axis, so that 1 for 3 is as large an error as 10 for 30."""
    small_cost = SMALL_COST_SHARE * target_costs.max()
    errors: Floats = np.sqrt((np.log((costs + small_cost) / (target_costs + small_cost)) ** 2).mean(axis=-1))
    return errors


def rank_formulas(
    stats: Mapping[str, Floats], target_costs: Floats, min_cost: int = 1, max_cost: int = MAX_COST
) -> list[CostFormula]:
    """Return formulas over `stats` that give distinct costs, by ascending relative error plus complexity penalty."""
    target_costs = np.clip(target_costs, min_cost, max_cost)
    constant = np.round(np.exp(np.log(target_costs).mean()))
    formulas = [CostFormula(f"{constant:.0f}", 0, np.full(len(target_costs), constant))]
    lower_bounds = {min_cost}
    if has_constants := len(target_costs) >= MIN_UNITS_FOR_CONSTANTS:
        lower_bounds.add(int(np.clip(_round_to_two_digits(np.asarray(target_costs.min())), min_cost, max_cost)))
    for term, lower_bound in product(_enumerate_terms(stats, has_constants), sorted(lower_bounds)):
        formulas += _fit_term(term, target_costs, lower_bound, max_cost, has_constants)
    return sort_formulas(formulas, target_costs)


def sort_formulas(
    formulas: list[CostFormula], target_costs: Floats, operation_penalty: float = OPERATION_PENALTY
) -> list[CostFormula]:
    """Return the `formulas` that give distinct costs, by ascending relative error plus complexity penalty."""
    scores = compute_relative_errors(np.array([formula.costs for formula in formulas]), target_costs)
    scores += operation_penalty * np.array([formula.operation_count for formula in formulas])
    distinct_formulas: dict[bytes, CostFormula] = {}
    for index in np.argsort(scores, kind="stable"):
        distinct_formulas.setdefault(formulas[index].costs.tobytes(), formulas[index])
    return list(distinct_formulas.values())


def _enumerate_terms(stats: Mapping[str, Floats], has_thresholds: bool) -> Iterator[_Term]:
    """Yield weighted sums, products and squares. Each is non-decreasing in every stat wherever it is positive."""
    sums = list(_enumerate_sums(stats))
    yield from sums
    for first, second in combinations(stats, 2):
        yield _Term(f"{first} × {second}", 1, stats[first] * stats[second])
    if not has_thresholds:
        return
    for first, second in permutations(stats, 2):
        for threshold in _list_thresholds(stats[second]):
            text, values = f"({second} − {threshold})", stats[second] - threshold
            yield _Term(f"{first} × {text}", 2, stats[first] * values, is_signed=True)
            # Without max, two negative factors would give the weakest unit a high cost.
            for first_threshold in _list_thresholds(stats[first]):
                factor = np.maximum(stats[first] - first_threshold, 1)
                yield _Term(f"max({first} − {first_threshold}, 1) × {text}", 4, factor * values, is_signed=True)
    for term in sums:
        if term.operation_count <= 1:
            yield _Term(f"{term.factor_text}²", term.operation_count + 1, term.values**2)
            for threshold in _list_thresholds(term.values):
                values = np.maximum(term.values - threshold, 0) ** 2
                yield _Term(f"max({term.text} − {threshold}, 0)²", term.operation_count + 3, values)


def _enumerate_sums(stats: Mapping[str, Floats]) -> Iterator[_Term]:
    for count in range(1, MAX_SUMMANDS + 1):
        for names, weights in product(combinations(stats, count), product(WEIGHTS, repeat=count)):
            if gcd(*weights) == 1:
                summands = list(zip(weights, names, strict=True))
                text = " + ".join(name if weight == 1 else f"{weight} × {name}" for weight, name in summands)
                values = np.sum([weight * stats[name] for weight, name in summands], axis=0)
                yield _Term(text, count - 1 + sum(weight > 1 for weight in weights), values, is_sum=count > 1)


def _list_thresholds(values: Floats) -> range:
    limit = int(MAX_THRESHOLD_SHARE * values.max())
    step = int(ROUND_NUMBERS[np.abs(ROUND_NUMBERS - np.ceil(limit / MAX_THRESHOLD_COUNT)).argmin()])
    return range(step, limit + 1, step)


def _round_to_two_digits(values: Floats) -> Floats:
    """Round to integers of at most two significant digits."""
    step = 10 ** np.maximum(np.floor(np.log10(np.maximum(np.abs(values), 1))) - 1, 0)
    rounded: Floats = np.round(values / step) * step
    return rounded


def _fit_term(term: _Term, target_costs: Floats, min_cost: int, max_cost: int, has_offset: bool) -> list[CostFormula]:
    """Return the formulas with the best ratios and offsets for `term`. Arrays are indexed by ratio, offset and unit."""
    if term.values.max() <= 0:
        return []
    typical_ratios = [target_costs.max() / term.values.max()]
    if has_offset and (term_range := term.values.max() - np.median(term.values)) > 0:
        typical_ratios.append((target_costs.max() - np.median(target_costs)) / term_range or typical_ratios[0])
    quotients = RATIOS[:, 0] / RATIOS[:, 1]
    low, high = min(typical_ratios) / MAX_RATIO_DEVIATION, max(typical_ratios) * MAX_RATIO_DEVIATION
    ratios = RATIOS[(low <= quotients) & (quotients <= high)]
    scaled_values = np.floor(term.values * ratios[:, :1] / ratios[:, 1:])
    offsets = np.zeros((len(ratios), 1))
    if has_offset:
        # The best offset is near the residual of some unit.
        ranks = np.unique(np.linspace(0, len(target_costs) - 1, MAX_OFFSET_COUNT).astype(int))
        residuals = _round_to_two_digits(np.sort(target_costs - scaled_values)[:, ranks])
        offsets = np.sort(np.hstack([offsets, np.minimum(residuals, 0) if term.is_signed else residuals]))
    unbounded_costs = np.maximum(scaled_values[:, None] + offsets[..., None], 1)
    costs = np.clip(unbounded_costs, min_cost, max_cost)
    needs_min, needs_max = (unbounded_costs < min_cost).any(axis=-1), (unbounded_costs > max_cost).any(axis=-1)
    operation_counts = term.operation_count + (ratios > 1).sum(axis=1)[:, None] + (offsets != 0) + needs_min + needs_max
    scores = compute_relative_errors(costs, target_costs) + OPERATION_PENALTY * operation_counts
    scores[:, 1:][np.diff(offsets) == 0] = np.inf  # duplicates
    formulas = []
    for flat_index in np.argsort(scores, axis=None, kind="stable")[:FORMULAS_PER_TERM]:
        index = divmod(flat_index, scores.shape[1])
        multiplier, divisor = ratios[index[0]].tolist()
        text = _format_formula(term, multiplier, divisor, int(offsets[index]))
        text += f", at least {min_cost}" * int(needs_min[index]) + f", at most {max_cost}" * int(needs_max[index])
        formulas.append(CostFormula(text, int(operation_counts[index]), costs[index].copy()))
    return formulas


def _format_formula(term: _Term, multiplier: int, divisor: int, offset: int) -> str:
    text = term.text if multiplier == divisor else term.factor_text
    if multiplier > 1:
        text = f"{multiplier} × {text}"
    if divisor > 1:
        text += f" ÷ {divisor}"
    return f"{text} {'+' if offset > 0 else '−'} {abs(offset)}" if offset else text
