"""`simcc.balance`: a cost list that gives even games, confirmed in fresh battles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.parameters import Choice, Integer, split_names
from simcc.engine.roster import MAX_COST
from simcc.engine.stats.estimates import Interval
from simcc.games import DEFAULT_GAME
from simcc.study.balance.confirmation import confirm_proposal, estimate_unit_scores
from simcc.study.balance.cost_rule import compute_rule_costs
from simcc.study.balance.optimization import BalanceConfig, Optimization, optimize_balance
from simcc.study.balance.proposal import Proposal
from simcc.study.balance.recommendation import Recommendation
from simcc.study.balance.result_tables import (
    FORMULA,
    LISTED,
    USER_RULE,
    BalanceOutcome,
    build_balance_tables,
    label_proposal,
)
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.pointbuy.study import COPIES
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.evenness import EVEN_RANGE_TEXT
from simcc.study.prices.legal_purchases import FACTION_RULE, build_armies
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.pool_plans import BATTLES, compute_audit_effort, plan_pools
from simcc.study.prices.price_estimation import PriceEstimate, estimate_held_out_error, estimate_prices
from simcc.study.prices.request import (
    YEAR,
    Budgets,
    Nations,
    Units,
    build_variants,
    find_battle_model,
    format_variant,
    parse_budgets,
)
from simcc.study.prices.study_result import StudyResult, format_list, parse_table_names

TABLES = ("costs", "comparison", "changes", "unfixable", "formula", "worth", "nations", "armies", "spread")
VARY = Choice("vary", "What may change.", choices=("cost", "vp", "stats"))
MAX_COST_PARAMETER = Integer("max_cost", "The highest cost of a unit.", low=1, high=MAX_COST)
# At the default effort.
RECOMMENDED_BATTLES, OTHER_LIST_BATTLES, PAIRS_PER_UNIT = 48_000, 20_000, 200
MIN_PAIRS_PER_UNIT = 10


def balance(
    points: Budgets = None,
    *,
    table: str = "costs",
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Recommend an integer `new_cost` for each unit, with its `score` in fresh battles of the lists that hold it.

    Args:
        points: The point totals that games are played at. The default is the game's, scaled to the pool's costs.
        table: The table to return, one of `TABLES`.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the work done, its total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_balance`.

    Returns:
        The table, with the conclusions in `attrs["verdicts"]` and the assumptions in `attrs["notes"]`.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_balance(points, sampler=sampler, **options).frame(name)


@limit_blas_threads()
def study_balance(
    points: Budgets = None,
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    vary: str | Iterable[str] = "cost,vp",
    keep: str | Iterable[str] = (),
    max_cost: int | None = None,
    rule: str | None = None,
    battles: int | None = None,
    year: int | None = None,
    nation: Nations = None,
    copies: int | None = None,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Fit the win model, search it for the best cost list, and play that list in fresh battles.

    Args:
        points: The point totals that games are played at. The default is the game's, scaled to the pool's costs.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        vary: What may change, of `cost`, `vp` and `stats`. The last two change only if costs are not enough.
        keep: Units that keep their listed costs.
        max_cost: The highest cost. The default, and the limit, is the largest of `points`.
        rule: A cost formula to play too, such as `"morale + firepower - 15"`.
        battles: The number of battles of the first fit. The other stages grow in proportion.
        year: Play this year alone.
        nation: Restrict the pool to these nations.
        copies: The largest number of copies of a unit in a legal list.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats. Each may be swept.
    """
    model, varied = find_battle_model(game), VARY.sweep(vary)
    budgets = sorted(parse_budgets(points))
    battles, copies, year, max_cost = (
        None if value is None else parameter.parse(value)
        for parameter, value in ((BATTLES, battles), (COPIES, copies), (YEAR, year), (MAX_COST_PARAMETER, max_cost))
    )
    if set(varied) == {"vp"} and not model.has_vp_rules:
        raise UserError(f"vary=vp cannot be applied: {model.name} has no VP rules. Vary cost or stats.")
    variants = build_variants(model, units, {**(sweep or {}), **settings}, sampler or Sampler(), year)
    plans = plan_pools(variants, year, nation)
    budgets = budgets or plans[0].default_budgets
    if max_cost and max_cost > budgets[-1]:
        raise UserError(f"max_cost is {max_cost}, but a unit must be affordable at {budgets[-1]} points. Lower it.")
    kept = _find_kept_units(variants[0][1], keep, budgets[-1])

    result = StudyResult(facts={"study": "balance", "budgets": budgets})
    for plan in plans:
        values, runner, pool, exclusions = plan.values, plan.runner, plan.pool, plan.exclusions
        rule_costs = None if rule is None else compute_rule_costs(rule, runner.roster, pool)
        estimate = estimate_prices(runner, plan.build_config((budgets[0] + budgets[-1]) / 2, battles, "Balancing"))
        if estimate.is_noise:
            raise UserError("Purchases had no measurable effect on these battles. Set battles higher.")
        armies = build_armies(runner, pool, runner.costs, copies, year)
        config = BalanceConfig(armies, budgets, varied, kept, min(max_cost or budgets[-1], MAX_COST))
        optimization = optimize_balance(estimate, config)
        extra_lists = {FORMULA: optimization.formula} if optimization.formula else {}
        if rule is not None and rule_costs is not None:
            extra_lists[USER_RULE] = rule, replace(optimization.proposals[0], costs=rule_costs)
        outcome = _confirm_lists(estimate, optimization, extra_lists, estimate.config.battles / plan.default_battles)
        variant = build_balance_tables(replace(outcome, variant=format_variant(values) * (len(variants) > 1)))
        error = estimate_held_out_error(estimate, optimization.win_model)
        win_model = optimization.final_model
        result.recommendations.append(Recommendation.from_proposal(runner, outcome.proposal, win_model, error, armies))
        variant.add_notes(f"{plan.description}.", *_list_notes(outcome, optimization, config, error))
        if left_out := sorted({*exclusions, *pool} - {*outcome.units}):
            names = format_list([*map(runner.get_unit_name, left_out)], 12)
            variant.add_notes(f"These are in no list, and keep their costs: {names}.")
        result.add_variant(variant, values)
        if len(variants) == 1:
            result.facts |= {
                "column_changes": outcome.proposal.list_column_changes(runner),
                "settings": outcome.proposal.list_setting_changes(runner),
                "formula": outcome.rule_texts.get(FORMULA, ""),
                "recommended": outcome.recommended,
                "rules": variant.facts["rules"],
                # For the plot of the costs table.
                "further_changes": variant.sentences["changes"],
                "even_shares": {label: [*games.random.even_share] for label, (_, games) in outcome.lists.items()},
                "spread": {label: games.random.bin_shares.tolist() for label, (_, games) in outcome.lists.items()},
            }
    return result


