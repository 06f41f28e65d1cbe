"""The values and the targets of a `[solve]` that has several of either."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from simcc.engine.errors import UserError
from simcc.engine.io.validation import from_document
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameters import Integer, normalize_identifier
from simcc.study.experiments.formatting import format_settings
from simcc.study.experiments.plan import Plan
from simcc.study.experiments.schema import Proportion, SolveOptions
from simcc.study.experiments.target_search import validate_target
from simcc.study.sweep import build_grid, find_parameter

SCORE = Outcome("score", "Side a's share of wins, with a game that neither wins as half.", OutcomeKind.FLAG)
SCORE_OUTCOMES = ("a_wins", "b_wins")
DEFAULT_STEP_COUNT = 5  # each way from the current value
DEFAULT_TOLERANCE = 0.05
MAX_CANDIDATE_COUNT = 1_000_000
MAX_TARGET_COUNT = 20


@dataclass(frozen=True)
class Variable:
    name: str
    current: int
    values: list[int]  # sorted, with `current`


@dataclass(frozen=True)
class Target:
    """`outcome` should be within `tolerance` of `value` under `settings`."""

    title: str
    settings: Mapping[str, Any]
    outcome: Outcome
    value: float
    tolerance: float


class _TargetTable(BaseModel):
    """Its other keys are settings."""

    model_config = ConfigDict(extra="allow")

    title: str | None = None
    outcome: str | None = None
    value: Proportion | None = None
    tolerance: Proportion | None = None


def parse_variables(plan: Plan, options: SolveOptions, sweep: Mapping[str, Any]) -> list[Variable]:
    """A value in `sweep` is the current one. Otherwise that is the roster's, or the parameter's default."""
    names = [options.vary] if isinstance(options.vary, str) else options.vary
    ranges = names if isinstance(names, dict) else dict.fromkeys(names, options.over)
    if options.over is not None and isinstance(names, dict):
        raise UserError("over would have no effect, since vary gives each range. Remove it.")
    variables: dict[str, Variable] = {}
    for typed_name, over in ranges.items():
        name, parameter = find_parameter(plan.model, typed_name, plan.load_roster)
        if not isinstance(parameter, Integer):
            raise UserError(f"[solve] with several values or targets varies whole numbers, and {name} is not one.")
        if name in variables:
            raise UserError(f"{name} is given twice in vary.")
        unit = name.rpartition(".")[0]
        current = sweep.get(name, getattr(plan.load_roster().find(unit), parameter.name) if unit else parameter.default)
        if current is None:
            raise UserError(f"{name} has no value to change. Give its current one in [sweep].")
        if over is None:
            # A stat is not lowered to 0, which would remove it.
            low = max(current - DEFAULT_STEP_COUNT, int(parameter.low), *[1] * bool(unit and current > 0))
            over = range(low, min(current + DEFAULT_STEP_COUNT, int(parameter.high)) + 1)
        variables[name] = Variable(name, current, sorted({current, *parameter.sweep(over)}))
    if not variables:
        raise UserError('vary needs a value to change, such as vary = ["UNIT.STAT"].')
    if (count := math.prod(len(variable.values) for variable in variables.values())) > MAX_CANDIDATE_COUNT:
        raise UserError(f"vary has {count:,} combinations: the limit is {MAX_CANDIDATE_COUNT:,}. Narrow its ranges.")
    return list(variables.values())


def parse_targets(
    plan: Plan, options: SolveOptions, sweep: Mapping[str, Any], variables: list[Variable]
) -> list[Target]:
    """The keys of `[solve]` are the defaults of each `[[solve.targets]]`, and the only target if there is none."""
    tables, targets = options.targets or [{}], []
    if len(tables) > MAX_TARGET_COUNT:
        raise UserError(f"[solve] has {len(tables)} targets: the limit is {MAX_TARGET_COUNT}.")
    has_target_parameter = any(parameter.name == "target" for parameter in plan.model.parameters)
    for number, keys in enumerate(tables, 1):
        if not has_target_parameter:  # otherwise `target` is a setting
            keys = {"value" if normalize_identifier(key) == "target" else key: value for key, value in keys.items()}
        table = from_document(keys, _TargetTable, f"Target {number}")
        axes = plan.parse_overrides(table.model_extra or {})
        for name, values in axes.items():
            if len(values) > 1 or name in (variable.name for variable in variables):
                raise UserError(
                    f"Target {number} cannot sweep {name} or set it if it is varied. Give each case a target."
                )
        own_settings = {name: values[0] for name, values in axes.items()}
        settings = {**sweep, **own_settings}
        outcome = _find_outcome(plan, settings, table.outcome or options.outcome)
        value = options.target if table.value is None else table.value
        validate_target(outcome, value)
        tolerance = options.tolerance if table.tolerance is None else table.tolerance
        if tolerance is None and outcome.kind is OutcomeKind.NUMBER:
            raise UserError(f"Target {number} needs a tolerance, since {outcome.name} is not a chance.")
        if tolerance is not None and (tolerance <= 0 or (tolerance >= 1 and outcome.kind is not OutcomeKind.NUMBER)):
            raise UserError(
                f'tolerance must be above 0, and below 1 for a chance: write 0.05 or "5%", not {tolerance:g}.'
            )
        title = table.title or _format_title(own_settings or sweep) or outcome.name
        targets.append(Target(title, settings, outcome, value, tolerance or DEFAULT_TOLERANCE))
    return targets


def _find_outcome(plan: Plan, settings: Mapping[str, Any], name: str | None) -> Outcome:
    cells = build_grid(plan.model, {key: [value] for key, value in settings.items()}, plan.load_roster)
    outcomes = list(plan.list_outcomes(cells))
    if set(SCORE_OUTCOMES) <= {outcome.name for outcome in outcomes}:
        outcomes.append(SCORE)
    elif name is None:
        raise UserError(f"[solve] needs an outcome of {plan.model.name}, such as {outcomes[0].name}.")
    return plan.find_outcome(name or SCORE.name, outcomes)


def _format_title(settings: Mapping[str, Any]) -> str:
    if not settings.keys() >= {"a", "b"}:
        return format_settings(settings)
    others = format_settings({name: value for name, value in settings.items() if name not in ("a", "b")})
    return f"{settings['a']} against {settings['b']}" + f" ({others})" * bool(others)
