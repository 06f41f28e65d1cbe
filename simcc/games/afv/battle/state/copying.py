"""Copying the game record and a player's memory between orders."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.simd import i64, pad_length
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.player import Player


@battle_function
def copy_prefix(destination: Any, source: Any, count: int) -> int:
    """Copy the first `count` elements, and return their size in bytes."""
    for index in range(count):
        destination[index] = source[index]
    return i64(count) * source.itemsize


@battle_function
def copy_side(destination: Side, source: Side) -> int:
    return (
        copy_prefix(destination.header_words, source.header_words, len(source.header_words))
        + copy_prefix(destination.pieces, source.pieces, source.piece_count)
        + copy_prefix(destination.cards, source.cards, source.deck_count)
        + copy_prefix(destination.vehicles, source.vehicles, source.vehicle_count)
        + copy_prefix(destination.leaders, source.leaders, source.leader_count)
        + copy_prefix(destination.reserve, source.reserve, source.reserve_count)
    )


@noinline_battle_function
def copy_game(destination: GameState, source: GameState, tables: MapTables) -> int:
    """Copy the part of `source` that is in use, and return its size in bytes."""
    new, old, count = destination.obstructions, source.obstructions, source.obstruction_count
    new.hindrance[: pad_length(destination.obstruction_count)] = 0  # the line-of-sight loop reads whole vectors
    return (
        copy_prefix(destination.header_words, source.header_words, len(source.header_words))
        + copy_side(destination.sides[0], source.sides[0])
        + copy_side(destination.sides[1], source.sides[1])
        + copy_prefix(destination.hex_states, source.hex_states, tables.hex_count)
        + copy_prefix(destination.hexes, source.hexes, tables.hex_count if source.gap_count else 0)
        + copy_prefix(new.x, old.x, count)
        + copy_prefix(new.y, old.y, count)
        + copy_prefix(new.level, old.level, count)
        + copy_prefix(new.hindrance, old.hindrance, count)
    )


@battle_function
def copy_memory(destination: Player, source: Player, game: GameState, side: int) -> None:
    """Copy what the player of `side` keeps between orders."""
    destination.route.step_count, destination.threat_hex = source.route.step_count, source.threat_hex
    copy_prefix(destination.header_words, source.header_words, len(source.header_words))
    copy_prefix(destination.units, source.units, game.sides[side].piece_count)
    for index in range(2):
        copy_prefix(destination.worth[index], source.worth[index], game.sides[index].piece_count)
