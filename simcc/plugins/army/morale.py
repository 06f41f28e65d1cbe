"""The rules of morale: which units test, and their flight."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_word
from simcc.plugins.army.state import Event, log_event

SHARE_TOLERANCE = 1e-9  # 0.28 × 25 is above 7 in floating point


@battle_function
def resolve_morale(battle: Any, settings: Any, thresholds: Any, log: Any, army: Any) -> None:
    """A unit that has just lost a figure tests. Past the break point, a loss makes every unit of the army test."""
    lost_figures = army["initial_figures"] - army["figures"]
    is_broken = lost_figures + SHARE_TOLERANCE >= settings["break_point"] * army["initial_figures"]
    for index in range(army["stack_count"] if army["recent_losses"] else 0):
        stack = army["stacks"][index]
        figures, unit_size = stack["figures"], stack["unit_size"]
        front_losses = (unit_size - figures % unit_size) % unit_size  # the other units are whole
        test_count = int(stack["recent_losses"] > 0 and front_losses > 0)
        if is_broken:
            test_count = (figures + front_losses) // unit_size
        fled_count = 0
        for unit_index in range(test_count):
            losses = front_losses if unit_index == 0 else 0
            if draw_word(army["rng"]) >= thresholds[stack["unit"], losses]:
                fled_count += 1
                stack["figures"] -= unit_size - losses
                if unit_index == 0:
                    stack["front_health"] = stack["health"]
        army["figures"] -= figures - stack["figures"]
        stack["recent_losses"] = 0
        if test_count:
            details = test_count, fled_count, figures - stack["figures"] + 0, 0, 0
            log_event(battle, log, Event.MORALE, army["side"], stack["unit"], details)
    army["recent_losses"] = 0
