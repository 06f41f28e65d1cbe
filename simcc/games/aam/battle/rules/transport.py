"""Passengers: getting on at set-up or in the movement phase, and getting off."""

from typing import Any

from simcc.engine.compilation.linking import noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.movement import end_improvisation
from simcc.games.aam.battle.rules.pieces import lift_piece, place_piece, set_hex
from simcc.games.aam.battle.rules.queries.deployment import can_board, has_free_seat
from simcc.games.aam.battle.rules.queries.pieces import find_piece_index
from simcc.games.aam.battle.state.event_log import Event, log_piece_event
from simcc.games.aam.battle.state.game import NO_INDEX
from simcc.games.aam.facts import Fact
from simcc.games.aam.rules import IllegalChoiceError


@noinline_battle_function
def load_carriers(battle: Any, hexes: Any, side: Any) -> None:
    """Offer each free seat: at set-up to any Soldier, and as a movement phase begins to one in the carrier's hex."""
    is_set_up = battle.game.turn == 0
    for index in range(side.piece_count):
        carrier = side.pieces[index]
        while has_free_seat(carrier) and (is_set_up or side.stack_sizes[carrier.hex] > 1):
            passenger_index = dispatch.choose_passenger(battle, hexes, carrier)
            if passenger_index == NO_INDEX:
                break
            if not (0 <= passenger_index < side.piece_count and can_board(side, side.pieces[passenger_index], carrier)):
                raise IllegalChoiceError("choose_passenger: the piece is not a Soldier that this carrier may take.")
            piece = side.pieces[passenger_index]
            if not is_set_up and (piece.hex != carrier.hex or piece.disrupted or piece.halted):
                raise IllegalChoiceError("choose_passenger: the Soldier is in another hex, or may not move.")
            lift_piece(battle.game, hexes, piece)
            set_hex(hexes, piece, to_int64(carrier.hex))
            end_improvisation(battle.game, piece)
            piece.carrier_id, piece.has_boarded = carrier.id, not is_set_up
            piece.is_attackable = has_ability(carrier.card, Ability.EXPOSED_TRANSPORT)
            piece.is_on_platform = has_ability(carrier.card, Ability.FIGHTING_PLATFORM)
            carrier.passenger_count += 1
            log_piece_event(battle.log, Event.BOARD, piece, carrier.id, 0)


@noinline_battle_function
def unload_carriers(battle: Any, hexes: Any, side: Any) -> None:
    """Let each passenger get off in place of its move, or with Mechanized Tactics even in the phase of boarding.

    Rulings: they get off after all moves, and a Large gun may share its carrier's hex.
    """
    game = battle.game
    for index in range(side.piece_count):
        piece = side.pieces[index]
        has_move_left = not piece.has_boarded or has_ability(piece.card, Ability.MECHANIZED_TACTICS)
        piece.has_boarded = False
        if piece.carrier_id == NO_INDEX or piece.disrupted or not has_move_left:
            continue
        carrier = side.pieces[find_piece_index(side, piece.carrier_id)]
        if side.stack_sizes[piece.hex] < game.rules.stack_limit and dispatch.choose_unload(
            battle, hexes, piece, carrier
        ):
            piece.carrier_id, piece.is_on_platform = NO_INDEX, False
            piece.facts, piece.has_moved[game.phase] = piece.facts | Fact.HAS_MOVED.value, True
            carrier.passenger_count -= 1
            place_piece(game, hexes, piece, to_int64(piece.hex))
            log_piece_event(battle.log, Event.UNLOAD, piece, piece.hex, 0)
