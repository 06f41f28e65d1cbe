import re
from dataclasses import replace

import numpy as np
import pytest

import simcc
from simcc.engine.roster import MAX_COST, Roster
from simcc.study.execution.sampling import Sampler
from simcc.study.prices import study_prices
from simcc.study.prices.verdicts import classify_cost
from tests.support.synthetic_game import GAME, STATS, SyntheticUnit, build_roster, compute_true_value


def run_price(*names, units=None, **options):
    return simcc.price(*names, game=GAME, units=units or build_roster(), jobs=1, **options)


@pytest.mark.parametrize(
    ("cost", "low", "high", "expected"),
    [
        (10, 11.1, 12, "too cheap"),
        (10, 10.9, 12, "unsettled"),
        (10, 9.1, 10.9, "fair"),
        (10, 8, 9.1, "unsettled"),
        (10, 8, 8.9, "too dear"),
        (10, 5, 15, "unsettled"),
        (2, 2.3, 2.45, "fair"),
    ],
)
def test_verdict_depends_on_both_bounds(cost, low, high, expected):
    assert classify_cost(cost, low, high) == expected


def test_price_table_has_verdicts_and_notes():
    table = run_price("heavy", units=build_roster(Heavy={"estimated": True}))
    assert list(table.columns[:6]) == ["name", "cost", "fair", "fair_low", "fair_high", "verdict"]
    assert re.fullmatch(
        r"Heavy \(estimated stats\) costs 6, or 1.2 Mediums, and is worth (9.9|10.[01]) \(\S+ to \S+\), "
        r"or 2.0 Mediums: too cheap.",
        table.attrs["verdicts"][0],
    )
    verdicts = dict(zip(table["name"], table["verdict"], strict=True))
    assert [verdicts[name] for name in ("Hunter", "Medium", "Bunker")] == ["too cheap", "fair", "too dear"]
    notes = " ".join(table.attrs["notes"])
    for fact in ("Pool: 8 of", "20 points", "80,000 battles", "Precision reached", "by a formula", "estimates"):
        assert fact in notes


def test_median_unit_replaces_a_missing_reference_unit():
    roster = Roster(unit for unit in build_roster() if unit.name != "Medium")
    assert "× Hunter: too cheap" in run_price("Heavy", units=roster).attrs["verdicts"][0]


def test_excluded_unit_is_not_priced():
    table = run_price("Truck", units=build_roster(SyntheticUnit(name="Truck", gun=0, cost=9)), battles=8_000)
    assert table.attrs["verdicts"][0] == "Truck costs 9 and is not priced: it has no gun."
    assert table.iloc[-1]["verdict"] == "not priced"
    assert table["fair"].sum() == pytest.approx(40)


def test_anchor_keeps_its_cost():
    table = run_price(anchor="Heavy").set_index("name")
    assert list(table.loc["Heavy", ["fair", "fair_low", "fair_high"]]) == pytest.approx([6, 6, 6])
    assert table.loc["Medium", "fair"] == pytest.approx(3, abs=0.1)


def test_year_and_nation_narrow_the_pool_but_keep_named_units():
    roster = build_roster(
        Scout={"nation": "Russian", "year": 1941},
        Light={"nation": "Russian", "year": 1942},
        Hunter={"nation": "Russian", "year": 1943},
        Heavy={"nation": "German", "year": 1944},
    )
    table = run_price("Heavy", units=roster, year=1942, nation="ussr", battles=4_000)
    assert set(table["name"]) == {"Scout", "Light", "Heavy"}


def test_sweep_prices_each_variant():
    table = run_price("heavy.armour=10:20:5", anchor="Medium")
    assert list(table["Heavy.armour"]) == [10, 15, 20]
    assert ((table["fair"] - [5, 7.5, 10]).abs() < table["fair_high"] - table["fair_low"]).all()
    assert list(table["verdict"]) == ["too dear", "too cheap", "too cheap"]


