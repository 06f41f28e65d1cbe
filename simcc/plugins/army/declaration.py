"""`simcc.game`: the decorator that turns an attack function into a game."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from types import FunctionType
from typing import Any

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.name_index import MAX_FORCE_SIZE
from simcc.engine.parameters import Integer, Parameter, normalize_identifier
from simcc.engine.roster import MAX_COST
from simcc.engine.source_errors import make_function_error
from simcc.games import add_model, list_game_names
from simcc.plugins.army.functions import ATTACK_ARGUMENTS, MORALE_ARGUMENTS, list_own_parameters
from simcc.plugins.army.model import ArmyBattle
from simcc.plugins.army.settings import BATTLE_SETTINGS, FORCES, MORALE_SETTINGS, OUTCOMES
from simcc.plugins.army.state import SETTING_NAMES
from simcc.plugins.model_spec import ODDS_OPTIONS, read_parameter

POINTS = Integer("points", "What each side may spend.", low=1, high=10 * MAX_COST)
STUDY_OPTIONS = ("game", "points", "battles", "year", "nation", "copies", "anchor", "table", "rule", "keep", "trial")
RESERVED_NAMES = {"a", "b", *SETTING_NAMES, *(each.name for each in OUTCOMES), *ODDS_OPTIONS, *STUDY_OPTIONS}


def game(
    function: Any = None,
    /,
    *,
    morale: Callable[..., bool] | None = None,
    points: int | Iterable[int] | None = None,
    name: str | None = None,
    **settings: Any,
) -> Callable[[Any], ArmyBattle]:
    """Declare a game by its attack function. With a sheet of units, it has battles, replays, prices and a report.

    The function returns the damage of one figure's attack. It takes any of `attacker`, `target`, `distance` and
    `moved`, then rolls from `simcc.dice`. Any other argument with a default is a parameter of the battle.

        @simcc.game(fire="alternate", distance=24)
        def raid(attacker, target, roll=Die(6)):
            return roll + attacker.skill > target.armour

    Args:
        function: The decorated function.
        morale: A function of `unit`, of the figures that it has `lost`, and of rolls. It returns True if the unit
            stays, and False if it flees.
        points: The point total or totals at which games are played. The default buys about 20 units.
        name: The game's name. The default is the function's name.
        **settings: The defaults of the battle's settings: `fire`, `first`, `distance`, `extra_distance`, `rounds`,
            `tiebreak`, `frontage`, `losses`, `spill` and `break_point`.
    """

    def decorate_function(function: Any) -> ArmyBattle:
        if not isinstance(function, FunctionType):
            raise UserError('simcc.game decorates a def, and takes settings by name: @simcc.game(fire="alternate").')
        if not isinstance(morale, FunctionType | None):
            message = "morale must be a function, such as lambda unit, roll=Sum(2, 6): roll <= unit.morale."
            raise make_function_error(function.__code__, message)
        own_parameters = _read_own_parameters(function, ATTACK_ARGUMENTS)
        own_parameters |= _read_own_parameters(morale, MORALE_ARGUMENTS) if morale else {}
        try:
            model = ArmyBattle(
                name=f"{_validate_name(name or function.__name__)}.battle",
                doc=(inspect.getdoc(function) or "Which of two armies wins?").partition("\n")[0],
                example='--units FILE "a=10x UNIT" "b=8x UNIT"',
                parameters=(*FORCES, *_apply_defaults(settings, morale is not None), *own_parameters.values()),
                outcomes=OUTCOMES,
                budgets=() if points is None else tuple(sorted(set(POINTS.sweep(points)))),
                default_budget=0,  # this and the next two come from the sheet, in `bind_roster`
                reference_unit="",
                priced_stats=(),
                max_purchases=MAX_FORCE_SIZE,
                has_large_forces=True,
                attack=function,
                morale=morale,
                argument_names={parameter.name: argument for argument, parameter in own_parameters.items()},
            )
        except UserError as error:
            raise make_function_error(function.__code__, str(error)) from None
        add_model(model)
        return model

    return decorate_function if function is None else decorate_function(function)


def _validate_name(name: str) -> str:
    identifier = normalize_identifier(str(name))
    if not identifier.isidentifier() or identifier in list_game_names():
        raise UserError(
            f"A game cannot be called {name!r}: use letters, digits and _, other than {', '.join(list_game_names())}."
        )
    return identifier


def _apply_defaults(defaults: Mapping[str, Any], has_morale: bool) -> list[Parameter]:
    parameters: dict[str, Parameter] = {
        parameter.name: parameter for parameter in (*BATTLE_SETTINGS, *MORALE_SETTINGS * has_morale)
    }
    for name, value in defaults.items():
        if name == "break_point" and not has_morale:
            raise UserError("break_point needs a morale function: add morale=… to @simcc.game.")
        if name not in parameters:
            raise make_unknown_name_error("setting", name, [*parameters, "morale", "points", "name"])
        parameters[name] = replace(parameters[name], default=parameters[name].parse(value))
    return list(parameters.values())


def _read_own_parameters(function: FunctionType, given_names: Sequence[str]) -> dict[str, Parameter]:
    """Return the parameters that the function adds to the battle, by argument name."""
    parameters = {}
    for argument in list_own_parameters(function, given_names):
        try:
            if argument.default is argument.empty:
                raise UserError(f"{argument.name} needs a default, since it is not one of {', '.join(given_names)}.")
            parameters[argument.name] = parameter = read_parameter(argument, "")
            if parameter.name in RESERVED_NAMES:
                raise UserError(f"The name {argument.name} is already used by simcc: rename the argument.")
        except UserError as error:
            raise make_function_error(function.__code__, str(error)) from None
    return parameters
