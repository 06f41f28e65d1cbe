"""Expected totals and visits in a sparse absorbing Markov chain."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse
lazy from scipy.sparse import csgraph
lazy from scipy.sparse import linalg as sparse_linalg

MAX_DENSE_SIZE = 150  # up to this, a dense solver is faster than building a sparse matrix
MAX_FACTORIZED_CYCLE_SIZE = 2_000  # a larger strongly connected component may fill its LU factors
MAX_ITERATION_WORK = 2 * 10**9  # multiplications
NEGLIGIBLE_PROBABILITY = 1e-15

type Floats = NDArray[np.float64]


class AbsorbingChain:
    """The transitions among `size` transient states. `exit_probabilities` are each state's chance of absorption.

    A chain with a state that cannot be absorbed gives NaN or meaningless totals: check that absorption sums to 1.
    """

    def __init__(self, sources: Any, targets: Any, probabilities: Floats, exit_probabilities: Floats) -> None:
        self.size, is_loop = len(exit_probabilities), sources == targets
        self._loop_probabilities = np.bincount(sources[is_loop], probabilities[is_loop], self.size)
        sources, targets, probabilities = sources[~is_loop], targets[~is_loop], probabilities[~is_loop]
        # Summed rather than subtracted from 1, so that a state that is rarely left keeps its precision.
        self._leaving_probabilities = exit_probabilities + np.bincount(sources, probabilities, self.size)
        self._moves: Any
        if self.size <= MAX_DENSE_SIZE:
            self._moves = np.bincount(sources * self.size + targets, probabilities, self.size**2).reshape(self.size, -1)
        else:
            self._moves = sparse.csr_array((probabilities, (sources, targets)), (self.size, self.size))

    def compute_totals(self, rewards: Floats) -> Floats:
        """Return the expected sum of `rewards` over all steps, by initial state and column of `rewards`."""
        return self._solve_system(rewards, is_transposed=False)

    def compute_visits(self, start: int) -> Floats:
        """Return the expected number of steps taken from each state."""
        return self._solve_system(np.eye(self.size, 1, -start), is_transposed=True)[:, 0]

    def iterate_occupancies(self, start: int) -> Iterator[Floats]:
        """Yield the probability of being in each state before each step, until absorption is all but certain."""
        occupancy, moves = np.eye(1, self.size, start)[0], self._moves.T
        while occupancy.sum() > NEGLIGIBLE_PROBABILITY:
            yield occupancy
            occupancy = moves @ occupancy + self._loop_probabilities * occupancy

    def _solve_system(self, right_sides: Floats, is_transposed: bool) -> Floats:
        moves = self._moves.T if is_transposed else self._moves
        try:
            if self.size <= MAX_DENSE_SIZE:
                return np.linalg.solve(np.diag(self._leaving_probabilities) - moves, right_sides)
            if self._has_large_cycle and (solution := self._sum_series(moves, right_sides)) is not None:
                return solution
            order, factors = self._factorization
        except np.linalg.LinAlgError, RuntimeError:  # the matrix is singular
            return np.full(right_sides.shape, np.nan)
        solution = np.empty(right_sides.shape)
        solution[order] = factors.solve(right_sides[order], "T" if is_transposed else "N")
        return solution

    def _sum_series(self, moves: Any, right_sides: Floats) -> Floats | None:
        """Sum the Neumann series, or return None as soon as it converges too slowly."""
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = 1 / self._leaving_probabilities[:, None]
            term = scale * right_sides
            total, max_step_count = term.copy(), MAX_ITERATION_WORK // (moves.nnz * right_sides.shape[1])
            for step in range(min(max_step_count, 2_000)):
                term = scale * (moves @ term)
                total += term
                if step % 16 == 0 and (np.abs(term).max(0) <= NEGLIGIBLE_PROBABILITY * np.abs(total).max(0)).all():
                    return total
        return None

    @cached_property
    def _components(self) -> NDArray[np.int32]:
        return csgraph.connected_components(self._moves, connection="strong")[1]

    @property
    def _has_large_cycle(self) -> bool:
        return (
            "_factorization" not in vars(self) and int(np.bincount(self._components).max()) > MAX_FACTORIZED_CYCLE_SIZE
        )

    @cached_property
    def _factorization(self) -> tuple[NDArray[np.intp], Any]:
        # SciPy numbers the components in topological order, in which the matrix is block triangular and hardly fills.
        order, ordering = np.argsort(self._components, stable=True), "COLAMD" if self._has_large_cycle else "NATURAL"
        matrix = (sparse.diags_array(self._leaving_probabilities) - self._moves)[order][:, order].tocsc()
        return order, sparse_linalg.splu(matrix, ordering, diag_pivot_thresh=0, relax=1)  # type: ignore[call-overload]
