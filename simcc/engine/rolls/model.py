"""`RollModel`: exact odds and sampling for a `Procedure`."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import is_loaded
from simcc.engine.errors import UserError
from simcc.engine.model import MAX_ROUNDS, Distribution, Job, Model, OutcomeKind, PreparedInputs, build_distribution
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.rolls.draws import CHANCE, MAX_POOL, MAX_SIDES, MAX_VALUE, SUM
from simcc.engine.rolls.enumeration import allocate_enumeration_buffers
from simcc.engine.rolls.exact import MAX_CHAIN_STATES, allocate_chain, solve_cells, solve_cells_compiled
from simcc.engine.rolls.procedure import UNTIL_ABSORBED, Procedure
from simcc.engine.rolls.program import ARGUMENT_DTYPE, NO_INDEX, Fault, Program, assemble_program, read_argument
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE, RuleLoop
from simcc.engine.rolls.sampler import allocate_sampler_buffers, sample_cells
from simcc.engine.rolls.workload import Workload
from simcc.engine.stats.absorbing_chain import NEGLIGIBLE_PROBABILITY

# Work is measured in applications of a rule.
MAX_INTERPRETED_WORK = 100_000  # below this, Python finishes before the kernels could be loaded
WORK_PER_CALL = 2_000_000  # of the exact kernel
MAX_COMBINATIONS = 10**8  # of one stage's draws; above this, a cell is sampled
DICE_PER_JOB = 2**27
FIRST_ROUND_LIMIT = 64  # of the distribution of rounds; it grows until the rest is negligible

FAULT_MESSAGES = {
    Fault.BAD_STATE: "a rule returned a result outside the range that the model declares",
    Fault.BAD_POOL: f"a pool must hold 0 to {MAX_POOL} dice, with a total of at most {MAX_VALUE:,}",
    Fault.NOT_TERMINATING: f"some trials never end (sampling stops after {MAX_ROUNDS:,} rounds)",
    Fault.CHAIN_TOO_LARGE: f"exact odds are limited to chains of {MAX_CHAIN_STATES:,} states: sample it with --trials",
}
_compilation_lock = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class RollModel(Model):
    """A model made of stages of dice, with exact odds and vectorised sampling.

    Args:
        procedure: The stages and states of a trial.
        read: `read(state)` returns the outcomes of a trial that ends in `state`.
        stats: `stats(cells)` returns each stat of the procedure, as a scalar or an array indexed by cell, and any
            notes. By default, the stats are the parameters of the same names.
        counts_rounds: If true, the last outcome is the number of rounds played, and `read` omits it.
    """

    procedure: Procedure
    read: Callable[[int], Sequence[int]]
    stats: Callable[[ParameterGrid], tuple[Mapping[str, Any], Sequence[str]]] | None = None
    counts_rounds: bool = False
    default_trials: int = 1_000_000

    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        if self.stats:
            stats, notes = self.stats(cells)
        else:
            stats, notes = {name: cells.get_numeric_values(name) for name in self.procedure.stat_types}, ()
        self._validate_stats(stats)
        rows = self.procedure.build_rows(len(cells), stats)
        workload = Workload(self.procedure, rows)
        is_exact = not workload.find_card_cells().all() and max(workload.count_combinations()) <= MAX_COMBINATIONS
        return PreparedInputs(rows, notes=tuple(notes), exact=is_exact)

    def get_trials_per_job(self, setup: PreparedInputs) -> int:
        trial_cost = Workload(self.procedure, setup.rows).estimate_trial_cost()
        return max(BLOCK_SIZE, 1 << (DICE_PER_JOB // trial_cost).bit_length() >> 1)

    def accumulate_moments(self, job: Job) -> NDArray[np.int64]:
        return self._sample_trials(job, np.zeros((0, 0, 2), np.int32))

    def play(self, job: Job) -> NDArray[np.int64]:
        trial_records = np.zeros((len(job.setup.rows), job.stop - job.start, 2), np.int32)
        self._sample_trials(job, trial_records)
        values = self._outcome_table.take(trial_records[..., 0], axis=0)
        return np.concatenate([values, trial_records[..., 1:]], axis=-1) if self.counts_rounds else values

    def solve(self, setup: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        means = np.zeros((len(setup.rows), len(self.outcomes)))
        self._solve_rows(self._program[0], setup.rows, self._outcome_table, means, np.zeros((0, 0, 0)), threads)
        means[Workload(self.procedure, setup.rows).find_card_cells()] = np.nan
        # Rounding can take a sum of many small probabilities above 1.
        upper_bounds = [np.inf if outcome.kind is OutcomeKind.NUMBER else 1 for outcome in self.outcomes]
        return np.minimum(means, upper_bounds, out=means)

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        rows, table = setup.rows, self._outcome_table
        is_given = np.ones(len(table), np.int64) if given is None else table[:, given]
        uses_cards = Workload(self.procedure, rows).find_card_cells()
        if outcome == table.shape[1]:
            return [None if uses_cards[cell] else self._solve_rounds(row, is_given) for cell, row in enumerate(rows)]
        values = np.unique(table[:, outcome])
        indicators, chances = (table[:, [outcome]] == values) * is_given[:, None], np.zeros((len(rows), len(values)))
        self._solve_rows(self._program[0], rows, indicators, chances, np.zeros((0, 0, 0)))
        return [None if uses_cards[cell] else build_distribution(values, row) for cell, row in enumerate(chances)]

    def list_sampling_reasons(self, setup: PreparedInputs) -> list[str]:
        reason = f"trials of over {MAX_ROUNDS:,} rounds"
        if not setup.exact:
            reason = f"over {MAX_COMBINATIONS:,} combinations of rolls"
        uses_cards = Workload(self.procedure, setup.rows).find_card_cells()
        return np.where(uses_cards, "rolls drawn from a deck", reason).tolist()  # type: ignore[no-any-return]

    def _solve_rounds(self, row: NDArray[np.float64], is_given: NDArray[np.int64]) -> Distribution | None:
        """Return the distribution of rounds played, from the probability of absorption after each round."""
        program, is_absorbed = self._program[0], np.arange(len(is_given)) < self.procedure.absorbing
        table = np.column_stack([is_given * is_absorbed, is_given * ~is_absorbed, ~is_absorbed])
        round_limit = int(read_argument(row, program.rounds))
        round_count = FIRST_ROUND_LIMIT if round_limit == UNTIL_ABSORBED else round_limit
        while round_count <= MAX_ROUNDS:
            limited = program._replace(rounds=np.array([(NO_INDEX, round_count)], ARGUMENT_DTYPE)[0])
            history, last = np.zeros((1, round_count, 3)), np.zeros((1, 3))
            self._solve_rows(limited, row[None], table, last, history)
            if round_limit != UNTIL_ABSORBED or last[0, 2] <= NEGLIGIBLE_PROBABILITY:
                chances = np.diff([0, *history[0, :, 0], last[0, :2].sum()])
                return build_distribution(range(round_count + 1), chances * (chances > NEGLIGIBLE_PROBABILITY))
            round_count *= 4
        return None

    def _solve_rows(
        self,
        program: Program,
        rows: NDArray[np.float64],
        outcome_table: NDArray[np.int64],
        means: NDArray[np.float64],
        history: NDArray[np.float64],
        threads: int = 1,
    ) -> None:
        """Run `solve_cells` in batches, in Python if that is faster than loading the kernels."""
        loops, procedure = self._program[1], self.procedure
        workload = Workload(procedure, rows)
        work_per_state, state_count = workload.estimate_work_per_state(), workload.estimate_state_count()
        total_work = work_per_state * state_count * len(rows) + workload.estimate_distribution_work()
        is_compiled = "_compiled_loops" in vars(self) and is_loaded(solve_cells_compiled)
        is_interpreted = total_work < MAX_INTERPRETED_WORK and not is_compiled
        max_value_count = workload.count_max_draw_values()

        def solve_batch(batch: slice) -> None:
            buffers = allocate_enumeration_buffers(program, procedure.states, max_value_count)
            chain = allocate_chain(procedure.states, procedure.rounds == UNTIL_ABSORBED)
            solve, rules = (solve_cells, loops) if is_interpreted else (solve_cells_compiled, self._get_addresses())
            self._check_fault(
                solve(program, rules, rows[batch], outcome_table, buffers, chain, means[batch], history[batch])
            )

        batch_size = max(1, WORK_PER_CALL // work_per_state)
        batches = [slice(start, start + batch_size) for start in range(0, len(rows), batch_size)]
        if len(batches) == 1:
            solve_batch(batches[0])
        else:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(solve_batch, batches))

    @cached_property
    def _program(self) -> tuple[Program, list[RuleLoop]]:
        return assemble_program(self.procedure)

    @cached_property
    def _outcome_table(self) -> NDArray[np.int64]:
        return np.array([self.read(state) for state in range(self.procedure.states)], np.int64)

    @cached_property
    def _compiled_loops(self) -> list[Any]:
        return [loop.compile_loop() for loop in self._program[1]]

    def _get_addresses(self) -> NDArray[np.int64]:
        with _compilation_lock:
            return np.array([loop.address for loop in self._compiled_loops], np.int64)

    def _sample_trials(self, job: Job, trial_records: NDArray[np.int32]) -> NDArray[np.int64]:
        program, rows = self._program[0], job.setup.rows
        moments = np.zeros((len(rows), len(self.outcomes), 2), np.int64)
        buffers = allocate_sampler_buffers(program, self.procedure.states)
        rules, outcomes = self._get_addresses(), self._outcome_table
        self._check_fault(
            sample_cells(program, rules, rows, job.seed, job.start, job.stop, outcomes, buffers, moments, trial_records)
        )
        return moments

    def _check_fault(self, fault: Fault) -> None:
        if fault != Fault.NONE:
            raise UserError(f"{self.name}: {FAULT_MESSAGES[fault]}.")

    def _validate_stats(self, stats: Mapping[str, Any]) -> None:
        """Reject any value that the kernels, which check no bounds, cannot represent."""

        def validate_range(argument: Any, minimum: float, maximum: float, description: str) -> Any:
            is_stat = isinstance(argument, str)
            values = np.asarray(stats[argument] if is_stat else minimum if callable(argument) else argument)
            if not minimum <= values.min() <= values.max() <= maximum:
                name = f" ({argument})" if is_stat else ""
                value = values.max() if values.min() >= minimum else values.min()
                raise UserError(
                    f"{self.name}: {description}{name} must be from {minimum:,} to {maximum:,}, not {value:g}."
                )
            return values

        procedure = self.procedure
        for name, stat_type in procedure.stat_types.items():
            if stat_type is not float:
                validate_range(name, -MAX_VALUE, MAX_VALUE, "a stat")
        validate_range(procedure.states, 1, MAX_VALUE + 1, "the number of states")
        validate_range(procedure.start, 0, procedure.states - 1, "the initial state")
        if procedure.rounds != UNTIL_ABSORBED:
            validate_range(procedure.rounds, 0, MAX_ROUNDS, "the number of rounds")
        for draw in procedure.all_draws:
            counts = validate_range(draw.count, 0, MAX_POOL, "the dice in a pool")
            sides = validate_range(draw.sides, 1, MAX_SIDES, "a die's sides")
            if draw.kind == CHANCE:
                validate_range(draw.target, 0, 1, "a chance")
            else:
                validate_range(draw.target, -MAX_VALUE, MAX_VALUE, "a target")
            if draw.kind == SUM:
                validate_range(counts * sides, 0, MAX_VALUE, "a pool's highest total")
