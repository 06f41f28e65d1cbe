"""Each unit's best shot, cached until the board changes, and the marker that a hidden unit would fire from."""

from collections.abc import Callable
from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.queries.board import get_bearing
from simcc.games.afv.battle.rules.queries.orders import count_order_cards
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order


@inline_battle_function
def locate_unit(player: Player, piece: Piece) -> Piece:
    """`piece` or, if the player wants it under its other Hidden marker, a copy there that the next call overwrites."""
    if piece.decoy == NO_HEX or piece.decoy != player.units[piece.number].marker:
        return piece
    return copy_to_other_marker(player, piece)


@battle_function
def copy_to_other_marker(player: Player, piece: Piece) -> Piece:
    player.relocated_unit = piece
    copy = player.relocated_unit
    copy.hex, copy.decoy = copy.decoy, copy.hex
    return copy


@battle_function
def toggle_marker(player: Player, piece: Piece) -> None:
    memory = player.units[piece.number]
    memory.marker = piece.hex if memory.marker == piece.decoy else piece.decoy


@battle_function
def choose_marker(player: Player, piece: Piece) -> int:
    """D: the hex of the marker that a hidden unit is under."""
    return piece.decoy if player.units[piece.number].marker == piece.decoy else piece.hex


@battle_function
def refresh_shot(
    game: GameState, tables: MapTables, player: Player, piece: Piece, threshold: float, plan_shots: Callable[..., Any]
) -> None:
    """Cache the result of `plan_shots`. A hidden unit is left at the marker with the better shot."""
    memory = player.units[piece.number]
    memory.shot_version, memory.shot_threshold = game.board_version, threshold
    for attempt in range(1 if piece.decoy == NO_HEX else 2):  # one call site, since `plan_shots` may be inlined
        if attempt:
            toggle_marker(player, piece)
        target, value = plan_shots(game, tables, player, locate_unit(player, piece), threshold)
        if not attempt or value > memory.shot_value:
            memory.target, memory.shot_value = target, value
        else:
            toggle_marker(player, piece)


@battle_function
def estimate_shot_value(
    game: GameState, tables: MapTables, player: Player, piece: Piece, threshold: float, plan_shots: Callable[..., Any]
) -> float:
    """The value of firing now. Main-weapon targets worth no more than `threshold` may be left out."""
    memory = player.units[piece.number]
    if (memory.shot_version != game.board_version) | (
        (memory.target == NO_INDEX) & (memory.shot_threshold > threshold)
    ):
        refresh_shot(game, tables, player, piece, threshold, plan_shots)
    return memory.shot_value


@battle_function
def choose_ordnance_target(player: Player, piece: Piece) -> int:
    """The number of the enemy piece that the main weapon attacks, or `NO_INDEX`."""
    return player.units[piece.number].target


@battle_function
def choose_to_reveal(game: GameState, player: Player, piece: Piece) -> bool:
    """D.2, D.3: a unit with two markers is revealed at the one found only if it can fire."""
    player.units[piece.number].shot_version = NO_INDEX
    return count_order_cards(game.sides[piece.side], Order.FIRE) > 0


@battle_function
def choose_reveal_facing(game: GameState, tables: MapTables, player: Player, piece: Piece, opponent_hex: int) -> int:
    """Toward `opponent_hex`. For a move, the facing that the route starts from, or else toward a target or threat."""
    memory, hex = player.units[piece.number], opponent_hex
    if hex == NO_HEX and not player.route.step_count:
        has_target = memory.target != NO_INDEX and memory.shot_version == game.board_version
        hex = get_enemy(game, piece).pieces[memory.target].hex if has_target else player.threat_hex
    return piece.facing if hex == NO_HEX or hex == piece.hex else get_bearing(tables, piece.hex, hex)
