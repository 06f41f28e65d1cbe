"""A user's model: one exact question against icepool, a chain of 100,000 states, and a large sweep."""

import statistics
import time
from itertools import product
from pathlib import Path

import icepool

import simcc
from benchmarks.baselines import measure_icepool_rate, print_result
from simcc.dice import BestTwo, Cards, Die, Faces, Successes, Sum
from simcc.plugins import roll_tables

SYMBOLS = ["hit", "hit", "hit", "surge", "surge", "miss", "miss", "miss"]


def make_die(sides=6):
    """A new die, since `icepool.d6` keeps the sums of earlier questions."""
    return icepool.Die(range(1, sides + 1))


def count_successes(count, at_least):
    return count @ (make_die() >= at_least).if_else(1, 0)


def beat_armour(roll=Sum(2, 6)):
    return roll > 7


def keep_dice(total=Sum(8, 10, keep=4)):
    return total


def explode_dice(total=Sum(3, 6, explode=[6])):
    return total


def draw_hand(hand=Cards(5, {"order": 12, "other": 60})):
    return hand[0]


def read_symbols(faces=Faces(5, SYMBOLS)):
    return faces[0] + faces[1] // 2


def fire_volley(hits=Successes(20, 3), wounds=Successes("hits", 4), damage=Sum("wounds", 3)):
    return damage >= 12


def compare_throws(red=BestTwo(3), white=BestTwo(2)):
    return (red[0] > white[0]) + (red[1] > white[1])


def oppose_pools(ours=Successes(12, 4), theirs=Successes(9, 5)):
    return max(ours - theirs, 0)


def fight_stacks(ours=8, theirs=6, hits=Successes("ours", 5), losses=Successes("theirs", 4)):
    ours, theirs = max(ours - losses, 0), max(theirs - hits, 0)
    return "again" if ours and theirs else "over", ours, ours, theirs


def fight_stacks_in_icepool():
    def play_round(ours, theirs):
        if not (ours and theirs):
            return ours, theirs
        losses, hits = count_successes(theirs, 4), count_successes(ours, 5)
        return icepool.map(lambda lost, hit: (max(ours - lost, 0), max(theirs - hit, 0)), losses, hits)

    return icepool.Die([(8, 6)]).map(play_round, star=True, repeat="inf").marginals[0]


def read_symbols_in_icepool():
    pool = icepool.Die(SYMBOLS).pool(5).expand()
    return pool.map(lambda faces: faces.count("hit") + faces.count("surge") // 2, star=False)


def compare_throws_in_icepool():
    pools = (make_die().pool(count).highest(2).expand() for count in (3, 2))
    return icepool.map(compare_throws, *pools, star=False)


QUESTIONS = [
    (beat_armour, lambda: 2 @ make_die() > 7),
    (keep_dice, lambda: make_die(10).highest(8, 4)),
    (explode_dice, lambda: 3 @ make_die().explode(depth=14)),  # the least depth that is exact to 10^-9
    (draw_hand, lambda: icepool.Deck({1: 12, 0: 60}).deal(5).sum()),
    (read_symbols, read_symbols_in_icepool),
    (fire_volley, lambda: count_successes(count_successes(20, 3), 4) @ make_die(3) >= 12),
    (compare_throws, compare_throws_in_icepool),
    (oppose_pools, lambda: (count_successes(12, 4) - count_successes(9, 5)).map(lambda net: max(net, 0))),
    (fight_stacks, fight_stacks_in_icepool),
]


def measure_cpu_seconds(function):
    start_time = time.process_time()
    result = function()
    return time.process_time() - start_time, result


def time_first_question(function):
    """Time `simcc.odds` on a new model, with no roll tabulated yet."""
    for cached in vars(roll_tables).values():
        getattr(cached, "cache_clear", lambda: None)()
    chain = {"one_of": "over", "carry": ("ours", "theirs")} if function is fight_stacks else {}
    model = simcc.model(mean="result", **chain)(function)
    seconds, frame = measure_cpu_seconds(lambda: simcc.odds(model))
    return seconds, frame.result.item()


def measure_questions():
    times = []
    for function, build_die in QUESTIONS:
        seconds, result = min(time_first_question(function) for _ in range(5))
        baseline_seconds, expected = min(measure_cpu_seconds(lambda f=build_die: f().mean()) for _ in range(5))
        assert abs(result - expected) < 1e-9, f"icepool plays another rule than {function.__name__}"
        print_result(f"`{function.__name__}`", f"{1e3 * seconds:.2f} ms, icepool {1e3 * baseline_seconds:.2f} ms", "")
        times.append((seconds, baseline_seconds))
    ratios = [ours / theirs for ours, theirs in times]
    measured = f"{statistics.median(ratios):.1f}× icepool's time (from {min(ratios):.2f}× to {max(ratios):.0f}×)"
    print_result(f"one exact question, median of {len(times)}", measured, "2×")


def shoot(firepower=12, morale=10, distance=8, white=Die(), red=Die(), attack=Sum(2), defense=Sum(2)):
    attack, defense = attack + firepower, defense + morale
    if white * red <= distance:
        return "miss"
    if defense >= attack:
        return "no_effect" if defense > attack else "immobilized"
    return "broken" if 2 * defense > attack else "wrecked"


def main():
    measure_questions()
    [invasion] = simcc.load_plugin(Path(__file__).parents[1] / "examples" / "invasion.py")
    seconds, frame = measure_cpu_seconds(lambda: simcc.odds(invasion, attackers=450, defenders=450))
    assert "trials" not in frame
    print_result("`invasion`, 450 armies a side: an exact chain of over 100,000 states", f"{seconds:.1f} s", "exact")
    model = simcc.model(one_of=("miss", "no_effect", "immobilized", "broken", "wrecked"))(shoot)
    sweep = {"firepower": range(1, 51), "morale": range(1, 51), "distance": range(1, 41)}
    rate = len([*product(*sweep.values())]) / measure_cpu_seconds(lambda: simcc.odds(model, sweep))[0]
    measured = f"{rate:,.0f} cells/s, {rate / measure_icepool_rate():.0f}× icepool"
    print_result("exact sweep of 100,000 shots, written as a user's model", measured, "")


if __name__ == "__main__":
    main()
