"""Listing and finding the games' maps."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from simcc.engine.board import Board, Terrain, list_board_names, load_board
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.games import find_game, list_games


def find_map_directories(game_name: str | None) -> dict[str, Path]:
    """Return the maps directory of the game `game_name`, or of every game that has one, by the game's name."""
    games = [find_game(game_name)] if game_name else list_games()
    if directories := {game.name: game.maps_directory for game in games if game.maps_directory}:
        return directories
    raise UserError(f"{game_name} has no maps.")


def find_map(name: str | os.PathLike[str], game: str | None = None) -> Board:
    """Load a map file, or a built-in map by name. `game` resolves a name that two games use."""
    directories, path = find_map_directories(game), Path(name)
    map_names = {owner: list_board_names(directory) for owner, directory in directories.items()}
    owners = [owner for owner, names in map_names.items() if str(name).strip().casefold() in names]
    if len(owners) > 1:
        raise UserError(f"More than one game has a map called {name}: add --game {' or --game '.join(owners)}.")
    if not owners and not path.suffix and len(path.parts) <= 1:
        raise make_unknown_name_error("map", str(name), [known for names in map_names.values() for known in names])
    return load_board(path, directories[owners[0] if owners else next(iter(directories))])


def describe_map(board: Board) -> dict[str, Any]:
    hex_counts = {terrain.name.lower(): int((board.terrain == terrain).sum()) for terrain in Terrain}
    hex_counts |= {"hill": int((board.level > 0).sum()), "road": int(board.roads.any(axis=1).sum())}
    return {
        "map": board.name,
        "title": board.title,
        "columns": board.grid.columns,
        "rows": board.grid.rows,
        "objectives": " ".join(map(board.grid.format_hex, board.objectives)),
        "hexes": ", ".join(f"{count} {terrain}" for terrain, count in hex_counts.items() if count),
    }


def maps(game: str | None = None) -> pd.DataFrame:
    """List the built-in maps, one in each row.

    Args:
        game: The name of the game whose maps to list. Without it, every game's are listed.
    """
    return pd.DataFrame(
        {"game": owner, **describe_map(load_board(name, directory))}
        for owner, directory in find_map_directories(game).items()
        for name in list_board_names(directory)
    )
