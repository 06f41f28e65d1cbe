import io

import numpy as np
import pandas as pd
import pytest
from scipy import special

import simcc
from simcc.engine.roster import Roster
from tests.support.synthetic_game import GAME, ROLE_ADVANTAGE, VP_LOGIT, SyntheticUnit, build_roster

ARMIES = build_roster(
    Scout={"nation": "German", "year": 1940},
    Heavy={"nation": "German", "year": 1943},
    Light={"nation": "Italian", "year": 1940},
    Medium={"nation": "American", "year": 1942},
)


def play_lists(a, b, units=None, **options):
    return simcc.battle(a, b, game=GAME, units=units or build_roster(), jobs=1, **options)


def compute_true_score(logit):
    return special.expit(logit + np.array([-ROLE_ADVANTAGE, ROLE_ADVANTAGE])).mean()


def test_points_score_and_verdict():
    table = play_lists("heavy + light", "2x Medium")
    [row] = table.to_dict("records")
    assert (row["a"], row["b"], row["a_points"], row["b_points"]) == ("Heavy + Light", "2x Medium", 9, 10)
    assert row["score"] == pytest.approx(compute_true_score(4 * np.log(13 / 10)), abs=0.015)
    assert table.attrs["verdicts"][0].startswith("Heavy + Light (9 points) scores 7")
    assert table.attrs["verdicts"][0].endswith("2x Medium (10 points): an uneven game, in favour of Heavy + Light.")
    assert "Played by a formula." in table.attrs["notes"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({}, "an even game"),
        ({"a_vp": -4}, "on the border of an even game, in favour of 2x Medium"),
        ({"battles": 40}, "more battles are needed"),
    ],
)
def test_verdict_follows_the_interval(options, verdict):
    assert f": {verdict}" in play_lists("Heavy", "2x Medium", **options).attrs["verdicts"][0]


def test_interval_covers_the_true_score():
    tables = pd.concat(play_lists("Assault", "Medium", battles=400, seed=seed) for seed in range(100))
    true_score = compute_true_score(4 * np.log(7 / 5))
    assert (tables["score_low"].le(true_score) & tables["score_high"].ge(true_score)).mean() >= 0.93


def test_lists_and_settings_are_swept_and_starting_vp_are_named():
    table = play_lists("Heavy", "2x Medium,Heavy", unspent_vp="0,2", a_vp=1)
    assert table[["unspent_vp", "b_points"]].to_numpy().tolist() == [[0, 10], [0, 6], [2, 10], [2, 6]]
    assert table["score"][2] == pytest.approx(compute_true_score(9 * VP_LOGIT), abs=0.015)
    assert any("Heavy (6 points and 9 starting VP)" in sentence for sentence in table.attrs["verdicts"])
    assert [label.get_text() for label in simcc.plot(table).get_yticklabels()][2] == "Heavy\n6 points\nunspent_vp=2.0"


@pytest.mark.parametrize(
    ("a", "options", "expected"),
    [
        ("Heavy + 4x Scout", {"points": 14, "year": 1943}, "is legal from 1943."),
        ("Heavy + Scout", {"points": 7}, "is not legal: it is 1 point over the limit of 7."),
        ("Heavy", {"year": 1942}, "is not legal: Heavy is not available until 1943."),
        ("5x Scout", {}, "is not legal: it has 5 copies of Scout, and the limit is 4."),
        ("5x Scout", {"copies": 5}, "is legal from 1940."),
        ("Scout + Light", {}, "is not legal: it mixes German and Italian units."),
        ("Bunker", {}, "is not legal: Bunker belongs to neither alliance."),
        ("2x Medium", {}, "is not legal: its enemy also belongs to the Allies."),
    ],
)
def test_legality(a, options, expected):
    table = play_lists(a, "Medium", ARMIES, battles=40, **options)
    assert table.attrs["verdicts"][1] == f"{a} {expected}"
    assert table["a_legal"][0] == expected.startswith("is legal")


def test_a_roster_without_alliances_has_no_default_limits():
    assert play_lists("9x Scout + Heavy", "Heavy", battles=40)["a_legal"][0]


def test_a_unit_that_is_not_priced_gets_a_note():
    roster = Roster([*build_roster(), SyntheticUnit(name="Truck", gun=0, cost=1)])
    notes = play_lists("Truck", "Scout", roster, battles=40).attrs["notes"]
    assert "Truck is not priced under these conditions: it has no gun." in notes


def test_a_list_may_be_empty_on_top_of_a_base_force():
    assert play_lists("none", "Medium", base=20)["score"][0] == pytest.approx(special.expit(4 * np.log(0.8)), abs=0.015)


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        ("41x Scout", {}, "the limit for a side is 40"),
        ("Havy", {}, "Heavy"),
        ("Heavy", {"year": 1943}, "gives no years"),
        ("Heavy", {"battles": 3}, "battles must be"),
        ("Heavy", {"sweep": {"b": "Scout"}}, "b is given twice"),
        ("Heavy", {"a_vp": "0:99", "beta": "1:6"}, "600 rows"),
    ],
)
def test_invalid_arguments_are_rejected(a, options, message):
    with pytest.raises(simcc.UserError, match=message):
        play_lists(a, "Medium", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "enemy", "conditions"),
    [("afv", "2x M4 Sherman", "Scenario random (platoon a side) on "), ("aam", "2x T-34", "Battles for the objective")],
)
def test_command_plays_the_pricing_conditions(cli, tmp_path, game, enemy, conditions):
    plot = tmp_path / "lists.svg"
    result = cli("battle", "Tiger I", enemy, "--game", game, "--battles", 48, "--format", "csv", "--plot", plot)
    printed = pd.read_csv(io.StringIO(result.stdout))
    assert printed["score"][0] == pytest.approx(simcc.battle("Tiger I", enemy, game=game, battles=48)["score"][0])
    assert conditions in result.stderr
    assert conditions in plot.read_text()
