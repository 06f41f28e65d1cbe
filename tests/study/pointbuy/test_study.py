from collections import Counter

import numpy as np
import pytest
from matplotlib.text import Text
from scipy import special

import simcc
from simcc.engine.roster import Roster
from simcc.study.execution.sampling import Sampler
from simcc.study.pointbuy import study_pointbuy
from tests.support.pointbuy import (
    NATIONAL_ROSTER,
    build_ring_roster,
    build_space,
    compute_true_probabilities,
    run_pointbuy,
)
from tests.support.synthetic_game import GAME, VP_LOGIT, SyntheticUnit, build_roster, compute_true_value


@pytest.mark.slow
def test_audit_matches_the_known_probabilities():
    table = run_pointbuy(battles=128_000)
    assert list(table.columns[:4]) == ["points", "even_share", "best_force", "best_score"]
    row, space, rng = table.iloc[0], build_space(build_roster(), 20), np.random.default_rng(0)
    a, b = (space.sample_forces(rng, np.zeros(50_000, int)) for _ in "ab")
    probabilities = compute_true_probabilities(build_roster(), a, b)
    assert row["even_share"] == pytest.approx(np.mean(np.abs(probabilities - 0.5) < 0.1), abs=0.05)
    assert row["rms"] == pytest.approx(np.sqrt(np.mean((probabilities - 0.5) ** 2)), abs=0.015)
    found = np.array([[build_roster().find_index(unit.name) for unit in build_roster().parse_force(row["best_force"])]])
    assert sum(map(compute_true_value, build_roster().parse_force(row["best_force"]))) >= 30.5  # the most is 31.5
    assert row["best_score"] == pytest.approx(compute_true_probabilities(build_roster(), found, b).mean(), abs=0.02)
    assert row["shots"] == 7


def test_fitted_prices_are_not_exploitable():
    roster = Roster(SyntheticUnit(name=f"Gun {gun}", armour=20, gun=gun, cost=4) for gun in (1, 2, 3, 5, 6, 7))
    row = run_pointbuy(units=roster).iloc[0]
    assert row["even_share"] < 0.4 < 0.95 < row["fitted_even_share"]
    assert row["fitted_best_score_low"] < 0.5 < row["fitted_best_score_high"] < 0.8 < row["best_score"]


def test_random_purchases_are_legal():
    space, rng = build_space(NATIONAL_ROSTER, 20), np.random.default_rng(0)
    assert {(army.nation, army.year) for army in space.underspending_armies} >= {("Italian", 1943), ("German", 1941)}
    sides = space.sample_army_pairs(rng, 200)
    for armies, forces in zip(
        np.transpose(sides), np.stack([space.sample_forces(rng, side) for side in sides], 1), strict=True
    ):
        first, second = (space.armies[army] for army in armies)
        assert first.year == second.year
        assert {first.alliance, second.alliance} == {"axis", "allies"}
        for army, force in zip((first, second), forces, strict=True):
            roster = [NATIONAL_ROSTER.units[unit] for unit in force if unit >= 0]
            assert all(unit.nation == army.nation and unit.year <= army.year for unit in roster)
            assert sum(unit.cost for unit in roster) <= 20
            assert max(Counter(roster).values()) <= 4


def test_nation_scores_and_counter_match_the_known_values():
    result = study_pointbuy(
        20, game=GAME, units=NATIONAL_ROSTER, prices="listed", tables=["audit", "nations", "counters"]
    )
    scores = result.tables["nations"]["score"]
    space, rng = build_space(NATIONAL_ROSTER, 20), np.random.default_rng(0)
    armies = space.sample_army_pairs(rng, 50_000)
    probabilities = compute_true_probabilities(NATIONAL_ROSTER, *(space.sample_forces(rng, side) for side in armies))
    expected = np.bincount(armies[0], probabilities) / np.bincount(armies[0])
    assert list(scores) == pytest.approx(expected, abs=0.06)
    best, counter = result.tables["audit"].iloc[0], result.tables["counters"].iloc[0]
    assert (best["best_army"], counter["army"]) == ("German 1943", "Russian 1943")
    assert counter["counter"] == "Bunker + 4x Hunter"


def test_headline_names_underspending_armies_and_unaffordable_units():
    roster = NATIONAL_ROSTER.with_changes({("Heavy", "cost"): 11})
    result = study_pointbuy(
        "10,11", game=GAME, units=roster, prices="listed", battles=4_000, tables=["audit", "nations"]
    )
    at_ten, at_eleven = result.sentences["audit"]
    assert at_ten.endswith("Italian 1941–1943 cannot spend the points. Heavy cannot be bought.")
    assert at_eleven.endswith("Italian 1941–1943 cannot spend the points.")
    assert list(result.tables["audit"]["unaffordable"]) == ["Heavy", ""]
    assert "Italian" in set(result.tables["nations"]["nation"])
    for name in ("spread", "audit"):
        text = " ".join(
            " ".join(label.get_text() for label in simcc.plot(result.frame(name)).figure.findobj(Text)).split()
        )
        assert "listed): British 1941–1942, Russian 1941 and Italian 1941–1943" in text
        assert "listed): Heavy" in text


def test_army_that_can_afford_nothing_still_plays():
    roster = NATIONAL_ROSTER.with_changes({("Scout", "cost"): 11})
    table = run_pointbuy(10, roster, table="equilibrium", prices="listed", battles=4_000)
    assert table.loc[table["army"] == "Italian 1943", ["force", "cost", "score"]].to_numpy().tolist() == [
        ["nothing", 0, 0]
    ]


