"""A&AM battles and the nine-pair supply table, in shots of the NumPy baseline: python -m benchmarks.aam"""

import simcc
from benchmarks.baselines import measure_baseline_rate, measure_min_seconds, print_result
from simcc.games.aam.units import load_roster

# Full rosters of 100 points, 14 and 13 units: about the slowest battle of that size.
GERMAN = "2x Panzer IV Ausf. E + StuG + Panzer III + 2x MG 34 + SS Hauptsturmfuhrer + 7x Mauser"
SOVIET = "KV-1 + 2x 7TP + BT-7 + Commissar + 6x Mosin + 2x Maxim"
BATTLES = 20_000


def measure_early_loss_share(tactics, trials=2_400):
    """The fraction of all points lost that falls in turns 1 to 3."""
    table = simcc.odds(
        "aam.battle", a=GERMAN, b=SOVIET, a_tactics=tactics, b_tactics=tactics, turn_limit="3,30", trials=trials
    )
    lost = sum(unit.cost for unit in load_roster().parse_force(f"{GERMAN} + {SOVIET}")) - table.a_left - table.b_left
    return lost[0] / lost[1]


def main(jobs=2):
    simcc.odds("aam.operation", trials=1)
    simcc.odds("aam.battle", a=GERMAN, b=SOVIET, trials=1)
    battle = (
        measure_min_seconds(lambda: simcc.odds("aam.battle", a=GERMAN, b=SOVIET, trials=BATTLES, jobs=jobs)) / BATTLES
    )
    table = measure_min_seconds(lambda: simcc.supply(precision=0.02, jobs=jobs))
    shots = measure_baseline_rate()
    print_result(
        "a 100-point A&AM battle", f"{battle * shots:,.0f} baseline shots ({1 / battle:,.0f} a second)", "5,000"
    )
    print_result("the nine pairs of ranks at ±2%", f"{table * shots:.2g} baseline shots ({table:.1f} s)", "2e+09")
    for tactics in ("novice", "balanced"):
        print_result(f"A&AM losses in turns 1 to 3, {tactics}", f"{measure_early_loss_share(tactics):.0%}", "")


if __name__ == "__main__":
    main()
