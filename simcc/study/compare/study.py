"""`simcc.compare`: what an edit to the roster or the rules does to the balance."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.games import DEFAULT_GAME
from simcc.study.compare.edits import UnitMatch, build_edit_table, match_units
from simcc.study.compare.game_changes import estimate_best_list_change, estimate_evenness_change
from simcc.study.compare.paired_fits import VersionFit, fit_versions
from simcc.study.compare.result_tables import add_best_list_table, add_evenness_tables, add_worth_table
from simcc.study.compare.shared_lists import OLD, SharedDesign
from simcc.study.compare.versions import Version, VersionSource, build_runner, parse_version
from simcc.study.compare.worth_changes import TOLERANCE, estimate_worth_changes
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.pointbuy.list_optimizer import ListOptimizer
from simcc.study.pointbuy.study import COPIES
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.evenness import EVEN_RANGE_TEXT
from simcc.study.prices.legal_purchases import build_purchase_space
from simcc.study.prices.pool_plans import BATTLES, PoolPlan, plan_pools
from simcc.study.prices.request import YEAR, Budgets, Nations, Units, find_battle_model, parse_budgets
from simcc.study.prices.study_result import StudyResult, format_list, parse_table_names

TABLES = ("worth", "edits", "evenness", "best_lists", "spread")
VERSION_LABELS = ("Before", "After")
EVENNESS_SHARE, BEST_LIST_SHARE = 0.3, 0.12  # of the battles of a fit, for each version and point total


def compare(
    old: VersionSource,
    new: VersionSource,
    *,
    table: str = "worth",
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Estimate each unit's `change` in worth from `fair_before` to `fair_after`, on shared forces and dice.

    Args:
        old: A roster or its path, house rules or their path, a mapping of settings, or None for no change. Text may
            join several with semicolons, as `"army.csv; UNIT.STAT=12"`. A mapping names a roster as `units`.
        new: The other version, in the same forms.
        table: The table to return, one of `TABLES`.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the battles done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_compare`.

    Returns:
        The table, with the conclusions in `attrs["verdicts"]` and the assumptions in `attrs["notes"]`.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_compare(old, new, sampler=sampler, **options).frame(name)


@limit_blas_threads()
def study_compare(
    old: VersionSource | Version,
    new: VersionSource | Version,
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    points: Budgets = None,
    battles: int | None = None,
    anchor: str | None = None,
    rename: Mapping[str, str] | Iterable[str] = (),
    year: int | None = None,
    nation: Nations = None,
    copies: int | None = None,
    tables: Collection[str] = TABLES,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Play two versions on the same lists and dice, and compare worth, evenness and the best list.

    Args:
        old: The version before the edit, as for `compare`.
        new: The version after it.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: The roster of a version that names none. The default is the game's built-in roster.
        points: The point totals at which evenness and the best list are compared. The default is the game's usual one.
        battles: The number of battles of each version's fit. The other stages grow in proportion.
        anchor: A unit that is worth its old cost in both versions. By default the unedited units set the scale.
        rename: The new name of each renamed unit that is not recognised, as a mapping or as texts `"OLD=NEW"`.
        year: Play this year alone.
        nation: Restrict the pool to these nations.
        copies: The largest number of copies of a unit in a legal list.
        tables: The tables to compute, from `TABLES`. `worth` and `edits` always are.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats, for both versions.
    """
    model, requested, budgets = find_battle_model(game), parse_table_names(tables, TABLES), parse_budgets(points)
    battles, copies, year = (
        None if value is None else parameter.parse(value)
        for parameter, value in ((BATTLES, battles), (COPIES, copies), (YEAR, year))
    )
    versions, shared = [parse_version(old), parse_version(new)], Version(units, {**(sweep or {}), **settings})
    if units is not None and all(version.units is not None for version in versions):
        raise UserError("units would have no effect, since both versions name a roster. Remove it.")
    runners = [
        build_runner(model, version, shared, sampler or Sampler(), year).with_caption(label.lower())
        for version, label in zip(versions, VERSION_LABELS, strict=True)
    ]
    matches = match_units(runners[0].roster, runners[1].roster, _parse_renames(rename))
    plans = plan_pools([({}, runner) for runner in runners], year, nation)
    anchor_match = None if anchor is None else _find_anchor(anchor, plans, matches)
    budgets = budgets or [plans[OLD].default_budget]
    config = max(plans, key=lambda plan: len(plan.pool)).build_config(
        (min(budgets) + max(budgets)) / 2, battles, "Comparing"
    )
    design = SharedDesign.from_plans(plans, matches, config.budget)
    spaces = {
        budget: [
            build_purchase_space(
                runner.fork_stream(f"{budget} points"), design.get_pool(version), runner.costs, budget, copies, year
            )
            for version, runner in enumerate(runners)
        ]
        for budget in (budgets if {"evenness", "spread", "best_lists"} & set(requested) else ())
    }

    result, fits = StudyResult(facts={"study": "compare"}), fit_versions(runners, design, config.battles)
    result.add_table("edits", *build_edit_table(matches, *runners))
    worth = estimate_worth_changes(fits, matches, anchor_match, config.small_price)
    add_worth_table(result, worth.table)
    for budget, version_spaces in spaces.items():
        optimizers = [ListOptimizer(space, fit.model) for space, fit in zip(version_spaces, fits, strict=True)]
        if "evenness" in requested or "spread" in requested:
            evenness = estimate_evenness_change(optimizers, int(EVENNESS_SHARE * config.battles))
            add_evenness_tables(result, budget, evenness)
        if "best_lists" in requested:
            best = estimate_best_list_change(optimizers, matches, int(BEST_LIST_SHARE * config.battles))
            add_best_list_table(result, budget, best)
    result.add_notes(*_list_method_notes(fits, config.small_price), worth.scale_note, *_list_version_notes(plans))
    # For the plot of the worth table.
    result.facts["summary"] = [
        text for name in ("edits", "evenness", "best_lists") for text in result.sentences.get(name, ())
    ]
    return result


