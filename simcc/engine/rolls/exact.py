"""Exact odds of a whole procedure: a fixed number of rounds, or an absorbing Markov chain."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel, compile_rule
from simcc.engine.rolls.enumeration import (
    EnumerationBuffers,
    SparseDistribution,
    add_probability,
    drain_distribution,
    propagate_stage,
)
from simcc.engine.rolls.procedure import UNTIL_ABSORBED
from simcc.engine.rolls.program import NO_INDEX, Fault, Program, Row, read_argument

MAX_CHAIN_STATES = 1_500  # reachable states between rounds


class MarkovChain(NamedTuple):
    """Node 0 is the source. The other nodes are states, numbered in order of discovery."""

    transitions: NDArray[np.float64]  # probabilities by source and destination node
    rounds: NDArray[np.float64]  # by source node: the mean number of rounds that a transition takes
    node_states: NDArray[np.int64]
    state_nodes: NDArray[np.int64]


def allocate_chain(state_count: int, is_needed: bool) -> MarkovChain:
    node_count = min(state_count, MAX_CHAIN_STATES) + 1 if is_needed else 0
    return MarkovChain(
        np.zeros((node_count, node_count)),
        np.zeros(node_count),
        np.zeros(node_count, np.int64),
        np.full(state_count, NO_INDEX, np.int64),
    )


@compile_rule
def propagate_stages(
    program: Program, rules: Any, first: int, end: int, row: Row, buffers: EnumerationBuffers
) -> Fault:
    for stage_index in range(first, end):
        fault = propagate_stage(program, rules, stage_index, row, buffers)
        if fault != Fault.NONE:
            return fault
    return Fault.NONE


@compile_rule
def eliminate_transient_nodes(chain: MarkovChain, node_count: int) -> None:
    """Eliminate each transient node in turn, until node 0 has transitions to absorbing nodes only.

    This is the Grassmann–Taksar–Heyman method. It never subtracts, so tiny probabilities keep their precision.
    """
    for node in range(node_count - 1, 0, -1):
        outgoing = chain.transitions[node]
        outgoing[node] = 0
        exit_probability = 0.0
        for destination in range(node_count):
            exit_probability += outgoing[destination]
        if exit_probability == 0:
            continue
        for source in range(node):
            transitions = chain.transitions[source]
            if transitions[node] > 0:
                visit_count, transitions[node] = transitions[node] / exit_probability, 0
                chain.rounds[source] += visit_count * chain.rounds[node]
                for destination in range(node_count):
                    transitions[destination] += visit_count * outgoing[destination]


@compile_rule
def solve_absorbing_chain(
    program: Program, rules: Any, row: Row, buffers: EnumerationBuffers, chain: MarkovChain
) -> Fault:
    """Store the absorption probabilities in `buffers.states`, and the mean number of rounds in `chain.rounds[0]`."""
    node_count, node, drained = 1, 0, buffers.drained
    while node < node_count:
        if node > 0 and chain.node_states[node] >= program.absorbing:
            add_probability(buffers.states, chain.node_states[node], 1.0)
            fault = propagate_stages(program, rules, program.opening_count, len(program.stages), row, buffers)
            if fault != Fault.NONE:
                return fault
        chain.rounds[node] = node > 0
        for position in range(drain_distribution(buffers.states, drained.values, drained.probabilities)):
            state = drained.values[position]
            if chain.state_nodes[state] == NO_INDEX:
                if node_count == len(chain.node_states):
                    return Fault.CHAIN_TOO_LARGE
                chain.state_nodes[state], chain.node_states[node_count] = node_count, state
                node_count += 1
            chain.transitions[node, chain.state_nodes[state]] = drained.probabilities[position]
        node += 1
    eliminate_transient_nodes(chain, node_count)
    for node in range(1, node_count):
        state = chain.node_states[node]
        if chain.transitions[0, node] > 0 and state >= program.absorbing:
            return Fault.NOT_TERMINATING
        add_probability(buffers.states, state, chain.transitions[0, node])
        chain.state_nodes[state] = NO_INDEX
    for node in range(node_count):
        for destination in range(node_count):
            chain.transitions[node, destination] = 0
    return Fault.NONE


@compile_rule
def add_mean_outcomes(states: SparseDistribution, outcome_table: NDArray[np.int64], means: NDArray[np.float64]) -> None:
    for state in states.values[: states.size[0]]:
        for outcome in range(outcome_table.shape[1]):
            means[outcome] += states.probabilities[state] * outcome_table[state, outcome]


def solve_cells(
    program: Program,
    rules: Any,
    rows: NDArray[np.float64],
    outcome_table: NDArray[np.int64],
    buffers: EnumerationBuffers,
    chain: MarkovChain,
    means: NDArray[np.float64],
    history: NDArray[np.float64],
) -> Fault:
    """Add each cell's mean outcomes to `means`. A column beyond those of `outcome_table` is the number of rounds.

    If `history` is not empty, it receives the mean outcomes by cell and number of rounds played, from 0.
    """
    for cell in range(len(rows)):
        row, states, drained = rows[cell], buffers.states, buffers.drained
        add_probability(states, int(read_argument(row, program.start)), 1.0)
        fault = propagate_stages(program, rules, 0, program.opening_count, row, buffers)
        rounds, mean_rounds = int(read_argument(row, program.rounds)), 0.0
        if rounds == UNTIL_ABSORBED and fault == Fault.NONE:
            fault = solve_absorbing_chain(program, rules, row, buffers, chain)
            mean_rounds = chain.rounds[0]
        for round_index in range(rounds):
            if fault == Fault.NONE:
                if len(history):
                    add_mean_outcomes(states, outcome_table, history[cell, round_index])
                for state in states.values[: states.size[0]]:
                    mean_rounds += states.probabilities[state] if state >= program.absorbing else 0.0
                fault = propagate_stages(program, rules, program.opening_count, len(program.stages), row, buffers)
        if fault != Fault.NONE:
            return fault
        add_mean_outcomes(states, outcome_table, means[cell])
        drain_distribution(states, drained.values, drained.probabilities)
        if means.shape[1] > outcome_table.shape[1]:
            means[cell, -1] = mean_rounds
    return Fault.NONE


solve_cells_compiled = compile_kernel(solve_cells)
