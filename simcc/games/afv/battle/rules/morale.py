"""The Recover and Rout orders."""

from simcc.engine.board import reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_retreat
from simcc.games.afv.battle.rules.board_state import displace_piece
from simcc.games.afv.battle.rules.casualties import eliminate_with_riders, suppress_piece
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, validate_direction
from simcc.games.afv.battle.rules.hand import start_order
from simcc.games.afv.battle.rules.movement import can_continue_move, resolve_mines
from simcc.games.afv.battle.rules.queries.board import compute_rally_morale
from simcc.games.afv.battle.rules.queries.movement import can_retreat, is_mined_for
from simcc.games.afv.battle.rules.queries.orders import can_order_recover, can_order_rout
from simcc.games.afv.battle.rules.triggers import roll_dice
from simcc.games.afv.battle.rules.vehicle_damage import eliminate_unit
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side, get_enemy
from simcc.games.afv.battle.state.pieces import NO_DIRECTION, Piece, is_on_map, is_vehicle
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import is_rally_successful

VEHICLE_TIE_RETREAT = 2  # hexes


@battle_function
def execute_recover_order(battle: Battle, tables: MapTables, side: Side) -> None:
    """Remove all suppression, and roll for each broken unit: leaders first, so that their command counts."""
    game = battle.game
    if not can_order_recover(game, side):
        raise IllegalChoiceError("Recover needs its card, and is ordered once a turn.")
    start_order(battle, side, Order.RECOVER)
    side.recover_turn, side.needs_recovery = game.turn, False
    game.board_version += 1
    for piece in side.pieces[: side.piece_count]:
        piece.suppressed = False
    for leaders_only in (True, False):
        for piece in side.pieces[: side.piece_count]:
            if piece.broken & is_on_map(piece) & ((piece.command > 0) == leaders_only):
                card = roll_dice(battle, tables, side)
                if not (piece.broken and is_on_map(piece)):
                    continue
                morale = compute_rally_morale(game, tables, piece)
                game.board_version += 1
                log_event(battle, Event.RALLY, piece, card, morale)
                piece.broken = not is_rally_successful(get_dice_sum(card), morale)
                side.needs_recovery |= piece.broken
                if get_dice_sum(card) == morale:
                    suppress_piece(battle, piece)


@battle_function
def resolve_retreat_mines(battle: Battle, tables: MapTables, piece: Piece) -> bool:
    """F103: mines attack a unit that retreats into or out of their hex. Returns whether it can continue."""
    hex = piece.hex
    if is_mined_for(battle.game, piece, hex):
        resolve_mines(battle, tables, piece)
    return can_continue_move(battle.game, piece, hex, piece.broken)


@battle_function
def retreat_piece(battle: Battle, tables: MapTables, piece: Piece, hex_count: int) -> None:
    """Toward its own edge, where it is eliminated, as blocked infantry is. O: a vehicle retreats in reverse."""
    game = battle.game
    for _ in range(0 if piece.immobilized or piece.bogged or not piece.movement else hex_count):
        terrain = tables.hex_terrain[piece.hex]
        if terrain.from_edge[game.sides[piece.side].edge] == 0:
            eliminate_with_riders(battle, piece)
            return
        direction = choose_retreat(game, tables, piece)
        if direction == NO_DIRECTION:
            for other in range(6):
                if can_retreat(game, tables, piece, other):
                    raise IllegalChoiceError("A routed unit must retreat if it can.")
            if not is_vehicle(piece) or game.rulings.blocked_retreat_wrecks:
                eliminate_unit(battle, tables, piece)
            return
        validate_direction(direction)
        if not can_retreat(game, tables, piece, direction):
            raise IllegalChoiceError("The unit cannot retreat in that direction.")
        if not resolve_retreat_mines(battle, tables, piece) or not can_retreat(game, tables, piece, direction):
            return
        piece.facing = reverse_direction(direction)
        displace_piece(battle, tables, piece, terrain.neighbour[direction])
        if not resolve_retreat_mines(battle, tables, piece):
            return


@battle_function
def execute_rout_order(battle: Battle, tables: MapTables, side: Side) -> None:
    """Roll for each broken enemy unit."""
    game = battle.game
    if not can_order_rout(game, side):
        raise IllegalChoiceError("Rout needs its card, and is ordered once a turn.")
    start_order(battle, side, Order.ROUT)
    side.rout_turn, enemy = game.turn, get_enemy(game, side)
    for piece in enemy.pieces[: enemy.piece_count]:
        if piece.broken and is_on_map(piece):
            card = roll_dice(battle, tables, side)
            if game.ending or not (piece.broken and is_on_map(piece)):
                continue
            morale = compute_rally_morale(game, tables, piece)
            log_event(battle, Event.ROUT, piece, card, morale)
            excess = get_dice_sum(card) - morale
            if excess > 0 or (excess == 0 and is_vehicle(piece)):
                retreat_piece(battle, tables, piece, excess if excess else VEHICLE_TIE_RETREAT)
            elif excess == 0:
                suppress_piece(battle, piece)
