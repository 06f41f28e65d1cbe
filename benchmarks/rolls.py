"""The CC:AFV rolls through `simcc.odds`, against tuned NumPy and icepool."""

import re
import resource
import tempfile
from unittest import mock

import numpy as np

import simcc
from benchmarks.baselines import (
    measure_baseline_rate,
    measure_icepool_rate,
    measure_min_seconds,
    measure_numpy_rate,
    print_result,
)
from simcc.engine.rolls.program import assemble_program
from simcc.engine.rolls.rule_kernels import BLOCK_SIZE
from simcc.engine.rolls.vector_dice import LANE_COUNT, roll_dice
from simcc.games import find_model

SHOT = {"firepower": 12, "morale": 10, "distance": 8}


def count_defenses(dice):
    attack, defense = 12 + dice[0] + dice[1], 10 + dice[2] + dice[3]
    failed, wrecked = defense < attack, 2 * defense <= attack
    return [np.count_nonzero(event) for event in (failed, wrecked, defense == attack, failed & (dice[2] == dice[3]))]


# By model: its parameters, and its dice and tally in NumPy.
ROLLS = {
    "afv.targeting": ({"distance": 8}, 2, lambda dice: np.count_nonzero(dice[0] * dice[1] > 8)),
    "afv.defense": ({"firepower": 12, "morale": 10}, 4, count_defenses),
    "afv.bog": ({"bog": 4}, 2, lambda dice: np.count_nonzero(dice[0] + dice[1] <= 4)),
    "afv.spotting": ({"distance": 7}, 4, lambda dice: np.count_nonzero(dice[0] + dice[1] + 1 <= dice[2] + dice[3])),
}


def measure_trial_rate(model, sweep, trials):
    cells = len(simcc.odds(model, sweep, trials=1))
    return cells * trials / measure_min_seconds(lambda: simcc.odds(model, sweep, trials=trials), 5)


def count_vector_instructions():
    """How many of them roll the dice, and how many apply the rule of a shot's last stage."""
    from numba import njit

    roller = njit(lambda *arguments: roll_dice(*arguments))
    roller(np.ones(4 * LANE_COUNT, np.uint32), np.ones(BLOCK_SIZE, np.uint32), np.ones(BLOCK_SIZE, np.int16), 6)
    # Cached code keeps no assembly, so this one is compiled afresh.
    with tempfile.TemporaryDirectory() as directory, mock.patch("numba.config.CACHE_DIR", directory):
        rule = assemble_program(find_model("afv.shot").procedure)[1][-1].compile_loop()
    listings = (*roller.inspect_asm().values(), rule._library.get_asm_str())
    return [len(re.findall(r"^\s+(?:vp\w+\s.*%[xyz]mm|\w+\s+v\d+\.\d+[bhs])", text, re.MULTILINE)) for text in listings]


def main():
    shots = measure_trial_rate("afv.shot", SHOT, 10**9)
    print_result("NumPy baseline, one core", f"{measure_baseline_rate() / 1e6:.0f} million shots/s", "")
    print_result(
        "sampled `afv.shot`",
        f"{shots / 1e6:,.0f} million/s, {shots / measure_baseline_rate():.1f}× the baseline",
        "20×",
    )
    for model, (parameters, dice, count) in ROLLS.items():
        simcc_rate = measure_trial_rate(model, parameters, 10**9)
        print_result(
            f"sampled `{model}`",
            f"{simcc_rate / 1e6:,.0f} million/s, {simcc_rate / measure_numpy_rate(count, dice):.1f}× NumPy",
            "10×",
        )
    print_result(
        "vector instructions: in the dice, in the rule", ", ".join(map(str, count_vector_instructions())), "some"
    )

    swept = measure_trial_rate("afv.shot", {"firepower": "1:20", "morale": "1:20", "distance": "1:25"}, 10_000)
    print_result("10,000 cells × 10,000 trials", f"{swept / shots:.0%} of the one-cell rate", "70%")

    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    sampled, exact = simcc.odds("afv.shot", SHOT, trials=10**10), simcc.odds("afv.shot", SHOT)
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    errors = [abs(sampled[n] - exact[n]) / np.sqrt(exact[n] * (1 - exact[n]) / 1e10) for n in exact.attrs["outcomes"]]
    print_result("10^10 shots: worst of 6 outcomes against exact", f"{np.max(errors):.1f} standard errors", "under 3.5")
    print_result("10^10 shots: growth of peak memory", f"{grown:.0f} MiB", "none")

    plane = {"firepower": "1:50", "morale": "1:50", "distance": "1:40"}
    cells = 100_000 / measure_min_seconds(lambda: simcc.odds("afv.shot", plane), 5)
    print_result(
        "exact sweep of 100,000 shots",
        f"{cells:,.0f} cells/s, {cells / measure_icepool_rate():,.0f}× icepool",
        "500×",
    )


if __name__ == "__main__":
    main()
