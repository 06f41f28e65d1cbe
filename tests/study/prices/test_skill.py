import numpy as np
import pytest

import simcc
from simcc.engine.stats.intervals import compute_difference_interval, compute_normal_interval, widen_for_comparisons
from tests.support.synthetic_game import GAME, build_roster, compute_true_prices


@pytest.mark.slow
def test_the_unit_that_novices_misuse_is_named(skill_game):
    table = simcc.price("Heavy", game=skill_game, units=build_roster(), table="skill", anchor="Medium", battles=40_000)
    assert list(table["name"][table["depends_on_skill"]]) == ["Heavy"]
    heavy = table.iloc[0]
    assert heavy["novice_low"] < 5 < heavy["novice_high"]
    assert heavy["change_low"] < heavy["balanced"] - 5 < heavy["change_high"]
    assert heavy["balanced"] == pytest.approx(compute_true_prices(build_roster())["Heavy"], rel=0.1)
    assert any(text.startswith("Heavy is worth") and "novice" in text for text in table.attrs["verdicts"])
    assert table.attrs["verdicts"][-1].endswith(f"Heavy ({heavy['change']:+.1f}) is worth more.")


def test_the_intervals_of_many_changes_cover_them_all_at_once():
    rng, errors = np.random.default_rng(1), np.linspace(0.1, 2, 50)
    after, before = (rng.normal(0, errors * scale, (2_000, 50)) for scale in (1, 2))
    bounds = compute_difference_interval(
        (after, *compute_normal_interval(after, errors)), (before, *compute_normal_interval(before, 2 * errors))
    )
    low, high = widen_for_comparisons(after - before, bounds, 50)
    assert 0.93 <= ((low <= 0) & (high >= 0)).all(axis=1).mean() <= 0.97


@pytest.mark.parametrize(("unit", "conclusion"), [("Heavy", "may be chance."), ("Light", "skill favours Medium.")])
def test_experts_replay_the_most_even_count(skill_game, unit, conclusion):
    table = simcc.price(unit, game=skill_game, units=build_roster(), table="expert", battles=4_000)
    assert table[["a", "b"]].to_numpy().tolist() == [
        ["2x Medium", "Heavy"] if unit == "Heavy" else ["2x Light", "Medium"]
    ]
    assert table.attrs["verdicts"][-1].endswith(conclusion)


def test_a_game_without_skill_levels_has_no_such_table():
    with pytest.raises(simcc.UserError, match="has no novice player"):
        simcc.price(game=GAME, units=build_roster(), table="skill")
