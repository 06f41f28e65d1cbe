"""A designer's own game: speed in baseline shots, prices and even games. python -m benchmarks.army [PART...]"""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import simcc
from benchmarks.baselines import measure_baseline_rate, measure_min_seconds, print_result
from simcc.dice import Die, Successes
from simcc.study.balance.study import study_balance

EXAMPLES = Path(__file__).parents[1] / "examples"
BATTLES = 1_000_000
COVERAGE_SEEDS = 25


@simcc.game(fire="alternate", first="roll", distance=24, extra_distance=12)
def fantasy(attacker, target, distance, roll=Die(6)):
    """A d6 against armour, with bows that are weaker at long range, and a bonus for the mounted in contact."""
    bonus = attacker.mounted if distance == 0 else -(distance > attacker.range / 2)
    return attacker.damage * (roll == 6 or roll + bonus >= target.armour)


@simcc.game
def stacks(attacker, target, hits=Successes(lambda attacker: attacker.attacks, lambda target: target.armour)):
    return hits


@simcc.game(losses="random")
def square_law(attacker, roll=Die(12)):
    return roll <= attacker.hit


def write_sheet(directory, rows):
    pd.DataFrame(rows).to_csv(path := Path(directory) / "units.csv", index=False)
    return path


def list_fantasy_units():
    """Every combination of four armours, bow or none, horse or none, and man or ogre, at a guessed cost."""
    return [
        {
            "name": f"{'Ogre' if is_ogre else 'Man'} {armour}{' bow' * has_bow}{' horse' * is_mounted}",
            "attacks": 1,
            "armour": armour,
            "range": 21 * has_bow,
            "move": 9 + 9 * is_mounted,
            "mounted": "yes" if is_mounted else "no",
            "health": 1 + 2 * is_ogre,
            "damage": 1 + is_ogre,
            "cost": (armour + 3 * has_bow + 4 * is_mounted) * (1 + is_ogre),
        }
        for armour, has_bow, is_mounted, is_ogre in product(range(3, 7), *[(False, True)] * 3)
    ]


def measure_speed(directory, jobs=2):
    units, shots = write_sheet(directory, list_fantasy_units()), measure_baseline_rate()
    for label, game, armies in (
        ("in contact", stacks, {"a": "15x Man 5", "b": "14x Man 5 horse", "distance": 0}),
        ("with movement and range", fantasy, {"a": "15x Man 5 bow", "b": "14x Man 5 horse"}),
    ):
        seconds = measure_min_seconds(partial(simcc.odds, game, armies, units=units, trials=BATTLES, jobs=jobs))
        print_result(f"15 figures against 14, {label}", f"{seconds / BATTLES * shots:,.0f} baseline shots", "300")

    def price_units():
        game = simcc.game(fire="alternate", first="roll", distance=24, extra_distance=12)(fantasy.attack)  # no odds yet
        tables.append(simcc.price(game=game, units=units, precision=0.05, jobs=jobs))

    tables = []
    seconds = measure_min_seconds(price_units, repeats=2)
    precision = ((tables[-1].fair_high - tables[-1].fair) / tables[-1].fair).max()
    print_result(
        f"32 units priced to ±{precision:.1%}", f"{seconds * shots:.2g} baseline shots ({seconds:.1f} s)", "6e+08"
    )


def measure_square_law(directory):
    rows = [{"name": name, "hit": hit, "cost": 10} for name, hit in (("Foot", 2), ("Twin", 2), ("Keen", 4))]
    for points in (200, 3_000):
        table = simcc.price(
            game=square_law, units=write_sheet(directory, rows), points=points, battles=40_000, anchor="Foot"
        )
        for name, target in (("Twin", "1"), ("Keen", "1.41")):
            ratio, low, high = table.set_index("name").loc[name, ["fair", "fair_low", "fair_high"]] / 10
            label = "a twin" if name == "Twin" else "twice the hit chance"
            print_result(
                f"price of {label}, {points // 10} figures a side", f"{ratio:.3f} ({low:.3f} to {high:.3f})", target
            )


def measure_coverage(_):
    """Of the prices from 25 times the battles."""
    [game] = simcc.load_plugin(EXAMPLES / "skirmish.py")
    options = {"game": game, "units": EXAMPLES / "skirmish.csv", "battles": 8_000}
    tables = [simcc.price(seed=seed, **options).set_index("name").sort_index() for seed in range(COVERAGE_SEEDS)]
    expected = simcc.price(seed=COVERAGE_SEEDS, **options | {"battles": 200_000}).set_index("name").sort_index().fair
    coverage = np.mean([(table.fair_low <= expected) & (expected <= table.fair_high) for table in tables])
    print_result(
        f"coverage of the skirmish example's price intervals, {COVERAGE_SEEDS} seeds", f"{coverage:.1%}", "93%"
    )


def measure_evenness(directory):
    rng = np.random.default_rng(1)
    stats = rng.permutation([*product((1, 2, 3), (3, 4, 5), (1, 2))])[:12]
    rows = [
        {
            "name": f"Unit {index}",
            "attacks": attacks,
            "armour": armour,
            "health": health,
            "cost": 4 * attacks * health + armour,
        }
        for index, (attacks, armour, health) in enumerate(stats)
    ]
    cases = [("12 generated units in one stack", stacks, write_sheet(directory, rows))]
    for name in ("legions", "skirmish"):
        cases.append((f"the {name} example", *simcc.load_plugin(EXAMPLES / f"{name}.py"), EXAMPLES / f"{name}.csv"))
    for label, game, units in cases:
        result = study_balance(game=game, units=units)
        listed, new = (
            f"{row.even_share:.0%} ({row.even_share_low:.0%} to {row.even_share_high:.0%})"
            for row in result.frame("comparison")[:2].itertuples()
        )
        print_result(f"even games, {label}, at {result.facts['budgets']} points", f"{new}, from {listed}", "85%")


PARTS = {
    "speed": measure_speed,
    "square_law": measure_square_law,
    "coverage": measure_coverage,
    "evenness": measure_evenness,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](temporary_directory)
