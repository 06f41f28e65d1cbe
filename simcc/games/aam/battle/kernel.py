"""The compiled entry point of `aam.battle`, and the layout of its inputs and outputs."""

from typing import Any, NamedTuple

import numpy as np

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.compilation.linking import noinline_battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.games.aam.battle.map_tables import EDGES, MAX_UNITS
from simcc.games.aam.battle.players.initialization import load_weights, reset_player
from simcc.games.aam.battle.rules.deployment import reset_side
from simcc.games.aam.battle.rules.pieces import add_piece, start_disrupted
from simcc.games.aam.battle.search import play_battle
from simcc.games.aam.battle.state.copying import load_rule_tables
from simcc.games.aam.battle.state.game import RULE_SETTINGS, Ending

BOTH_EDGES = len(EDGES)
# Outcome columns; POINTS_LEFT has one for each side.
SHOTS, TURNS, POINTS_LEFT, TURN_LIMIT_REACHED, LEAD_CHANGES, DECIDED_TURN = 3, 4, 5, 7, 8, 9
STARTS_DISRUPTED, STARTS_DAMAGED = 1, 2  # the bits of a unit's starting state
# One cell of a sweep.
MATCHUP = make_record_dtype(
    ("first_trial", np.int64),
    ("rules", RULE_SETTINGS),
    ("first_card", np.int64),  # of this cell's roster, in `cards`
    ("weights_index", np.int64),
    ("rules_index", np.int64),
    ("forces", np.int16, (2, MAX_UNITS)),  # ascending offsets from `first_card`, padded with NO_UNIT
    ("states", np.int8, (2, MAX_UNITS)),  # the starting state of each of `forces`
    ("first_battlefield", np.int16),
    ("battlefield_count", np.int16),
    ("a_edge", np.int8),
    ("obstacle_counts", np.int8, 2),
)


class BattleTables(NamedTuple):
    cards: Any
    battlefields: Any
    hexes: Any  # by map index and hex
    weights: Any  # by weights index and side
    rankings: Any  # by weights index, side, battlefield and edge
    rule_tables: Any  # by rules index


@noinline_battle_function
def play_trial(battle: Any, matchup: Any, tables: BattleTables, seed: int, trial: int, outcomes: Any) -> None:
    """Play one trial, and write to `outcomes`, which starts as zeros."""
    game = battle.game
    battlefield_index = matchup.first_battlefield + (trial >> 2) % matchup.battlefield_count
    a_edge = trial & 1 if matchup.a_edge == BOTH_EDGES else matchup.a_edge
    for side_index in range(2):
        side, edge = game.sides[side_index], a_edge ^ side_index
        ranking = tables.rankings[matchup.weights_index, side_index, battlefield_index, edge]
        reset_player(battle.players[side_index], ranking, side_index, seed, trial, 0)
        reset_side(side, side_index, edge, seed, trial, 0)
        side.obstacle_count = matchup.obstacle_counts[side_index]
        for index in range(MAX_UNITS):
            card_offset, state = matchup.forces[side_index, index], matchup.states[side_index, index]
            if card_offset == NO_UNIT:
                break
            add_piece(game, side_index, tables.cards[matchup.first_card + card_offset], state & STARTS_DAMAGED != 0)
            if state & STARTS_DISRUPTED:
                start_disrupted(game, side.pieces[index])
    battlefield = tables.battlefields[battlefield_index]
    outcomes[play_battle(battle, tables.hexes[battlefield.map_index], battlefield)] = 1
    outcomes[SHOTS], outcomes[TURNS] = game.shot_count, game.turn
    outcomes[TURN_LIMIT_REACHED] = game.ending == Ending.TURN_LIMIT
    outcomes[POINTS_LEFT], outcomes[POINTS_LEFT + 1] = game.sides[0].points, game.sides[1].points
    outcomes[LEAD_CHANGES], outcomes[DECIDED_TURN] = game.lead_change_count, game.lead_turn


@compile_kernel
def play_battles(states: Any, matchups: Any, tables: BattleTables, seed: int, start: int, outcomes: Any) -> None:
    """Fill `outcomes`, by cell, trial offset from `start` and outcome. `states[0]` is reused for every trial."""
    battle = states[0]
    for cell in range(len(matchups)):
        matchup = matchups[cell]
        battle.game.rules = matchup.rules
        load_rule_tables(battle.game, tables.rule_tables[matchup.rules_index])
        for side_index in range(2):
            load_weights(battle.players[side_index], tables.weights[matchup.weights_index, side_index])
        for offset in range(outcomes.shape[1]):
            play_trial(battle, matchup, tables, seed, matchup.first_trial + start + offset, outcomes[cell, offset])
