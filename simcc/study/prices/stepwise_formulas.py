"""Cost formulas over a designer's own columns, which are too many to enumerate, and of which less may be better.

Stats join one at a time: as summands, or as factors, since strength in a large battle is about a product.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter

import numpy as np
from scipy import optimize

from simcc.engine.roster import MAX_COST, NO_ROLL
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.expressions import CostFormula, sort_formulas

MAX_STAT_COUNT = 8
UNITS_PER_STAT = 1.5  # with fewer, a formula would fit any costs
OFFSETS = (-2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
MIN_TARGET_NUMBER, MAX_TARGET_NUMBER = 2, 20
MIN_ROLL_PIVOT = 7  # one more than a d6
OPERATION_PENALTY = 0.003  # in relative error; small, since an error of a few percent decides a large battle
BEAM_WIDTH, KEPT_COUNT = 8, 2  # of the sets of stats of each size: extended, and made into formulas
REFINEMENT_COUNT = 2
MIN_WEIGHT = 1e-9
SCALES = (1.0, 0.97, 1.03, 0.93, 1.07)  # each rounds differently


type Choice = dict[int, int]  # the index of each chosen stat's form


@dataclass(frozen=True)
class _Operand:
    text: str
    operation_count: int
    values: Floats
    power: float = 1  # as a factor: ±1, or ±0.5 under the square root

    @property
    def logarithms(self) -> Floats:
        return self.power * np.log(self.values)


def rank_stepwise_formulas(
    stats: Mapping[str, Floats],
    directions: Mapping[str, int],
    target_costs: Floats,
    min_cost: int = 1,
    max_cost: int = MAX_COST,
) -> list[CostFormula]:
    """As `rank_formulas`. No formula falls as a stat moves in its one of `directions`, unless that is 0."""
    targets = np.clip(target_costs, min_cost, max_cost)
    operands = [
        (_cap_roll(name, values), (directions[name],) if directions[name] else (1, -1))
        for name, values in stats.items()
        if np.ptp(values) > 0 and name.isidentifier()
    ]
    max_count = min(max(int(len(targets) / UNITS_PER_STAT) - 1, 1), MAX_STAT_COUNT, len(operands))
    summands = [[_orient_stat(stat, sign) for sign in signs] for stat, signs in operands]
    factors = [[factor for sign in signs for factor in _list_factors(stat, sign)] for stat, signs in operands]
    constant = round(float(np.exp(np.log(targets).mean())))
    candidates = [
        _Operand(str(constant), 0, np.full(len(targets), float(constant))),
        *_fit_sums(summands, targets + 0.5, max_count),  # the half is lost in rounding down
        *_fit_products(factors, targets + 0.5, max_count),
    ]
    return sort_formulas(
        [_apply_bounds(candidate, min_cost, max_cost) for candidate in candidates], targets, OPERATION_PENALTY
    )


def _cap_roll(name: str, values: Floats) -> _Operand:
    """A roll that cannot succeed counts as one step worse than the worst that can."""
    if values.max() != NO_ROLL:
        return _Operand(name, 0, values)
    cap = max(int(values[values < NO_ROLL].max()) + 1, MIN_ROLL_PIVOT)
    return _Operand(f"min({name}, {cap})", 1, np.minimum(values, cap))


def _orient_stat(stat: _Operand, sign: int) -> _Operand:
    return stat if sign > 0 else _shift_stat(stat, -1, int(np.ceil(stat.values.max())))


def _shift_stat(stat: _Operand, sign: int, offset: int) -> _Operand:
    if sign > 0 and not offset:
        return stat
    text = f"{offset} − {stat.text}" if sign < 0 else stat.text + _format_offset(offset)
    return _Operand(f"({text})", stat.operation_count + 1, offset + sign * stat.values)


def _list_factors(stat: _Operand, sign: int) -> Iterator[_Operand]:
    """Yield the positive multipliers and divisors with which the cost moves in the direction of `sign`."""
    # A divisor such as (7 − armour) suits no other stat, since a better unit would soon divide by zero.
    is_target_number = stat.values.min() >= MIN_TARGET_NUMBER and stat.values.max() <= MAX_TARGET_NUMBER
    for offset, slope, power in product(OFFSETS, (1, -1), (1, 0.5)):
        factor = _shift_stat(stat, slope, offset + int(stat.values.max() if slope < 0 else max(-stat.values.min(), 0)))
        if factor.values.min() > 0 and (is_target_number or not slope < 0 < sign):
            yield _Operand(factor.text, factor.operation_count + 1, factor.values, power * slope * sign)


def _search_choices(
    stat_count: int, max_count: int, add_stat: Callable[[Choice, int], tuple[float, Choice]]
) -> Iterator[Choice]:
    """Beam search over sets of stats. `add_stat` returns the error with one more stat, and the new choice."""
    beam: list[Choice] = [{}]
    for _ in range(max_count):
        results = [add_stat(choice, stat) for choice in beam for stat in range(stat_count) if stat not in choice]
        distinct: dict[frozenset[int], Choice] = {}
        for _, choice in sorted(results, key=itemgetter(0)):
            distinct.setdefault(frozenset(choice), dict(sorted(choice.items())))
        beam = [*distinct.values()][:BEAM_WIDTH]
        yield from beam[:KEPT_COUNT]


def _fit_sums(summands: Sequence[Sequence[_Operand]], targets: Floats, max_count: int) -> Iterator[_Operand]:
    def fit_weights(choice: Choice) -> tuple[Floats, float]:
        constant = np.ones_like(targets)
        columns = np.column_stack(
            [*(summands[stat][form].values for stat, form in choice.items()), constant, -constant]
        )
        weights, error = optimize.nnls(columns / targets[:, None], constant)
        return weights[:-2], error

    def add_stat(choice: Choice, stat: int) -> tuple[float, Choice]:
        choices = (choice | {stat: form} for form in range(len(summands[stat])))
        return min(((fit_weights(each)[1], each) for each in choices), key=itemgetter(0))

    for choice in _search_choices(len(summands), max_count, add_stat):
        weights, _ = fit_weights(choice)
        for scale, digits in product(SCALES, (1, 2)) if weights.min() > MIN_WEIGHT else ():
            pairs = zip(choice.items(), scale * weights, strict=True)
            terms = [_scale_term(summands[stat][form], weight, digits) for (stat, form), weight in pairs]
            values = np.sum([term.values for term in terms], axis=0)
            offset = round(float(np.average(scale * targets - values, weights=targets**-2)))
            text = " + ".join(term.text for term in terms) + _format_offset(offset)
            yield _Operand(text, sum(term.operation_count + 1 for term in terms) - (offset == 0), values + offset)


def _fit_products(factors: Sequence[Sequence[_Operand]], targets: Floats, max_count: int) -> Iterator[_Operand]:
    """Fit the logarithm. After each addition, every chosen stat's form is chosen again."""
    logarithms = [np.array([factor.logarithms for factor in group]) for group in factors]
    penalties = [OPERATION_PENALTY * np.array([factor.operation_count for factor in group]) for group in factors]

    def add_stat(choice: Choice, new_stat: int) -> tuple[float, Choice]:
        choice, error = dict(choice), np.inf
        for stat in [new_stat, *[*choice, new_stat] * REFINEMENT_COUNT]:
            others = sum(logarithms[other][form] for other, form in choice.items() if other != stat)
            errors = (np.log(targets) - others - logarithms[stat]).std(axis=1)
            choice[stat] = int((errors + penalties[stat]).argmin())
            error = errors[choice[stat]]
        return error + sum(penalties[stat][form] for stat, form in choice.items()), choice

    for choice in _search_choices(len(factors), max_count, add_stat):
        term = _join_factors([factors[stat][form] for stat, form in choice.items()])
        coefficient = float(np.exp(np.log(targets / term.values).mean()))
        for scale, digits in product(SCALES, (1, 2)):
            yield _scale_term(term, scale * coefficient, digits)


