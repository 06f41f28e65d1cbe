"""Pieces that are created after set-up."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.players.dispatch import register_piece
from simcc.games.afv.battle.rules.force_setup import add_piece
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.game import MAX_PIECES, Side
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece


@battle_function
def announce_piece(battle: Battle, piece: Piece) -> None:
    """Tell both players of a new piece, or of new stats of an existing one."""
    for index in range(2):
        register_piece(battle.players[index], piece)


@battle_function
def has_piece_capacity(side: Side) -> bool:
    """Whether `pieces` has room for one more, besides a crew for each vehicle."""
    return side.piece_count + side.vehicle_count < MAX_PIECES


@battle_function
def add_piece_in_play(battle: Battle, side: Side, unit: Piece) -> int:
    """Add an unplaced copy of `unit`. Returns its number, or `NO_INDEX` if `side` has no capacity."""
    if not has_piece_capacity(side):
        return NO_INDEX
    number = add_piece(battle, side, unit, NO_INDEX)
    side.pieces[number].veteran = False
    announce_piece(battle, side.pieces[number])
    return number
