"""Forming, moving and dissolving a stack of infantry."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.board_state import place_in_hex, remove_from_hex
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.fire_orders import activate_piece
from simcc.games.afv.battle.rules.queries.board import STACKING_LIMIT
from simcc.games.afv.battle.rules.queries.stacks import can_join_stack, is_in_stack
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import MAX_COMPANIONS, GameState, Side
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece


@battle_function
def form_stack(game: GameState, piece: Piece, choice: Any, step_count: int) -> None:
    """Validate a `STACK_CHOICE` for a route of `step_count` steps, and activate the companions of `piece`."""
    if not 0 <= choice.companion_count <= MAX_COMPANIONS:
        raise IllegalChoiceError("The stack has too many units.")
    for index in range(choice.companion_count):
        other = get_chosen_piece(game.sides[piece.side], choice.numbers[index])
        if not can_join_stack(game, piece, other):
            raise IllegalChoiceError("A stack is infantry that starts in one hex, activated for the same Move.")
        if not 0 < choice.step_counts[index] <= step_count:
            raise IllegalChoiceError("A unit of a stack takes from one to all of the steps of its route.")
        other.pending_order, other.stack_step_count = 0, choice.step_counts[index]
        activate_piece(game, other)
        game.has_stack, piece.stack_step_count = True, step_count


@battle_function
def validate_stack_stop(game: GameState, side: Side, hex: int, step_count: int) -> None:
    """The units that stop in `hex` after `step_count` steps may not overstack it."""
    state, figures = game.hex_states[hex], 0
    for piece in side.pieces[: side.piece_count]:
        figures += piece.figures * (piece.stack_step_count == step_count)
    if figures and (state.figures[side.side] + figures > STACKING_LIMIT or state.markers[side.side]):
        raise IllegalChoiceError("The units of the stack cannot end their move in the hex.")


@battle_function
def move_companions(battle: Battle, tables: MapTables, piece: Piece, previous_hex: int, cost: int) -> None:
    """The rest of the stack follows `piece`, which has just left `previous_hex`."""
    game = battle.game
    side = game.sides[piece.side]
    for other in side.pieces[: side.piece_count]:
        if is_in_stack(other, previous_hex, game.route_step):
            log_event(battle, Event.STEP, other, piece.hex, cost, 0, 1)
            remove_from_hex(battle, other)
            place_in_hex(battle, tables, other, piece.hex)
        elif other.number != piece.number:
            other.stack_step_count = 0


@battle_function
def find_stack_member(side: Side, hex: int, step: int) -> int:
    """The number of a unit in `hex` that belongs to the stack for `step`, or `NO_INDEX`."""
    for piece in side.pieces[: side.piece_count]:
        if is_in_stack(piece, hex, step):
            return piece.number
    return NO_INDEX


@battle_function
def dissolve_stack(game: GameState, side: Side) -> None:
    game.has_stack = False
    for piece in side.pieces[: side.piece_count]:
        piece.stack_step_count = 0
