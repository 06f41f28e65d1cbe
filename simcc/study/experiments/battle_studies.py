"""The adapters of the studies of battles between bought forces, and `[[what_if]]` over them."""

from collections.abc import Callable, Mapping
from typing import Any

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.parameters import split_names
from simcc.study.balance import study as balance_study
from simcc.study.compare import study as compare_study
from simcc.study.compare.versions import Version, parse_version
from simcc.study.experiments.plan import Plan
from simcc.study.experiments.schema import (
    WORTH_CHANGES,
    BalanceOptions,
    CompareOptions,
    PlaytestOptions,
    PointbuyOptions,
    PriceOptions,
    StudyOptions,
)
from simcc.study.experiments.what_if import BASELINE, expand_variants
from simcc.study.playtests import study as playtest_study
from simcc.study.pointbuy import study as pointbuy_study
from simcc.study.prices import study as price_study
from simcc.study.prices.study_result import StudyResult, parse_table_names

type Settings = Mapping[str, Any]


def run_battle_study(plan: Plan, options: StudyOptions) -> StudyResult:
    experiment = plan.experiment
    plan.reject_keys("samples", "plot", *["precision"] * (not isinstance(options, PriceOptions)))
    if not isinstance(plan.model, BattleModel):
        raise UserError(
            f"[{experiment.study_name}] needs battles between bought forces, "
            f'such as model = "afv.battle", not "{plan.model.name}".'
        )
    arguments: dict[str, Any] = options.model_dump(exclude_none=True, exclude={"tables", "names", "old", "new"}) | {
        "game": plan.model,
        "units": experiment.units,
        "battles": experiment.trials,
        "sampler": plan.sampler,
    }
    variants = expand_variants(plan, experiment.what_if) if experiment.what_if else {}
    variants = {label: {name: [value] for name, value in values.items()} for label, values in variants.items()}
    # The stats of a comparison are resolved in each version's own roster.
    sweep = experiment.sweep if isinstance(options, CompareOptions) else plan.parse_sweep()
    match options:
        case PriceOptions():
            return _run_prices(plan, options, arguments, variants)
        case CompareOptions():
            return _run_comparisons(options, arguments | {"sweep": sweep}, variants)
        case PlaytestOptions():
            return playtest_study.study_playtests(sweep=sweep, **arguments)
        case PointbuyOptions():
            tables = parse_table_names(options.list_tables(), pointbuy_study.TABLES)
            return _run_variants(
                lambda changes: pointbuy_study.study_pointbuy(tables=tables, sweep=sweep | changes, **arguments),
                variants,
            )
    assert isinstance(options, BalanceOptions)
    parse_table_names(options.list_tables(), balance_study.TABLES)
    return _run_variants(lambda changes: balance_study.study_balance(sweep=sweep | changes, **arguments), variants)


def _run_prices(
    plan: Plan, options: PriceOptions, arguments: dict[str, Any], variants: Mapping[str, Any]
) -> StudyResult:
    """With variants, each is also compared with the baseline, since two separate intervals hide a small change."""
    tables, names, sweep = (
        parse_table_names(options.list_tables(), price_study.TABLES),
        options.names,
        plan.parse_sweep(),
    )
    if isinstance(names, str):
        names = [name.strip() for name in split_names(names, [unit.name for unit in plan.load_roster()])]
    names = [*names, *(name.rpartition(".")[0] for changes in variants.values() for name in changes if "." in name)]
    if variants and (swept := [name for name, values in sweep.items() if len(values) > 1]):
        raise UserError(f"With [price] and [[what_if]], [sweep] is the one baseline: move {swept[0]} to a [[what_if]].")

    def run_variant(changes: Settings) -> StudyResult:
        precision = plan.experiment.precision
        return price_study.study_prices(
            *names, tables=tables, precision=precision, sweep={**sweep, **changes}, **arguments
        )

    result = _run_variants(run_variant, variants)
    if variants:
        shared = {name: value for name, value in arguments.items() if name != "tolerance"}
        comparisons = _run_comparisons(CompareOptions(), shared | {"sweep": sweep, "tables": ["worth"]}, variants)
        result.add_table(WORTH_CHANGES, comparisons.tables["worth"], *comparisons.sentences["worth"])
        result.add_notes(*comparisons.notes)
    return result


def _run_comparisons(options: CompareOptions, arguments: dict[str, Any], variants: Mapping[str, Any]) -> StudyResult:
    """Each variant is applied to `new`, or to `old` if there is no `new`."""
    if options.new is None and not variants:
        raise UserError("[compare] needs new, or a [[what_if]], to compare with old.")
    old, new = parse_version(options.old), parse_version(options.old if options.new is None else options.new)
    parse_table_names(options.list_tables(), compare_study.TABLES)

    def run_variant(changes: Settings) -> StudyResult:
        return compare_study.study_compare(old, Version(new.units, {**new.settings, **changes}), **arguments)

    skipped = BASELINE if options.new is None else None
    return _run_variants(run_variant, {label: changes for label, changes in variants.items() if label != skipped})


def _run_variants(run_study: Callable[[Any], StudyResult], variants: Mapping[str, Settings]) -> StudyResult:
    """Join the results under a `variant` column. Every variant has the same random numbers."""
    if not variants:
        return run_study({})
    joined = StudyResult()
    for label, changes in variants.items():
        result = run_study(changes)
        if not joined.tables:
            joined.parameters = ["variant", *result.parameters]
            joined.facts = {
                name: result.facts[name] for name in result.facts.keys() & {"study", "budgets", "tolerance", "named"}
            }
        for name, table in result.tables.items():
            shared_table = table.drop(
                columns=[column for column in result.parameters if column not in joined.parameters]
            )
            sentences = [f"[{label}] {sentence}" for sentence in result.sentences[name]]
            joined.add_table(name, shared_table, *sentences, keys={"variant": label})
        joined.add_notes(*result.notes)
    return joined
