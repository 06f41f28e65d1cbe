"""Sampling: roll the dice of a block of trials at once, and apply each rule to the whole block."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel, compile_rule, inlined, to_int16
from simcc.engine.dtypes import allocate_aligned
from simcc.engine.model import MAX_ROUNDS
from simcc.engine.rng import STREAM_WORDS, Stream, compute_stream_key, seed_stream
from simcc.engine.rolls.draws import CHANCE, SUCCESSES
from simcc.engine.rolls.procedure import UNTIL_ABSORBED
from simcc.engine.rolls.program import NO_INDEX, Fault, Program, Row, is_valid_pool, read_argument, read_draw_arguments
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE, apply_rule
from simcc.engine.rolls.vector_dice import (
    DECK_SIZE,
    LANE_COUNT,
    Rolls,
    add_dice,
    draw_cards,
    reset_decks,
    roll_chance,
    roll_dice,
    seed_lanes,
)

MAX_VECTOR_COUNTED_STATES = 32  # up to this, one vector pass per state is faster than one scalar pass
DICE_STREAMS, DECK_STREAMS = range(2)  # the two families of streams


class SamplerBuffers(NamedTuple):
    """One thread's scratch arrays for sampling."""

    states: Rolls
    rolls: Rolls  # by draw and trial
    dice: Rolls
    counts: Rolls
    words: Stream
    lanes: Stream  # by draw: separate streams keep the random numbers of variants aligned
    is_seeded: NDArray[np.bool_]
    cached_arguments: NDArray[np.float64]  # by draw: the count, sides and target of reusable values in `rolls`
    rounds: NDArray[np.int32]
    histogram: NDArray[np.int64]
    cards: NDArray[np.int8]
    remaining_card_counts: NDArray[np.int8]
    deck_streams: Stream


def allocate_sampler_buffers(program: Program, state_count: int) -> SamplerBuffers:
    draw_count, deck_count = len(program.draws), int(program.draws["deck"].max(initial=NO_INDEX)) + 1
    block_arrays = allocate_aligned((draw_count + 4, BLOCK_SIZE), np.int16)
    return SamplerBuffers(
        states=block_arrays[0],
        dice=block_arrays[1],
        counts=block_arrays[2],
        rolls=block_arrays[3:],
        words=allocate_aligned((BLOCK_SIZE,), np.uint32),
        lanes=allocate_aligned((draw_count, STREAM_WORDS * LANE_COUNT), np.uint32),
        is_seeded=np.zeros(draw_count, np.bool_),
        cached_arguments=np.zeros((draw_count, 3)),
        rounds=np.zeros(BLOCK_SIZE, np.int32),
        histogram=np.zeros(state_count, np.int64),
        cards=np.empty((deck_count, BLOCK_SIZE, DECK_SIZE), np.int8),
        remaining_card_counts=np.empty((deck_count, BLOCK_SIZE), np.int8),
        deck_streams=np.zeros((deck_count, STREAM_WORDS), np.uint32),
    )


@inlined
def fill_array(array: NDArray[Any], value: Any) -> None:
    for index in range(len(array)):
        array[index] = value


@inlined
def find_min_max(array: Rolls) -> tuple[int, int]:
    minimum = maximum = array[0]
    for index in range(len(array)):
        minimum, maximum = min(minimum, array[index]), max(maximum, array[index])
    return minimum, maximum


@inlined
def get_active_deck(draw: Any, row: Row) -> int:
    return int(draw["deck"]) if draw["deck"] != NO_INDEX and row[draw["deck_stat"]] else NO_INDEX


@inlined
def evaluate_query(rules: Any, rule_index: int, row: Row, buffers: SamplerBuffers) -> tuple[int, int]:
    """Store a query's result for each trial in `buffers.counts`, and return the minimum and maximum."""
    for trial in range(BLOCK_SIZE):
        buffers.counts[trial] = buffers.states[trial]
    apply_rule(rules, rule_index, row, buffers.counts, buffers.rolls, BLOCK_SIZE)
    return find_min_max(buffers.counts)


