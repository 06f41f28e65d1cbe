import numpy as np
import pytest

from simcc.games.aam.campaign.players import dispatch
from tests.support.aam.interpreted import interpret_operation

CHOICES = ("choose_grant_purchase", "choose_obstacle_count", "choose_supply_action")


@pytest.mark.slow
def test_purchases_ignore_hidden_state_and_leave_the_game_unchanged(monkeypatch):
    called_names = set()

    def wrap_choice(name, choose):
        def choose_twice(campaign, plan, army, *arguments):
            called_names.add(name)
            game_bytes, altered = campaign.game.tobytes(), np.frombuffer(bytearray(campaign.data), campaign.dtype)[0]
            altered.game.armies["dice_rng"] += 1
            altered.game.map_rng += 1
            altered.players[1 - army.player] = np.zeros(1, altered.players.dtype)[0]
            choice = choose(campaign, plan, army, *arguments)
            assert choose(altered, plan, altered.game.armies[army.player], *arguments) == choice
            assert campaign.game.tobytes() == game_bytes
            return choice

        return choose_twice

    for name in CHOICES:
        monkeypatch.setattr(dispatch, name, wrap_choice(name, getattr(dispatch, name)))
    interpret_operation(slots=5, turn_limit=2, defender_buying="random", attacker_obstacles=1)
    assert called_names == set(CHOICES)