@pytest.mark.parametrize("base", [0, 20])
def test_unit_tables_match_the_known_values(base):
    result = study_prices(
        "Heavy", game=GAME, units=build_roster(), battles=400_000, base=base, tables=["break_even", "stats", "rivals"]
    )
    even = float(re.search(r"breaks even at (\S+)", result.sentences["break_even"][0])[1])
    assert even == pytest.approx(10, abs=0.5)
    assert list(result.tables["stats"]["worth"]) == pytest.approx([0.5, 1, 0], abs=0.12)
    rivals = result.tables["rivals"].set_index("rival")
    assert rivals["at_cost"].idxmax() == "Bunker"
    assert rivals["at_cost"].idxmin() == "Hunter"
    assert (rivals["at_fair"] - 0.5).abs().max() < 0.04


def test_thorough_finds_the_ruling_that_overturns_a_verdict():
    table = run_price("Heavy", table="robustness", units=build_roster(Heavy={"estimated": True, "cost": 8})).set_index(
        "variation"
    )
    assert list(table.loc["terrain=fog", ["verdict", "survives"]]) == ["too dear", "no"]
    assert set(table.loc[["10 points", "30 points", "armour -2", "gun +2"], "survives"]) == {"yes"}
    assert table.loc["gun -2", "fair"] < table.loc["speed +2", "fair"] < table.loc["gun +2", "fair"]


def test_interactions_report_a_counter_and_no_false_positive():
    assert run_price(table="interactions").empty
    first = run_price(table="interactions", units=build_roster(Scout={"prey": "Heavy"})).iloc[0]
    assert list(first[["unit", "relation", "other"]]) == ["Scout", "counters", "Heavy"]


def test_correct_model_is_calibrated():
    table = run_price(table="calibration", battles=200_000)
    assert np.ptp(table["predicted"]) > 0.5
    assert ((table["observed"] - table["predicted"]).abs() < table["observed_high"] - table["observed_low"]).all()


def test_formula_and_the_table_find_the_true_rule():
    stats = [(armour, gun) for armour in (4, 8, 12, 16) for gun in (5, 10, 15)]
    roster = [
        SyntheticUnit(name=f"Tank {armour}/{gun}", armour=armour, gun=gun, cost=armour // 2) for armour, gun in stats
    ]
    assert sum(map(compute_true_value, roster)) == sum(unit.cost for unit in roster)
    result = study_prices(game=GAME, units=Roster(roster), battles=200_000, tables=["rules", "grid"])
    rules = result.tables["rules"]
    assert rules["rule"][0] == "cost = armour × gun ÷ 20"
    assert result.sentences["rules"][0].startswith("For each UNIT, cost =")
    assert rules["gap_closed"][0] > 0.9
    assert rules["gap_closed"][1] > 0.6
    bin_centres = np.arange(3.5, 16, 2)
    assert np.abs(result.tables["grid"].iloc[:, 1:].to_numpy() - np.outer(bin_centres, bin_centres) / 20).max() < 1.1


def test_progress_is_monotonic_across_rounds():
    reports = []
    run_price(battles=40_000, sampler=Sampler(progress=lambda *report: reports.append(report)))
    reports = [report for report in reports if report[2] == "Prices"]
    done = [report[0] for report in reports]
    assert done == sorted(done)
    assert reports[-1] == (40_000, 40_000, "Prices")


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["Havy"], {}, "Did you mean Heavy"),
        (["Heavy.armor=3"], {}, "Did you mean armour"),
        (["a=Heavy"], {}, "drawn at random"),
        (["base=1"], {"base": 2}, "given twice"),
        (["base=0:100", "beta=1:10"], {}, "1,010 variants"),
        (["base=0,1"], {"table": "roster"}, "no one roster"),
        ([], {"thorough": True}, "Name the unit"),
        ([], {"table": "prises"}, "Did you mean prices"),
        ([], {"battles": 10}, "battles must be"),
        ([], {"precision": 5}, "precision must be"),
        ([], {"points": 0}, "points must be"),
        ([], {"points": 1_000}, "more than 40"),
        ([], {"shots": 0}, "No unit fired"),
        ([], {"units": build_roster(**{name: {"is_armed": False} for name in STATS})}, "No unit can fire"),
        ([], {"year": 1942}, "gives no years"),
        ([], {"nation": "German"}, "gives no nations"),
        ([], {"units": Roster([SyntheticUnit(name="Alone", cost=1)])}, "two or more"),
        ([], {"units": build_roster(SyntheticUnit(name="Toy", cost=1)), "anchor": "Toy"}, "cannot set the scale"),
        ([], {"units": build_roster(SyntheticUnit(name="Truck", gun=0, cost=1)), "anchor": "Truck"}, "no gun"),
        (
            ["Truck"],
            {"units": build_roster(SyntheticUnit(name="Truck", gun=0, cost=1)), "table": "stats"},
            "no stats table",
        ),
    ],
)
def test_invalid_arguments_are_rejected(names, options, message):
    with pytest.raises(simcc.UserError, match=message):
        run_price(*names, **options)