@inlined
def roll_draw(
    program: Program, rules: Any, index: int, row: Row, buffers: SamplerBuffers, key: np.uint64, is_single_roll: bool
) -> bool:
    """Fill `buffers.rolls[index]`. Return False if a pool is out of range."""
    draw, cached = program.draws[index], buffers.cached_arguments[index]
    rolls, lanes = buffers.rolls[index], buffers.lanes[index]
    count, sides, target = read_draw_arguments(row, draw)
    if draw["count_rule"] != NO_INDEX:
        minimum, count = evaluate_query(rules, draw["count_rule"], row, buffers)
        if minimum < 0 or not is_valid_pool(draw, count, sides):
            return False
    elif is_single_roll and cached[0] == count and cached[1] == sides and cached[2] == target:
        return True  # the previous cell rolled the same dice
    cached[0], cached[1], cached[2] = count if is_single_roll else NO_INDEX, sides, target
    if not buffers.is_seeded[index]:
        seed_lanes(lanes, key)
        buffers.is_seeded[index] = True
    if draw["kind"] == CHANCE:
        roll_chance(lanes, buffers.words, rolls, target)
        return True
    rolled_count = 0
    if count > 0 and draw["count_rule"] == NO_INDEX and draw["kind"] != SUCCESSES:
        roll_dice(lanes, buffers.words, rolls, sides)  # for these kinds, the first die is the accumulated value
        rolled_count = 1
    else:
        fill_array(rolls, 0)
    counts = buffers.counts[: BLOCK_SIZE * (draw["count_rule"] != NO_INDEX)]
    for die in range(rolled_count, count):
        roll_dice(lanes, buffers.words, buffers.dice, sides)
        add_dice(draw["kind"], rolls, buffers.dice, counts, die, int(target))
    return True


@compile_rule
def sample_stage(
    program: Program,
    rules: Any,
    stage: Any,
    row: Row,
    buffers: SamplerBuffers,
    seed: int,
    block: int,
    is_single_roll: bool,
) -> bool:
    if stage["when"] != NO_INDEX and evaluate_query(rules, stage["when"], row, buffers)[1] == 0:
        return True
    for index in range(stage["first_draw"], stage["end_draw"]):
        draw = program.draws[index]
        deck = get_active_deck(draw, row)
        if deck != NO_INDEX:
            if stage["when"] != NO_INDEX:
                evaluate_query(rules, stage["when"], row, buffers)
            else:
                for trial in range(BLOCK_SIZE):
                    buffers.counts[trial] = buffers.states[trial] >= program.absorbing
            stream, cards, counts = buffers.deck_streams[deck], buffers.cards[deck], buffers.remaining_card_counts[deck]
            draw_cards(stream, cards, counts, draw["kind"], buffers.rolls[index], buffers.counts)
            buffers.cached_arguments[index, 0] = NO_INDEX
        elif not roll_draw(
            program, rules, index, row, buffers, compute_stream_key(seed, block, DICE_STREAMS, index), is_single_roll
        ):
            return False
    apply_rule(rules, stage["rule"], row, buffers.states, buffers.rolls[stage["first_draw"] :], BLOCK_SIZE)
    return True


@inlined
def count_round(buffers: SamplerBuffers, absorbing: int) -> bool:
    """Increment the round count of each trial that is not absorbed. Return False if there is none."""
    if find_min_max(buffers.states)[1] < absorbing:
        return False
    for trial in range(BLOCK_SIZE):
        buffers.rounds[trial] += buffers.states[trial] >= absorbing
    return True


