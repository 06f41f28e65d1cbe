"""The rejection of a player's choice."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import Piece


class IllegalChoiceError(Exception):
    """A player chose something that the rules forbid. This is a defect in the player, and not a user's error."""


@battle_function
def get_chosen_piece(side: Side, number: int) -> Piece:
    if not 0 <= number < side.piece_count:
        raise IllegalChoiceError("The piece number is out of range.")
    return side.pieces[number]


@battle_function
def validate_hex(tables: MapTables, hex: int) -> None:
    if not 0 <= hex < tables.hex_count:
        raise IllegalChoiceError("The hex is not on the map.")


@battle_function
def validate_direction(direction: int) -> None:
    if not 0 <= direction < 6:
        raise IllegalChoiceError("The direction is not from 0 to 5.")
