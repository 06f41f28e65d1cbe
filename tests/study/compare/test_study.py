"""Comparisons in the synthetic game, whose units have known values."""

import numpy as np
import pytest

import simcc
from simcc.engine.roster import Roster
from simcc.study.compare import study_compare
from simcc.study.compare.game_changes import estimate_rms_change
from simcc.study.execution.sampling import Sampler
from tests.support.pointbuy import NATIONAL_ROSTER
from tests.support.synthetic_game import GAME, SyntheticUnit, build_roster, compute_true_value

SIXTEEN_UNITS = Roster(
    SyntheticUnit(name=f"Unit {armour}/{gun}", armour=armour, gun=gun, cost=armour * gun // 20)
    for armour in (6, 9, 12, 15)
    for gun in (7, 9, 11, 13)
)


def compare_worth(old, new, seed=1, battles=8_000, **options):
    result = study_compare(old, new, game=GAME, battles=battles, tables=["worth"], sampler=Sampler(seed), **options)
    return result.frame("worth").set_index("name")


@pytest.mark.slow
def test_one_planted_change_is_found_among_sixteen_units():
    table = compare_worth(None, "Unit 12/11.armour=15", units=SIXTEEN_UNITS)
    assert list(table.index[table["verdict"].isin(["gains", "loses"])]) == ["Unit 12/11"]
    assert table["change"].iloc[0] / table["fair_before"].iloc[0] == pytest.approx(0.25, abs=0.08)


def test_equal_rosters_in_another_order_differ_in_nothing():
    result = study_compare(build_roster(), Roster(reversed(build_roster().units)), game=GAME, battles=2_000)
    assert list(result.frame("worth").columns[:6]) == [
        "name",
        "fair_before",
        "fair_after",
        "change",
        "change_low",
        "change_high",
    ]
    assert result.frame("worth")[["change", "change_low", "change_high"]].abs().max(axis=None) == 0
    assert set(result.frame("worth")["verdict"]) == {"unchanged"}
    assert result.frame("evenness")["change_in_rms"].item() == result.frame("best_lists")["change_in_score"].item() == 0
    assert result.sentences["edits"] == ["Nothing was edited."]


@pytest.mark.slow
def test_paired_intervals_cover_the_true_changes():
    """The cases have shared dice and a large edit, unrelated dice and no edit, and an added unit."""
    old = build_roster()
    added = build_roster(SyntheticUnit(name="Giant", armour=24, gun=10, cost=9), Light={"gun": 7})
    is_covered, false_finding_count = [], 0
    for new, dice in ((build_roster(Medium={"armour": 16}), 0), (old, 1), (added, 0)):
        for seed in range(7):
            table = compare_worth(old, {"units": new, "dice": dice}, seed, 2_400).dropna(subset="change")
            truth = np.array(
                [compute_true_value(new.find(name)) - compute_true_value(old.find(name)) for name in table.index]
            )
            is_covered += [*(table["change_low"] <= truth) & (truth <= table["change_high"])]
            false_finding_count += table["verdict"][truth == 0].isin(["gains", "loses"]).any()
    assert np.mean(is_covered) >= 0.93
    assert false_finding_count <= 1


@pytest.mark.parametrize(("old_deviation", "new_deviation"), [(0.15, 0.15), (0.1, 0.16), (0.2, 0.03), (0.02, 0.02)])
def test_interval_of_the_change_in_evenness_covers(old_deviation, new_deviation):
    rng, is_covered = np.random.default_rng(0), []
    for _ in range(300):
        offsets, uniform = rng.uniform(-(3**0.5), 3**0.5, (100, 1, 1)), rng.random((100, 16, 4))
        new_uniform = np.where(rng.random(uniform.shape) < 0.5, uniform, rng.random(uniform.shape))
        old, new = uniform < 0.5 + old_deviation * offsets, new_uniform < 0.5 + new_deviation * offsets
        change = estimate_rms_change(old.mean(axis=2), new.mean(axis=2)).change
        is_covered.append(change.low <= new_deviation - old_deviation <= change.high)
    assert np.mean(is_covered) >= 0.93


def test_added_removed_and_moved_units_get_their_worth():
    units = [unit for unit in NATIONAL_ROSTER.with_changes({("Medium", "year"): 1941}) if unit.name != "Scout"]
    new = Roster([*units, SyntheticUnit(name="Giant", nation="Japanese", year=1942, armour=24, gun=10, cost=9)])
    table = compare_worth(NATIONAL_ROSTER, new, battles=12_000)
    assert list(table.loc[["Scout", "Giant", "Medium"], "edit"]) == ["removed", "added", "year 1943 → 1941"]
    assert table.loc["Giant", "fair_after"] == pytest.approx(12, rel=0.15)
    assert table.loc["Medium", "change_low"] < 0 < table.loc["Medium", "change_high"]


def test_a_rule_changes_worth_on_the_anchors_scale():
    table = compare_worth("default", "terrain=fog", units=build_roster(), anchor="Medium")
    assert table.loc["Medium", ["fair_before", "fair_after"]].tolist() == pytest.approx([5, 5])
    assert table.loc[["Heavy", "Hunter"], "change"].tolist() == pytest.approx([-5, 3], abs=0.8)


def test_fair_costs_make_games_more_even_and_replace_the_best_list():
    fair = build_roster().with_changes(
        {(unit.name, "cost"): round(compute_true_value(unit) + 0.1) for unit in build_roster()}
    )
    result = study_compare(build_roster(), fair, game=GAME, battles=16_000)
    assert result.frame("evenness")["verdict"].item() == "games are more even"
    [best] = result.frame("best_lists").to_dict("records")
    assert best["before_list"] == "3x Heavy + Scout"
    assert best["change_in_score_high"] < -0.1
    assert result.sentences["best_lists"][0].endswith("is no longer legal.")
    assert simcc.plot(result.frame("worth")).get_title("left") == "Worth, before and after"


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        ("Heavy.gun=10:12", {}, "has 3 values"),
        ("base=1; base=2", {}, "given twice"),
        (Roster(SyntheticUnit(name=name, gun=3, cost=1) for name in "XY"), {}, "0 priced units in common"),
        ("Heavy.gun=0", {"anchor": "Heavy"}, "cannot be the anchor"),
        (None, {"rename": "Heavy"}, "OLD=NEW"),
    ],
)
def test_invalid_versions_are_rejected(new, options, message):
    with pytest.raises(simcc.UserError, match=message):
        simcc.compare(None, new, game=GAME, units=build_roster(), **options)