def _format_offset(offset: int) -> str:
    return f" {'+' if offset > 0 else '−'} {abs(offset)}" if offset else ""


def _join_factors(factors: Sequence[_Operand]) -> _Operand:
    def join_texts(parts: Sequence[tuple[str, float]]) -> str:
        multipliers = " × ".join(text for text, power in parts if power > 0) or "1"
        return " ÷ ".join([multipliers, *(text for text, power in parts if power < 0)])

    parts = [(factor.text, factor.power) for factor in factors if abs(factor.power) == 1]
    if roots := [(factor.text, factor.power) for factor in factors if abs(factor.power) < 1]:
        text = join_texts(roots)
        parts.append((f"sqrt{text}" if text == roots[0][0] and text.startswith("(") else f"sqrt({text})", 1))
    count = sum(factor.operation_count for factor in factors) - 1 + bool(roots)
    return _Operand(join_texts(parts), count, np.exp(np.sum([factor.logarithms for factor in factors], axis=0)))


def _scale_term(term: _Operand, coefficient: float, digits: int) -> _Operand:
    """Multiply by `coefficient`, or divide by its inverse if that is above 1, rounded to `digits` digits."""
    number = float(f"{max(coefficient, 1 / coefficient):.{digits}g}")
    if number == 1:
        return term
    if coefficient > 1:
        text = f"{number:.15g} × {term.text}".replace(" × 1 ÷", " ÷", 1)
        return _Operand(text, term.operation_count + 1, number * term.values)
    return _Operand(f"{term.text} ÷ {number:.15g}", term.operation_count + 1, term.values / number)


def _apply_bounds(candidate: _Operand, min_cost: int, max_cost: int) -> CostFormula:
    costs = np.maximum(np.floor(candidate.values + 1e-9), 1)  # an exact integer may be computed as just below itself
    needs_min, needs_max = bool(costs.min() < min_cost), bool(costs.max() > max_cost)
    text = candidate.text + f", at least {min_cost}" * needs_min + f", at most {max_cost}" * needs_max
    return CostFormula(text, candidate.operation_count + needs_min + needs_max, costs.clip(min_cost, max_cost))
