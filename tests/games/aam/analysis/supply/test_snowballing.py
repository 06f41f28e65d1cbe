import numpy as np
import pandas as pd
import pytest

from simcc.games.aam.analysis.supply.snowballing import (
    DAILY_CHANCES,
    estimate_snowball,
    measure_campaign_swing,
    measure_operation_swing,
    tabulate_independent_chances,
)

OPERATION = np.rec.array([(5, (4, 2))], [("days", int), ("wins_needed", int, 2)])[0]


def simulate_operations(uniforms, early_wins, momentum):
    """Return Barbarossa's outcomes if a day's chance is 0.6, plus or minus `momentum` after the first battle."""
    first = uniforms[:, 0] < 0.6
    later = uniforms[:, 1:] < 0.6 + momentum * np.where(first, 1, -1)[:, None]
    wins = early_wins + first + (later * (np.arange(4) < 4 - early_wins[:, None])).sum(axis=1) >= 4
    columns = {"attacker_wins": wins, "attacker_wins_first_battle": first, "defender_wins_first_battle": ~first}
    return pd.DataFrame(columns | {"attacker_early_wins": early_wins, "defender_early_wins": 0})


def draw_swings(rng, count, momenta):
    uniforms, early_wins = rng.random((count, 5)), rng.integers(0, 3, count)
    return [measure_operation_swing(simulate_operations(uniforms, early_wins, each), OPERATION) for each in momenta]


def test_independent_chances_match_binomial_probabilities():
    even = DAILY_CHANCES.tolist().index(0.5)
    assert tabulate_independent_chances(OPERATION, 0, 0)[:, even] == pytest.approx([3 / 16, 5 / 16, 1 / 16])
    assert tabulate_independent_chances(OPERATION, 3, 0)[:, even] == pytest.approx([3 / 4, 1, 1 / 2])


@pytest.mark.slow
def test_intervals_cover_true_values():
    rng = np.random.default_rng(1)
    snowball, weaker_snowball = (estimate_snowball(swing).value for swing in draw_swings(rng, 200_000, (0.25, 0.24)))
    assert snowball > 0.2
    covered = []
    for _ in range(300):
        independent, strong, weaker = draw_swings(rng, 400, (0, 0.25, 0.24))
        intervals = estimate_snowball(independent), estimate_snowball(strong), estimate_snowball(strong, weaker)
        expected = 0, snowball, snowball - weaker_snowball
        covered.append([low <= value <= high for (_, low, high), value in zip(intervals, expected, strict=True)])
    assert (np.mean(covered, axis=0) >= 0.93).all()


def test_campaign_snowballs_if_the_first_operation_decides_the_second():
    first, other = np.arange(400) % 2 == 0, np.arange(400) // 2 % 2 == 0
    for second, expected in ((first, 1), (other, 0)):
        results = {f"operation_{number}_axis_wins": wins for number, wins in enumerate((first, second), 1)}
        results |= {name.replace("axis", "allies"): ~wins for name, wins in results.items()}
        assert estimate_snowball(measure_campaign_swing(pd.DataFrame(results))).value == expected
