"""When to ride, tow and unload."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import BOAT
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.players.matchup_evaluation import has_gun
from simcc.games.afv.battle.players.move_selection import choose_to_go_upstairs
from simcc.games.afv.battle.rules.queries.board import get_distance
from simcc.games.afv.battle.rules.queries.movement import has_seat
from simcc.games.afv.battle.rules.queries.setup import is_unplaced
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_riding_in, is_squad_or_team
from simcc.games.afv.battle.state.player import Player


@battle_function
def is_safe_to_ride(game: GameState, player: Player) -> bool:
    """Riders share a vehicle's fate, so the side needs `ride_gun_ratio` guns for each of the enemy's."""
    balance = 0.0
    for index in range(2):
        side, weight = game.sides[index], 1.0 if index == player.side else -player.weights.ride_gun_ratio
        for piece in side.pieces[: side.piece_count]:
            balance += has_gun(piece) * weight
    return balance >= 0


@battle_function
def should_carry_riders(game: GameState, player: Player, vehicle: Piece) -> bool:
    """True for a boat, for any vehicle if the scenario sets `riders`, and otherwise for a carrier that is safe."""
    conditions = game.sides[player.side].conditions
    if vehicle.mobility == BOAT or conditions.riders:
        return True
    return vehicle.carrier > 0 and conditions.posture != Posture.DEFEND and is_safe_to_ride(game, player)


@battle_function
def choose_starting_rider(game: GameState, player: Player, vehicle: Piece) -> int:
    """G.2: the next unit to start in `vehicle`, or `NO_INDEX`: squads and teams, then one spare leader."""
    side = game.sides[player.side]
    if not should_carry_riders(game, player, vehicle):
        return NO_INDEX
    for number in range(side.piece_count - 1, -1, -1):
        piece = side.pieces[number]
        if is_unplaced(piece) and is_squad_or_team(piece) and has_seat(vehicle, piece):
            return number
    for index in range(side.leader_count - 1 if vehicle.seats_taken else 0):
        leader = side.pieces[side.leaders[index]]
        if is_riding_in(leader, vehicle):
            break
        if is_unplaced(leader) and has_seat(vehicle, leader):
            return leader.number
    return NO_INDEX


@battle_function
def is_ride_useful(game: GameState, tables: MapTables, player: Player, vehicle: Piece, goal: int) -> bool:
    if goal == NO_HEX or vehicle.immobilized or vehicle.bogged:
        return False
    is_far = get_distance(tables, vehicle.hex, goal) >= player.weights.min_ride_distance
    return is_far and player.danger[vehicle.hex] == 0 and should_carry_riders(game, player, vehicle)


@battle_function
def choose_to_board(game: GameState, tables: MapTables, player: Player, piece: Piece, vehicle: Piece) -> bool:
    """G.3. A unit that can use a second floor stays in its building."""
    if game.special.second_floors and tables.hex_terrain[piece.hex].building and choose_to_go_upstairs(piece):
        return False
    return is_ride_useful(game, tables, player, vehicle, player.units[piece.number].goal)


@battle_function
def choose_to_tow(game: GameState, tables: MapTables, player: Player, vehicle: Piece) -> bool:
    """G.5."""
    return is_ride_useful(game, tables, player, vehicle, player.units[vehicle.number].goal)


@battle_function
def choose_to_unload(game: GameState, tables: MapTables, player: Player, vehicle: Piece) -> bool:
    """G.1, E: riders unload near the goal, under fire, or if the vehicle goes no farther."""
    goal, weights = player.units[vehicle.number].goal, player.weights
    if goal == NO_HEX or vehicle.bogged or vehicle.immobilized or not player.route.step_count:
        return True
    is_endangered = player.danger[vehicle.hex] > weights.unload_danger_share * get_worth(player, vehicle)
    return (is_endangered and vehicle.mobility != BOAT) or get_distance(
        tables, vehicle.hex, goal
    ) <= weights.unload_distance
