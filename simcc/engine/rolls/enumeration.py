"""Exact odds of one stage: enumerate the weighted values of its draws, and merge equal states."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_rule, inlined
from simcc.engine.rolls.draws import CHANCE, MAX_VALUE, add_die
from simcc.engine.rolls.program import NO_INDEX, Fault, Program, Row, is_valid_pool, read_draw_arguments
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE, apply_rule


class SparseDistribution(NamedTuple):
    """`probabilities` is indexed by value. The first `size[0]` of `values` are those with a non-zero probability."""

    probabilities: NDArray[np.float64]
    values: NDArray[np.int64]
    size: NDArray[np.int64]


class EnumerationBuffers(NamedTuple):
    """One thread's scratch arrays for exact odds."""

    states: SparseDistribution
    drained: SparseDistribution  # the previous content of `states`, indexed by position
    values: NDArray[np.int64]  # by draw: its `value_counts` possible values
    draw_probabilities: NDArray[np.float64]
    value_counts: NDArray[np.int64]
    cached_arguments: NDArray[np.float64]  # by draw: the count, sides and target that `values` was computed for
    pool: SparseDistribution
    rolls: NDArray[np.int16]  # by draw and combination
    weights: NDArray[np.float64]  # by stage and combination
    first_listed: NDArray[np.int64]  # by stage: the index of the first combination in `rolls`, or NO_INDEX
    next_states: NDArray[np.int16]


def allocate_distribution(value_count: int) -> SparseDistribution:
    return SparseDistribution(np.zeros(value_count), np.zeros(value_count, np.int64), np.zeros(1, np.int64))


def allocate_enumeration_buffers(program: Program, state_count: int, max_value_count: int) -> EnumerationBuffers:
    draw_count, stage_count = len(program.draws), len(program.stages)
    return EnumerationBuffers(
        states=allocate_distribution(state_count),
        drained=allocate_distribution(state_count),
        values=np.zeros((draw_count, max_value_count), np.int64),
        draw_probabilities=np.zeros((draw_count, max_value_count)),
        value_counts=np.zeros(draw_count, np.int64),
        cached_arguments=np.full((draw_count, 3), float(NO_INDEX)),
        pool=allocate_distribution(MAX_VALUE + 1),
        rolls=np.zeros((draw_count + 1, BLOCK_SIZE), np.int16),
        weights=np.zeros((stage_count, BLOCK_SIZE)),
        first_listed=np.full(stage_count, NO_INDEX, np.int64),
        next_states=np.zeros(BLOCK_SIZE, np.int16),
    )


@inlined
def add_probability(distribution: SparseDistribution, value: int, probability: float) -> None:
    if probability > 0:
        if distribution.probabilities[value] == 0:
            distribution.values[distribution.size[0]] = value
            distribution.size[0] += 1
        distribution.probabilities[value] += probability


@inlined
def drain_distribution(
    distribution: SparseDistribution, values: NDArray[np.int64], probabilities: NDArray[np.float64]
) -> int:
    """Move the entries of `distribution` into `values` and `probabilities`, and return their count."""
    size = int(distribution.size[0])
    for index in range(size):
        values[index] = distribution.values[index]
        probabilities[index] = distribution.probabilities[values[index]]
        distribution.probabilities[values[index]] = 0
    distribution.size[0] = 0
    return size


@compile_rule
def compute_draw_distribution(
    kind: int, count: int, sides: int, target: float, buffers: EnumerationBuffers, index: int
) -> None:
    """Store the values and probabilities of draw `index`, convolving one die at a time."""
    values, probabilities, pool = buffers.values[index], buffers.draw_probabilities[index], buffers.pool
    if kind == CHANCE:
        add_probability(pool, 0, 1 - target)
        add_probability(pool, 1, target)
    else:
        add_probability(pool, 0, 1.0)
        for _ in range(count):
            for position in range(drain_distribution(pool, values, probabilities)):
                for face in range(1, sides + 1):
                    value = add_die(kind, int(values[position]), face, int(target))
                    add_probability(pool, value, probabilities[position] / sides)
    buffers.value_counts[index] = drain_distribution(pool, values, probabilities)


