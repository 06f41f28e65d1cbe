"""`[solve]` with several values or targets: its tables and sentences."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.model import OutcomeKind
from simcc.engine.stats.estimates import Interval
from simcc.study.experiments.formatting import format_outcome_value, format_settings
from simcc.study.experiments.joint_search import JointSolution, TargetRace, find_smallest_change
from simcc.study.experiments.joint_targets import Target, parse_targets, parse_variables
from simcc.study.experiments.plan import Plan
from simcc.study.experiments.schema import SolveOptions
from simcc.study.prices.study_result import StudyResult, format_list

MAX_CELL_COUNT = 100  # of the sweep; each is solved separately


def solve_targets(plan: Plan, options: SolveOptions) -> StudyResult:
    plan.reject_keys("plot", "samples", "precision")
    axes, trials = plan.parse_sweep(), plan.experiment.trials or plan.model.default_trials
    if (count := math.prod(map(len, axes.values()))) > MAX_CELL_COUNT:
        raise UserError(f"[sweep] has {count:,} cells, each with its own search: the limit is {MAX_CELL_COUNT}.")
    problems = []
    for combination in product(*axes.values()):
        sweep = dict(zip(axes, combination, strict=True))
        variables = parse_variables(plan, options, sweep)
        races = [TargetRace(plan, target, variables) for target in parse_targets(plan, options, sweep, variables)]
        for index, variable in enumerate(variables):
            if not any(race.is_relevant[index] for race in races):
                raise UserError(f"{variable.name} affects no target within its range. Remove it from vary.")
        problems.append(({name: value for name, value in sweep.items() if len(axes[name]) > 1}, races))

    result = StudyResult(parameters=list(problems[0][0]), facts={"study": "solve"})
    for keys, races in problems:
        _add_solution(result, keys, races, find_smallest_change(races, trials), trials)
        result.add_notes(*(note for race in races for note in race.notes))
    return result


def _add_solution(
    result: StudyResult, keys: Mapping[str, Any], races: Sequence[TargetRace], solution: JointSolution, trials: int
) -> None:
    variables, targets = races[0].variables, [race.target for race in races]
    changes = pd.DataFrame(
        {"name": variable.name, "old": variable.current, "new": value, "change": value - variable.current}
        | {"range": f"{variable.values[0]} to {variable.values[-1]}", "solved": solution.is_found}
        for variable, value in zip(variables, solution.values, strict=True)
    )
    edits = format_list([f"{name} {old} → {new}" for name, old, new, *_ in changes.to_numpy() if old != new], 12)
    verdict = _describe_solution(solution, edits if changes["change"].any() else "", trials)
    prefix = f"At {format_settings(keys)}: " * bool(keys)
    result.add_table("solutions", changes, prefix + verdict, keys=keys)

    rows, sentences = [], []
    for target, before, after in zip(targets, solution.before, solution.after, strict=True):
        status = _classify_estimate(target, after)
        row = {
            "title": target.title,
            "outcome": target.outcome.name,
            "target": target.value,
            "tolerance": target.tolerance,
        }
        rows.append(row | before.to_columns("before") | after.to_columns("after") | {"status": status})
        value, low, high, old, goal = (
            format_outcome_value(number, target.outcome) for number in (*after, before.value, target.value)
        )
        sentences.append(
            f"{prefix}{target.title}: {target.outcome.name} goes from {old} to {value}"
            f"{f' ({low} to {high})' * (after.low < after.high)}, for a target of {goal}: {status}."
        )
    result.add_table("targets", pd.DataFrame(rows), *sentences, keys=keys)
    result.facts["is_chance"] = all(target.outcome.kind is not OutcomeKind.NUMBER for target in targets)
    result.add_notes(
        "The smallest change has the fewest steps in all, and keeps each target within its tolerance."
        + f" The figures are from {trials:,} trials on seeds that the search did not use." * (not solution.is_exact)
    )


def _classify_estimate(target: Target, estimate: Interval) -> str:
    value, low, high = (round(abs(number - target.value), 12) <= target.tolerance for number in estimate)
    return "met" if low and high else "met, but only just" if value else "missed"


def _describe_solution(solution: JointSolution, edits: str, trials: int) -> str:
    undecided = f"Too close to call in {trials:,} trials: {solution.undecided_count} of the {{}}."
    if solution.is_found:
        verdict = f"The smallest change that meets every target: {edits}." if edits else "Every target is already met."
        return verdict + f" {undecided.format('smaller changes')}" * bool(solution.undecided_count)
    nearest = f"The nearest is {edits or 'no change'}."
    if solution.undecided_count:
        return f"No change was confirmed. {undecided.format('combinations')} {nearest}"
    count = solution.candidate_count
    return f"No solution exists: none of the {count:,} combinations in range meets every target. {nearest}"
