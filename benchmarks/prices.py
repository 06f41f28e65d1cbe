"""The speed of `price`, and the coverage of its intervals in CC:AFV battles: python -m benchmarks.prices"""

import contextlib
import io

import numpy as np

import simcc
from benchmarks.baselines import measure_baseline_rate, measure_min_seconds, print_result
from simcc.cli import build_application
from simcc.engine.roster import Roster
from simcc.games.afv.units import load_roster

TANKS_ONLY = "meeting"
REFERENCE_FACTOR = 25  # times the battles, for the prices that the intervals should cover
POOLS = (
    (("Tiger I", "M4 Sherman"), 2_000, 100),
    (("Tiger I", "M4 Sherman", "M3 Stuart", "M10 Wolverine", "KV-1"), 4_000, 50),
    (None, 24_000, 10),
)  # the units (all if None), the battles of each run, and the number of runs


def measure_coverage(names, battles, run_count):
    built_in = load_roster()
    roster = (
        built_in if names is None else Roster(built_in.find(name).model_copy(update={"nation": None}) for name in names)
    )

    def compute_prices(battle_count, seed):
        table = simcc.price(units=roster, scenario=TANKS_ONLY, battles=battle_count, seed=seed)
        return table.set_index("name").sort_index().dropna(subset="fair")

    reference = compute_prices(REFERENCE_FACTOR * battles, seed=0)["fair"]
    tables = [compute_prices(battles, seed) for seed in range(1, run_count + 1)]
    coverage = np.mean([reference.between(table["fair_low"], table["fair_high"]) for table in tables])
    print_result(f"coverage of price intervals: {len(reference)} units, {run_count} seeds", f"{coverage:.1%}", "93%")


def main():
    simcc.price(year=1939, battles=2_000)  # compiles
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as notes:
        seconds = measure_min_seconds(lambda: build_application()(["price", "Tiger I"], standalone_mode=False), 1)
    precision = notes.getvalue().partition("Precision reached: ")[2].split()[0]
    duration = f"{seconds * measure_baseline_rate():.2g} baseline shots ({seconds:.0f} s)"
    print_result(f'`simcc price "Tiger I"` with platoons, to {precision}', duration, "4e+09")
    for pool in POOLS:
        measure_coverage(*pool)


if __name__ == "__main__":
    main()
