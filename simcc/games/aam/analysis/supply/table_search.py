"""Searches for one table of points per rank that serves every operation."""

from dataclasses import replace
from itertools import product

import numpy as np

from simcc.engine.stats.intervals import Floats
from simcc.games.aam.analysis.supply.runner import Proposal
from simcc.games.aam.analysis.supply.search import SETTLED_SHARE, Evaluation, SupplySearch
from simcc.games.aam.campaign.parameters import MAX_POINTS

TABLE_RULE = "points"
DIFFERENCE_POINTS = 8  # the step of the first finite differences
TRUST_RADIUS = 12  # the most that a rank's points change in one step
MAX_STEPS = 5
DISTANCE_PENALTY = 0.001  # the error that is accepted to stay one point nearer the given table


def measure_errors(search: SupplySearch, proposal: Proposal) -> Floats:
    """Return each operation's chance minus its target."""
    chances = search.runner.estimate_chances(proposal)
    for index, chance in enumerate(chances):
        search.evaluations.setdefault((index, proposal), Evaluation(TABLE_RULE, chance, search.runner.trial_count))
    return np.subtract([chance.value for chance in chances], search.constraints.targets)


def improve_table(search: SupplySearch, start: Proposal) -> Proposal:
    """Minimise the errors over increasing tables with the ranks of `start`, by a trust-region Broyden method."""
    given_table, radius = np.array(search.runner.given.table), TRUST_RADIUS

    def compute_loss(tables: Floats, errors: Floats) -> Floats:
        distances = np.linalg.norm(tables - given_table, axis=-1)
        return np.asarray(np.sqrt(np.square(errors).mean(axis=-1)) + DISTANCE_PENALTY * distances)

    def measure_table(table: Floats) -> Floats:
        return measure_errors(search, replace(start, table=tuple(table.tolist())))

    table = np.array(start.table)
    errors = measure_table(table)
    steps = np.diag(np.where(table + DIFFERENCE_POINTS > MAX_POINTS, -DIFFERENCE_POINTS, DIFFERENCE_POINTS))
    jacobian = np.array([(measure_table(table + step) - errors) / step.sum() for step in steps])  # by rank, operation
    for _ in range(MAX_STEPS):
        tables = table + np.array(list(product(range(-radius, radius + 1), repeat=len(table))))
        tables = tables[(np.diff(tables) > 0).all(axis=1) & (tables[:, 0] >= 0) & (tables[:, -1] <= MAX_POINTS)]
        if not len(tables) or np.abs(errors).max() <= SETTLED_SHARE * search.constraints.tolerance:
            break
        candidate = tables[np.argmin(compute_loss(tables, errors + (tables - table) @ jacobian))]
        if not (step := candidate - table).any():
            break
        new_errors = measure_table(candidate)
        jacobian += np.outer(step, new_errors - errors - step @ jacobian) / (step @ step)
        if compute_loss(candidate, new_errors) < compute_loss(table, errors):
            table, errors = candidate, new_errors
        else:
            radius = max(radius // 2, 1)
    return replace(start, table=tuple(table.tolist()))


def find_table(search: SupplySearch, ranked: Proposal) -> Proposal:
    """Return the best table with the given ranks if it is on target. Otherwise alternate tables and ranks."""

    def measure_max_error(proposal: Proposal) -> float:
        return float(np.abs(measure_errors(search, proposal)).max())

    candidates = [improve_table(search, search.runner.given)]
    if measure_max_error(candidates[0]) <= search.constraints.tolerance:
        return candidates[0]
    if ranked != search.runner.given:
        candidates.append(improve_table(search, ranked))
    best = min(candidates, key=measure_max_error)
    if measure_max_error(best) > search.constraints.tolerance and (reranked := search.settle_ranks(best)) != best:
        return min(best, improve_table(search, reranked), key=measure_max_error)
    return best
