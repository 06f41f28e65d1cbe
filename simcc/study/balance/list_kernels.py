"""Kernels that buy random lists at given costs, and predict their games with the win model.

A cell is `LIST_COUNT` lists of one army at one budget. `terms` holds each list's share of the win model's logit, by
cell, term and list.
"""

from typing import Any

import numpy as np

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.jit import compile_kernel, inlined
from simcc.engine.rng import compute_splitmix
from simcc.study.prices.evenness import EVEN_LOGIT
from simcc.study.prices.force_sampling import fill_force
from simcc.study.prices.win_model import CONCAVE_COUNT, FEATURE_COUNT

LIST_COUNT = 200  # a strong list is the best of so many
# The first `FEATURE_COUNT` terms are the features, and the next are their product with the matrix of counters.
STRENGTH, VP_SLOPE, POINTS, LEAD, TERM_COUNT = range(2 * FEATURE_COUNT, 2 * FEATURE_COUNT + 5)
EVEN_SHARE, STRONG_EVEN_SHARE, STRONG_SCORE, METRIC_COUNT = range(4)


@compile_kernel
def buy_lists(cells: Any, purchases: Any, costs: Any, coefficients: Any, lists: Any, terms: Any) -> None:
    """Fill the `lists` and `terms` of `cells`."""
    keys, budgets, available, available_counts, max_copies = purchases
    unit_weights, slopes, counters, vp_slopes = coefficients
    for cell in cells:
        units, cell_terms = available[cell, : available_counts[cell]], terms[cell]
        cell_terms[:] = 0
        for index in range(LIST_COUNT):
            force, key = lists[cell, index], compute_splitmix(keys[cell], index)
            size = min(fill_force(key, units, costs, budgets[cell], max_copies, force, 0), len(force))
            force[size:] = NO_UNIT
            for unit in force[:size]:
                cell_terms[POINTS, index] += costs[unit]
                for feature in range(FEATURE_COUNT):
                    cell_terms[feature, index] += unit_weights[unit, feature]
            for feature in range(CONCAVE_COUNT):
                cell_terms[feature, index] = np.log(1 + cell_terms[feature, index])
        for feature in range(FEATURE_COUNT):
            _add_multiple(cell_terms[STRENGTH], cell_terms[feature], slopes[feature])
            _add_multiple(cell_terms[VP_SLOPE], cell_terms[feature], vp_slopes[feature])
            for other in range(FEATURE_COUNT):
                _add_multiple(cell_terms[FEATURE_COUNT + other], cell_terms[feature], counters[feature, other])


@compile_kernel
def predict_games(lists: Any, terms: Any, enemies: Any, vp_rules: Any, scratch: Any, results: Any) -> None:
    """Write the metrics, each cell's strong list, and each unit's total score and count over the lists that hold it."""
    enemy_starts, enemy_cells = enemies
    cell_vp, unspent_vp, vp_logit = vp_rules
    mean_enemies, scores, logits = scratch
    metrics, strong_lists, unit_totals = results
    cell_count = len(terms)
    metrics[:], unit_totals[:] = 0, 0
    for cell in range(cell_count):
        for index in range(LIST_COUNT):
            terms[cell, LEAD, index] = cell_vp[cell] - unspent_vp * terms[cell, POINTS, index]
        for term in range(TERM_COUNT):
            mean_enemies[cell, term, 0] = _compute_mean(terms[cell, term])

    for cell in range(cell_count):
        opponents, own = enemy_cells[enemy_starts[cell] : enemy_starts[cell + 1]], terms[cell]
        scores[:] = 0
        for enemy in opponents:
            mean_enemy, other = mean_enemies[enemy], terms[enemy]
            for index in range(LIST_COUNT):
                scores[index] += _compute_score(_compute_logit(own, index, mean_enemy, 0, vp_logit)) / len(opponents)
            for index in range(LIST_COUNT):
                logits[index] = _compute_evenness(_compute_logit(own, index, other, index, vp_logit))
            metrics[EVEN_SHARE] += _compute_mean(logits) / len(opponents) / cell_count
        strong_lists[cell] = 0
        for index in range(LIST_COUNT):
            if scores[index] > scores[strong_lists[cell]]:
                strong_lists[cell] = index
            _add_to_units(unit_totals, lists[cell, index], scores[index], cell * LIST_COUNT + index + 1)
        metrics[STRONG_SCORE] += scores[strong_lists[cell]] / cell_count

    for cell in range(cell_count):
        opponents = enemy_cells[enemy_starts[cell] : enemy_starts[cell + 1]]
        for enemy in opponents:
            logit = _compute_logit(terms[cell], strong_lists[cell], terms[enemy], strong_lists[enemy], vp_logit)
            metrics[STRONG_EVEN_SHARE] += _compute_evenness(logit) / len(opponents) / cell_count


@inlined
def _compute_logit(a: Any, a_index: int, b: Any, b_index: int, vp_logit: Any) -> Any:
    vp_slope = vp_logit + a[VP_SLOPE, a_index] + b[VP_SLOPE, b_index]
    logit = a[STRENGTH, a_index] - b[STRENGTH, b_index] + (a[LEAD, a_index] - b[LEAD, b_index]) * vp_slope
    for feature in range(FEATURE_COUNT):
        logit += a[FEATURE_COUNT + feature, a_index] * b[feature, b_index]
    return logit


@inlined
def _compute_score(logit: Any) -> Any:
    """The logistic function to within 0.04, in operations that vectorize."""
    return 0.5 + logit / (4 * np.sqrt(1 + logit * logit / 4))


@inlined
def _compute_evenness(logit: Any) -> Any:
    """About the probability that a game is even, given that `logit` has an error of about 4 points in 100."""
    square = (logit / EVEN_LOGIT) ** 2
    return 1 / (1 + square * square)


@inlined
def _add_to_units(unit_totals: Any, force: Any, score: float, list_id: int) -> None:
    """The columns of `unit_totals` are the total score, the list count, and the last `list_id` that was counted."""
    for unit in force:
        if unit == NO_UNIT:
            break
        if unit_totals[unit, 2] != list_id:
            unit_totals[unit, 0] += score
            unit_totals[unit, 1] += 1
            unit_totals[unit, 2] = list_id


@inlined
def _add_multiple(target: Any, source: Any, factor: float) -> None:
    for index in range(LIST_COUNT):
        target[index] += factor * source[index]


@inlined
def _compute_mean(values: Any) -> float:
    first = second = third = fourth = 0.0  # independent sums, since one would wait on each addition
    for index in range(0, LIST_COUNT, 4):
        first, second = first + values[index], second + values[index + 1]
        third, fourth = third + values[index + 2], fourth + values[index + 3]
    return (first + second + third + fourth) / LIST_COUNT
