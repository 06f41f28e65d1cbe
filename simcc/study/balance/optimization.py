"""The stages of balancing: costs first, then the smallest further change that the goals need."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simcc.study.balance.constraints import CostConstraints
from simcc.study.balance.formulas import search_formula
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.mixed_lists import fit_mixed_lists
from simcc.study.balance.objective import Objective
from simcc.study.balance.proposal import Proposal, UnitChange
from simcc.study.balance.refitting import fit_unit_changes, refit_on_proposals
from simcc.study.balance.search import ProposalSearch
from simcc.study.execution.sampling import Progress
from simcc.study.prices.legal_purchases import Army
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.unit_variants import price_hybrids
from simcc.study.prices.win_model import WinModel

FIRST_SWEEP_COUNT, FINAL_SWEEP_COUNT, UNIT_CHANGE_SWEEP_COUNT = 3, 4, 3
REFIT_SHARE, UNIT_CHANGE_SHARE = 0.5, 0.2  # of the battles of the first fit
START_BUDGET = 120  # starts times units
INITIAL_UNSPENT_VP = 0.5  # for each price unit
MIN_STAGE_GAIN = 0.02  # in loss, for a further change to be recommended
FORMULA_EVALUATION_COUNT = 300


@dataclass(frozen=True)
class BalanceConfig:
    armies: Sequence[Army]
    budgets: Sequence[int]
    vary: Collection[str]  # of "cost", "vp" and "stats"
    kept: Sequence[int]
    max_cost: int


@dataclass(frozen=True)
class Optimization:
    """`proposals` starts with the listed roster, and each later one changes more. The last is recommended."""

    proposals: list[Proposal]
    objective: Objective
    formula: tuple[str, Proposal] | None
    win_model: WinModel  # without changed units
    battles: int
    final_model: WinModel  # with changed units, and for lists of any kind


def optimize_balance(estimate: PriceEstimate, config: BalanceConfig) -> Optimization:
    refit_battles = int(REFIT_SHARE * estimate.battle_counts.battles)
    runner = estimate.runner.fork_stream("refining the win model", refit_battles)
    listed, model, fit = Proposal.from_runner(runner), runner.model, estimate.win_model_fit
    constraints = CostConstraints.from_estimate(estimate, config.kept, config.max_cost)
    units = np.unique(np.concatenate([army.sampler.available for army in config.armies]))
    # Costs are searched between equal troops, or they would pay for a nation's troops as well as for its units.
    sample = ListSample(config.armies, config.budgets, fit.model.remove_troops(), runner.rng)
    objective = Objective(sample, constraints, units, estimate.worth, listed)
    varies_costs, varies_vp = "cost" in config.vary, "vp" in config.vary and model.has_vp_rules

    def run_search(
        start: Proposal, sweep_count: int, stage: str, with_vp: bool = False, changes: Sequence[UnitChange] = ()
    ) -> Proposal:
        search = ProposalSearch(objective, varies_costs, with_vp, estimate.config.price_unit, changes)
        if runner.sampler.progress:
            search.report_progress = partial(_report_progress, runner.sampler.progress, stage)
        return search.optimize(start, sweep_count)

    def is_improvement(proposal: Proposal, previous: Proposal) -> bool:
        sample.reseed()
        gain = objective.compute_loss(previous) - objective.compute_loss(proposal)
        return gain > MIN_STAGE_GAIN and not objective.meets_goals(previous)

    def search_from_starts(base: Proposal, stage: str, with_vp: bool = False) -> Proposal:
        """Few units make coarse steps, with poor local optima, so a small roster gets several starts."""
        starts = ProposalSearch(objective, True).list_starts(base) if varies_costs else [base]
        start_count = max(START_BUDGET // len(units), 1)
        results = [run_search(start, FIRST_SWEEP_COUNT, stage, with_vp) for start in starts[:start_count]]
        return min(results, key=objective.compute_loss)

    mixed_fit = None
    if constraints.targets is not None and varies_costs:
        mixed_fit = fit_mixed_lists(runner, sample, listed, constraints.targets, refit_battles)
    if mixed_fit:
        sample.set_model(mixed_fit[0])
        objective = replace(objective, constraints=replace(constraints, targets=mixed_fit[1]))
    drafts = [with_costs := search_from_starts(listed, "Searching costs")]
    if varies_vp and not objective.meets_goals(with_costs):
        # Costs that suit a VP rule are far from those that suit none, so this search starts with one in force.
        base = replace(listed, unspent_vp=round(INITIAL_UNSPENT_VP / estimate.config.price_unit, 6))
        drafts.append(search_from_starts(base, "Searching VP rules", with_vp=True))
    if not mixed_fit:
        fit = refit_on_proposals(runner, fit, sample, drafts, refit_battles)
        sample.set_model(fit.model.remove_troops())
    win_model = fit.model

    proposals = [listed, run_search(with_costs, FINAL_SWEEP_COUNT, "Refining costs")] if varies_costs else [listed]
    if varies_vp and not objective.meets_goals(proposals[-1]):
        with_vp = run_search(drafts[-1], FINAL_SWEEP_COUNT, "Refining VP rules", with_vp=True)
        proposals += [with_vp] * is_improvement(with_vp, proposals[-1])
    stats = [*["kill_vp"] * varies_vp, *_list_changeable_stats(estimate) * ("stats" in config.vary)]
    battles = estimate.battle_counts.battles + runner.battle_counts.battles
    if stats and not objective.meets_goals(proposals[-1]):
        change_battles = int(UNIT_CHANGE_SHARE * estimate.battle_counts.battles) * len(stats)
        change_runner = estimate.runner.fork_stream("changed units", change_battles)
        fit, changes = fit_unit_changes(change_runner, fit, sample, proposals[-1], stats, change_battles)
        if changes:
            sample.set_model(fit.model.remove_troops())
            changed = run_search(proposals[-1], UNIT_CHANGE_SWEEP_COUNT, "Searching unit changes", varies_vp, changes)
            proposals += [changed] * (bool(changed.unit_changes) and is_improvement(changed, proposals[-1]))
            battles += change_battles
    formula = _find_formula(estimate, objective, proposals[-1], config) if varies_costs else None
    if len(fit.model.armies):
        sample.set_model(fit.model)
        if varies_vp and (offset := _offset_troops(objective, proposals[-1])):
            has_vp_stage = len(proposals) > 1 + varies_costs
            proposals = [*proposals[: len(proposals) - has_vp_stage], offset]
            if formula:
                formula = formula[0], replace(offset, costs=formula[1].costs)
    return Optimization(proposals, objective, formula, win_model, battles, fit.model)


def _offset_troops(objective: Objective, proposal: Proposal) -> Proposal | None:
    """Return `proposal` with the starting VP by nation that offset the nations' troops, or None if none gain enough."""
    search = ProposalSearch(objective, varies_costs=False, varies_vp=True)
    offset = search.optimize(search.estimate_troop_vp(proposal), FINAL_SWEEP_COUNT)
    objective.sample.reseed()
    return offset if objective.compute_loss(proposal) - objective.compute_loss(offset) > MIN_STAGE_GAIN else None


