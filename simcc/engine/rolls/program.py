"""A procedure encoded as the arrays that the sampler and the exact evaluator interpret."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import inlined
from simcc.engine.rolls.draws import MAX_POOL, MAX_VALUE, SUM
from simcc.engine.rolls.procedure import Procedure
from simcc.engine.rolls.rule_kernels import RuleLoop, is_always_active

NO_INDEX = -1
ARGUMENT_DTYPE = np.dtype([("stat", np.int64), ("constant", np.float64)])  # `constant` applies if `stat` is NO_INDEX
STAGE_DTYPE = np.dtype([(name, np.int64) for name in ("rule", "when", "first_draw", "end_draw")])
DRAW_DTYPE = np.dtype(
    [(name, np.int64) for name in ("kind", "count_rule", "deck", "deck_stat")]
    + [(name, ARGUMENT_DTYPE) for name in ("count", "sides", "target")]
)

Row = NDArray[np.float64]


class Fault(IntEnum):
    """The status that a kernel returns."""

    NONE = 0
    BAD_STATE = 1
    BAD_POOL = 2
    NOT_TERMINATING = 3
    CHAIN_TOO_LARGE = 4


class Program(NamedTuple):
    """The fields `rule`, `when` and `count_rule` are indices into the procedure's rule loops, or NO_INDEX."""

    stages: NDArray[Any]
    draws: NDArray[Any]
    start: Any
    rounds: Any
    opening_count: int
    absorbing: int


@inlined
def read_argument(row: Row, argument: Any) -> Any:
    return argument["constant"] if argument["stat"] == NO_INDEX else row[argument["stat"]]


@inlined
def read_draw_arguments(row: Row, draw: Any) -> tuple[int, int, float]:
    """Return the count, sides and target of `draw` in one cell."""
    count, sides = int(read_argument(row, draw["count"])), int(read_argument(row, draw["sides"]))
    return count, sides, read_argument(row, draw["target"])


@inlined
def is_valid_pool(draw: Any, count: int, sides: int) -> bool:
    return count >= 0 and (draw["kind"] != SUM or count * sides <= MAX_VALUE)


def assemble_program(procedure: Procedure) -> tuple[Program, list[RuleLoop]]:
    """Return the arrays, and the rule loops that they index."""
    loops: list[RuleLoop] = []
    deck_names: list[str] = []
    stages: list[tuple[int, ...]] = []
    draws: list[tuple[Any, ...]] = []

    def encode_argument(argument: Any) -> tuple[int, float]:
        if isinstance(argument, str):
            return procedure.get_stat_index(argument), 0
        return NO_INDEX, 0 if callable(argument) else argument

    def add_loop(rule: Any, when: Any, limit: int, draw_count: int | None = None, is_fast_case: Any = None) -> int:
        is_stage = draw_count is not None
        when = when or is_always_active
        loops.append(
            RuleLoop(rule, when, procedure.stats, draw_count or 0, procedure.absorbing, limit, is_stage, is_fast_case)
        )
        return len(loops) - 1

    for stage in procedure.all_stages:
        rule = add_loop(stage.rule, stage.when, procedure.states, len(stage.draws), stage.is_fast_case)
        when = add_loop(is_always_active, stage.when, 2) if stage.when else NO_INDEX
        stages.append((rule, when, len(draws), len(draws) + len(stage.draws)))
        for draw in stage.draws:
            count_rule = add_loop(draw.count, stage.when, MAX_POOL + 1) if callable(draw.count) else NO_INDEX
            if draw.deck and draw.deck not in deck_names:
                deck_names.append(draw.deck)
            deck = (deck_names.index(draw.deck), procedure.get_stat_index(draw.deck)) if draw.deck else (NO_INDEX,) * 2
            draws.append((draw.kind, count_rule, *deck, *map(encode_argument, (draw.count, draw.sides, draw.target))))
    start, rounds = np.array([encode_argument(procedure.start), encode_argument(procedure.rounds)], ARGUMENT_DTYPE)
    arrays = np.array(stages, STAGE_DTYPE), np.array(draws, DRAW_DTYPE)
    return Program(*arrays, start, rounds, len(procedure.opening), procedure.absorbing), loops
