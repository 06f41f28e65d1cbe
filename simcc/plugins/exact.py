"""Exact odds of a user's model: one round, or the absorbing Markov chain of its carried values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import MAX_ROUNDS, Distribution, build_distribution
from simcc.engine.source_errors import make_function_error
from simcc.engine.stats.absorbing_chain import NEGLIGIBLE_PROBABILITY, AbsorbingChain
from simcc.plugins.array_calls import CheckedFunction
from simcc.plugins.results import ResultReader
from simcc.plugins.roll_function import Values, make_getter
from simcc.plugins.tabulation import MAX_CALL_COUNT, Tabulation

MAX_STATE_COUNT = 250_000
MAX_TRANSITION_COUNT = 10**7
FIRST_CHECKPOINT, CHECKPOINT_FACTOR = 256, 8  # state counts at which the unexplored states may be negligible
STATES_PER_STEP = 4_096
ROWS_PER_BATCH = 16_384
ENDING = -1

type Floats = NDArray[np.float64]


def make_endless_error(function: CheckedFunction, detail: str) -> UserError:
    return make_function_error(function.function.__code__, f"some trials never end: {detail}.")


class RoundSolution:
    """`means` are by row and outcome. `reasons` has the limit that each unsolved row is beyond."""

    def __init__(self, function: CheckedFunction, reader: ResultReader, rows: Sequence[Values]) -> None:
        tabulation = Tabulation(function)
        tabulation.add_rows(rows)
        self._rows, self._results, self._probabilities = tabulation.get_entries()
        self._outcomes = reader.build_outcome_table(tabulation.results)
        self.means = sum_by_row(self._rows, self._results, self._probabilities, self._outcomes, len(rows))
        self.reasons = tabulation.skipped_rows

    def iterate_distributions(self, outcome: int, given: int | None) -> Iterator[Distribution]:
        order = np.argsort(self._rows)
        for entries in np.split(order, np.searchsorted(self._rows[order], range(1, len(self.means)))):
            outcomes = self._outcomes[self._results[entries]]
            weights = self._probabilities[entries] * (1 if given is None else outcomes[:, given])
            yield build_distribution(outcomes[:, outcome], weights)


def sum_by_row(
    rows: NDArray[np.int32], results: NDArray[np.int32], weights: Floats, table: Floats, size: int
) -> Floats:
    return np.stack([np.bincount(rows, weights * column[results], size) for column in table.T], axis=1, dtype=float)


class ChainSolution:
    """As `RoundSolution`, for rows that differ in carried values alone, and so share their states.

    States are explored breadth first, from the smallest rows up, so that a row beyond a limit costs no other its
    exact odds. A row is solved once it reaches the unexplored states with a negligible probability.
    """

    def __init__(self, function: CheckedFunction, reader: ResultReader, rows: Sequence[Values]) -> None:
        self._function, self._reader = function, reader
        self._tabulation = Tabulation(function, MAX_CALL_COUNT)
        self._states: list[Values] = []
        self._state_indices: dict[Values, int] = {}
        self._result_targets: list[int] = []  # by result: the next state, or ENDING
        self._explored_count, self._checkpoint, self._limit = 0, FIRST_CHECKPOINT, ""
        ordered = sorted(rows, key=lambda row: sum(abs(value) for value in row if not isinstance(value, str)))
        stop = 0
        while stop < len(rows) and not self._limit:
            stop += 1 + stop // 2
            self._explore_states([*map(self._add_state, ordered[:stop])])
        self._starts = [*map(self._add_state, rows)]
        totals = self._compute_totals()[self._starts]
        self.means = totals[:, :-1]
        self.reasons = dict.fromkeys(np.flatnonzero(totals[:, -1] > NEGLIGIBLE_PROBABILITY).tolist(), self._limit)

    def _add_state(self, row: Values) -> int:
        if (index := self._state_indices.setdefault(row, len(self._states))) == len(self._states):
            self._states.append(row)
        return index

    def _explore_states(self, starts: list[int]) -> None:
        tabulation, reader, states = self._tabulation, self._reader, self._states
        while self._explored_count < len(states) and not self._limit:
            if self._explored_count >= self._checkpoint:
                self._checkpoint = self._explored_count * CHECKPOINT_FACTOR
                if self._compute_totals()[starts, -1].max() <= NEGLIGIBLE_PROBABILITY:
                    return
            rows = states[self._explored_count : self._explored_count + STATES_PER_STEP]
            tabulation.add_rows(rows, self._explored_count)
            self._explored_count += len(rows)
            for result in tabulation.results[len(self._result_targets) :]:
                is_again = reader.is_again(result)
                self._result_targets.append(
                    self._add_state(reader.get_next_row(rows[0], result)) if is_again else ENDING
                )
            if tabulation.skipped_rows:
                self._limit = next(iter(tabulation.skipped_rows.values()))
            elif len(states) > MAX_STATE_COUNT:
                self._limit = f"over {MAX_STATE_COUNT:,} combinations of carried values"
            elif len(tabulation.rows) > MAX_TRANSITION_COUNT:
                self._limit = f"over {MAX_TRANSITION_COUNT:,} transitions between combinations of carried values"

    def _compute_totals(self) -> Floats:
        """Return by state: the mean outcomes, the mean rounds, and the probability of reaching an unexplored state."""
        size, (sources, results, probabilities) = len(self._states), self._tabulation.get_entries()
        is_unexplored = np.arange(size) >= self._explored_count
        is_unexplored[[*self._tabulation.skipped_rows]] = True
        targets, is_known = np.array(self._result_targets, np.int32)[results], ~is_unexplored[sources]
        is_ending, is_move = is_known & (targets == ENDING), is_known & (targets != ENDING)
        self._endings = sources[is_ending], results[is_ending], probabilities[is_ending]
        self._outcomes = self._reader.build_outcome_table(self._tabulation.results)
        self._exits = np.bincount(sources[is_ending], probabilities[is_ending], size) + is_unexplored
        self._chain = AbsorbingChain(sources[is_move], targets[is_move], probabilities[is_move], self._exits)
        self._rewards = sum_by_row(*self._endings, self._outcomes, size)
        totals = self._chain.compute_totals(np.column_stack([self._rewards, np.ones(size), is_unexplored, self._exits]))
        if not (totals[:, -1] > 0.5).all():
            raise make_endless_error(self._function, 'from some carried values, every roll gives "again"')
        return totals[:, :-1]

    def iterate_distributions(self, outcome: int, given: int | None) -> Iterator[Distribution]:
        sources, results, probabilities = self._endings
        for row, start in enumerate(self._starts):
            if row in self.reasons:
                yield build_distribution([], [])
            elif outcome < self._outcomes.shape[1]:
                weights = self._chain.compute_visits(start)[sources] * probabilities
                weights *= 1 if given is None else self._outcomes[results, given]
                yield build_distribution(self._outcomes[results, outcome], weights)
            else:
                exits = self._exits if given is None else self._rewards[:, given]
                occupancies = self._chain.iterate_occupancies(start)
                chances = [occupancy @ exits for occupancy in islice(occupancies, MAX_ROUNDS)]
                if next(occupancies, None) is not None:
                    self.reasons[row] = f"trials of over {MAX_ROUNDS:,} rounds"
                yield build_distribution(np.arange(len(chances)) + 1, chances)


def iterate_solutions(
    function: CheckedFunction, reader: ResultReader, rows: Sequence[Values]
) -> Iterator[tuple[Sequence[int], RoundSolution | ChainSolution]]:
    """Yield the indices of some `rows` and their solution, until all are covered."""
    if not reader.carried_indices:
        for first in range(0, len(rows), ROWS_PER_BATCH):
            batch = rows[first : first + ROWS_PER_BATCH]
            yield range(first, first + len(batch)), RoundSolution(function, reader, batch)
        return
    get_key = make_getter([index for index in range(len(rows[0])) if index not in reader.carried_indices])
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        groups[get_key(row)].append(index)
    for indices in groups.values():
        yield indices, ChainSolution(function, reader, [rows[index] for index in indices])
