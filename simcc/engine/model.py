"""The model contract: a named question with typed parameters and named outcomes."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simcc.engine.errors import UserError
from simcc.engine.frames import Frame
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Parameter

if TYPE_CHECKING:  # it imports Numba
    from simcc.engine.battle.weights import WeightSet

MAX_ROUNDS = 100_000  # of one trial


class OutcomeKind(Enum):
    CATEGORY = "category"  # a model's categories exclude each other, and their chances sum to 1
    FLAG = "flag"
    NUMBER = "number"  # a number in each trial, reported as its mean


@dataclass(frozen=True)
class Outcome:
    name: str
    doc: str
    kind: OutcomeKind = OutcomeKind.CATEGORY


@dataclass(frozen=True)
class PreparedInputs:
    """A kernel's inputs: an entry of `rows` for each cell, and shared `tables`. No file is read after this."""

    rows: NDArray[Any]
    tables: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # caveats: estimated stats, rules that are not modelled
    exact: bool = False  # whether `Model.solve` supports some of these cells
    extra_outcomes: tuple[Outcome, ...] = ()  # after the model's own, such as each named unit's kills

    def select_cells(self, rows: slice | NDArray[np.intp]) -> PreparedInputs:
        return replace(self, rows=self.rows[rows])


class Distribution(NamedTuple):
    """Distinct `values` in ascending order, and their positive `weights`: probabilities, or counts of trials."""

    values: NDArray[np.float64]
    weights: NDArray[np.float64]


def build_distribution(values: ArrayLike, weights: ArrayLike) -> Distribution:
    """Sum `weights` by value. Values that differ by rounding alone, as 0.1 + 0.2 and 0.3 do, are one value."""
    distinct, indices = np.unique(np.asarray(values, float), return_inverse=True)
    rounded = [value if value.is_integer() else round(float(f"{value:.12g}"), 14) for value in distinct.tolist()]
    distinct, merged_indices = np.unique(np.add(rounded, 0.0), return_inverse=True)
    totals = np.bincount(merged_indices[indices], np.asarray(weights, float), len(distinct)).astype(float)
    return Distribution(distinct[totals > 0], totals[totals > 0])


@dataclass(frozen=True)
class Job:
    """A unit of work: trials `start` to `stop` of some cells."""

    model: str
    setup: PreparedInputs
    seed: int
    start: int
    stop: int
    user_model: Model | None = None  # serialized with the job, since a worker cannot look it up


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A trial's outcomes depend on its cell, the seed and its number alone, so work can be split in any way."""

    name: str
    doc: str
    parameters: tuple[Parameter, ...]
    outcomes: tuple[Outcome, ...]
    example: str  # parameters as typed on the command line
    default_trials: int = 10_000
    trials_per_job: int = 1_024  # about 0.05 s of work, over all of a job's cells
    digest: str = ""  # of a user-defined model's code; empty for built-in models
    player_weights: WeightSet | None = None  # the weights that `simcc tune` tunes
    sides: tuple[str, str] = ("a", "b")  # the prefixes of the players' parameters
    outcome_dtype: type[Any] = np.int64  # of sums over trials; np.float64 if an outcome may be fractional

    @abstractmethod
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        """Validate `cells`, and convert names and files to arrays."""

    @abstractmethod
    def play(self, job: Job) -> NDArray[np.integer[Any]]:
        """Each trial's outcomes, by cell, trial and outcome."""

    def get_player_weights(self) -> WeightSet:
        if self.player_weights is None:
            raise UserError(f"{self.name} has no players with weights, so it has no skill levels and nothing to tune.")
        return self.player_weights

    def get_default_trials(self, setup: PreparedInputs) -> int:
        """The trials for each cell, if the user gives neither a count nor a precision."""
        return self.default_trials

    def get_trials_per_job(self, setup: PreparedInputs) -> int:
        """The trials to put in one job, over all of its cells."""
        return self.trials_per_job

    def accumulate_moments(self, job: Job) -> NDArray[np.int64]:
        """Sums over the trials, indexed by cell, outcome and moment: 0 for the sum, 1 for the sum of squares."""
        values = self.play(job).astype(np.int64)
        return np.stack([values.sum(axis=1), np.square(values).sum(axis=1)], axis=-1)

    def solve(self, setup: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        """Exact chances and means, by cell and outcome. Called only if `setup.exact`.

        A cell that has no exact form is all NaN, and is then sampled.
        """
        raise NotImplementedError(f"{self.name} has no exact form.")

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        """For each cell, P(value and `given`) of a number, or None to sample it. Called only if `setup.exact`.

        `outcome` and `given` are indices of outcomes. `given` is a category or a flag, or None for all trials.
        """
        return [None] * len(setup.rows)

    def list_sampling_reasons(self, setup: PreparedInputs) -> list[str]:
        """For each of these cells, which were not solved, the words that follow "it has", or "" to say nothing."""
        return [""] * len(setup.rows)

    def replay(self, cells: ParameterGrid, seed: int, trial: int) -> Replay | None:
        """One trial of one cell as the same kernel played it, or None if the model has no event log."""
        return None


@dataclass(frozen=True)
class Track:
    """The path of one unit, as hex indices. Side 0 is a, and side 1 is b."""

    name: str
    side: int
    hexes: tuple[int, ...]
    survived: bool


@dataclass(frozen=True)
class Replay:
    lines: tuple[str, ...]
    board: Any = None  # a simcc.engine.board.Board, if the trial was played on one
    tracks: tuple[Track, ...] = ()
    shots: tuple[tuple[int, int, int], ...] = ()  # side, from hex, to hex
    notes: tuple[str, ...] = ()
    battles: tuple[Replay, ...] = ()  # of a trial that holds several
    frames: tuple[Frame, ...] = field(default=(), repr=False)  # one for each line, or none

    def _repr_html_(self) -> str:
        """A notebook calls this to display the replay. The viewer is referenced by name, as a `Game`'s plots are."""
        return str(pkgutil.resolve_name("simcc.show.viewer:render_notebook_output")(self))

    def __str__(self) -> str:
        return "\n".join(self.lines)
