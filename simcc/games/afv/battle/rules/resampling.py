"""Replacing what one side cannot see with a random alternative that fits all that it has seen."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import Stream, draw_integer, seed_stream
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.objectives import resample_secret_chits
from simcc.games.afv.battle.rules.queries.setup import compute_fortification_overflow, get_setup_area
from simcc.games.afv.battle.state.card_fields import ACTION, ORDER, get_card_field
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, Status

ALL_WORD_VALUES = (1 << 32) - 1


@battle_function
def sort_cards(cards: Any, index: int, other_cards: Any, other_index: int) -> None:
    first, second = cards[index], other_cards[other_index]
    cards[index], other_cards[other_index] = min(first, second), max(first, second)


@battle_function
def are_interchangeable(piece: Piece, other: Piece) -> bool:
    """Whether both are hidden, and the opponent cannot tell their markers apart by where they set up."""
    are_hidden = piece.status == Status.HIDDEN and other.status == Status.HIDDEN
    return are_hidden and get_setup_area(other) == get_setup_area(piece)


@battle_function
def swap_markers(piece: Piece, other: Piece) -> None:
    piece.hex, other.hex = other.hex, piece.hex
    piece.decoy, other.decoy = other.decoy, piece.decoy
    piece.facing, other.facing = other.facing, piece.facing


@battle_function
def resample_hand(side: Side, rng: Stream) -> None:
    """Exchange each card in hand with a random one of the draw pile and the rest of the hand."""
    side.orders_held[:], side.actions_held[:] = 0, 0
    for index in range(side.hand_count):
        card, other = side.hand[index], draw_integer(rng, side.draw_count + side.hand_count - index)
        if other < side.draw_count:
            side.hand[index], side.cards[other] = side.cards[other], card
        else:
            other += index - side.draw_count
            side.hand[index], side.hand[other] = side.hand[other], card
        side.orders_held[get_card_field(side.hand[index], ORDER)] += 1
        side.actions_held[get_card_field(side.hand[index], ACTION)] += 1


@battle_function
def resample_hidden_units(side: Side, rng: Stream) -> None:
    """Permute the markers among hidden units with the same set-up area, and swap each pair of markers at random."""
    for piece in side.pieces[: side.piece_count]:
        if piece.status != Status.HIDDEN:
            continue
        number, candidate_count = piece.number, 0
        for other in side.pieces[piece.number : side.piece_count]:
            if are_interchangeable(piece, other):
                candidate_count += 1
                if draw_integer(rng, candidate_count) == 0:
                    number = other.number
        swap_markers(piece, side.pieces[number])
        if piece.decoy != NO_HEX and draw_integer(rng, 2):
            piece.hex, piece.decoy = piece.decoy, piece.hex


@battle_function
def resample_secret_mines(game: GameState, tables: MapTables, side: Side, rng: Stream) -> None:
    """Move each secret minefield to a random vacant hex of its owner's set-up area, while there is one."""
    mine_count = 0
    for state in game.hex_states[: tables.hex_count]:
        if state.fortification == Fortification.SECRET_MINES and state.fortification_owner == side.side:
            state.fortification, state.fortification_owner = Fortification.NONE, 0
            mine_count += 1
    for _ in range(mine_count):
        chosen, candidate_count = NO_HEX, 0
        for hex in range(tables.hex_count):
            if compute_fortification_overflow(game, tables, side, Fortification.SECRET_MINES.value, hex) == 0:
                candidate_count += 1
                if draw_integer(rng, candidate_count) == 0:
                    chosen = hex
        if chosen != NO_HEX:
            state = game.hex_states[chosen]
            state.fortification, state.fortification_owner = Fortification.SECRET_MINES, side.side


@battle_function
def sort_hidden_state(side: Side) -> None:
    """Sort the unseen cards and the Hidden markers of `side`, so that resampling them depends on its stream alone."""
    for index in range(side.hand_count):  # the hand takes the lowest cards
        for other in range(index + 1, side.hand_count):
            sort_cards(side.hand, index, side.hand, other)
        for other in range(side.draw_count):
            sort_cards(side.hand, index, side.cards, other)
    for index in range(side.draw_count):
        for other in range(index + 1, side.draw_count):
            sort_cards(side.cards, index, side.cards, other)
    for piece in side.pieces[: side.piece_count]:
        if piece.status == Status.HIDDEN and piece.decoy > piece.hex:
            piece.hex, piece.decoy = piece.decoy, piece.hex
    for piece in side.pieces[: side.piece_count]:
        for other in side.pieces[piece.number + 1 : side.piece_count]:
            if are_interchangeable(piece, other) and (other.hex, other.decoy) < (piece.hex, piece.decoy):
                swap_markers(piece, other)


@noinline_battle_function
def resample_hidden_state(game: GameState, tables: MapTables, observer: int, rng: Stream) -> None:
    """Resample the order of both decks, and the hand, hidden units, mines and chits of the opponent of `observer`."""
    enemy = game.sides[1 - observer]
    resample_hand(enemy, rng)
    resample_hidden_units(enemy, rng)
    resample_secret_mines(game, tables, enemy, rng)
    resample_secret_chits(game, enemy, rng)
    seed_stream(game.scenario_rng, draw_integer(rng, ALL_WORD_VALUES), 0, 0, 0)  # decides the next chits
    for index in range(2):  # cards are picked at random when drawn, so the stream is the deck's order
        seed_stream(game.sides[index].dice_rng, draw_integer(rng, ALL_WORD_VALUES), 0, index, 0)
