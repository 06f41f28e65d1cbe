"""The parameters, rolls and outcomes that a function's signature, docstring and decorator declare."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, Literal, get_args, get_origin

from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameters import Choice, Flag, Integer, Number, Parameter, normalize_identifier
from simcc.plugins.rolls import BaseRoll

MAX_OUTCOMES, MAX_ARGUMENTS, MAX_VALUE = 200, 100, 10**15
ODDS_OPTIONS = ("units", "trials", "precision", "seed", "jobs", "progress")
AGAIN, ROUNDS = "again", "rounds"
DESCRIPTION_LINE = re.compile(r"^\s*([\w -]+): +(.+)$", re.MULTILINE)

Names = str | Iterable[str]


@dataclass(frozen=True)
class ModelSpec:
    """The function returns one of `labels` if there are any, then each of `chances`, then each of `means`.

    Last come the next values of the `carried` parameters, with which it is called once more if its label is AGAIN.
    """

    name: str
    doc: str
    function: FunctionType
    parameters: dict[str, Parameter]  # by argument name
    labels: tuple[str, ...]
    chances: tuple[str, ...]
    means: tuple[str, ...]
    carried: tuple[str, ...]
    outcomes: tuple[Outcome, ...]


def read_model_spec(
    function: FunctionType, name: str, one_of: Names, chance: Names, mean: Names, carry: Names
) -> ModelSpec:
    docstring = inspect.getdoc(function) or ""
    descriptions = {
        normalize_identifier(key): description
        for key, description in DESCRIPTION_LINE.findall(docstring.partition("\n")[2])
    }
    parameters: dict[str, Parameter] = {}
    rolls: dict[str, BaseRoll] = {}
    for key, argument in inspect.signature(function, eval_str=True).parameters.items():
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            raise UserError(f"{argument} is not supported: give each parameter and roll its own name.")
        if isinstance(argument.default, BaseRoll):
            rolls[key] = argument.default
        else:
            parameters[key] = read_parameter(argument, descriptions.get(normalize_identifier(key), ""))
    if not rolls:
        raise UserError("The function rolls no dice. Give it an argument such as roll=Die(6), from simcc.dice.")
    *names, carried = [(group,) if isinstance(group, str) else tuple(group) for group in (one_of, chance, mean, carry)]
    labels, chances, means = names
    if not any(names) or not all(
        isinstance(outcome_name, str) and normalize_identifier(outcome_name)
        for group in names
        for outcome_name in group
    ):
        raise UserError(
            'Name what the function returns: @simcc.model(one_of=("miss", "hit")) for a label, '
            '(chance="hit") for True or False, or (mean="damage") for a number.'
        )
    outcomes = tuple(
        Outcome(normalize_identifier(outcome_name), descriptions.get(normalize_identifier(outcome_name), ""), kind)
        for kind, group in zip(OutcomeKind, names, strict=True)
        for outcome_name in group
    )
    if carried:
        if not labels or AGAIN in labels or len(parameters.keys() & carried) < len(carried):
            raise UserError(f"carry must name parameters, and one_of must list the endings, without {AGAIN!r}.")
        outcomes += (Outcome(ROUNDS, "Rounds played.", OutcomeKind.NUMBER),)
    if len(outcomes) > MAX_OUTCOMES or len(parameters) + len(rolls) > MAX_ARGUMENTS:
        raise UserError(f"A model has at most {MAX_ARGUMENTS} arguments and {MAX_OUTCOMES} outcomes.")
    reserved_names = {*ODDS_OPTIONS, *(f"{outcome.name}_{end}" for outcome in outcomes for end in ("low", "high"))}
    for column in (*(parameter.name for parameter in parameters.values()), *(outcome.name for outcome in outcomes)):
        if column in reserved_names:
            raise UserError(f"The name {column} is already used by simcc, a parameter or an outcome: rename it.")
        reserved_names.add(column)
    return ModelSpec(
        name, docstring.partition("\n")[0], function, parameters, labels, chances, means, carried, outcomes
    )


def read_parameter(argument: inspect.Parameter, doc: str) -> Parameter:
    """Infer the parameter's type from its annotation, or else from its default."""
    name, value_type = normalize_identifier(argument.name), argument.annotation
    default: Any = None if argument.default is argument.empty else argument.default
    parameter: Parameter
    if isinstance(default, tuple | list) and default:
        value_type, default = Literal[tuple(default)], default[0]
    elif value_type is argument.empty:
        value_type = int if default is None else type(default)
    if get_origin(value_type) is Literal and all(isinstance(label, str) for label in get_args(value_type)):
        parameter = Choice(name, doc, default, get_args(value_type))
    elif isinstance(value_type, range) and value_type and value_type.step == 1:
        parameter = Integer(name, doc, default, max(value_type[0], -MAX_VALUE), min(value_type[-1], MAX_VALUE))
    elif value_type is int:
        parameter = Integer(name, doc, default, -MAX_VALUE, MAX_VALUE)
    elif value_type is float:
        parameter = Number(name, doc, default, -MAX_VALUE, MAX_VALUE)
    elif value_type is bool:
        parameter = Flag(name, doc, default)
    else:
        raise UserError(
            f"{argument.name} must be a number (armour=3, or armour: range(1, 7) = 3), True or False, a choice of "
            'labels (facing=("front", "rear")), or a roll (roll=Die(6)).'
        )
    if default is not None and parameter.parse(default) != default:
        raise parameter.make_error(default)
    return parameter
