"""Battles stopped between turns, on which tests call the rules and the players as plain Python."""

import sys

import numpy as np

from simcc.engine.model import Job
from simcc.engine.rng import STREAM_WORDS, seed_stream
from simcc.games.afv.battle.map_tables.builder import get_map_tables
from simcc.games.afv.battle.model import BATTLE, get_rule_bytes
from simcc.games.afv.battle.players.tables import load_player_tables
from simcc.games.afv.battle.state.battle import BATTLE_STATE
from simcc.games.afv.battle.state.game import Ending
from simcc.games.afv.battle.state.input_records import get_map_index
from simcc.study.sweep import parse_grid
from tests.support.afv.log_validator import TEST_SCENARIOS

RULES_PACKAGE = "simcc.games.afv.battle.rules."
LANDING = {"scenario": str(TEST_SCENARIOS / "landing.toml")}


class Position:
    """The state after `turn_count` turns of one trial."""

    def __init__(self, settings, turn_count, trial=0):
        inputs, builder = BATTLE.prepare_with_builder(parse_grid(BATTLE, settings, None))
        row, self.states = inputs.rows[0], np.zeros(1, BATTLE_STATE)
        turn_limit, row.rulings.turn_limit = row.rulings.turn_limit, turn_count
        BATTLE.play_in_state(self.states, Job(BATTLE.name, inputs, 1, trial, trial + 1))
        self.battle, self.game = self.states[0], self.states[0].game
        self.game.rulings.turn_limit = turn_limit
        if self.game.ending == Ending.TURN_LIMIT:
            self.game.ending = Ending.NOT_YET
        map_index = get_map_index(row, trial)
        map_bytes = inputs.tables["maps"][map_index].tobytes()
        rule_bytes = get_rule_bytes(inputs, 0)
        self.map_tables, self.names = get_map_tables(map_bytes, rule_bytes), builder.unit_table.names
        self.tables, self.grid = self.map_tables[0], builder.boards[map_index].grid
        self.ranking = load_player_tables(
            self.battle.players[0], map_bytes, inputs.tables["weights"][0, 0], rule_bytes
        )[0]

    def get_log(self):
        return self.battle.log.events[: self.battle.log.event_count].tolist()


def list_pieces(side):
    return [*side.pieces[: side.piece_count]]


def create_rng(seed):
    rng = np.zeros(STREAM_WORDS, np.uint32)
    seed_stream(rng, seed, 0, 0, 0)
    return rng


def replace_choice(monkeypatch, name, function):
    """Make every rules module call `function` in place of the dispatch function `name`."""
    modules = [module for key, module in sys.modules.copy().items() if key.startswith(RULES_PACKAGE)]
    callers = [module for module in modules if name in vars(module)]
    assert callers, f"The rules never call {name}."
    for module in callers:
        monkeypatch.setattr(module, name, function)
