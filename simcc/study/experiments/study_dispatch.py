"""Running the study that an experiment names."""

from collections.abc import Sequence

from simcc.study.experiments.plan import Plan
from simcc.study.experiments.results import MAIN_TABLE, Tables
from simcc.study.experiments.schema import DistributionOptions, GameStudy, SensitivityOptions, SolveOptions
from simcc.study.outcomes import choose_primary_outcome
lazy from simcc.study.distribution import evaluate_distribution
lazy from simcc.study.experiments.battle_studies import run_battle_study
lazy from simcc.study.experiments.joint_solve import solve_targets
lazy from simcc.study.experiments.sensitivity import run_sensitivity
lazy from simcc.study.experiments.target_search import run_target_search
lazy from simcc.study.experiments.what_if import run_what_if
lazy from simcc.study.prices.study_result import StudyResult


def run_study(plan: Plan) -> Tables:
    experiment = plan.experiment
    match options := experiment.study_options:
        case None:
            return run_what_if(plan, experiment.what_if) if experiment.what_if else run_odds(plan)
        case GameStudy():
            return options.run(plan)
        case DistributionOptions():
            return run_distribution(plan, options)
        case SensitivityOptions():
            return run_sensitivity(plan, options)
        case SolveOptions(is_joint=False):
            return run_target_search(plan, options)
        case SolveOptions():
            return select_tables(solve_targets(plan, options), experiment.list_tables())
    return select_tables(run_battle_study(plan, options), experiment.list_tables())


def run_odds(plan: Plan) -> Tables:
    cells, main_names = plan.build_grid(plan.parse_sweep()), []
    if plan.experiment.plot:  # validated before any job, at the cost of preparing the cells twice
        main_names = [outcome.name for outcome in plan.select_main_outcomes(plan.list_outcomes(cells))]
    frame = plan.evaluate_cells(cells)
    frame.attrs["main"] = main_names or [choose_primary_outcome(frame.attrs["outcomes"])]
    return {MAIN_TABLE: frame}


def run_distribution(plan: Plan, options: DistributionOptions) -> Tables:
    plan.reject_keys("plot")
    cells, experiment = plan.build_grid(plan.parse_sweep()), plan.experiment
    table, summary = evaluate_distribution(
        plan.model, cells, plan.sampler, options.outcome, options.given, experiment.trials, experiment.precision
    )
    return {MAIN_TABLE: table, "summary": summary}


def select_tables(result: StudyResult, names: Sequence[str]) -> Tables:
    """Return the tables of `result` that are in `names`. The first name becomes the main table."""
    main_name, *other_names = names
    other_tables = {name: result.frame(name) for name in other_names if name in result.tables}
    return {MAIN_TABLE: result.frame(main_name)} | other_tables
