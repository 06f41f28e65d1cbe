"""D: revealing hidden units."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_marker, choose_reveal_facing, choose_to_reveal
from simcc.games.afv.battle.rules.board_state import place_in_hex
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, validate_direction
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, Status


@battle_function
def apply_marker_choice(battle: Battle, piece: Piece) -> None:
    """A hidden unit is under whichever of its two markers its owner chooses."""
    if piece.decoy != NO_HEX:
        hex = choose_marker(battle.players[piece.side], piece)
        if hex == piece.decoy:
            piece.hex, piece.decoy = piece.decoy, piece.hex
        elif hex != piece.hex:
            raise IllegalChoiceError("The unit has no Hidden marker in the hex.")


@battle_function
def remove_decoy(battle: Battle, piece: Piece) -> None:
    if piece.decoy != NO_HEX:
        log_event(battle, Event.DECOY, piece, piece.decoy)
        battle.game.hex_states[piece.decoy].markers[piece.side] -= 1
        piece.decoy = NO_HEX


@battle_function
def reveal_at_hex(battle: Battle, tables: MapTables, piece: Piece, opponent_hex: int) -> None:
    """Place a hidden unit in `piece.hex`. `opponent_hex` is that of its target or finder, or `NO_HEX` for a move."""
    game = battle.game
    facing = choose_reveal_facing(game, tables, battle.players[piece.side], piece, opponent_hex)
    validate_direction(facing)
    piece.facing = facing
    game.hex_states[piece.hex].markers[piece.side] -= 1
    game.sides[piece.side].hidden_count -= 1
    log_event(battle, Event.REVEAL, piece, piece.hex, piece.facing)
    remove_decoy(battle, piece)
    place_in_hex(battle, tables, piece, piece.hex)


@battle_function
def reveal_voluntarily(battle: Battle, tables: MapTables, piece: Piece, opponent_hex: int) -> None:
    """D.1: a unit is revealed before it fires or moves."""
    if piece.status == Status.HIDDEN:
        apply_marker_choice(battle, piece)
        reveal_at_hex(battle, tables, piece, opponent_hex)


@battle_function
def resolve_found_marker(battle: Battle, tables: MapTables, piece: Piece, hex: int, finder: Piece) -> None:
    """D.2, D.3: the owner reveals the unit in `hex` or, if it has another marker, may remove this one."""
    is_revealed = piece.decoy == NO_HEX or choose_to_reveal(battle.game, battle.players[piece.side], piece)
    if is_revealed != (piece.hex == hex):
        piece.hex, piece.decoy = piece.decoy, piece.hex
    if is_revealed:
        reveal_at_hex(battle, tables, piece, finder.hex)
    else:
        remove_decoy(battle, piece)


@battle_function
def resolve_markers_in_hex(battle: Battle, tables: MapTables, finder: Piece, hex: int) -> None:
    """D.2: `finder` is about to enter a hex with an enemy's marker."""
    enemy = get_enemy(battle.game, finder)
    for piece in enemy.pieces[: enemy.piece_count]:
        if has_marker_in(piece, hex):
            resolve_found_marker(battle, tables, piece, hex, finder)


@battle_function
def has_marker_in(piece: Piece, hex: int) -> bool:
    return piece.status == Status.HIDDEN and hex != NO_HEX and (piece.hex == hex or piece.decoy == hex)


@battle_function
def burn_markers(battle: Battle, tables: MapTables, hex: int) -> None:
    """A blaze removes each Hidden marker in `hex`. A unit that has no other marker is revealed there."""
    for index in range(2):
        side = battle.game.sides[index]
        for piece in side.pieces[: side.piece_count]:
            if has_marker_in(piece, hex) and piece.decoy == NO_HEX:
                reveal_at_hex(battle, tables, piece, hex)
            elif has_marker_in(piece, hex):
                if piece.hex == hex:
                    piece.hex, piece.decoy = piece.decoy, piece.hex
                remove_decoy(battle, piece)
