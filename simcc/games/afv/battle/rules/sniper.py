"""Random hexes, the weapon repairs that they cause, and Sniper!"""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_sniper_target
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.queries.weapons import can_snipe
from simcc.games.afv.battle.rules.vehicle_damage import break_unit
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import HEX_COLUMN, HEX_ROW, get_card_field
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side, get_enemy
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece, Status, Weapon, WeaponState, is_vehicle
from simcc.games.afv.cards import HEX_COLUMNS, HEX_ROWS
from simcc.games.afv.rules import RepairResult, get_repair_result

COLUMN_COUNT = len(HEX_COLUMNS)


@battle_function
def check_repair(battle: Battle, piece: Piece, weapon: Weapon, row: int) -> None:
    """A weapon with no rows of its own uses those of a vehicle's weapon or of a German gun."""
    result = get_repair_result(row, is_vehicle(piece))
    if weapon.fixed_rows or weapon.lost_rows:
        result = RepairResult.LOST if weapon.lost_rows >> row & 1 else RepairResult.STILL_BROKEN
        if weapon.fixed_rows >> row & 1:
            result = RepairResult.FIXED
    if result != RepairResult.STILL_BROKEN and piece.status < Status.ELIMINATED:
        weapon.state = WeaponState.READY if result == RepairResult.FIXED else WeaponState.ABSENT
        battle.game.board_version += 1
        log_event(battle, Event.REPAIR, piece, result.value, i64(weapon.kind))


@battle_function
def check_repairs(battle: Battle, row: int) -> None:
    """H.3: each broken weapon of both sides is checked against the random hex's `row`."""
    for index in range(2):
        side = battle.game.sides[index]
        for piece in side.pieces[: side.piece_count]:
            if piece.main.state == WeaponState.BROKEN:
                check_repair(battle, piece, piece.main, row)
            if piece.mg.state == WeaponState.BROKEN:
                check_repair(battle, piece, piece.mg, row)


@battle_function
def resolve_random_hex(battle: Battle, tables: MapTables, side: Side, card: int) -> int:
    """The hex of `card`, scaled to the size of the map. Its row is first checked against each broken weapon."""
    row, column = get_card_field(card, HEX_ROW), get_card_field(card, HEX_COLUMN)
    hex = column * tables.columns // COLUMN_COUNT * tables.rows + (row - 1) * tables.rows // HEX_ROWS
    log_event(battle, Event.RANDOM_HEX, side, hex, card)
    check_repairs(battle, row)
    return hex


@battle_function
def resolve_sniper(battle: Battle, tables: MapTables, side: Side, card: int) -> None:
    """`side` may break one unit in or next to the hex of `card`."""
    game = battle.game
    log_event(battle, Event.SNIPER, side)
    hex = resolve_random_hex(battle, tables, side, card)
    number = choose_sniper_target(game, tables, battle.players[side.side], hex)
    if number != NO_INDEX:
        target = get_chosen_piece(get_enemy(game, side), number)
        if not can_snipe(game, tables, hex, target):
            raise IllegalChoiceError("The sniper cannot attack the target.")
        break_unit(battle, tables, target)
