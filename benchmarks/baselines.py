"""The baselines of speed ratios, measured in the same run: tuned NumPy for sampling, and icepool for exact odds."""

import itertools
import time
from functools import cache

import icepool
import numpy as np

CHUNK_SIZE = 65_536  # trials whose dice stay in the CPU's cache


def measure_min_seconds(function, repeats=3):
    """The shortest wall-clock time of a few calls."""
    times = []
    for _ in range(repeats):
        start_time = time.perf_counter()
        function()
        times.append(time.perf_counter() - start_time)
    return min(times)


def print_result(what, measured, target):
    """Print one row of a Markdown table."""
    print(f"| {what} | {measured} | {target} |", flush=True)


def measure_numpy_rate(count_events, dice, trials=30_000_000):
    """Trials a second on one core, where `count_events` counts outcomes in int8 d6 rolls, one row per die."""

    def roll_all():
        generator = np.random.Generator(np.random.SFC64(1))
        for completed in range(0, trials, CHUNK_SIZE):
            count_events(generator.integers(1, 7, (dice, min(CHUNK_SIZE, trials - completed)), dtype=np.int8))

    return trials / measure_min_seconds(roll_all, repeats=10)  # so that host noise does not inflate the ratio


@cache
def measure_baseline_rate():
    """The baseline: firepower 12 against morale 10 at 8 hexes, counting failed defenses and outright wrecks."""

    def count_results(dice):
        on_target = dice[0] * dice[1] > 8
        attack, defense = 12 + dice[2] + dice[3], 10 + dice[4] + dice[5]
        return np.count_nonzero(on_target & (defense < attack)), np.count_nonzero(on_target & (2 * defense <= attack))

    return measure_numpy_rate(count_results, 6)


@cache
def measure_icepool_rate():
    def compare(attack, defense):
        if defense >= attack:
            return "no_effect" if defense > attack else "immobilized"
        return "broken" if 2 * defense > attack else "wrecked"

    def solve_all():
        d6 = icepool.d6
        for firepower, morale, distance in itertools.product(range(6, 16), range(6, 16), range(1, 11)):
            (d6 * d6 > distance).if_else(icepool.map(compare, 2 @ d6 + firepower, 2 @ d6 + morale), "miss")

    return 1_000 / measure_min_seconds(solve_all)
