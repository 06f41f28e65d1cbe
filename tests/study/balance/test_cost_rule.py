import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.games.afv.units import Unit
from simcc.study.balance.cost_rule import compute_rule_costs

ROSTER = Roster(
    [
        Unit(name="Tank", morale=10, firepower=12, range=18, mg_firepower=4, mg_range=8),
        Unit(name="Jeep", morale=3, turret=False),
        Unit(name="Cannon", kind="gun", firepower=14, range=20),
    ]
)


def compute_costs(text, pool=(0, 1, 2)):
    return compute_rule_costs(text, ROSTER, np.array(pool)).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("morale + firepower - 15", [7, 1, 1]),
        ("Cost = MORALE + Fp − 12", [10, 1, 2]),
        ("=armour × gun ÷ 7", [17, 1, 1]),
        ("morale x 2", [20, 6, 1]),
        ("2X morale x2", [40, 12, 1]),
        ("2 morale + 3(fp - 10)", [26, 1, 12]),
        ("(morale - 5)(firepower - 10)", [10, 20, 1]),
        ("main gun range / 2 + MG FP + mg_range", [21, 1, 10]),
        ("morale ^ 2 / 4", [25, 2, 1]),
        ("morale² ÷ 4", [25, 2, 1]),
        ("20 + -morale ** 2 / 10", [10, 19, 20]),
        ("2 ^ 3 ^ 2", [512] * 3),
        ("100 - 20 - 10 / 5 / 2", [79] * 3),
        ("64 ^ (1 / 3) + sqrt(morale - 1 + 1)", [7, 5, 4]),
        ("0.29 * 100", [29] * 3),
        ("morale / 49 * 49", [10, 3, 1]),
        ("min(11, max(morale, firepower, 4))", [11, 4, 11]),
        ("ceil(morale / 4) + floor(fp / 5) + round(2.5)", [8, 4, 5]),
        ("morale + 5 * turret", [15, 3, 1]),
        ("morale, at least 2, at most 8", [8, 3, 2]),
        ("morale + 1 at most 8", [8, 4, 1]),
        ("2 * cost", [10, 2, 14]),
        ("afv: morale; gun: firepower / 2;", [10, 3, 7]),
        ("Guns and weapons: cost = 4\nmorale", [10, 3, 4]),
        ("cost = AFV, civilian: morale; others: 9", [10, 3, 9]),
    ],
)
def test_rule_gives_the_costs_computed_by_hand(text, expected):
    assert compute_costs(text) == expected


def test_units_outside_the_pool_keep_their_costs_and_need_no_clause():
    assert compute_costs("afv: 120 / firepower", pool=[0]) == [10, 1, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ; ", "rule is empty: give arithmetic over .*morale"),
        ("moral + 1", "Unknown stat 'moral'. Did you mean morale"),
        ("name", "Unknown stat 'name'"),
        ("morale firepower", "expected one of .* but found 'firepower'"),
        ("morale +", "but found the end"),
        ("(morale", r"expected '\)'"),
        ("morale * 0,5", "write decimals as 0.5"),
        ("morale % 2", "found '%'"),
        ("max(morale)", "a second value"),
        ("morale.real", "found '.'"),
        ("morale / firepower", "divides by zero for Jeep"),
        ("sqrt(morale - 5)", "negative number for Jeep"),
        ("9 ^ 9 ^ 9", "too large"),
        ("morale ^ 6", "Tank a cost above the limit of 999,999"),
        ("afv: morale", "no clause for Cannon, whose kind is gun"),
        ("plane: 3", "Unknown kind 'plane'. Choose from: afv, gun"),
        ("gun: 1; guns: 2", "two clauses for gun"),
        ("(" * 200 + "1" + ")" * 200, "nested more than"),
        ("1+" * 300 + "1", "601 characters"),
    ],
)
def test_invalid_rule_names_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        compute_costs(text)


def test_longest_rule_does_not_exhaust_the_stack():
    assert compute_costs("1+" * 249 + "1") == [250] * 3


FRAGMENTS = [*"+-*/^(),;:=x.²09 ", "99", "0.5", "morale", "fp", "min", "sqrt", "gun", "at most", "cost"]


@settings(deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=1), max_size=12).map("".join))
def test_any_text_gives_positive_costs_or_a_user_error(text):
    try:
        costs = compute_costs(text)
    except UserError:
        return
    assert min(costs) >= 1
