"""The baseline player: it plays a random card, on a random unit, at a random legal target or hex.

It reuses the heuristic player's searches, with random values in place of its evaluations.
"""

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.players.hex_scoring import (
    HEX_BITS,
    OUT_OF_REACH,
    SCORE_SCALE,
    plan_route_by_score,
    score_reachable_hexes,
)
from simcc.games.afv.battle.players.move_ranking import count_groups
from simcc.games.afv.battle.players.order_selection import (
    find_best_shooter,
    set_order_choice,
    try_artillery,
    try_move,
    try_recover,
    try_rout,
)
from simcc.games.afv.battle.players.shot_cache import locate_unit
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, may_see
from simcc.games.afv.battle.rules.queries.weapons import (
    ORDNANCE,
    SMALL_ARMS,
    compute_group_firepower,
    compute_ordnance_firepower,
    compute_small_arms_firepower,
    get_height_bonus,
    is_in_firing_arc,
    is_within_spread,
)
from simcc.games.afv.battle.state.card_fields import ORDER, get_card_field
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, WeaponKind, is_vehicle
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order

VALUE_STEPS = 1024
PRIORITY_STEPS = 100


@battle_function
def draw_value(player: Player) -> float:
    """A uniform value from 1 to 2, for a legal option."""
    return 1 + draw_integer(player.policy_rng, VALUE_STEPS) / VALUE_STEPS


@battle_function
def draw_ordnance_value(game: GameState, tables: MapTables, player: Player, piece: Piece, target: Piece) -> float:
    firepower = compute_ordnance_firepower(game, tables, piece, target)
    if not firepower or not is_in_firing_arc(game, tables, piece, target):
        return 0.0
    hindrance = compute_hindrance(game, tables, piece.hex, target.hex)
    is_ineffective = hindrance == BLOCKED or (piece.main.kind == WeaponKind.PLACED and hindrance >= firepower)
    return 0.0 if is_ineffective else draw_value(player)


@battle_function
def draw_small_arms_value(game: GameState, tables: MapTables, player: Player, piece: Piece, target: Piece) -> float:
    inherent, mg = compute_small_arms_firepower(game, tables, piece, target)
    if not (inherent or mg) or not is_in_firing_arc(game, tables, piece, target):
        return 0.0
    hindrance, size = compute_hindrance(game, tables, piece.hex, target.hex), int(inherent > 0) + int(mg > 0)
    firepower = compute_group_firepower(max(inherent, mg), size, hindrance, get_height_bonus(tables, piece, target))
    return 0.0 if hindrance == BLOCKED or not firepower else draw_value(player)


@battle_function
def evaluate_random_attack(
    game: GameState,
    tables: MapTables,
    player: Player,
    piece: Piece,
    target: Piece,
    with_ordnance: bool,
    threshold: float,
) -> tuple[int, float]:
    """The counterpart of `evaluate_best_attack`."""
    if not may_see(game, tables, piece.hex, target):
        return ORDNANCE, 0.0
    ordnance = draw_ordnance_value(game, tables, player, piece, target) if with_ordnance else 0.0
    small_arms = draw_small_arms_value(game, tables, player, piece, target)
    return (ORDNANCE, ordnance) if ordnance >= small_arms else (SMALL_ARMS, small_arms)


@battle_function
def find_random_small_arms_target(
    game: GameState, tables: MapTables, player: Player, piece: Piece, main_hex: int
) -> tuple[int, float]:
    enemy, chosen, best = get_enemy(game, piece), NO_INDEX, 0.0
    for target in enemy.pieces[: enemy.piece_count]:
        if may_see(game, tables, piece.hex, target) and is_within_spread(tables, piece, target.hex, main_hex):
            value = draw_small_arms_value(game, tables, player, piece, target)
            if value > best:
                chosen, best = target.number, value
    return chosen, best


@battle_function
def plan_random_shots(
    game: GameState, tables: MapTables, player: Player, piece: Piece, threshold: float
) -> tuple[int, float]:
    """The counterpart of `plan_best_shots`."""
    enemy, chosen, best, main_hex = get_enemy(game, piece), NO_INDEX, 0.0, NO_HEX
    for target in enemy.pieces[: enemy.piece_count]:
        if may_see(game, tables, piece.hex, target) and not (target.bailed_out and get_worth(player, target) <= best):
            value = draw_ordnance_value(game, tables, player, piece, target)
            if value > best:
                chosen, best, main_hex = target.number, value, target.hex if is_vehicle(piece) else NO_HEX
    return chosen, best + find_random_small_arms_target(game, tables, player, piece, main_hex)[1]


@battle_function
def find_random_route(
    game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order, anchor_hex: int
) -> bool:
    """The counterpart of `find_best_route`."""
    if not score_reachable_hexes(game, tables, player, piece, order, anchor_hex, plan_random_shots):
        return False
    for hex in range(tables.hex_count):
        if player.score[hex] != OUT_OF_REACH:
            player.score[hex] = draw_integer(player.policy_rng, PRIORITY_STEPS * SCORE_SCALE) << HEX_BITS | hex
    return plan_route_by_score(game, tables, player, locate_unit(player, piece), order)


@battle_function
def draw_move_priority(game: GameState, tables: MapTables, player: Player, piece: Piece) -> float:
    return 1.0 + draw_integer(player.policy_rng, PRIORITY_STEPS)


@battle_function
def try_random_fire(game: GameState, tables: MapTables, player: Player) -> bool:
    number, _ = find_best_shooter(game, tables, player, False, plan_random_shots)
    return number != NO_INDEX and set_order_choice(game, player, Order.FIRE, number, NO_HEX)


@battle_function
def select_random_order(game: GameState, tables: MapTables, player: Player) -> bool:
    """Try the cards in hand, starting from a random one. Returns whether `order_choice` was set."""
    side = game.sides[player.side]
    count_groups(game, tables, player)
    first = draw_integer(player.policy_rng, side.hand_count)
    if draw_integer(player.policy_rng, player.weights.random_pass_interval) == 0:
        return False
    for offset in range(side.hand_count):
        order = get_card_field(side.hand[(first + offset) % side.hand_count], ORDER)
        if order == Order.FIRE:
            has_order = try_random_fire(game, tables, player)
        elif order == Order.MOVE or order == Order.ADVANCE:
            move_order = Order.MOVE if order == Order.MOVE else Order.ADVANCE
            has_order = try_move(game, tables, player, move_order, draw_move_priority, find_random_route)
        elif order == Order.RECOVER:
            has_order = try_recover(game, player)
        else:
            has_order = try_rout(game, tables, player) if order == Order.ROUT else try_artillery(game, tables, player)
        if has_order:
            return True
    return False


@battle_function
def select_random_discard(game: GameState, player: Player, discard_count: int) -> int:
    side = game.sides[player.side]
    if discard_count == 0:
        player.discard_goal = min(
            side.discard_limit, side.hand_count, 1 + draw_integer(player.policy_rng, side.hand_limit)
        )
    return draw_integer(player.policy_rng, side.hand_count) if discard_count < player.discard_goal else NO_INDEX
