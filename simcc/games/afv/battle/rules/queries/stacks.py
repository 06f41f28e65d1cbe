"""Infantry that moves as a stack: one unit declares the route, and its companions take the first steps of it."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.rules.queries.movement import compute_infantry_points
from simcc.games.afv.battle.rules.queries.orders import can_take_order
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import Piece, is_in_hex, is_on_map, is_squad_or_team, is_vehicle
from simcc.games.afv.cards import Order


@battle_function
def can_join_stack(game: GameState, piece: Piece, other: Piece) -> bool:
    """Whether `other` is activated for this Move, has not moved yet, and is on the ground floor with `piece`."""
    if other.pending_order != game.order_id or is_vehicle(other) or not can_take_order(other, Order.MOVE):
        return False
    return is_on_map(piece) and is_in_hex(other, piece.hex) and not (piece.upstairs or other.upstairs)


@battle_function
def is_in_stack(piece: Piece, hex: int, step: int) -> bool:
    """Whether `piece` is in `hex` as a member of the stack for the step with index `step`."""
    return (piece.stack_step_count > step) & is_in_hex(piece, hex) & (piece.broken == 0)


@battle_function
def compute_stack_points(game: GameState, piece: Piece, step: int) -> int:
    """The least movement allowance among the units that take `step` with `piece`.

    A squad or team adds the command of the leaders who take that step with it, and of no other.
    """
    side, command = game.sides[piece.side], 0
    for number in side.leaders[: side.leader_count]:
        command += side.pieces[number].command * is_in_stack(side.pieces[number], piece.hex, step)
    points = compute_infantry_points(piece, command * is_squad_or_team(piece))
    for other in side.pieces[: side.piece_count]:
        if is_in_stack(other, piece.hex, step):
            points = min(points, compute_infantry_points(other, command * is_squad_or_team(other)))
    return points