def test_pure_noise_gives_no_price_rule():
    assert run_price(table="rules", battles=4_000, beta=0).empty
    table = run_price(table="grid", battles=4_000, beta=0)
    assert table.empty
    assert any(note.startswith("There is no price table") for note in table.attrs["notes"])


@pytest.mark.slow
def test_valid_anchor_is_not_rejected_on_a_noisy_round():
    for seed in range(20):
        table = run_price(anchor="Scout", battles=40_000, beta=0.25, seed=seed).set_index("name")
        assert table.loc["Scout", "fair"] == pytest.approx(2)
        assert table.loc["Heavy", "fair_high"] > 8


def test_anchor_is_labelled_fair_by_definition():
    table = run_price("Heavy", anchor="Heavy", battles=4_000)
    assert table.attrs["verdicts"][0].startswith("Heavy (the anchor, so fair by definition) costs 6")
    assert list(table["name"][table["remark"].str.contains("anchor")]) == ["Heavy"]


def test_every_variation_keeps_the_anchor_or_is_unsettled():
    roster = build_roster(Scout={"cost": 6})
    table = run_price("Heavy", table="robustness", units=roster, anchor="Scout").set_index("variation")
    assert table.loc["pool: the half nearest in worth", "fair"] == pytest.approx(40, rel=0.3)
    roster = build_roster(
        SyntheticUnit(name="Fort", armour=90, gun=2, burden=2, cost=7)
    )  # worth less than nothing in fog
    table = run_price("Heavy", table="robustness", units=roster, anchor="Fort").set_index("variation")
    assert list(table.loc[["terrain=fog", "30 points"], "survives"]) == ["unsettled", "yes"]


def test_reference_unit_is_found_by_its_short_name_and_is_named():
    game = replace(GAME, reference_unit="Mark 2 Light", reference_plural="Lights")
    table = simcc.price("Heavy", game=game, units=build_roster(), battles=4_000)
    assert "costs 6, or 2.0 Lights" in table.attrs["verdicts"][0]
    assert "References are worth as a multiple of that of Light." in table.attrs["notes"]


def test_stat_with_no_observed_effect_has_an_interval_of_positive_width():
    speed = run_price("Heavy", table="stats", battles=8_000).set_index("stat").loc["speed"]
    assert speed["worth_low"] < speed["worth"] == 0 < speed["worth_high"]


@pytest.mark.slow
@pytest.mark.parametrize("base", [0, 20])
def test_stat_intervals_cover_the_known_values(base):
    tables = [run_price("Heavy", table="stats", battles=20_000, base=base, seed=seed) for seed in range(100)]
    covered = [(table["worth_low"] <= [0.5, 1, 0]) & (table["worth_high"] >= [0.5, 1, 0]) for table in tables]
    assert np.mean(covered, axis=0).min() >= 0.93


@pytest.mark.parametrize(("cost", "remark"), [(900, ""), (MAX_COST, "capped")])
def test_roster_has_the_printed_costs(cost, remark):
    roster = build_roster(**{name: {"cost": cost} for name in STATS})
    result = study_prices(game=GAME, units=roster, battles=8_000, tables=["prices", "roster"])
    printed, written = (result.tables[name].set_index("name") for name in ("prices", "roster"))
    assert printed["whole_cost"].to_dict() == written["cost"].to_dict()
    assert written.loc["Heavy", "cost"] == pytest.approx(min(2 * cost, MAX_COST), rel=0.1)
    assert remark in printed.loc["Heavy", "remark"]


def test_nation_name_may_contain_a_comma():
    roster = build_roster(Scout={"nation": "Korea, North"}, Light={"nation": "Korea, North"})
    assert set(run_price(units=roster, nation="Korea, North", battles=1_000)["name"]) == {"Scout", "Light"}
