"""The strength of the default CC:AFV player: python -m benchmarks.afv_players [skill|extras|tiger|exploits|time]...

Every measurement uses a seed and forces that tuning does not.
"""

import math
import sys
import time

import simcc
from benchmarks.baselines import print_result
from simcc.games.afv.battle.model import BATTLE
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.players.conditions import build_conditions
from simcc.study.players.ladder import play_mirror_matches
from simcc.study.prices.matchup_runner import estimate_score
from simcc.study.prices.request import format_variant

SEED = 4_111
SCENARIOS = ("meeting", "attack", "random")
# A force, its enemy, and the units that the force gets for nothing.
FREE_EXTRAS = (
    ("4x M4 Sherman", "4x M4 Sherman", ("T-26", "3x T-26", "3x M3 Half-track", "10x Panzer II")),
    ("2x Tiger I", "2x Panther", ("L6/40", "3x M3 Stuart", "3x PaK 36")),
    ("7x M4 Sherman", "Tiger I", ("M3 Stuart", "3x M4 Sherman", "13x M4 Sherman", "53x M4 Sherman")),
)
EXPLOITED_MATCHUPS = (("3x M4 Sherman", "Tiger I"), ("Tiger I", "3x M4 Sherman"))
TIMED_FORCES = {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman"}


def format_estimate(row, column, format_spec=".1%"):
    return (
        f"{row[column]:{format_spec}} ({row[f'{column}_low']:{format_spec}} to {row[f'{column}_high']:{format_spec}})"
    )


def play_forces(a, b, trials, **settings):
    return simcc.odds("afv.battle", a=a, b=b, trials=trials, seed=SEED, jobs=1, **settings)


def measure_skill(battles=12_000):
    """Mirror matches of random legal lists, in which each player takes each role."""
    sampler = Sampler(SEED, ThreadRunner(1))
    for condition in build_conditions(BATTLE, None, {"scenario": ",".join(SCENARIOS)}, sampler):
        for opponent, target in (("novice", "62%"), ("balanced", "50%")):
            score = estimate_score(play_mirror_matches(condition, condition.budget, "balanced", opponent, battles))
            print_result(
                f"balanced against {opponent}, {format_variant(condition.values)}", score.format(".1%"), target
            )


def measure_extras(trials=3_600):
    for scenario in SCENARIOS:
        # With `troops=own`, a unit of another nation would change the infantry too.
        settings = {"scenario": scenario, "troops": "same"}
        for force, enemy, extras in FREE_EXTRAS:
            base = play_forces(force, enemy, trials, **settings).iloc[0]
            for extra in extras:
                row = play_forces(f"{force} + {extra}", enemy, trials, **settings).iloc[0]
                # The intervals are added as if independent, which overstates the error of shared dice.
                change = 100 * (row.a_wins - base.a_wins)
                error = 50 * math.hypot(row.a_wins_high - row.a_wins_low, base.a_wins_high - base.a_wins_low)
                what = f"{extra} added to {force} against {enemy}, {scenario}"
                print_result(what, f"{change:+.1f} ± {error:.1f} points, to {row.a_wins:.1%}", "−2 or more")


def measure_tiger(trials=12_000):
    row = play_forces("Tiger I", "10x M4 Sherman", trials).iloc[0]
    print_result("a Tiger against ten Shermans, meeting", format_estimate(row, "a_wins"), "25% or less")


def measure_exploits(battles=150_000):
    for scenario in SCENARIOS:
        for a, b in EXPLOITED_MATCHUPS:
            settings = {"a": a, "b": b, "scenario": scenario}
            gains = simcc.tune("afv.battle", table="gains", side="a", battles=battles, seed=SEED, jobs=1, **settings)
            gain = format_estimate(gains.iloc[0], "score_shift", "+.1%")
            print_result(f"weights tuned for {a} against {b}, {scenario}", gain, "+5% or less")


def measure_time(trials=9_600, repeats=5):
    """CPU time on one thread, for each skill level in turn, so that load affects both alike."""
    seconds = {"novice": [], "balanced": []}
    for _ in range(repeats):
        for tactics, samples in seconds.items():
            start_time = time.process_time()
            play_forces(*TIMED_FORCES.values(), trials, a_tactics=tactics, b_tactics=tactics)
            samples.append((time.process_time() - start_time) / trials)
    for tactics, samples in seconds.items():
        print_result(f"a 20-point tank battle on one thread, {tactics}", f"{min(samples) * 1e6:.0f} µs", "")


MEASUREMENTS = {
    "skill": measure_skill,
    "extras": measure_extras,
    "tiger": measure_tiger,
    "exploits": measure_exploits,
    "time": measure_time,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASUREMENTS:
        MEASUREMENTS[name]()