def _find_kept_units(runner: MatchupRunner, keep: str | Iterable[str], max_budget: int) -> list[int]:
    names = split_names(keep, [unit.name for unit in runner.roster]) if isinstance(keep, str) else keep
    kept = [runner.roster.find_index(name) for name in names]
    for unit in kept:
        if runner.costs[unit] > max_budget:
            raise UserError(
                f"keep names {runner.get_unit_name(unit)}, whose cost of {runner.costs[unit]:g} is not affordable at "
                f"{max_budget} points. Set points higher."
            )
    return kept


def _confirm_lists(
    estimate: PriceEstimate, optimization: Optimization, extra_lists: Mapping[str, tuple[str, Proposal]], effort: float
) -> BalanceOutcome:
    listed, *changed = optimization.proposals
    effort *= compute_audit_effort(estimate.runner.model)
    proposals = {LISTED: listed} | {label_proposal(proposal, listed): proposal for proposal in changed}
    recommended, objective, lists = [*proposals][-1], optimization.objective, {}
    for label, proposal in (proposals | {label: proposal for label, (_, proposal) in extra_lists.items()}).items():
        battles = int(effort * (RECOMMENDED_BATTLES if label == recommended else OTHER_LIST_BATTLES))
        runner = estimate.runner.fork_stream(f"playing {label}", battles)
        lists[label] = proposal, confirm_proposal(runner, objective.sample, proposal, battles)
    pair_count = max(int(effort * PAIRS_PER_UNIT), MIN_PAIRS_PER_UNIT)
    runner = estimate.runner.fork_stream("playing each unit")
    scores = estimate_unit_scores(runner, objective.sample, proposals[recommended], objective.units, pair_count)
    texts = {label: text for label, (text, _) in extra_lists.items()}
    return BalanceOutcome(estimate, objective.constraints, lists, recommended, objective.units, scores, texts)


def _list_notes(
    outcome: BalanceOutcome, optimization: Optimization, config: BalanceConfig, error: Interval
) -> list[str]:
    estimate, [army, *_] = outcome.estimate, config.armies
    copies = f"at most {army.sampler.max_copies} of a unit" if army.sampler.max_copies else "in any number"
    legality = FACTION_RULE if army.nation else "A side buys any units"
    if army.alliance:
        legality = "Ruled: a side buys from one nation and year, Axis against Allies"
    notes = [
        f"Games are played at {format_list([*map(str, config.budgets)], 30)} points. {legality}, {copies}. Every army "
        "plays, and spends what it can.",
        f"A game is even if the win chance is {EVEN_RANGE_TEXT}, with the dice taken out. A strong list is the best of "
        "200 random legal ones. Brackets are 95% intervals.",
        f"Every figure is from fresh battles. The search used a win model from {optimization.battles:,} others, whose "
        f"RMS error on held-out pairs of lists is {error.scale(100).format()} points in 100.",
    ]
    if len(optimization.win_model.armies):
        notes.append(
            "Each army plays with its own troops of its year. Costs follow the units alone, and only starting VP by "
            "nation, with vary=vp, offset a difference in troops."
        )
    if estimate.runner.model.has_large_forces:
        notes.append(
            "A unit's score is that of the lists that hold more of it than their enemy does. Random lists mix many "
            "unit types, and new costs fit that mix: `simcc pointbuy` tests lists of a few types."
        )
    if "cost" not in config.vary:
        notes.append("Costs stay as listed, since vary does not include cost.")
    if FORMULA in outcome.lists:
        notes.append(
            "Formulas round down, to at least 1. The best formula is played with any other recommended changes."
        )
    if USER_RULE in outcome.lists:
        notes.append("Your rule is played with no other change.")
    return [*notes, *estimate.runner.list_notes(estimate.config.pool)]