@inlined
def sample_block(
    program: Program, rules: Any, row: Row, buffers: SamplerBuffers, seed: int, block: int, counts_rounds: bool
) -> Fault:
    """Store the final state of each trial of `block` in `buffers.states`."""
    fill_array(buffers.states, int(read_argument(row, program.start)))
    for index in range(len(program.draws)):
        buffers.is_seeded[index] = False
        deck = get_active_deck(program.draws[index], row)
        if deck != NO_INDEX:
            reset_decks(buffers.cards[deck], buffers.remaining_card_counts[deck])
            seed_stream(buffers.deck_streams[deck], seed, block, DECK_STREAMS, deck)
    rounds = int(read_argument(row, program.rounds))
    if counts_rounds:
        fill_array(buffers.rounds, 0)
    for round_index in range(-1, MAX_ROUNDS if rounds == UNTIL_ABSORBED else rounds):
        is_opening = round_index < 0
        if not is_opening and (counts_rounds or rounds != 1) and not count_round(buffers, program.absorbing):
            break
        for stage in program.stages[: program.opening_count] if is_opening else program.stages[program.opening_count :]:
            if not sample_stage(program, rules, stage, row, buffers, seed, block, is_opening or rounds == 1):
                return Fault.BAD_STATE if find_min_max(buffers.states)[0] < 0 else Fault.BAD_POOL
    minimum, maximum = find_min_max(buffers.states)
    if minimum < 0:
        return Fault.BAD_STATE
    return Fault.NOT_TERMINATING if rounds == UNTIL_ABSORBED and maximum >= program.absorbing else Fault.NONE


@compile_rule
def accumulate_trials(
    states: Rolls, histogram: NDArray[np.int64], outcome_table: NDArray[np.int64], moments: NDArray[np.int64]
) -> None:
    minimum, maximum = find_min_max(states)
    is_narrow = maximum - minimum < MAX_VECTOR_COUNTED_STATES
    if not is_narrow:
        fill_array(histogram[minimum : maximum + 1], 0)
        for state in states:
            histogram[state] += 1
    for state in range(minimum, maximum + 1):
        count = histogram[state]
        if is_narrow:
            expected, match_count = to_int16(state), to_int16(0)
            for trial in range(len(states)):
                match_count = to_int16(match_count + (states[trial] == expected))
            count = match_count
        for outcome in range(outcome_table.shape[1] if count else 0):
            moments[outcome, 0] += count * outcome_table[state, outcome]
            moments[outcome, 1] += count * outcome_table[state, outcome] ** 2


@compile_kernel
def sample_cells(
    program: Program,
    rules: NDArray[np.int64],
    rows: NDArray[np.float64],
    seed: int,
    start: int,
    stop: int,
    outcome_table: NDArray[np.int64],
    buffers: SamplerBuffers,
    moments: NDArray[np.int64],
    trial_records: NDArray[np.int32],
) -> Fault:
    """Add trials `start` to `stop` to each cell's `moments`.

    An outcome beyond those of `outcome_table` is the number of rounds. If `trial_records` is not empty, it receives
    each trial's final state and number of rounds.
    """
    counts_rounds = moments.shape[1] > outcome_table.shape[1]
    for block in range(start // BLOCK_SIZE, (stop + BLOCK_SIZE - 1) // BLOCK_SIZE):
        # A partial block is rolled in full, so that a trial's dice do not depend on `start` or `stop`.
        first, end = max(start - block * BLOCK_SIZE, 0), min(stop - block * BLOCK_SIZE, BLOCK_SIZE)
        fill_array(buffers.cached_arguments[:, 0], NO_INDEX)
        for cell in range(len(rows)):
            fault = sample_block(program, rules, rows[cell], buffers, seed, block, counts_rounds)
            if fault != Fault.NONE:
                return fault
            accumulate_trials(buffers.states[first:end], buffers.histogram, outcome_table, moments[cell])
            for rounds in buffers.rounds[first : end if counts_rounds else first]:
                moments[cell, -1, 0] += rounds
                moments[cell, -1, 1] += rounds * rounds
            for trial in range(first, end if len(trial_records) else first):
                trial_records[cell, block * BLOCK_SIZE + trial - start, 0] = buffers.states[trial]
                trial_records[cell, block * BLOCK_SIZE + trial - start, 1] = buffers.rounds[trial]
    return Fault.NONE
