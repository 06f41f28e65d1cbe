"""The strength and time of `expert` in mirror matches: python -m benchmarks.expert [GAME] [BATTLES] [NAME=VALUE]..."""

import sys
import time

from benchmarks.baselines import print_result
from simcc.cli.options import parse_assignments
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.players.conditions import build_conditions
from simcc.study.players.ladder import play_mirror_matches
from simcc.study.prices.matchup_runner import estimate_score
from simcc.study.prices.request import find_battle_model, format_variant

SEED = 2027  # of the lists and the dice; the search's weights were chosen on other seeds
DEFAULT_BATTLES = 8_000  # between default players, for their time


def measure_matches(condition, player, battles):
    """The score of `player` against `balanced`, and the CPU seconds of one battle."""
    start_time = time.process_time()
    scores = play_mirror_matches(condition, condition.budget, player, "balanced", battles)
    return estimate_score(scores), (time.process_time() - start_time) / battles


def main(game="afv", battles=800, *assignments, seed=SEED):
    sampler = Sampler(seed, ThreadRunner(1))
    for condition in build_conditions(find_battle_model(game), None, parse_assignments(assignments), sampler):
        measure_matches(condition, "balanced", 40)  # compiles, and builds the maps' tables
        default_seconds = measure_matches(condition, "balanced", DEFAULT_BATTLES)[1]
        score, seconds = measure_matches(condition, "expert", int(battles))
        label = format_variant(condition.values) or game
        print_result(f"expert against balanced, {label}", score.format(".1%"), "55%")
        print_result(
            f"an expert game, {label}", f"{seconds / default_seconds:,.0f} default ones ({seconds:.3f} s)", "10,000"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
