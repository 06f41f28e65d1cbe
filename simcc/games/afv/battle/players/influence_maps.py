"""For every hex at once: the value of a unit's best shot from there, and its expected loss there."""

from simcc.engine.board import reverse_direction
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import AIMED, ROLL_COUNT, UNAIMED, MapTables
from simcc.games.afv.battle.map_tables.terrain import ROAD_BONUS
from simcc.games.afv.battle.players.odds import compute_expected_loss
from simcc.games.afv.battle.rules.queries.board import compute_cover, compute_morale, get_distance
from simcc.games.afv.battle.rules.queries.movement import compute_movement_points
from simcc.games.afv.battle.rules.queries.orders import can_activate, can_take_order
from simcc.games.afv.battle.rules.queries.weapons import can_harm
from simcc.games.afv.battle.simd import FLOAT_LANES, f32, i8, i64, pad_length
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    Piece,
    Status,
    WeaponKind,
    is_on_map,
    is_ready,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import FRONT, MAX_STAT, REAR, SIDE

OPEN_GROUND_COST = 2  # F: of a hex, to a vehicle
MIN_THREAT = 1e-6  # avoids a division by zero


@inline_battle_function
def estimate_armament(game: GameState, piece: Piece, target: Piece) -> tuple[int, int, int]:
    """How `piece` would attack `target`: AIMED or UNAIMED, the firepower and the range."""
    weapon, side = piece.main, game.sides[piece.side]
    if is_vehicle(target) and is_squad_or_team(piece) and not is_ready(weapon) and side.reserve_count:
        weapon = side.reserve[0]  # K: any squad or team might take it
    if is_ready(weapon) and can_harm(game, weapon, target) and (is_vehicle(target) or weapon.kind != WeaponKind.CHARGE):
        return UNAIMED if weapon.kind == WeaponKind.PLACED else AIMED, i64(weapon.firepower), i64(weapon.range)
    if target.armoured:
        return UNAIMED, 0, 0
    if is_ready(piece.mg):
        return UNAIMED, max(piece.firepower, piece.mg.firepower) + (piece.firepower > 0), i64(piece.mg.range)
    return UNAIMED, i64(piece.firepower), i64(piece.range)


@inline_battle_function
def compute_reach_range(
    game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order
) -> tuple[int, int]:
    """A range of hex indices, aligned to vectors, that contains every hex to which `piece` might be moved."""
    step_count = compute_movement_points(game, piece) + ROAD_BONUS if order == Order.MOVE else 1
    span = min(step_count, player.weights.max_move_distance) * (tables.rows + 1)
    return max(0, piece.hex - span) & -FLOAT_LANES, pad_length(min(piece.hex + span + 1, tables.hex_count), FLOAT_LANES)


