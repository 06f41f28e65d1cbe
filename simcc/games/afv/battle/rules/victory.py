"""Objectives, and the end of the game."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.rules.objectives import credit_objective_value, reveal_all_chits
from simcc.games.afv.battle.rules.queries.objectives import has_objective_victory
from simcc.games.afv.battle.rules.queries.victory import get_leading_side, get_vp_lead, must_surrender
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import DRAW, Ending, GameState, Side
from simcc.games.afv.battle.state.input_records import OPEN_CHIT, SECRET_CHIT


@battle_function
def update_leader(game: GameState, leader: int) -> None:
    """Record that the side `leader` leads after the current turn."""
    if game.leader != 1 + leader:
        game.lead_change_count += game.leader != 0
        game.leader, game.lead_turn = 1 + leader, game.turn


@battle_function
def record_vp_lead(game: GameState) -> None:
    lead = get_vp_lead(game, game.sides[0])
    if lead:
        update_leader(game, int(lead < 0))


@battle_function
def end_battle(battle: Battle, ending: Ending, winner: int) -> None:
    game = battle.game
    if not game.ending:
        if ending != Ending.TURN_LIMIT:
            reveal_all_chits(battle)
        if ending == Ending.SUDDEN_DEATH:  # the secret chits may have changed the lead
            winner = get_leading_side(game)
        game.ending, game.winner, game.margin = ending, winner, get_vp_lead(game, game.sides[0])
        if winner == DRAW:
            game.lead_turn = game.turn
        else:
            update_leader(game, winner)
        log_event(battle, Event.END, game.sides[winner % DRAW], game.ending, game.margin)
        battle.log.is_recording = False


@battle_function
def check_surrender(battle: Battle) -> None:
    game = battle.game
    a, b = game.sides[0], game.sides[1]
    if must_surrender(a) or must_surrender(b):
        winner = game.initiative if must_surrender(a) and must_surrender(b) else int(must_surrender(a))
        end_battle(battle, Ending.SURRENDER, winner)


@battle_function
def check_objective_victory(battle: Battle) -> None:
    for index in range(2):
        if has_objective_victory(battle.game, battle.game.sides[index]):
            end_battle(battle, Ending.ALL_OBJECTIVES, index)


@battle_function
def assign_objective(battle: Battle, objective: int, side: Side) -> None:
    game = battle.game
    owner = game.objective_owners[objective]
    if owner != side.side:
        for state in range(OPEN_CHIT, SECRET_CHIT + 2):
            value = i64(game.objective_values[state, objective])
            credit_objective_value(game, i64(owner), state, -value)
            credit_objective_value(game, side.side, state, value)
        game.objective_owners[objective] = side.side
        log_event(battle, Event.CONTROL, side, i64(game.objectives[objective]), get_vp_lead(game, game.sides[0]))


@battle_function
def update_control(battle: Battle, hex: int) -> None:
    """An objective belongs to the last side to have been alone in it."""
    state = battle.game.hex_states[hex]
    if state.objective:
        for index in range(2):
            if state.holders[index] and not (state.figures[1 - index] or state.vehicles[1 - index]):
                assign_objective(battle, state.objective - 1, battle.game.sides[index])
