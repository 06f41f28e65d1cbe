"""One version of a model's function, with the tables that exact odds and sampling build from it."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import is_loaded
from simcc.engine.model import Distribution, Job, OutcomeKind
from simcc.engine.parameters import Choice, Flag, Integer
from simcc.plugins.array_calls import CheckedFunction
from simcc.plugins.dependencies import reject_impure_functions
from simcc.plugins.exact import iterate_solutions, make_endless_error
from simcc.plugins.model_spec import ModelSpec
from simcc.plugins.results import ResultReader
from simcc.plugins.roll_function import Values
from simcc.plugins.roll_graph import build_roll_graph, sample_graph, walk_graph
from simcc.plugins.sampling import ENDLESS_DETAIL, sample_trials

TRIALS_PER_BATCH = 2**16
MIN_KERNEL_TRIALS = 2**21  # of a job; NumPy samples fewer before the kernel could be loaded
ROUNDS_PER_LINK = 32  # building a link of a graph costs about as much as sampling this many rounds in NumPy
TYPICAL_ROUND_COUNT = 8

type Floats = NDArray[np.float64]


class Evaluator:
    def __init__(self, spec: ModelSpec) -> None:
        reject_impure_functions(spec.function)
        self._spec, self._reader = spec, ResultReader(spec)
        self._function = CheckedFunction(spec.function, self._reader.check)
        self._get_graph = lru_cache(maxsize=16)(partial(build_roll_graph, self._function, self._reader))
        self._graph_lock = threading.Lock()
        self._reasons: dict[Values, str] = {}  # the limit that each row is known to be beyond

    def decode_rows(self, rows: Floats) -> list[Values]:
        """Convert the numeric encoding of parameters to the values that the function takes."""
        columns = []
        for parameter, column in zip(self._spec.parameters.values(), rows.T, strict=False):
            if isinstance(parameter, Choice):
                columns.append([parameter.choices[index] for index in column.astype(int).tolist()])
            else:
                column_type = bool if isinstance(parameter, Flag) else int if isinstance(parameter, Integer) else float
                columns.append(column.astype(column_type).tolist())
        return [*zip(*columns, strict=True)] or [()] * len(rows)

    def solve(self, rows: Sequence[Values]) -> Floats:
        means = np.empty((len(rows), len(self._spec.outcomes)))
        for indices, solution in iterate_solutions(self._function, self._reader, rows):
            means[indices] = solution.means
            for position, reason in solution.reasons.items():
                means[indices[position]], self._reasons[rows[indices[position]]] = np.nan, reason
        for index, outcome in enumerate(self._spec.outcomes):
            if outcome.kind is not OutcomeKind.NUMBER:  # rounding can take a sum of probabilities above 1
                means[:, index] = np.minimum(np.maximum(means[:, index], 0), 1)
        return means

    def solve_distributions(self, rows: Sequence[Values], outcome: int, given: int | None) -> list[Distribution | None]:
        distributions: list[Distribution | None] = [None] * len(rows)
        for indices, solution in iterate_solutions(self._function, self._reader, rows):
            for index, distribution in zip(indices, solution.iterate_distributions(outcome, given), strict=True):
                distributions[index] = distribution
            for position, reason in solution.reasons.items():
                distributions[indices[position]], self._reasons[rows[indices[position]]] = None, reason
        return distributions

    def list_reasons(self, rows: Sequence[Values]) -> list[str]:
        """Return the limit that each unsolved row is beyond. One that another process solved is tried again."""
        if unknown_rows := [row for row in rows if row not in self._reasons]:
            self.solve(unknown_rows)
        return [self._reasons.get(row, "too many combinations of carried values") for row in rows]

    def play(self, job: Job) -> Floats:
        outcomes = np.empty((len(job.setup.rows), job.stop - job.start, len(self._spec.outcomes)))
        for cells, trials, values in self._iterate_batches(job, self.decode_rows(job.setup.rows), None):
            outcomes[cells, trials.start - job.start : trials.stop - job.start] = values
        return outcomes

    def accumulate_moments(self, job: Job) -> Floats:
        moments = np.zeros((len(job.setup.rows), len(self._spec.outcomes), 2))
        for cells, _, values in self._iterate_batches(job, self.decode_rows(job.setup.rows), moments):
            moments[cells, :, 0] += np.einsum("cto->co", values)
            moments[cells, :, 1] += np.einsum("cto,cto->co", values, values)
        return moments

    def _iterate_batches(
        self, job: Job, rows: Sequence[Values], moments: Floats | None
    ) -> Iterator[tuple[list[int], range, Floats]]:
        """Yield cells, trials and their outcomes. The cells that the kernel samples go into `moments`, if given."""
        trials, remaining_cells = range(job.start, job.stop), []
        is_kernel_worthwhile = is_loaded(walk_graph) or len(rows) * len(trials) >= MIN_KERNEL_TRIALS
        max_link_count = len(trials) * (TYPICAL_ROUND_COUNT if self._spec.carried else 1) // ROUNDS_PER_LINK
        for cell, row in enumerate(rows):
            with self._graph_lock:
                built = self._get_graph(row, max_link_count) if is_kernel_worthwhile else None
            if built is None:
                remaining_cells.append(cell)
                continue
            (graph, table), records = built, np.zeros((len(trials) if moments is None else 0, 2), np.int32)
            if (counts := sample_graph(graph, job.seed, trials, records)) is None:
                raise make_endless_error(self._function, ENDLESS_DETAIL)
            if moments is None:
                values = np.column_stack([table.take(records[:, 0], axis=0), records[:, 1]])
                yield [cell], trials, values[None, :, : len(self._spec.outcomes)]
            else:
                sums = np.vstack([np.column_stack([counts[:-2] @ table, counts[:-2] @ table**2]), counts[-2:]])
                moments[cell] = sums[: len(self._spec.outcomes)]
        cells_per_batch = max(1, TRIALS_PER_BATCH // len(trials))
        for first_cell in range(0, len(remaining_cells), cells_per_batch):
            cells = remaining_cells[first_cell : first_cell + cells_per_batch]
            for first in range(0, len(trials), TRIALS_PER_BATCH):
                batch = trials[first : first + TRIALS_PER_BATCH]
                yield (
                    cells,
                    batch,
                    sample_trials(self._function, self._reader, [rows[at] for at in cells], job.seed, batch),
                )