@battle_function
def add_enemy_influence(game: GameState, tables: MapTables, player: Player, piece: Piece, enemy: Piece) -> float:
    """Add `enemy` to `gain` and `danger`, and return the expected loss from one hit by it."""
    weights = player.weights
    own_aim, firepower, own_range = estimate_armament(game, piece, enemy)
    front = side = rear = risk = 0.0
    if firepower and not piece.broken:
        cover = compute_cover(game, tables, enemy, NO_HEX)
        front = side = rear = compute_expected_loss(player, enemy, firepower, compute_morale(game, enemy, FRONT, cover))
        if is_vehicle(enemy):
            rear = compute_expected_loss(player, enemy, firepower, compute_morale(game, enemy, REAR, cover))
            side = compute_expected_loss(player, enemy, firepower, compute_morale(game, enemy, SIDE, cover))
    enemy_aim, firepower, enemy_range = estimate_armament(game, enemy, piece)
    if firepower:
        risk = compute_expected_loss(player, piece, firepower, compute_morale(game, piece, FRONT, 0))
        risk *= weights.broken_threat_share if enemy.broken else 1.0
        enemy_range += weights.stand_off_distance * (is_vehicle(piece) and enemy_range <= weights.stand_off_max_range)
    close_risk = 0.0
    if weights.flank_threat_share and (risk > 0) & is_vehicle(piece) & is_vehicle(enemy):
        rear_risk = compute_expected_loss(player, piece, firepower, compute_morale(game, piece, REAR, 0))
        close_risk = weights.flank_threat_share * rear_risk * can_take_order(enemy, Order.ADVANCE)
    if max(front, side, rear) == 0 and risk == 0:
        return 0.0
    pairs, gain, danger = tables.hex_pairs[enemy.hex], player.gain, player.danger
    own_chance, enemy_chance, arcs = pairs.chance[own_aim], pairs.chance[enemy_aim], pairs.arcs[game.rulings.arcs]
    # Narrow types and no branches, so that the loop is vectorized.
    front_value, risk_value = f32(front * (1 / ROLL_COUNT)), f32(risk * (1 / ROLL_COUNT))
    rear_value, lesser_share = front_value + f32((rear - front) * (1 / ROLL_COUNT)), f32(weights.lesser_threat_share)
    side_value = front_value + f32((side - front) * (1 / ROLL_COUNT))
    front_bit, rear_bit = i8(1 << enemy.facing), i8(1 << reverse_direction(enemy.facing))
    own_limit, enemy_limit = i8(min(own_range, MAX_STAT)), i8(min(enemy_range, MAX_STAT))
    close_value, close_limit = f32(close_risk), i8(enemy.movement // OPEN_GROUND_COST - weights.flank_threat_margin)
    gain_in_enemy_hex = gain[enemy.hex]
    # The masks tell the compiler that the range consists of whole vectors.
    for hex in range(player.influence_start & -FLOAT_LANES, player.influence_stop & -FLOAT_LANES):
        distance, own_hits, enemy_hits = pairs.distance[hex], own_chance[hex], enemy_chance[hex]
        value = front_value if i8(arcs[hex] & front_bit) else side_value
        shot = f32(i8(own_hits * (distance <= own_limit))) * (rear_value if i8(arcs[hex] & rear_bit) else value)
        fire = f32(i8(enemy_hits * (distance <= enemy_limit))) * risk_value
        fire += close_value if distance <= close_limit else f32(0)
        gain[hex] = abs(max(gain[hex], shot))  # without `abs`, LLVM emits a slow masked store
        danger[hex] = max(danger[hex], fire) + lesser_share * min(danger[hex], fire)
    gain[enemy.hex] = gain_in_enemy_hex
    return risk


@battle_function
def add_marker_danger(game: GameState, tables: MapTables, player: Player, piece: Piece) -> float:
    """D: add to `danger` a share of the best hidden gun at each Hidden marker, and return their total threat.

    Both forces are known, but not which unit is under which marker, so the markers are taken in hex order.
    """
    enemy_side, weights, danger = get_enemy(game, piece), player.weights, player.danger
    firepower, threat = 0, 0.0
    for enemy in enemy_side.pieces[: enemy_side.piece_count]:
        firepower = max(firepower, enemy.main.firepower * (enemy.status == Status.HIDDEN))
    risk = weights.marker_threat_share * compute_expected_loss(
        player, piece, firepower, compute_morale(game, piece, FRONT, 0)
    )
    risk_value, lesser_share = f32(risk * (1 / ROLL_COUNT)), f32(weights.lesser_threat_share)
    for marker in range(tables.hex_count if firepower else 0):
        if game.hex_states[marker].markers[enemy_side.side]:
            threat += risk / (weights.threat_distance_offset + get_distance(tables, piece.hex, marker))
            chances = tables.hex_pairs[marker].chance[AIMED]
            for hex in range(player.influence_start & -FLOAT_LANES, player.influence_stop & -FLOAT_LANES):
                fire = f32(chances[hex]) * risk_value
                danger[hex] = max(danger[hex], fire) + lesser_share * min(danger[hex], fire)
    return threat


@battle_function
def estimate_readiness(game: GameState, player: Player, piece: Piece, enemy: Piece) -> float:
    """H: the share of the threat of `enemy` that it could use as opportunity fire against `piece`."""
    has_gun = is_ready(enemy.main) & (enemy.main.kind <= WeaponKind.CREWED_GUN)
    if is_vehicle(piece):
        share = 1.0 * (has_gun | (piece.armoured == 0))
    else:
        share = player.weights.gun_reaction_share if has_gun else 1.0
    return share * (can_activate(game, enemy) & (enemy.broken == 0))


@battle_function
def compute_influence_maps(game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order) -> None:
    """Fill the maps for the hexes that `piece` could reach with `order`."""
    player.influence_start, player.influence_stop = compute_reach_range(game, tables, player, piece, order)
    # A leader's group may share the maps, and a hidden unit may start from its other marker.
    if (game.sides[piece.side].leader_count and not is_vehicle(piece)) or piece.decoy != NO_HEX:
        player.influence_start, player.influence_stop = 0, pad_length(tables.hex_count)
    fill_influence_maps(game, tables, player, piece)


@battle_function
def fill_influence_maps(game: GameState, tables: MapTables, player: Player, piece: Piece) -> None:
    """Fill `gain`, `danger` and `threat_hex` from the enemies on the map, with the printed map's lines of sight."""
    enemy_side, weights = get_enemy(game, piece), player.weights
    max_threat = total_threat = ready_threat = 0.0
    player.threat_hex = NO_HEX
    for hex in range(pad_length(tables.hex_count)):
        player.gain[hex] = player.danger[hex] = 0
    for enemy in enemy_side.pieces[: enemy_side.piece_count]:
        is_harmless = enemy.civilian or (enemy.bailed_out and (enemy.broken or is_vehicle(piece)))
        if is_on_map(enemy) and enemy.hex != NO_HEX and not is_harmless:
            distance = weights.threat_distance_offset + get_distance(tables, piece.hex, enemy.hex)
            threat = add_enemy_influence(game, tables, player, piece, enemy) / distance
            player.threat_hex, max_threat = (
                enemy.hex if threat > max_threat else player.threat_hex,
                max(max_threat, threat),
            )
            total_threat += threat
            ready_threat += threat * estimate_readiness(game, player, piece, enemy)
    if enemy_side.hidden_count and weights.marker_threat_share:
        threat = add_marker_danger(game, tables, player, piece)
        total_threat, ready_threat = total_threat + threat, ready_threat + threat
    # An enemy that has been tempted once in this turn has probably spent its Fire card, or had none.
    card_share = weights.spent_fire_share if player.exposed_turn == game.turn else 1.0
    player.reaction_share = card_share * ready_threat / (total_threat + MIN_THREAT)
