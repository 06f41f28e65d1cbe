"""Fast sampling of a small model: tabulate its function once, and let one kernel walk the table for every trial.

A node is a roll to make, with a child for each value. A child is a node, or the complement of a result's index.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel, inlined
from simcc.engine.errors import UserError
from simcc.engine.model import MAX_ROUNDS
from simcc.engine.rng import compute_splitmix, u32, u64
from simcc.plugins.array_calls import CheckedFunction
from simcc.plugins.results import ResultReader
from simcc.plugins.roll_function import TooLargeError, Values, clear_values
from simcc.plugins.roll_tables import RollTable
from simcc.plugins.sampling import compute_roll_key, select_word

BLOCK_SIZE = 1_024
GUIDE_BITS = 12  # the leading bits of a word, which nearly always select a value by themselves
GUIDE_SHIFT = 32 - GUIDE_BITS
MAX_TABLE_COUNT = 2_000
COUNTER_COUNT = 4  # of each result, so that an increment does not wait for the one before


class RollGraph(NamedTuple):
    """A node is an index into `links`, at which stand the start of its table in `guides` and then its children."""

    links: NDArray[np.int32]
    guides: NDArray[np.int32]  # by table and leading bits: the child's number from 1, negated if a later one may apply
    thresholds: NDArray[np.int64]  # of all tables
    table_starts: NDArray[np.int64]  # in `thresholds`
    roll_count: int
    result_count: int
    has_rounds: bool


def build_roll_graph(
    function: CheckedFunction, reader: ResultReader, row: Values, max_link_count: int
) -> tuple[RollGraph, NDArray[np.float64]] | None:
    """Return the graph and the outcomes of its results, or None if it is too large or some roll gives an error."""
    links: list[int] = []
    nodes: dict[Values, int] = {}
    queue: list[tuple[int, Values, RollTable]] = []
    tables: dict[RollTable, int] = {}
    endings: dict[Any, int] = {}

    def add_node(values: Values) -> int:
        if values not in nodes:
            table = function.rolls[len(values) - len(row)].get_table(values)
            nodes[values] = len(links)
            queue.append((len(links), values, table))
            links.extend([tables.setdefault(table, len(tables)) << GUIDE_BITS] * (1 + len(table.values)))
            if len(links) > max_link_count or len(tables) > MAX_TABLE_COUNT:
                raise TooLargeError
        return nodes[values]

    def add_child(values: Values) -> int:
        if len(values) < len(function.names):
            return add_node(values)
        result = function.call_checked(values, function.check)
        if reader.is_again(result):
            return add_node(reader.get_next_row(row, result))
        return ~endings.setdefault(result, len(endings))

    try:
        add_node(row)
        for node, values, table in queue:
            kept = clear_values(values, function.released_indices[len(values) - len(row)])
            for position, value in enumerate(table.values, node + 1):
                links[position] = add_child((*kept, value))
    except TooLargeError, UserError:  # an error counts only if a trial draws it
        return None
    graph = RollGraph(
        links=np.array(links, np.int32),
        guides=np.concatenate([*map(build_guide, tables)], dtype=np.int32),
        thresholds=np.concatenate([table.thresholds for table in tables]),
        table_starts=np.cumsum([0, *(len(table.values) for table in tables)]),
        roll_count=len(function.rolls),
        result_count=len(endings),
        has_rounds=bool(reader.carried_indices),
    )
    return graph, reader.build_outcome_table([*endings])


def build_guide(table: RollTable) -> NDArray[np.intp]:
    first_words = np.arange(2**GUIDE_BITS) << GUIDE_SHIFT
    first, last = 1 + np.searchsorted(table.thresholds, [first_words, first_words + 2**GUIDE_SHIFT - 1], "right")
    guide: NDArray[np.intp] = np.where(first == last, first, -first)
    return guide


class WalkBuffers(NamedTuple):
    """By unfinished trial of a block."""

    nodes: NDArray[np.int32]
    offsets: NDArray[np.uint32]  # from the first trial of the block
    word_pairs: NDArray[np.uint64]


@inlined
def advance_trials(graph: RollGraph, buffers: WalkBuffers, roll_index: int, size: int) -> None:
    links, nodes = graph.links, buffers.nodes
    for index in range(size):
        node, word = u32(nodes[index]), select_word(buffers.word_pairs[index], roll_index)
        child = graph.guides[u32(links[node]) + (word >> u64(GUIDE_SHIFT))]
        if child < 0:
            child, start = -child, graph.table_starts[links[node] >> GUIDE_BITS] - 1
            while np.int64(word) >= graph.thresholds[start + child]:
                child += 1
        nodes[index] = links[u32(node + child)]


@inlined
def remove_finished_trials(buffers: WalkBuffers, size: int, round_count: int, counts: Any, records: Any) -> int:
    """Count and record the trials that have a result, and return the number of the others."""
    nodes, offsets, remaining_count = buffers.nodes, buffers.offsets, 0
    for index in range(size):
        if nodes[index] >= 0:
            nodes[u64(remaining_count)], offsets[u64(remaining_count)] = nodes[index], offsets[index]
            remaining_count += 1
        else:
            counts[u32(~nodes[index] * COUNTER_COUNT)] += 1
            if len(records):
                records[offsets[index], 0], records[offsets[index], 1] = ~nodes[index], round_count
    return remaining_count


@compile_kernel
def walk_graph(
    graph: RollGraph, seed: int, start: int, stop: int, buffers: WalkBuffers, counts: Any, trial_records: Any
) -> bool:
    """Add each result's trials to its `COUNTER_COUNT` counts. The sums of rounds and of their squares follow these.

    If `trial_records` is not empty, it receives each trial's result and rounds. Return False if a trial does not end.
    """
    nodes, offsets = buffers.nodes, buffers.offsets
    for first_trial in range(start, stop, BLOCK_SIZE):
        size, round_count = min(BLOCK_SIZE, stop - first_trial), 0
        for index in range(size):
            nodes[index], offsets[index] = 0, index
        while size and round_count < MAX_ROUNDS:
            for roll_index in range(graph.roll_count):
                key = compute_roll_key(seed, round_count, roll_index)
                for index in range(0 if roll_index % 2 else size):
                    buffers.word_pairs[index] = compute_splitmix(key, u64(first_trial) + offsets[index])
                advance_trials(graph, buffers, roll_index, size)
            round_count, remaining_count = round_count + 1, 0
            if graph.has_rounds or len(trial_records):
                records = trial_records[first_trial - start :]
                remaining_count = remove_finished_trials(buffers, size, round_count, counts, records)
            else:
                for index in range(size):
                    counts[u32(~nodes[index] * COUNTER_COUNT + index % COUNTER_COUNT)] += 1
            counts[graph.result_count * COUNTER_COUNT] += (size - remaining_count) * round_count
            counts[(graph.result_count + 1) * COUNTER_COUNT] += (size - remaining_count) * round_count**2
            size = remaining_count
        if size:
            return False
    return True


def sample_graph(graph: RollGraph, seed: int, trials: range, trial_records: NDArray[np.int32]) -> Any:
    """Return each result's trials, then the sums of rounds and of their squares, or None if a trial does not end."""
    buffers = WalkBuffers(np.zeros(BLOCK_SIZE, np.int32), np.zeros(BLOCK_SIZE, u32), np.zeros(BLOCK_SIZE, u64))
    counts = np.zeros((graph.result_count + 2, COUNTER_COUNT), np.int64)
    has_ended = walk_graph(graph, seed, trials.start, trials.stop, buffers, counts.ravel(), trial_records)
    return counts.sum(axis=1) if has_ended else None