def test_unspent_points_follow_the_audited_prices():
    # At the fitted prices both cost 5, so neither side gains VP. The listed costs would give Russian 12 VP.
    roster = Roster(
        SyntheticUnit(name=nation, nation=nation, year=1942, armour=10, gun=10, cost=cost)
        for nation, cost in (("German", 7), ("Russian", 3))
    )
    options = {"table": "nations", "copies": 1, "unspent_vp": 3}
    listed, fitted = (run_pointbuy(7, roster, prices=name, **options)["score"].max() for name in ("listed", "fitted"))
    assert listed == pytest.approx(special.expit(12 * VP_LOGIT), abs=0.03)
    assert fitted == pytest.approx(0.5, abs=0.03)


@pytest.mark.slow
def test_open_purchase_settles_without_counters_and_cycles_with_them():
    assert "settles" in run_pointbuy(table="open_purchase", prices="listed").attrs["verdicts"][-1]
    table = run_pointbuy(10, build_ring_roster(), table="open_purchase", prices="listed")
    assert "cycles" in table.attrs["verdicts"][-1]
    assert list(table["score"][1:]) == pytest.approx([special.expit(1.5)] * (len(table) - 1), abs=0.06)


def test_vp_exchange_rate_matches_the_known_value():
    clones = Roster(SyntheticUnit(name=name, armour=10, gun=10, cost=5) for name in ("One", "Two"))
    row = run_pointbuy(20, clones, table="victory_points", prices="listed").iloc[0]
    assert row["extra_points"] == 5
    assert row["vp_a_point"] == pytest.approx(4 * np.log(20 / 15) / VP_LOGIT / 5, abs=0.1)
    assert row["score"] == pytest.approx(special.expit(4 * np.log(20 / 15) - 5 * VP_LOGIT), abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": 1}, "every unit costs more"),
        ({"prices": "listed, Trimmed"}, "trimmed was removed.*simcc balance"),
        ({"points": 1_000}, "more than 40"),
        ({"points": "1:100"}, "the limit is 30"),
        ({"points": "ten"}, "points must be"),
        ({"prices": "fited"}, "Did you mean fitted"),
        ({"copies": 0}, "copies must be"),
        ({"table": "nations"}, "both Axis and Allied"),
    ],
)
def test_invalid_arguments_are_rejected_before_any_battle(options, message):
    def fail_on_progress(*_):
        raise AssertionError

    with pytest.raises(simcc.UserError, match=message):
        run_pointbuy(**options, progress=fail_on_progress)


def test_limit_on_copies_holds_in_a_pool_without_sides():
    free, limited = (
        run_pointbuy(prices="listed", battles=8_000, copies=copies)["best_force"][0] for copies in (None, 1)
    )
    assert "x " in free
    assert "x " not in limited


def test_unaffordable_default_budget_is_skipped():
    sides = {"Heavy": "German", "Medium": "American"}
    pair = Roster(
        SyntheticUnit(name=name, nation=sides[name], year=1943, armour=10, gun=10, cost=cost)
        for name, cost in (("Heavy", 12), ("Medium", 5))
    )
    table = run_pointbuy(None, pair, prices="listed", battles=1_000)
    assert list(table["points"]) == [20, 30]
    assert any("can each spend 10 points" in note for note in table.attrs["notes"])


def build_single_pair(score):
    """Return two opposing units of cost 5, the first of which has `score` against the second."""
    armour = round(1_000 * np.exp(special.logit(score) / 4))
    return Roster(
        SyntheticUnit(name=nation, nation=nation, year=1942, armour=armour, gun=1, cost=5)
        for nation, armour in (("German", armour), ("Russian", 1_000))
    )


@pytest.mark.parametrize(("score", "expected"), [(0.57, 1), (0.63, 0)])
def test_single_legal_pair_is_classified_exactly(score, expected):
    row = run_pointbuy(5, build_single_pair(score), prices="listed").iloc[0]
    assert row["even_share_low"] <= expected <= row["even_share_high"]
    assert row["even_share"] == pytest.approx(expected, abs=0.01)
    assert row["even_share_high"] - row["even_share_low"] < 0.05


@pytest.mark.slow
def test_score_intervals_cover_the_known_values():
    roster, covered = build_single_pair(0.59), []
    for seed in range(100):
        result = study_pointbuy(
            5,
            game=GAME,
            units=roster,
            prices="listed",
            battles=4_000,
            tables=["audit", "nations"],
            sampler=Sampler(seed),
        )
        audit, nations = result.tables["audit"].iloc[0], result.tables["nations"].set_index("nation")
        best_score = 0.59 if audit["best_force"] == "German" else 0.41
        covered.append(
            [
                audit["even_share_high"] == 1,
                audit["rms_low"] <= 0.09 <= audit["rms_high"],
                audit["best_score_low"] <= best_score <= audit["best_score_high"],
                nations.loc["German", "score_low"] <= 0.59 <= nations.loc["German", "score_high"],
            ]
        )
    assert np.mean(covered, axis=0).min() >= 0.93


def test_battles_without_shots_are_rejected():
    with pytest.raises(simcc.UserError, match="No unit fired"):
        run_pointbuy(shots=0)


def test_sentence_reports_the_vp_actually_paid():
    roster = Roster(SyntheticUnit(name=name, armour=10, gun=10, cost=250) for name in ("One", "Two"))
    table = run_pointbuy(1_000, roster, table="victory_points", prices="listed")
    assert "250.0 points more and pays 5 VP" in table.attrs["verdicts"][-1]
    assert table["vp_a_point"][0] == pytest.approx(4 * np.log(20 / 15) / VP_LOGIT / 250, rel=0.05)
