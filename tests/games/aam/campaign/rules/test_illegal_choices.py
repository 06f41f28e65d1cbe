"""A test player replaces one `choose_*` function, and the rules must reject its choice."""

import pytest

from simcc.games.aam.campaign.inputs.builder import get_battlefields
from simcc.games.aam.campaign.players import dispatch
from simcc.games.aam.campaign.state import SupplyAction
from simcc.games.aam.rules import IllegalChoiceError
from tests.support.aam.interpreted import interpret_operation

NO_CORE = {"core_points": 0}


@pytest.mark.parametrize(
    ("function_name", "choice", "settings", "message"),
    [
        ("choose_grant_purchase", 999, {}, "not in the player's catalog"),
        ("choose_grant_purchase", 0, {}, "more points than"),
        ("choose_grant_purchase", 0, {"slots": 1}, "slots or roster_cap"),
        ("choose_grant_purchase", 0, {"roster_cap": 20}, "slots or roster_cap"),
        ("choose_supply_action", (SupplyAction.BUY, -2), NO_CORE, "not in the player's catalog"),
        ("choose_supply_action", (SupplyAction.BUY, 0), NO_CORE, "more points than"),
        ("choose_supply_action", (SupplyAction.RETIRE, 0), NO_CORE, "not in the roster"),
        ("choose_supply_action", (3, 0), {}, "action is unknown"),
        ("choose_obstacle_count", -1, {}, "choose_obstacle_count"),
        ("choose_obstacle_count", 2, NO_CORE | {"excellent_points": 3}, "choose_obstacle_count"),
        ("choose_obstacle_count", 2, NO_CORE | {"slots": 1}, "choose_obstacle_count"),
        ("choose_defender_options", {"map", "edge"}, {"defender_options": 1}, "choose_defender_options"),
        ("choose_battlefields", 2, {"defender_options": 1, "option_order": "edge"}, "choose_battlefields"),
    ],
)
def test_illegal_choice_is_rejected(function_name, choice, settings, message, monkeypatch):
    get_battlefields.cache_clear()
    monkeypatch.setattr(dispatch, function_name, lambda *_: choice)
    with pytest.raises(IllegalChoiceError, match=message):
        interpret_operation(**settings)
