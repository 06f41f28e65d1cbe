"""`simcc.supply`: runs the analyses of a supply study, and collects their tables and verdicts."""

import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.parameters import Integer, Number, normalize_identifier
from simcc.engine.stats.intervals import compute_trial_count
from simcc.games.aam.analysis.supply import effects
from simcc.games.aam.analysis.supply.advice import Advisor
from simcc.games.aam.analysis.supply.constraints import TARGET, TOLERANCE, Names, Targets, parse_constraints
from simcc.games.aam.analysis.supply.runner import POINT_KEYS, SupplyRunner
from simcc.games.aam.analysis.supply.snowballing import OPTIONAL_RULES, analyze_snowballing
from simcc.games.aam.campaign.file_schemas import is_campaign_file
from simcc.games.aam.campaign.model import CAMPAIGN, OPERATION, CampaignModel
from simcc.games.aam.campaign.parameters import make_policy_parameters
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler, validate_stopping_rule
from simcc.study.prices.study_result import StudyResult, parse_table_names
from simcc.study.sweep import RosterFile, make_roster_loader, parse_sweep

TABLES = ("ranks", "days", "accounts", "first_day", "policies", "search_path", "advice", "robustness")
OPERATION_TABLES = ("days", "accounts", "policies")  # which a campaign does not have
DEFAULT_CAMPAIGN_TABLES = ("first_day", "search_path", "advice", "robustness")
PROBABILITY_COLUMNS = (
    *("attacker_wins", "defender_wins", "axis_leads", "played", "target", "as_given"),
    *("after_win", "after_loss", "swing", "snowball", "change"),
)

PRECISION = Number("precision", "The ± of each chance.", 0.02, 0.003, 0.2)
TRIALS = Integer("trials", "Operations played for each row.", None, 20, 120_000)


