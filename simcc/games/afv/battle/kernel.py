"""The kernel: battles played one after another, and their outcomes."""

from typing import Any

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.inputs.parameters import (
    A_LOSSES,
    DECIDED_TURN,
    LEAD_CHANGES,
    SHOTS,
    SURRENDER,
    TIME,
    TURN_LIMIT_REACHED,
    TURNS,
    VP_MARGIN,
)
from simcc.games.afv.battle.rules.initialization import initialize_battle
from simcc.games.afv.battle.rules.sequence import play_turns
from simcc.games.afv.battle.search import play_searched_turns
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.game import Ending, GameState
from simcc.games.afv.battle.state.input_records import get_map_index
from simcc.games.afv.battle.state.pieces import NO_INDEX, Status

KILLS, SURVIVORS = range(2)
NO_COLUMN = -1


@battle_function
def write_outcomes(game: GameState, matchup: Any, columns: Any, outcomes: Any) -> None:
    """`columns` gives the index in `outcomes` of the KILLS and SURVIVORS of each unit ID and side."""
    outcomes[game.winner] = 1
    outcomes[SHOTS], outcomes[VP_MARGIN] = game.shot_count, game.margin
    outcomes[TURNS], outcomes[TIME] = game.turn, game.time
    outcomes[LEAD_CHANGES], outcomes[DECIDED_TURN] = game.lead_change_count, game.lead_turn
    outcomes[SURRENDER] = game.ending == Ending.SURRENDER
    outcomes[TURN_LIMIT_REACHED] = game.ending == Ending.TURN_LIMIT
    for index in range(2):
        side, purchases = game.sides[index], matchup.forces[index]
        outcomes[A_LOSSES + index] = side.casualties
        for purchase in range(len(purchases)):
            if purchases[purchase] == NO_UNIT:
                break
            if columns[purchases[purchase], index, KILLS] != NO_COLUMN:
                outcomes[columns[purchases[purchase], index, KILLS]] += side.kills[purchase]
        for piece in side.pieces[: side.piece_count]:
            if piece.purchase != NO_INDEX and columns[purchases[piece.purchase], index, SURVIVORS] != NO_COLUMN:
                outcomes[columns[purchases[piece.purchase], index, SURVIVORS]] += piece.status != Status.ELIMINATED


@battle_function
def configure_players(battle: Battle, matchup: Any, weights: Any) -> None:
    for index in range(2):
        player = battle.players[index]
        player.side, player.is_random = index, matchup.is_random[index]
        player.weights = weights[matchup.weights_index, index]


@compile_kernel
def play_on_map(
    states: Any,
    map_tables: Any,
    rankings: Any,
    map_index: int,
    table_group: int,
    matchups: Any,
    plans: Any,
    decks: Any,
    units: Any,
    weights: Any,
    columns: Any,
    seed: int,
    start: int,
    out: Any,
) -> None:
    """Play the trials of one map and one table group, so that their tables stay in the processor's cache."""
    battle, tables = states[0], map_tables[0]
    for cell in range(len(matchups)):
        matchup = matchups[cell]
        for offset in range(out.shape[1] if matchup.table_group == table_group else 0):
            trial = matchup.first_trial + start + offset
            if get_map_index(matchup, trial) == map_index:
                configure_players(battle, matchup, weights)
                initialize_battle(
                    battle, tables, rankings, matchup, plans, decks, units[matchup.first_unit :], seed, trial
                )
                if battle.players[0].weights.search_rollouts or battle.players[1].weights.search_rollouts:
                    play_searched_turns(battle, tables)
                else:
                    play_turns(battle, tables)
                write_outcomes(battle.game, matchup, columns, out[cell, offset])
