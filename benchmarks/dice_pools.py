"""`atkm.shot`, `aam.attack` and the tutorial's model through `simcc.odds`, against tuned NumPy."""

from pathlib import Path

import numpy as np

import simcc
from benchmarks.baselines import CHUNK_SIZE, measure_min_seconds, measure_numpy_rate, print_result

TRIALS = 300_000_000
effect_dice = np.random.Generator(np.random.SFC64(2))


def count_successes(dice):
    return (dice >= 4).view(np.int8).sum(axis=0, dtype=np.int8)


def count_kills(dice):
    """8 dice against 6 and toughness 3. Effect dice are rolled only for the shots that get through."""
    net = count_successes(dice[:8]) - count_successes(dice[8:])
    net = net[net > 3]
    rolled = effect_dice.integers(1, 7, (8, len(net)), dtype=np.int8)
    worst = (rolled * (np.arange(8, dtype=np.int8)[:, None] < net)).max(axis=0)
    return [np.count_nonzero(worst >= threshold) for threshold in (5, 4, 3, 1)]


def count_hits(scored):
    """15 dice against defense 5."""
    return [np.count_nonzero(scored >= threshold) for threshold in (10, 6, 5)]


def count_hits_in_cover(dice):
    scored = count_successes(dice[:8])
    return np.count_nonzero((scored > 4) & (dice[8] < 4)), np.count_nonzero(scored >= 4)


def count_throws(dice):
    """Three dice against two, ranked without sorting."""
    high, low = np.maximum(dice[0], dice[1]), np.minimum(dice[0], dice[1])
    first = np.maximum(high, dice[2]) > np.maximum(dice[3], dice[4])
    second = np.maximum(low, np.minimum(high, dice[2])) > np.minimum(dice[3], dice[4])
    return np.count_nonzero(first & second), np.count_nonzero(first | second)


# The model and its parameters, the outcome that NumPy counts first, and NumPy's dice and tally.
ROLLS = [
    ("atkm.shot", {"firing_dice": 8, "saving_dice": 6, "toughness": 3}, "destroyed", 14, count_kills),
    ("aam.attack", {"dice": 15, "defense": 5}, "destroyed", 15, lambda dice: count_hits(count_successes(dice))),
    ("aam.attack", {"dice": 8, "defense": 4, "target": "soldier", "cover": True}, "destroyed", 9, count_hits_in_cover),
    ("risk", {"attackers": 3, "defenders": 2}, "attacker_wins", 5, count_throws),
]


def measure_trial_rate(model, parameters, trials=TRIALS):
    simcc.odds(model, parameters, trials=1)
    return trials / measure_min_seconds(lambda: simcc.odds(model, parameters, trials=trials))


def measure_popcount_rate(chunks=2_000):
    """NumPy with no dice at all: 4+ is one random bit, so a pool is a count of bits. It serves no other number."""
    bits = np.random.SFC64(1)

    def flip_all():
        for _ in range(chunks):
            count_hits(np.bitwise_count(bits.random_raw(CHUNK_SIZE // 4).view(np.uint16) >> 1))

    return chunks * CHUNK_SIZE / measure_min_seconds(flip_all)


def main():
    simcc.load_plugin(Path(__file__).parents[1] / "examples" / "risk.py")
    for model, parameters, outcome, dice, count in ROLLS:
        counted = count(np.random.default_rng(1).integers(1, 7, (dice, 10**6), dtype=np.int8))[0] / 10**6
        assert abs(counted - simcc.odds(model, parameters)[outcome].item()) < 0.003, "NumPy plays another rule"
        simcc_rate, numpy_rate = measure_trial_rate(model, parameters), measure_numpy_rate(count, dice, 10_000_000)
        label = f"sampled `{model}`, {dice} dice"
        print_result(
            label,
            f"{simcc_rate / 1e6:,.0f} million/s, {simcc_rate / numpy_rate:.1f}× NumPy's {numpy_rate / 1e6:.0f}",
            "5×",
        )
    ratio = measure_trial_rate(*ROLLS[1][:2]) / measure_popcount_rate()
    print_result("`aam.attack`, 15 dice, against NumPy counting bits, which works for 4+ alone", f"{ratio:.1f}×", "")
    fights = measure_trial_rate("atkm.firefight", dict.fromkeys("ab", "2x medium tank + 2x fire team"), 200_000)
    print_result("`atkm.firefight`, four units a side", f"{fights:,.0f} fights/s", "")


if __name__ == "__main__":
    main()
