"""The loop that applies one rule to a block of states, in Python or compiled.

This loop is the only code compiled for each model. The sampler and the exact evaluator call it by address, so they
are compiled once for all games.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from simcc.engine.compilation.jit import compile_callback, inlined, register_overload, to_int16
from simcc.engine.compilation.pointers import RULE_LOOP_SIGNATURE, call_address, make_column_reader, make_tuple_reader
from simcc.engine.rolls.procedure import get_field_types

BLOCK_SIZE = 2_048  # trials rolled together: their dice fit the L1 cache
OUT_OF_RANGE = -1


@inlined
def is_always_active(stats: Any, state: int) -> bool:
    return True


@dataclass(frozen=True)
class RuleLoop:
    """Replaces each state by `rule(stats, state, *rolls)`, or by a negative number unless that is in `range(limit)`.

    Where the rule does not apply, a stage keeps the state, and a query (`is_stage` false) gives 0.
    """

    rule: Callable[..., int]
    when: Callable[[Any, int], Any]
    stats_class: type
    draw_count: int
    absorbing: int
    limit: int
    is_stage: bool
    is_fast_case: Callable[[Any], Any] | None = None

    def __call__(self, row: Any, states: Any, rolls: Any, size: int) -> None:
        stats = build_stats(self.stats_class, iter(row.tolist()))
        trials = zip(states[:size].tolist(), *rolls[: self.draw_count, :size].tolist(), strict=True)
        for index, (state, *trial_rolls) in enumerate(trials):
            states[index] = self.evaluate_trial(stats, state, trial_rolls)

    def evaluate_trial(self, stats: Any, state: int, rolls: Sequence[int]) -> int:
        result = state if self.is_stage else 0
        if state >= self.absorbing and self.when(stats, state):
            result = self.rule(stats, state, *rolls)
        return result if 0 <= result < self.limit else OUT_OF_RANGE

    def compile_loop(self) -> Any:
        """Compile the loop as a C function."""
        constants = {
            "RULE": self.rule,
            "WHEN": self.when,
            "HAS_FAST_CASE": self.is_fast_case is not None,
            "IS_FAST_CASE": self.is_fast_case,
            "ABSORBING": self.absorbing,
            "LIMIT": self.limit,
            "IS_STAGE": self.is_stage,
            "read_stats": make_tuple_reader(self.stats_class, get_field_types),
            "read_rolls": make_column_reader(self.draw_count, BLOCK_SIZE),
        }
        loop = FunctionType(run_rule_loop.__code__, globals() | constants)
        return compile_callback(loop, RULE_LOOP_SIGNATURE)


# Placeholders for the constants that `RuleLoop.compile_loop` binds in each copy of `run_rule_loop`.
RULE: Any = None
WHEN: Any = None
IS_FAST_CASE: Any = None
read_stats: Any = None
read_rolls: Any = None
ABSORBING = LIMIT = IS_STAGE = HAS_FAST_CASE = 0


@inlined
def add_roll_dependency(state: int, rolls: tuple[int, ...]) -> int:
    """Return `state` unchanged, since no roll is negative.

    LLVM cannot prove that, so it keeps the loads and the store out of the rule's branches, where only AVX-512 could
    vectorise them.
    """
    for roll in rolls:
        state = to_int16(state | roll >> 15)
    return state


def run_rule_loop(row: Any, states: Any, rolls: Any, size: int) -> None:
    stats = read_stats(row)

    def apply_to_block() -> None:
        for index in range(size):
            state = states[index]
            trial_rolls = read_rolls(rolls, index)
            next_state = state if IS_STAGE else to_int16(0)
            if state >= ABSORBING and WHEN(stats, state):
                result: Any = np.int64(RULE(stats, state, *trial_rolls) + 0)  # + 0 converts enums and booleans
                next_state = to_int16(result if 0 <= result < LIMIT else OUT_OF_RANGE)
            states[index] = add_roll_dependency(next_state, (to_int16(0), *trial_rolls))

    # Each call is inlined, and LLVM removes from the first the branches that the fast case does not take.
    if HAS_FAST_CASE and IS_FAST_CASE(stats):
        apply_to_block()
    else:
        apply_to_block()


def build_stats(stats_class: type, values: Iterator[float]) -> Any:
    """Build the NamedTuple from a row's values, as `make_tuple_reader` does in compiled code."""

    def read_field(field_type: type) -> Any:
        if hasattr(field_type, "_fields"):
            return build_stats(field_type, values)
        return list(values) if field_type is list else field_type(next(values))

    return stats_class(*map(read_field, get_field_types(stats_class).values()))


def apply_rule(rules: Any, index: int, row: Any, states: Any, rolls: Any, size: int) -> None:
    """Run `rules[index]`. `rules` holds `RuleLoop` objects in Python, and their compiled addresses in a kernel."""
    rules[index](row, states, rolls, size)


register_overload(
    apply_rule,
    lambda rules, index, row, states, rolls, size: (
        lambda rules, index, row, states, rolls, size: call_address(rules[index], row, states, rolls, size)
    ),
)
