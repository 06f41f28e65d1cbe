from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.rng import STREAM_WORDS, compute_initial_state, compute_splitmix, compute_stream_key, step_xoshiro
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE
from simcc.engine.rolls.vector_dice import LANE_COUNT, PAIRS_PER_WORD, fill_words, roll_dice, seed_lanes

pytestmark = pytest.mark.filterwarnings("ignore:overflow")


def generate_words(state, count):
    for _ in range(count):
        word, *state = step_xoshiro(*state)
        yield word


def test_xoshiro128plusplus_gives_its_reference_vector():
    expected = [
        641,
        1573767,
        3222811527,
        3517856514,
        836907274,
        4247214768,
        3867114732,
        1355841295,
        495546011,
        621204420,
    ]
    assert list(generate_words(np.array([1, 2, 3, 4], np.uint32), 10)) == expected


def test_splitmix64_gives_its_reference_vector():
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    assert [compute_splitmix(np.uint64(1234567), step) for step in range(1, 5)] == expected


def test_adjacent_keys_differ():
    assert len({compute_stream_key(*key) for key in np.ndindex(5, 5, 5, 5)}) == 5**4


def roll_blocks(lanes, words, dice, sides):
    for block in range(len(dice)):
        seed_lanes(lanes, compute_stream_key(1, block, 0, 0))
        roll_dice(lanes, words, dice[block], sides)
    seed_lanes(lanes, np.uint64(7))
    fill_words(lanes, words)


@pytest.fixture(scope="module")
def roll_dice_blocks():
    compiled = compile_kernel(roll_blocks)

    def roll_all_blocks(sides):
        dice, words = np.zeros((500, BLOCK_SIZE), np.int16), np.zeros(BLOCK_SIZE, np.uint32)
        compiled(np.zeros(STREAM_WORDS * LANE_COUNT, np.uint32), words, dice, sides)
        return dice, words

    return roll_all_blocks


def test_each_vector_lane_is_the_same_generator(roll_dice_blocks):
    words = roll_dice_blocks(6)[1].reshape(-1, LANE_COUNT)
    for lane in (0, 1, LANE_COUNT - 1):
        assert words[:, lane].tolist() == list(
            generate_words(compute_initial_state(np.uint64(7), lane), BLOCK_SIZE // LANE_COUNT)
        )


@pytest.mark.parametrize("sides", [2, 6, 8, 9, 20])
def test_adjacent_dice_are_fair_and_independent(roll_dice_blocks, sides):
    dice = roll_dice_blocks(sides)[0].astype(int) - 1
    for first, second in [(dice[:, ::2], dice[:, 1::2]), (dice[::2], dice[1::2])]:
        counts = np.bincount((first * sides + second).ravel())
        assert len(counts) == sides**2
        assert stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("sides", [3, 6, 7, 8])
def test_dice_extracted_from_one_word_are_fair_and_independent(roll_dice_blocks, sides):
    by_word = (
        (roll_dice_blocks(sides)[0].astype(int) - 1)
        .reshape(-1, PAIRS_PER_WORD, LANE_COUNT, 2)
        .transpose(1, 3, 0, 2)
        .reshape(2 * PAIRS_PER_WORD, -1)
    )
    for first, second, third in combinations(by_word, 3):
        assert stats.chisquare(np.bincount((first * sides + second) * sides + third, minlength=sides**3)).pvalue > 1e-5
