from types import SimpleNamespace

import numpy as np
import pytest

from simcc.engine.model import Job
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.state.copying import resample_hidden_state
from simcc.games.aam.battle.state.game import GAME_STATE
from simcc.games.aam.battle.state.player_memory import PLAYER_MEMORY
from simcc.games.aam.units import load_roster
from tests.support.aam.force_fixtures import make_cells, make_unit, write_map
from tests.support.aam.interpreted import SEED, interpret_trial

CHOICES = [name for name in vars(dispatch) if name.startswith("choose_")]


@pytest.mark.slow
def test_choices_ignore_hidden_state_and_leave_the_game_unchanged(monkeypatch, tmp_path):
    called_names, resampling_rng = set(), np.array([1, 2, 3, 4], np.uint32)

    def wrap_choice(name, choose):
        def choose_twice(battle, *arguments):
            called_names.add(name)
            # The first piece among the arguments, or else the first integer, gives the choosing side.
            pieces = [argument for argument in arguments if isinstance(argument, np.void)]
            side_index = pieces[0].side if pieces else next(each for each in arguments if isinstance(each, int))
            game_bytes, memory_bytes = bytes(battle.game.data), bytearray(battle.players[side_index].data)
            # The opponent's memory and the log are absent, so that reading either raises an error.
            altered = SimpleNamespace(
                game=np.frombuffer(bytearray(game_bytes), GAME_STATE)[0],
                players={side_index: np.frombuffer(memory_bytes, PLAYER_MEMORY)[0]},
            )
            resample_hidden_state(altered.game, resampling_rng)
            choice = choose(battle, *arguments)
            assert choose(altered, *arguments) == choice
            assert bytes(battle.game.data) == game_bytes
            return choice

        return choose_twice

    abilities = ["Paratrooper", "Headshot", "Organization", "Demolitions"]
    units = [*load_roster(), make_unit("Raider", abilities=abilities[:1]), make_unit("Sapper", abilities=abilities[1:])]
    settings = {
        "a": "Tiger I + Panzer III + Bf 110 + Raider + Sapper",
        "b": "T-34 + 4x PPSh + Mosin",
        "a_tactics": "random",
        "b_tactics": "balanced",
        "b_weight_passenger_distance": 0,
        "a_obstacles": 12,
        "map": write_map(tmp_path, 4, 2),
    }
    inputs = BATTLE.prepare(make_cells(BATTLE, units, **settings))
    compiled = BATTLE.play(Job(BATTLE.name, inputs, SEED, 0, 4))[0]
    for name in CHOICES:
        monkeypatch.setattr(dispatch, name, wrap_choice(name, getattr(dispatch, name)))
    for trial, expected in enumerate(compiled):
        assert (interpret_trial(inputs, trial) == expected).all()
    assert called_names == set(CHOICES)
