"""The registry of games and models.

A game is a package here that declares a `GAME`, or a `Game` installed under the entry point group `simcc.games`.
`@simcc.game` adds one to this process, which `get_game` finds and `list_games` leaves out.
Built-in names are looked up first, because reading the installed packages' metadata is slow.
"""

import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, Literal, cast
lazy from importlib.metadata import entry_points

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.game import Game
lazy from simcc.engine.model import Model

DEFAULT_GAME = "afv"
GAME_ENTRY_POINT_GROUP = "simcc.games"
MODEL_ENTRY_POINT_GROUP = "simcc.models"

_added_models: dict[str, Model] = {}


def _load_entry_points(group: str, description: str) -> Iterator[tuple[str, Any]]:
    """Yield the package name and the loaded object of each entry point in `group`."""
    for entry_point in entry_points(group=group):
        package = entry_point.dist.name if entry_point.dist else entry_point.value
        try:
            loaded = entry_point.load()
        except Exception as error:
            raise UserError(
                f"The installed package {package} offers {description} that does not load: {error}"
            ) from error
        yield package, loaded


@cache
def load_built_in_games() -> dict[str, Game]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    return {name: import_module(f"{__name__}.{name}").GAME for name in names}


@cache
def load_all_games() -> dict[str, Game]:
    """Return the built-in games and then the installed ones, by name."""
    games = dict(load_built_in_games())
    for package, loaded in _load_entry_points(GAME_ENTRY_POINT_GROUP, "a game"):
        game, prefix = getattr(loaded, "GAME", loaded), f"The installed package {package} offers"
        if not isinstance(game, Game):
            raise UserError(f"{prefix} a game that is neither a Game nor a module with a GAME.")
        if game.name in games:
            raise UserError(f"{prefix} a game called {game.name!r}, but that name is in use. Rename the game.")
        games[game.name] = game
    return games


def list_games() -> list[Game]:
    return list(load_all_games().values())


def list_game_names() -> tuple[str, ...]:
    return tuple(load_all_games())


def get_game(name: str) -> Game | None:
    """Return the game with exactly this name, or `None`."""
    return load_built_in_games().get(name) or get_added_games().get(name) or load_all_games().get(name)


def find_game(name: str) -> Game:
    """Return the game with this name in any letter case, or raise `UserError`."""
    if game := get_game(name.strip().casefold()):
        return game
    add_installed_models()
    if game := get_added_games().get(name.strip().casefold()):
        return game
    error = make_unknown_name_error("game", name, [*list_game_names(), *get_added_games()])
    raise UserError(f"{error} For a game of your own, give --plugin FILE.")


def find_declaring_games(
    field_name: Literal["commands", "sections", "plots", "studies"], games: Iterable[Game] | None = None
) -> dict[str, Game]:
    """Map each name in the field `field_name` of `games` (by default, all games) to the one game that declares it."""
    owners: dict[str, Game] = {}
    for game in list_games() if games is None else games:
        for name in getattr(game, field_name):
            if (owner := owners.setdefault(name, game)) is not game:
                raise UserError(
                    f"The games {owner.name} and {game.name} both declare {name!r} in {field_name}. Rename one."
                )
    return owners


def add_model(model: Model) -> None:
    """Register a user-defined model in this process."""
    _added_models[model.name] = model


def get_added_models() -> dict[str, Model]:
    return dict(_added_models)


def get_added_games() -> dict[str, Game]:
    """Return the games of the registered models that declare their own, as `@simcc.game` does."""
    return {game.name: game for model in _added_models.values() if (game := getattr(model, "game", None))}


@cache
def add_installed_models() -> None:
    """Register the models of installed packages. A model that is already registered takes precedence."""
    registered_models = get_added_models()
    for _, loaded in _load_entry_points(MODEL_ENTRY_POINT_GROUP, "a model"):
        if isinstance(loaded, Model):  # a module has registered its models on import
            add_model(loaded)
    _added_models.update(registered_models)


def list_model_names() -> list[str]:
    add_installed_models()
    return [*(name for game in list_games() for name in game.models), *_added_models]


def find_model(name: str) -> Model:
    """Return the model with this name in any letter case, or raise `UserError`."""
    key = name.strip().casefold()
    if key in _added_models:
        return _added_models[key]
    game = get_game(key.partition(".")[0])
    if game and key in game.models:
        return cast("Model", pkgutil.resolve_name(game.models[key]))
    if key not in (known_names := list_model_names()):
        error = make_unknown_name_error("model", name, known_names)
        raise error if game else UserError(f"{error} For a model of your own, give --plugin FILE.")
    return _added_models[key]
