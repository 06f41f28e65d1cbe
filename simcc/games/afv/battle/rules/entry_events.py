"""The events that bring a unit onto the map."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.board_state import place_in_hex
from simcc.games.afv.battle.rules.casualties import convert_to_team, mark_needs_recovery, remove_from_play
from simcc.games.afv.battle.rules.fate_deck import reveal_card
from simcc.games.afv.battle.rules.melee import apply_melee_rolls, is_contested, offer_no_quarter, start_melee
from simcc.games.afv.battle.rules.new_pieces import add_piece_in_play, announce_piece, has_piece_capacity
from simcc.games.afv.battle.rules.reinforcements import add_support_item
from simcc.games.afv.battle.rules.requests import request_hex
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    Status,
    WeaponState,
    counts_for_surrender,
)
from simcc.games.afv.cards import FateEvent


@battle_function
def enter_by_event(battle: Battle, tables: MapTables, piece: Piece, hex: int) -> None:
    """Place `piece`, and fight any melee that results, with no triggers."""
    game = battle.game
    log_event(battle, Event.ENTER, piece, hex, piece.facing)
    place_in_hex(battle, tables, piece, hex)
    if is_contested(game, hex):
        if start_melee(battle, hex):
            inactive_card = reveal_card(battle, tables, game.sides[1 - game.active_side])
            active_card = reveal_card(battle, tables, game.sides[game.active_side])
            apply_melee_rolls(battle, game.sides[piece.side], hex, inactive_card, active_card)
        offer_no_quarter(battle, hex)


@battle_function
def place_support_unit(battle: Battle, tables: MapTables, piece: Piece, cause: int, origin: int) -> None:
    """Place a new unit where its side selects. It is withdrawn if there is no hex for it."""
    hex = request_hex(battle, tables, battle.game.sides[piece.side], cause, origin, piece)
    if hex == NO_HEX:
        log_event(battle, Event.WITHDRAW, piece)
        remove_from_play(battle, piece, Status.LEFT)
    else:
        enter_by_event(battle, tables, piece, hex)


@battle_function
def roll_support(battle: Battle, tables: MapTables, side: Side, allows_radio: bool) -> int:
    """The number of a free, unplaced unit from the support table of `side`, or `NO_INDEX`."""
    card = reveal_card(battle, tables, side)
    if battle.game.ending:
        return NO_INDEX
    log_event(battle, Event.SUPPORT_ROLL, side, card)
    return add_support_item(battle, side, get_dice_sum(card), allows_radio, True)


@battle_function
def revive_piece(battle: Battle, piece: Piece) -> None:
    """Take an eliminated unit off the Casualty Track, without its weapons or markers. Its VP stay with the enemy."""
    side = battle.game.sides[piece.side]
    side.casualties -= counts_for_surrender(piece)
    side.remaining_count += counts_for_surrender(piece)
    piece.status, piece.hex, piece.riding_in, piece.activation_turn = Status.ON_MAP, NO_HEX, NO_INDEX, 0
    piece.broken = piece.suppressed = piece.veteran = piece.last_order = 0
    piece.main.state = piece.mg.state = WeaponState.ABSENT
    announce_piece(battle, piece)
    log_event(battle, Event.REVIVE, piece)


@battle_function
def get_hero_id(battle: Battle, side: Side) -> int:
    return i64(battle.catalog.nations[side.conditions.nation].hero)


@battle_function
def get_private_id(battle: Battle, side: Side) -> int:
    return i64(battle.catalog.nations[side.conditions.nation].private)


@battle_function
def find_named_leader(side: Side, unit_id: int) -> int:
    for number in side.leaders[: side.leader_count]:
        if side.pieces[number].unit_id == unit_id:
            return i64(number)
    return NO_INDEX


@battle_function
def is_leader_available(side: Side, unit_id: int) -> bool:
    number = find_named_leader(side, unit_id)
    return has_piece_capacity(side) if number == NO_INDEX else side.pieces[number].status == Status.ELIMINATED


@battle_function
def enter_named_leader(battle: Battle, tables: MapTables, side: Side, unit_id: int, hex: int) -> None:
    number = find_named_leader(side, unit_id)
    if number == NO_INDEX:
        number = add_piece_in_play(battle, side, battle.catalog.units[unit_id])
    else:
        revive_piece(battle, side.pieces[number])
    enter_by_event(battle, tables, side.pieces[number], hex)


@battle_function
def resolve_walking_wounded(battle: Battle, tables: MapTables, side: Side, piece: Piece, random_hex: int) -> None:
    """E76: `piece` returns broken, where `side` selects."""
    piece.main.state = WeaponState.ABSENT  # it stacks as a unit without a gun
    hex = request_hex(battle, tables, side, FateEvent.WALKING_WOUNDED.value, random_hex, piece)
    if hex != NO_HEX:
        revive_piece(battle, piece)
        piece.broken = True
        mark_needs_recovery(battle.game, piece)
        log_event(battle, Event.BREAK, piece)
        enter_by_event(battle, tables, piece, hex)


@battle_function
def deploy_squad(battle: Battle, tables: MapTables, squad: Piece) -> None:
    """E52: two teams replace `squad`. Both keep its broken and activated state, and the first keeps all else."""
    side = battle.game.sides[squad.side]
    if has_piece_capacity(side):
        convert_to_team(battle, squad)
        team = side.pieces[add_piece_in_play(battle, side, battle.catalog.units[side.team_id])]
        team.broken, team.activation_turn = squad.broken, squad.activation_turn
        if team.broken:
            log_event(battle, Event.BREAK, team)
        log_event(battle, Event.ENTER, team, squad.hex, team.facing)
        place_in_hex(battle, tables, team, squad.hex)
