"""Asking a side to select a unit or a hex, and validating its answer."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_hex, choose_unit
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece, validate_hex
from simcc.games.afv.battle.rules.queries.selections import (
    COMPULSORY_HEX_CAUSES,
    COMPULSORY_UNIT_CAUSES,
    NO_CANDIDATE,
    compute_candidate_distance,
    find_min_candidate_distance,
    is_candidate_hex,
    is_cause_in,
)
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece


@battle_function
def request_unit(battle: Battle, tables: MapTables, side: Side, cause: int, hex: int) -> tuple[int, int]:
    """The side and number of the selected unit. The number is `NO_INDEX` if there is none, or if `side` declines."""
    game = battle.game
    distance = find_min_candidate_distance(game, tables, side, cause, hex)
    if distance == NO_CANDIDATE or game.ending:
        return side.side, NO_INDEX
    owner, number = choose_unit(game, tables, battle.players[side.side], cause, hex, distance)
    if number == NO_INDEX:
        if is_cause_in(cause, COMPULSORY_UNIT_CAUSES):
            raise IllegalChoiceError("A unit must be selected.")
        return side.side, NO_INDEX
    is_on_a_side = 0 <= owner < 2
    if not is_on_a_side or distance != compute_candidate_distance(
        game, tables, side, cause, hex, get_chosen_piece(game.sides[owner], number)
    ):
        raise IllegalChoiceError("The unit cannot be selected.")
    return owner, number


@battle_function
def request_hex(battle: Battle, tables: MapTables, side: Side, cause: int, origin: int, piece: Piece) -> int:
    """The selected hex, or `NO_HEX` if there is none, or if `side` declines."""
    game = battle.game
    hex = choose_hex(game, tables, battle.players[side.side], cause, origin, piece)
    if hex != NO_HEX:
        validate_hex(tables, hex)
        if not is_candidate_hex(game, tables, side, cause, origin, piece, hex):
            raise IllegalChoiceError("The hex cannot be selected.")
    elif is_cause_in(cause, COMPULSORY_HEX_CAUSES):
        for other in range(tables.hex_count):
            if is_candidate_hex(game, tables, side, cause, origin, piece, other):
                raise IllegalChoiceError("A hex must be selected.")
    return hex
