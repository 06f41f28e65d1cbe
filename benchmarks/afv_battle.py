"""CC:AFV battles, in shots of the NumPy baseline: python -m benchmarks.afv_battle"""

import simcc
from benchmarks.baselines import measure_baseline_rate, measure_min_seconds, print_result

FORCES = {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman"}


def measure_battle_seconds(battles, jobs, **settings):
    """For one battle."""
    settings = FORCES | settings
    simcc.odds("afv.battle", trials=24, **settings)
    return measure_min_seconds(lambda: simcc.odds("afv.battle", trials=battles, jobs=jobs, **settings)) / battles


def main(jobs=2):
    tanks, platoons = measure_battle_seconds(96_000, jobs), measure_battle_seconds(48_000, jobs, scenario="random")
    large_battle_seconds = measure_battle_seconds(4_800, jobs, a="20x Tiger I + 10x Panzer IV", b="40x M4 Sherman")
    one_thread, shots = measure_battle_seconds(48_000, 1), measure_baseline_rate()
    for what, each, target in (
        ("a 20-point tank battle", tanks, "3,000"),
        ("a platoon a side, with 20 points of purchases", platoons, "10,000"),
    ):
        print_result(what, f"{each * shots:,.0f} baseline shots ({1 / each:,.0f} a second)", target)
    print_result("a tank battle with ten times the forces", f"{large_battle_seconds / tanks:.1f}× the time", "10×")
    print_result("tank battles on two threads against one", f"{one_thread / tanks:.2f}×", "1.8×")


if __name__ == "__main__":
    main()