def supply(
    operation: str | os.PathLike[str] | None = None,
    *,
    table: str = "ranks",
    units: RosterFile = None,
    target: Targets = TARGET.default,
    tolerance: float = TOLERANCE.default,
    hold: Names = (),
    allow: Names = (),
    trials: int | None = None,
    precision: float | None = None,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Measure the effect of the supply ranks of a Close Combat operation or campaign, and recommend its terms.

    Args:
        operation: The name of a built-in operation or campaign, or the path of either kind of file. The default is
            Barbarossa.
        table: `"ranks"` (each side's win probability at all nine pairs of ranks), `"advice"`, `"robustness"`,
            `"search_path"` or `"first_day"`; for an operation, also `"days"`, `"accounts"` or `"policies"`.
        units: The path of a roster file. The default is the built-in roster.
        target: The attacker's win probability that the advice aims at: one for all operations, a list with one for
            each, or a mapping from an operation's number or name.
        tolerance: The largest difference from `target` that counts as meeting it.
        hold: What the advice may not change: `"table"`, `"ranks"`, one side's rank by its name or role,
            `"wins_needed"`, `"defender_options"`, `"bank_limit"`, `"core_points"` or `"all"`. A prefix such as
            `"barbarossa:"` limits it to one operation.
        allow: `"table"` lets the advice for a single operation change the points per rank, and `"any_order"` lets it
            change which side has the higher rank.
        trials: The number of operations to play for each row. Excludes `precision`.
        precision: The half-width of each probability's 95% interval. The default is 0.02.
        seed: The random seed.
        jobs: The number of threads. The default is one per core.
        progress: A callback that receives the completed trials, the total trials and a label.
        **settings: Parameters of `aam.operation` or `aam.campaign`, with one value each.

    Returns:
        The table, which `simcc.plot` draws. `attrs["verdicts"]` holds its conclusions as text.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_supply(
        operation,
        units=units,
        target=target,
        tolerance=tolerance,
        hold=hold,
        allow=allow,
        trials=trials,
        precision=precision,
        tables=[name],
        sampler=sampler,
        **settings,
    ).frame(name)


def study_supply(
    operation: str | os.PathLike[str] | None = None,
    *,
    sweep: Mapping[str, Any] | None = None,
    units: RosterFile = None,
    target: Targets = TARGET.default,
    tolerance: float = TOLERANCE.default,
    hold: Names = (),
    allow: Names = (),
    trials: int | None = None,
    precision: float | None = None,
    tables: Collection[str] | None = None,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Compute several `tables` with `sampler`, sharing trials between them.

    `sweep` is a mapping alternative to `settings`. By default `tables` are all of an operation's, or
    DEFAULT_CAMPAIGN_TABLES. The other parameters are those of `simcc.supply`.
    """
    parameters = {**(sweep or {}), **settings}
    model = select_model(operation, parameters)
    runner = create_runner(model, parameters, units, resolve_trial_count(trials, precision), sampler or Sampler())
    names = parse_table_names(tables or (DEFAULT_CAMPAIGN_TABLES if runner.is_campaign else TABLES), TABLES)
    for name in names:
        if runner.is_campaign and name in OPERATION_TABLES:
            raise UserError(f"The table {name} is for one operation, not a campaign. Name that operation instead.")
    advisor = Advisor(runner, parse_constraints(runner.campaign, target, tolerance, hold, allow))
    analyses: dict[str, Callable[[], effects.Analysis]] = {
        "ranks": lambda: effects.analyze_ranks(runner),
        "days": lambda: effects.analyze_days(runner),
        "accounts": lambda: effects.analyze_accounts(runner),
        "first_day": lambda: analyze_snowballing(runner),
        "policies": lambda: effects.analyze_policies(runner),
        "search_path": advisor.analyze_search_path,
        "advice": advisor.analyze_advice,
        "robustness": advisor.analyze_robustness,
    }
    result = StudyResult(facts=list_facts(advisor))
    result.add_notes(describe_assumptions(runner), *runner.prepare_inputs().notes)
    roster_caveats = model.list_roster_end_notes(runner.build_cells())
    for name in dict.fromkeys(names):
        runner.progress_label = name.replace("_", " ").capitalize()
        table, verdicts = analyses[name]()
        if name == "advice" and "robustness" not in names:
            verdicts += advisor.analyze_robustness()[1]
        elif name == "robustness" and "advice" not in names:
            verdicts[:0] = advisor.analyze_advice()[1][:1]
        if roster_caveats and name in (names[0], "advice"):  # the verdicts that get quoted on their own
            verdicts[:1] = [" ".join([*verdicts[:1], *roster_caveats])]
        result.add_table(name, table, *verdicts)
    return result


def select_model(path: str | os.PathLike[str] | None, parameters: dict[str, Any]) -> CampaignModel:
    """Return the model that plays the file `path`, and add that file to `parameters`, unless they name it."""
    named = {normalize_identifier(name) for name in parameters} & {"operation", "campaign"}
    if path is None:
        return CAMPAIGN if "campaign" in named else OPERATION
    for name in named:
        raise UserError(f"The {name} is given twice: as {path}, and with {name}=…. Give only one.")
    model = CAMPAIGN if is_campaign_file(os.fspath(path)) else OPERATION
    parameters[model.file_parameter] = [os.fspath(path)]
    return model


def list_facts(advisor: Advisor) -> dict[str, Any]:
    """Return the entries of each table's `attrs` that plots use."""
    runner, constraints = advisor.runner, advisor.constraints
    return {
        "title": runner.campaign.title,
        "sides": runner.side_names,
        "is_campaign": runner.is_campaign,
        "target": constraints.targets[0],
        "tolerance": constraints.tolerance,
        "outcomes": dict.fromkeys(PROBABILITY_COLUMNS, "flag"),
        "given": {**runner.given.operations[0], **dict(zip(POINT_KEYS, runner.given.table, strict=True))},
    }


def resolve_trial_count(trials: int | None, precision: float | None) -> int:
    """Return `trials`, or the count that estimates any probability to ± `precision`.

    Every row uses the same count, so that rows can be compared trial by trial.
    """
    validate_stopping_rule(trials, precision)
    if trials is not None:
        return TRIALS.parse(trials)
    return compute_trial_count(PRECISION.parse(precision or PRECISION.default))


def create_runner(
    model: CampaignModel, parameters: Mapping[str, Any], units: RosterFile, trials: int, sampler: Sampler
) -> SupplyRunner:
    """Validate `parameters`, and return the runner of the operation or campaign that they name."""
    roster, settings = make_roster_loader(model, units), {}
    for name, values in parse_sweep(model, parameters, roster).items():
        if name in ("win_chance", "accounts"):
            raise UserError(f"{name} cannot be set in a study of supply. Use it with: simcc odds {model.name}")
        if len(values) > 1:
            raise UserError(f"Give {name} one value here. To sweep it, use: simcc odds {model.name} {name}=…")
        settings[name] = values[0]
    campaign = model.load_file(settings.get(model.file_parameter, model.parameters[0].default))
    return SupplyRunner(model, campaign, settings, roster, sampler, trials)


def describe_assumptions(runner: SupplyRunner) -> str:
    def describe_policies(side: str) -> str:
        values = {policy.name.partition("_")[2]: runner[policy.name] for policy in make_policy_parameters(side)}
        values["retreat"] = "chance" if values["retreat"] is None else values["retreat"]
        return ", ".join(f"{name} {value}" for name, value in values.items() if value is not None)

    sides = zip(runner.model.sides, runner.side_names, strict=True)
    names_by_policy = {describe_policies(side): name for side, name in sides}
    policies = "; ".join(
        f"{name if len(names_by_policy) > 1 else 'both sides'}: {text}" for text, name in names_by_policy.items()
    )
    rules = ", ".join(f"{name.replace('_', ' ')} {'on' if runner[name] else 'off'}" for name in OPTIONAL_RULES)
    goal = " Every operation is played, whatever the campaign's goal." * bool(runner.campaign.goal)
    return f"{runner.campaign.title}, each day a played battle, with {rules}. Policies of {policies}.{goal}"
