"""The speed of `balance`, and how even its lists are in fresh battles: python -m benchmarks.balance [ROSTER...]"""

import sys
import time

import numpy as np

import simcc
from benchmarks.baselines import measure_baseline_rate, print_result
from simcc.engine.roster import Roster
from simcc.engine.stats.estimates import Interval
from simcc.games.afv.units import Unit
from simcc.study.balance import study_balance
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler

NATION_STAT_RANGES = {"German": (8, 15), "Italian": (5, 10), "American": (7, 13), "Russian": (7, 14)}
ROSTER_SEEDS = (201, 202)


def generate_roster(seed):
    """Return 16 to 20 tanks and guns of four nations, of which the Italians are weak."""
    rng, units = np.random.default_rng(seed), []
    for nation, (low, high) in NATION_STAT_RANGES.items():
        for number in range(rng.integers(4, 6)):
            morale, firepower = rng.integers(low, high, 2).tolist()
            vehicle_stats = {"morale": morale, "movement": int(rng.integers(6, 11)), "bog": 4, "cover": 3}
            vehicle_stats |= {"turret": bool(rng.random() < 0.75), "mg_firepower": 3, "mg_range": 7}
            stats = vehicle_stats if number else {"kind": "gun"}
            year = int(rng.integers(1940, 1943)) if number > 1 else 1940
            name = f"{nation} {number}"
            units.append(Unit(name=name, nation=nation, year=year, firepower=firepower, range=firepower + 6, **stats))
    return Roster(units)


def format_share(row, column):
    return Interval(row[column], row[f"{column}_low"], row[f"{column}_high"]).format(".0%")


def time_balance(label, time_target, **options):
    start_time = time.perf_counter()
    result = study_balance(sampler=Sampler(runner=ThreadRunner(2)), **options)
    seconds = time.perf_counter() - start_time
    print_result(
        f"`balance`, {label}", f"{seconds * measure_baseline_rate():.2g} baseline shots ({seconds:.0f} s)", time_target
    )
    return result, result.tables["comparison"].set_index("prices")


def main():
    simcc.balance(units=generate_roster(0), battles=8_000, scenario="meeting")  # compiles
    result, rows = time_balance("built-in roster", "6e+09")
    recommended = rows.loc[result.facts["recommended"]]
    print_result("even random games as listed", format_share(rows.loc["listed"], "even_share"), "")
    print_result("with new costs alone", format_share(rows.loc["new costs"], "even_share"), "70%")
    print_result(f"with {recommended.name}", format_share(recommended, "even_share"), "")
    print_result("even games between its strong lists", format_share(recommended, "strong_even_share"), "80%")
    print_result("its strong lists against random ones", format_share(recommended, "strong_score"), "60% or less")
    print_result("its units that score 40% to 60%", f"{recommended['units_even_share']:.0%}", "90%")
    error = next(note for note in result.notes if "RMS error" in note).partition("lists is ")[2].rstrip(".")
    print_result("the win model's held-out RMS error", error, "4 or less")
    worth = result.tables["worth"].set_index("name").loc[["M4 Sherman", "M4 Rhino"]]
    figures = "; ".join(f"{row.new_cost}, worth {row.worth:.1f}" for row in worth.itertuples())
    print_result("new costs of the M4 Sherman and the M4 Rhino", figures, "alike")

    rosters = {f"generated roster {seed}": generate_roster(seed) for seed in ROSTER_SEEDS} | {
        path: path for path in sys.argv[1:]
    }
    for label, roster in rosters.items():
        result, rows = time_balance(f"{label}, costs alone", "3e+09", units=roster, vary="cost")
        shares = f"{format_share(rows.loc['new costs'], 'even_share')}, from {rows.loc['listed', 'even_share']:.0%}"
        print_result(f"even random games of its {len(result.tables['costs'])} units", shares, "80%")


if __name__ == "__main__":
    main()