def _parse_renames(rename: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    if isinstance(rename, Mapping):
        return dict(rename)
    renamed = {}
    for text in [rename] if isinstance(rename, str) else rename:
        before, _, after = text.partition("=")
        if not (before.strip() and after.strip()):
            raise UserError(f"rename must be written as OLD=NEW, not {text!r}.")
        renamed[before] = after
    return renamed


def _find_anchor(name: str, plans: Sequence[PoolPlan], matches: Sequence[UnitMatch]) -> UnitMatch:
    old, new = plans
    match = matches[old.runner.roster.find_index(name)]
    if match.old not in old.pool.tolist() or match.new not in new.pool.tolist():
        raise UserError(f"{match.name} cannot be the anchor, since it is not in the pool of both versions.")
    return match


def _list_method_notes(fits: Sequence[VersionFit], small_price: float) -> list[str]:
    notes = [
        f"Both versions played the same lists and dice: {sum(fit.battles for fit in fits):,} battles for worth, and "
        f"fresh ones for evenness and the best list. A game is even at {EVEN_RANGE_TEXT}. Brackets are 95% intervals.",
        f"A unit gains or loses if its change is over {TOLERANCE:.0%} of its worth, and over "
        f"{TOLERANCE * small_price:g} point, and is more than chance would give any of the units compared.",
    ]
    if not fits[OLD].values.is_local:
        notes.append("No prices gave every unit even games at equal points, so worth also rests on unequal lists.")
    return notes


def _list_version_notes(plans: Sequence[PoolPlan]) -> list[str]:
    """A note that holds for one version alone starts with its label."""
    old_notes, new_notes = version_notes = [_list_plan_notes(plan) for plan in plans]
    return [
        note if note in old_notes and note in new_notes else f"{label}: {note}"
        for label, notes in zip(VERSION_LABELS, version_notes, strict=True)
        for note in notes
    ]


def _list_plan_notes(plan: PoolPlan) -> list[str]:
    notes = [f"{plan.description}.", *plan.runner.list_notes(plan.pool)]
    if plan.exclusions:
        names = format_list([*map(plan.runner.get_unit_name, plan.exclusions)], 12)
        notes.append(f"Left out, as adding nothing in these battles: {names}.")
    return notes