def _list_changeable_stats(estimate: PriceEstimate) -> list[str]:
    model = estimate.runner.model
    if model.has_large_forces:
        unit = estimate.runner.roster.units[0]
        return [stat for stat, sign in model.stat_directions.items() if sign and type(getattr(unit, stat)) is int]
    return [stat for stat, _ in model.formula_stats] or list(model.priced_stats[:2])


def _find_formula(
    estimate: PriceEstimate, objective: Objective, proposal: Proposal, config: BalanceConfig
) -> tuple[str, Proposal] | None:
    """The formula is judged with the proposal's other changes in force. Kept units keep their costs."""
    runner = proposal.apply(estimate.runner)

    def with_costs(costs: np.ndarray) -> Proposal:
        kept_costs = costs.astype(np.int64)
        kept_costs[[*config.kept]] = proposal.costs[[*config.kept]]
        return replace(proposal, costs=kept_costs)

    def evaluate_costs(costs: np.ndarray) -> float:
        return objective.compute_unconstrained_loss(with_costs(costs))

    text, costs = search_formula(
        runner.model,
        runner.roster,
        objective.units,
        proposal.costs,
        evaluate_costs,
        objective.constraints.step,
        config.max_cost,
        FORMULA_EVALUATION_COUNT,
        price_hybrids(estimate),
    )
    return text, with_costs(costs)


def _report_progress(progress: Progress, stage: str, done: int, total: int) -> None:
    progress(done, total, stage)