@inlined
def evaluate_query(rules: Any, rule_index: int, row: Row, state: int, buffers: EnumerationBuffers) -> int:
    buffers.next_states[0] = state
    apply_rule(rules, rule_index, row, buffers.next_states, buffers.rolls, 1)
    return int(buffers.next_states[0])


@inlined
def count_combinations(
    program: Program, rules: Any, stage_index: int, row: Row, state: int, buffers: EnumerationBuffers
) -> int:
    """Update a stage's draw distributions for `state`. Return the number of combinations, or NO_INDEX if invalid."""
    stage, combination_count = program.stages[stage_index], 1
    for index in range(stage["first_draw"], stage["end_draw"]):
        draw, cached = program.draws[index], buffers.cached_arguments[index]
        count, sides, target = read_draw_arguments(row, draw)
        if draw["count_rule"] != NO_INDEX:
            count = evaluate_query(rules, draw["count_rule"], row, state, buffers)
        if not is_valid_pool(draw, count, sides):
            return NO_INDEX
        if cached[0] != count or cached[1] != sides or cached[2] != target:
            cached[0], cached[1], cached[2] = count, sides, target
            compute_draw_distribution(int(draw["kind"]), count, sides, target, buffers, index)
            buffers.first_listed[stage_index] = NO_INDEX
        combination_count *= int(buffers.value_counts[index])
    return combination_count


@compile_rule
def list_combinations(
    stage: Any, first: int, size: int, buffers: EnumerationBuffers, weights: NDArray[np.float64]
) -> None:
    for position in range(size):
        quotient, weight = first + position, 1.0
        for index in range(stage["first_draw"], stage["end_draw"]):
            quotient, digit = divmod(quotient, buffers.value_counts[index])
            buffers.rolls[index, position] = buffers.values[index, digit]
            weight *= buffers.draw_probabilities[index, digit]
        weights[position] = weight


@compile_rule
def propagate_stage(program: Program, rules: Any, stage_index: int, row: Row, buffers: EnumerationBuffers) -> Fault:
    """Replace `buffers.states` by the distribution of states after one stage."""
    stage, weights, next_states = program.stages[stage_index], buffers.weights[stage_index], buffers.next_states
    for position in range(drain_distribution(buffers.states, buffers.drained.values, buffers.drained.probabilities)):
        state, probability = int(buffers.drained.values[position]), buffers.drained.probabilities[position]
        if state < program.absorbing or (
            stage["when"] != NO_INDEX and not evaluate_query(rules, stage["when"], row, state, buffers)
        ):
            add_probability(buffers.states, state, probability)
            continue
        combination_count = count_combinations(program, rules, stage_index, row, state, buffers)
        if combination_count == NO_INDEX:
            return Fault.BAD_POOL
        for first in range(0, combination_count, BLOCK_SIZE):
            size = min(BLOCK_SIZE, combination_count - first)
            if buffers.first_listed[stage_index] != first:
                list_combinations(stage, first, size, buffers, weights)
                buffers.first_listed[stage_index] = first
            for index in range(size):
                next_states[index] = state
            apply_rule(rules, stage["rule"], row, next_states, buffers.rolls[stage["first_draw"] :], size)
            # Adjacent states are often equal, so each run is summed before it is written to memory.
            run_state, run_weight = next_states[0], 0.0
            for index in range(size + 1):
                if index == size or next_states[index] != run_state:
                    if run_state < 0:
                        return Fault.BAD_STATE
                    add_probability(buffers.states, run_state, probability * run_weight)
                    if index == size:
                        break
                    run_state, run_weight = next_states[index], 0.0
                run_weight += weights[index]
    return Fault.NONE
