"""Which orders a side may give, and which units they may activate."""

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_distance
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    WeaponKind,
    is_deployed,
    is_gun_crew,
    is_on_map,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.cards import Action, Order


@battle_function
def count_order_cards(side: Side, order: Order) -> int:
    return side.orders_held[order.value]


@battle_function
def count_action_cards(side: Side, action: Action) -> int:
    return side.actions_held[action.value]


@battle_function
def can_order_recover(game: GameState, side: Side) -> bool:
    return (count_order_cards(side, Order.RECOVER) > 0) & (side.recover_turn != game.turn)


@battle_function
def can_order_rout(game: GameState, side: Side) -> bool:
    return (count_order_cards(side, Order.ROUT) > 0) & (side.rout_turn != game.turn)


@battle_function
def can_activate(game: GameState, piece: Piece) -> bool:
    """A unit is activated once a turn, and not while it rides (G.1)."""
    return is_deployed(piece) & (piece.activation_turn < game.turn)


@battle_function
def can_take_order(piece: Piece, order: Order) -> bool:
    """For Move and Advance. O: a broken vehicle cannot Advance. Broken infantry does neither, and a gun cannot Move."""
    is_move = order == Order.MOVE
    can_drive = (piece.movement > 0) & (piece.immobilized == 0) & (is_move | (piece.broken == 0))
    can_walk = (piece.broken == 0) & (not (is_move & is_gun_crew(piece)))
    return can_drive if is_vehicle(piece) else can_walk


@battle_function
def is_in_command(tables: MapTables, leader: Piece, piece: Piece) -> bool:
    """Whether `piece` is a squad or team in the radius of `leader`. F.8: another floor counts as one more hex."""
    if not (is_squad_or_team(piece) and is_on_map(piece)):
        return False
    return get_distance(tables, leader.hex, piece.hex) + (leader.upstairs != piece.upstairs) <= leader.command


@battle_function
def find_leader(game: GameState, tables: MapTables, piece: Piece) -> int:
    """The number of an unbroken leader through whom `piece` can still be activated, or `NO_INDEX`."""
    side = game.sides[piece.side]
    if piece.kind == PieceKind.LEADER:
        return NO_INDEX if piece.broken else piece.number
    for number in side.leaders[: side.leader_count]:
        leader = side.pieces[number]
        if can_activate(game, leader) and not leader.broken and is_in_command(tables, leader, piece):
            return number
    return NO_INDEX


@battle_function
def can_share_order(game: GameState, tables: MapTables, vehicle: Piece, other: Piece) -> bool:
    """Under `vehicles_per_order`: whether the order that activates `vehicle` may activate `other` too."""
    if not (is_vehicle(other) and can_activate(game, other)) or vehicle.civilian or other.civilian or vehicle.broken:
        return False
    return get_distance(tables, vehicle.hex, other.hex) <= game.rulings.vehicle_command_radius


@battle_function
def has_reacted(game: GameState, piece: Piece) -> bool:
    """Whether an inactive side's unit is already activated against the current order, and so needs no card."""
    return (piece.last_order == game.order_id) & is_on_map(piece)


@inline_battle_function
def can_react(game: GameState, side: Side, piece: Piece, mover: Piece, order: Order) -> bool:
    """Whether `piece` may fire at `mover` as it enters a hex: during a Move, or if it has just been spotted (D.3)."""
    has_card = count_order_cards(side, Order.FIRE) > 0
    is_available = has_reacted(game, piece) | (has_card & can_activate(game, piece))
    is_triggered = (order == Order.MOVE) | (piece.spotted_order == game.order_id)
    return is_available & is_triggered & (piece.broken & mover.armoured == 0)


@battle_function
def can_react_with_ordnance(game: GameState, piece: Piece, mover: Piece) -> bool:
    """H: of ordnance, only guns fire at a moving unit, and only at a vehicle. D.3: one just spotted fires at any."""
    return piece.main.kind <= WeaponKind.CREWED_GUN and (is_vehicle(mover) or piece.spotted_order == game.order_id)


@battle_function
def get_spotter_hex(side: Side, leader: Piece) -> int:
    """A.1, G.1: a leader calls artillery from its own hex or from its vehicle's."""
    if leader.status == Status.RIDING:
        return side.pieces[leader.riding_in].hex
    return leader.hex if is_on_map(leader) else NO_HEX


@battle_function
def can_call_artillery(game: GameState, tables: MapTables, leader: Piece, hex: int) -> bool:
    spotter_hex = get_spotter_hex(game.sides[leader.side], leader)
    if leader.kind != PieceKind.LEADER or spotter_hex == NO_HEX or leader.broken or leader.activation_turn == game.turn:
        return False
    return compute_hindrance(game, tables, spotter_hex, hex) != BLOCKED
