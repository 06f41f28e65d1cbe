"""Which units move together as a stack."""

from collections.abc import Callable

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.queries.board import STACKING_LIMIT
from simcc.games.afv.battle.rules.queries.movement import compute_infantry_points
from simcc.games.afv.battle.rules.queries.stacks import can_join_stack
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, get_condition, is_squad_or_team
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order


@battle_function
def gather_companions(game: GameState, player: Player, piece: Piece) -> tuple[int, int]:
    """Fill `stack_choice` with the units that can move with `piece`. Returns the stack's figures and its command."""
    side, choice = game.sides[piece.side], player.stack_choice
    figures, command = piece.figures + 0, piece.command + 0
    for other in side.pieces[: side.piece_count]:
        if can_join_stack(game, piece, other) and figures + other.figures <= STACKING_LIMIT:
            choice.numbers[choice.companion_count] = other.number
            choice.companion_count += 1
            figures, command = figures + other.figures, command + other.command
    return figures, command


@battle_function
def plan_stack(
    game: GameState, tables: MapTables, player: Player, piece: Piece, find_route: Callable[..., bool]
) -> None:
    """A leader and the units in his hex go all the way together, on a route planned again for their allowance."""
    side, choice = game.sides[piece.side], player.stack_choice
    figures, command = gather_companions(game, player, piece)
    companion_count, choice.companion_count = choice.companion_count, 0
    if not (companion_count and command):
        return
    points = compute_infantry_points(piece, command * is_squad_or_team(piece))
    for number in choice.numbers[:companion_count]:
        other = side.pieces[number]
        points = min(points, compute_infantry_points(other, command * is_squad_or_team(other)))
    if points < player.weights.min_stack_points:
        return
    player.stack_unit = piece
    stack = player.stack_unit
    stack.figures, stack.movement = figures, points - get_condition(piece)
    stack.main.movement = stack.mg.movement = 0
    anchor_hex = NO_HEX if piece.number == player.order_choice.number else player.group_anchor
    if not find_route(game, tables, player, stack, Order.MOVE, anchor_hex):
        find_route(game, tables, player, piece, Order.MOVE, anchor_hex)
        return
    choice.companion_count = companion_count
    for index in range(companion_count):
        choice.step_counts[index] = player.route.step_count
        memory = player.units[choice.numbers[index]]
        memory.goal, memory.move_turn = player.units[piece.number].goal, game.turn
