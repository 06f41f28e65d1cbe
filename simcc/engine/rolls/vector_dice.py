"""Rolling a draw for a whole block of trials at once, on vector lanes of xoshiro128++, or from decks of cards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_rule, inlined, to_int16
from simcc.engine.rng import Stream, compute_initial_state, draw_integer, scale_word, step_xoshiro, u32, u64
from simcc.engine.rolls.draws import (
    DOUBLES,
    HIGHEST,
    LOWEST,
    PAIR,
    PRODUCT,
    SUCCESSES,
    SUM,
    add_die,
)
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE

LANE_COUNT = 32  # parallel generators: enough for the widest vectors, and few enough to seed quickly
STEP_COUNT = 2  # steps of each generator while its state is in registers
# Up to MAX_PACKED_SIDES sides, one word yields PAIRS_PER_WORD pairs of dice, each die for a different trial. The bias
# in the probability of a face is below 10^-6.
MAX_PACKED_SIDES, PAIRS_PER_WORD = 8, 4
FRACTION_BITS = 29
DECK_SIZE = 72  # a deck holds each ordered pair of two dice twice

Rolls = NDArray[np.int16]


@compile_rule
def seed_lanes(lanes: Stream, key: np.uint64) -> None:
    for lane in range(LANE_COUNT):
        lanes[lane], lanes[LANE_COUNT + lane], lanes[2 * LANE_COUNT + lane], lanes[3 * LANE_COUNT + lane] = (
            compute_initial_state(key, lane)
        )


@inlined
def extract_digit(fraction: Any, sides: Any) -> tuple[Any, Any]:
    """Return the first digit of a fixed-point `fraction` in base `sides`, and the remaining fraction."""
    product = u32(fraction * sides)
    return u32(product >> u32(FRACTION_BITS)), u32(product & u32(2**FRACTION_BITS - 1))


@inlined
def step_lanes(lanes: Stream, words: Stream, packed_sides: int) -> None:
    """Generate STEP_COUNT words per lane. Unless `packed_sides` is 0, split each into PAIRS_PER_WORD pairs of dice."""
    sides = u32(packed_sides)
    for lane in range(LANE_COUNT):
        s0, s1, s2, s3 = (
            lanes[lane],
            lanes[LANE_COUNT + lane],
            lanes[2 * LANE_COUNT + lane],
            lanes[3 * LANE_COUNT + lane],
        )
        for step in range(STEP_COUNT):
            word, s0, s1, s2, s3 = step_xoshiro(s0, s1, s2, s3)
            if packed_sides:
                fraction = u32(word >> u32(32 - FRACTION_BITS))
                for pair in range(PAIRS_PER_WORD):
                    first, fraction = extract_digit(fraction, sides)
                    second, fraction = extract_digit(fraction, sides)
                    words[(step * PAIRS_PER_WORD + pair) * LANE_COUNT + lane] = u32(
                        first + (second << u32(16)) + u32(0x10001)
                    )
            else:
                words[step * LANE_COUNT + lane] = word
        lanes[lane], lanes[LANE_COUNT + lane], lanes[2 * LANE_COUNT + lane], lanes[3 * LANE_COUNT + lane] = (
            s0,
            s1,
            s2,
            s3,
        )


@compile_rule
def fill_words(lanes: Stream, words: Stream) -> None:
    for start in range(0, BLOCK_SIZE, STEP_COUNT * LANE_COUNT):
        step_lanes(lanes, words[start:], 0)


@compile_rule
def roll_dice(lanes: Stream, words: Stream, dice: Rolls, sides: int) -> None:
    """Roll one die for each trial."""
    if 0 < sides <= MAX_PACKED_SIDES:
        for start in range(0, BLOCK_SIZE // 2, PAIRS_PER_WORD * STEP_COUNT * LANE_COUNT):
            step_lanes(lanes, dice.view(np.uint32)[start:], sides)
        return
    fill_words(lanes, words)
    for trial in range(BLOCK_SIZE):
        dice[trial] = 1 + scale_word(words[trial], sides)


@compile_rule
def roll_chance(lanes: Stream, words: Stream, rolls: Rolls, chance: float) -> None:
    threshold = u64(chance * 2.0**32)
    fill_words(lanes, words)
    for trial in range(BLOCK_SIZE):
        rolls[trial] = u64(words[trial]) < threshold


@inlined
def add_dice_of_kind(kind: int, rolls: Rolls, dice: Rolls, counts: Rolls, rolled_count: int, target: int) -> None:
    if not len(counts):
        for trial in range(BLOCK_SIZE):
            rolls[trial] = add_die(kind, rolls[trial], dice[trial], target)
    for trial in range(len(counts)):
        accumulated = rolls[trial]
        with_die = add_die(kind, accumulated, dice[trial], target)
        rolls[trial] = with_die if rolled_count < counts[trial] else accumulated


@compile_rule
def add_dice(kind: int, rolls: Rolls, dice: Rolls, counts: Rolls, rolled_count: int, target: int) -> None:
    """Add a die to each trial whose count exceeds `rolled_count`, or to all trials if `counts` is empty.

    Passing `kind` as a constant gives each kind a separate vectorised loop.
    """
    rolled_count, target = to_int16(rolled_count), to_int16(target)
    if kind == SUM:
        add_dice_of_kind(SUM, rolls, dice, counts, rolled_count, target)
    elif kind == PRODUCT:
        add_dice_of_kind(PRODUCT, rolls, dice, counts, rolled_count, target)
    elif kind == SUCCESSES:
        add_dice_of_kind(SUCCESSES, rolls, dice, counts, rolled_count, target)
    elif kind == HIGHEST:
        add_dice_of_kind(HIGHEST, rolls, dice, counts, rolled_count, target)
    elif kind == LOWEST:
        add_dice_of_kind(LOWEST, rolls, dice, counts, rolled_count, target)
    elif kind == DOUBLES:
        add_dice_of_kind(DOUBLES, rolls, dice, counts, rolled_count, target)
    else:
        add_dice_of_kind(PAIR, rolls, dice, counts, rolled_count, target)


@compile_rule
def reset_decks(cards: NDArray[np.int8], remaining_card_counts: NDArray[np.int8]) -> None:
    """Give each trial a full deck."""
    for trial in range(BLOCK_SIZE):
        remaining_card_counts[trial] = DECK_SIZE
        for card in range(DECK_SIZE):
            cards[trial, card] = card


@compile_rule
def draw_cards(
    stream: Stream,
    cards: NDArray[np.int8],
    remaining_card_counts: NDArray[np.int8],
    kind: int,
    rolls: Rolls,
    is_drawing: Rolls,
) -> None:
    """Draw a card, without replacement, in each trial where `is_drawing`. An empty deck is reshuffled."""
    for trial in range(BLOCK_SIZE):
        if is_drawing[trial]:
            remaining_count = int(remaining_card_counts[trial]) or DECK_SIZE
            index = draw_integer(stream, remaining_count)
            card = cards[trial, index]
            cards[trial, index], cards[trial, remaining_count - 1] = cards[trial, remaining_count - 1], card
            remaining_card_counts[trial] = remaining_count - 1
            rolls[trial] = add_die(kind, add_die(kind, 0, 1 + card // 12, 0), 1 + card % 6, 0)
