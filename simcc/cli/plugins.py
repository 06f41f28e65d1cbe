"""`--plugin`, for every command that takes a game or a model."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from simcc.cli.options import PluginOption, load_plugins
from simcc.engine.errors import UserError
from simcc.games import get_added_games


def add_plugin_option(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` so that it loads plugins first. Without `--game`, it then plays the plugins' game."""
    signature = inspect.signature(command)
    parameters = dict(signature.parameters)
    if "plugin" in parameters or not parameters.keys() & {"game", "model"}:
        return command
    game_parameter = parameters.get("game")
    if game_parameter and game_parameter.default is not game_parameter.empty:
        parameters["game"] = game_parameter.replace(default=None)
    option = inspect.Parameter("plugin", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=PluginOption)

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        model_names = load_plugins(arguments.pop("plugin"))
        if game_parameter and arguments["game"] is None:
            names = [name for name, game in get_added_games().items() if game.models.keys() & model_names]
            if len(names) > 1:
                raise UserError(f"The plugins declare several games. Choose one with --game: {', '.join(names)}.")
            if model_names and not names:
                raise UserError("The plugin declares no game: put @simcc.game above its attack function.")
            arguments["game"] = names[0] if names else game_parameter.default
        command(**arguments)

    run_command.__signature__ = signature.replace(parameters=[*parameters.values(), option])  # type: ignore[attr-defined]
    return run_command
