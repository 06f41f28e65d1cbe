"""Pricing of a pool: play one varied set of battles, fit the win model, and solve it for fair prices."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.conditions import TACTICS_PARAMETERS
from simcc.engine.battle.model import Forces
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.battle.weights import EXPERT
from simcc.engine.errors import UserError
from simcc.engine.roster import MAX_COST
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_mean_interval
from simcc.study.prices.budgets import scale_budgets
from simcc.study.prices.fair_values import FairValues, solve_fair_values
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.list_design import ListDesign
from simcc.study.prices.matchup_runner import CYCLE, BattleCounts, MatchupRunner
from simcc.study.prices.point_lists import regress_worth
from simcc.study.prices.win_model import Matchups, WinModel
from simcc.study.prices.win_model_fit import WinModelFit, compute_unit_similarity, fit_win_model

MIN_PRICE = 1.0
SMALL_PRICE = 5.0  # in price units; below it precision is absolute, so ±5% means ±0.25
NOISE_PRECISION = 2.0  # no price rule is derived from prices of ±200%
MAX_BATTLES = 20_000_000
MIN_ANCHOR_VALUE = 0.05  # of the mean value
PILOT_SHARE = 0.2  # of the battles, played before there is a model with which to choose close pairs
CANDIDATE_FACTOR = 2  # pairs sampled for each one that is played
VP_LEADS = (-14, -7, 0, 0, 0, 7, 14)  # drawn with equal probability
VP_STEP, MAX_VP_LEAD = 4, 32
MIN_REFERENCE_PAIRS, MAX_REFERENCE_PAIRS = 1_500, 600_000  # for each unit, and in all
MIN_PLAYED_REFERENCE_PAIRS = 400
VALIDATION_SHARE = 0.1  # of the battles of the fit
VALIDATION_BLOCK_COUNT = 16  # of `CYCLE` battles, for each held-out pair
EXPERT_WARNING = (
    "These {:,} battles may take hours, since one with an expert takes as long as hundreds of others. "
    "`simcc price UNIT --table expert` checks one exchange rate between experts instead."
)


class WorthlessAnchorError(UserError):
    """The anchor's fitted value is too near zero to define the scale."""


@dataclass(frozen=True)
class PricingConfig:
    """The pool to price and the effort to spend. Units are indices into the roster."""

    pool: UnitIndices
    budget: float
    battles: int
    precision: float | None = None  # continue beyond `battles` until this is reached
    anchor: int | None = None  # keeps its cost; if None, the pool keeps its total cost
    focus: tuple[int, ...] = ()  # the units whose precision matters; all if empty
    cost_scale: float = 1.0  # from `compute_cost_scale`

    @property
    def price_unit(self) -> float:
        """The equivalent of one point on the pool's scale, and the lowest price at which forces are sampled."""
        return max(self.cost_scale, MIN_PRICE)

    @property
    def small_price(self) -> float:
        return SMALL_PRICE * self.price_unit

    def get_column(self, unit: int) -> int:
        return int(np.flatnonzero(self.pool == unit)[0])


@dataclass(frozen=True)
class PriceEstimate:
    """A priced pool. The arrays of `fit` are in the order of the configuration's `pool`."""

    runner: MatchupRunner  # unforked, for further battles
    battle_counts: BattleCounts
    config: PricingConfig
    fit: FairValues
    win_model_fit: WinModelFit

    @property
    def win_model(self) -> WinModel:
        return self.win_model_fit.model

    @cached_property
    def design(self) -> ListDesign:
        return ListDesign.from_pool(self.runner, self.config.pool, self.config.budget, self.worth)

    @property
    def precision(self) -> float:
        return _compute_precision(self.config, self.fit)

    @property
    def is_noise(self) -> bool:
        return self.precision > NOISE_PRECISION

    @property
    def worth(self) -> Floats:
        """The fitted values by roster index. Units outside the pool keep their costs."""
        worth = self.runner.costs
        worth[self.config.pool] = self.fit.values
        return worth

    @property
    def integer_prices(self) -> Floats:
        """`worth`, rounded to a cost that a roster can hold."""
        return np.clip(np.floor(self.worth + 0.5), MIN_PRICE, MAX_COST)

    @property
    def default_budgets(self) -> list[int]:
        """The game's suggested point totals, on the pool's scale."""
        return scale_budgets(self.runner.model.budgets, self.config.cost_scale)


def estimate_prices(parent: MatchupRunner, config: PricingConfig) -> PriceEstimate:
    """Play a pilot sample, then the other battles, then more until `config.precision` is reached."""
    if EXPERT in map(parent.settings.get, TACTICS_PARAMETERS):
        warnings.warn(EXPERT_WARNING.format(config.battles), stacklevel=1)
    runner, pool = parent.fork_stream("prices", config.battles), config.pool
    design, pair_count = ListDesign.from_pool(runner, pool, config.budget), config.battles // CYCLE
    pilot_count = int(PILOT_SHARE * pair_count)
    a, b, armies = design.sample_pairs(runner.rng, pilot_count, config.focus)
    model_fit = extend_fit(runner, pool, None, a, b, design.army_codes[armies])
    batch_size = pair_count - pilot_count
    while batch_size > 0:
        design = build_fitted_design(runner, config, model_fit)
        a, b, armies = design.sample_pairs(runner.rng, CANDIDATE_FACTOR * batch_size, config.focus)
        codes = design.army_codes[armies]
        rows = select_close_pairs(runner.rng, model_fit.model.compute_probability(a, b, 0, codes), batch_size)
        model_fit = extend_fit(runner, pool, model_fit, a[rows], b[rows], codes[rows])
        fit = compute_fair_values(runner, config, model_fit)
        batch_size = _compute_extra_pair_count(runner, config, fit, len(model_fit.scores))
    _validate_anchor(runner, config, fit)
    return PriceEstimate(parent, runner.battle_counts, config, fit, model_fit)


def build_fitted_design(runner: MatchupRunner, config: PricingConfig, model_fit: WinModelFit) -> ListDesign:
    """Return the design for further lists. Large forces are bought at their worth in the battles so far."""
    worth = runner.costs
    if runner.model.has_large_forces:
        worth[config.pool] = regress_worth(model_fit.matchups, model_fit.scores, worth[config.pool])
    return ListDesign.from_pool(runner, config.pool, config.budget, worth)


def select_close_pairs(rng: np.random.Generator, probability: Floats, count: int) -> UnitIndices:
    """Choose `count` rows in proportion to the variance of their result, since a one-sided pair says little."""
    return np.argsort(rng.exponential(size=len(probability)) / (probability * (1 - probability) + 0.01))[:count]


def extend_fit(
    runner: MatchupRunner,
    pool: UnitIndices,
    fit: WinModelFit | None,
    a: Forces,
    b: Forces,
    armies: ArmyCodes,
    vp: Any = None,
) -> WinModelFit:
    """Play `a` against `b`, and fit the win model to those battles and the ones of `fit`.

    Force a starts about `vp` ahead, or by default with a random lead.
    """
    if runner.model.vp_parameter is None:
        leads = np.zeros(len(a), np.int64)
    elif vp is None:
        leads = runner.rng.choice(VP_LEADS, len(a))
    else:
        rule_leads = compute_starting_vp(runner.roster, a, b, runner.settings)
        # Each distinct lead is a batch of battles, so leads are rounded to few values.
        leads = VP_STEP * np.round(np.clip(vp - rule_leads, -MAX_VP_LEAD, MAX_VP_LEAD) / VP_STEP).astype(np.int64)
    matchups, scores = play_with_leads(runner, pool, a, b, armies, leads)
    if fit:
        matchups, scores = fit.matchups.concatenate(matchups), np.append(fit.scores, scores)
    similarity = compute_unit_similarity([runner.roster.units[unit] for unit in pool], runner.model.priced_stats)
    return fit_win_model(pool, similarity, matchups, scores, fit.model if fit else None)


def play_with_leads(
    runner: MatchupRunner,
    pool: UnitIndices,
    a: Forces,
    b: Forces,
    armies: ArmyCodes,
    leads: NDArray[np.int64],
    first_trials: NDArray[np.int64] | None = None,
) -> tuple[Matchups, Floats]:
    """Return the data of a fit, from battles in which force a has `leads` on top of the rules' starting VP."""
    vp_parameter, scores = runner.model.vp_parameter, np.empty(len(a))
    for lead in np.unique(leads).tolist():
        rows, changes = leads == lead, {vp_parameter: lead} if vp_parameter else {}
        trials = None if first_trials is None else first_trials[rows]
        scores[rows] = runner.play_pairs(a[rows], b[rows], CYCLE, trials, changes, armies[rows])
    runner.battle_counts.require_shots()
    rule_leads = compute_starting_vp(runner.roster, a, b, runner.settings)
    return Matchups.from_forces(a, b, pool, leads + rule_leads, armies), scores


def compute_reference_pair_count(
    fitted_pair_count: int, unit_count: int, min_pairs_per_unit: int = MIN_REFERENCE_PAIRS
) -> int:
    return min(max(2 * fitted_pair_count, min_pairs_per_unit * unit_count), MAX_REFERENCE_PAIRS)


def compute_fair_values(runner: MatchupRunner, config: PricingConfig, model_fit: WinModelFit) -> FairValues:
    """Solve the win model for fair prices, on the scale of the pool's total cost or of its anchor."""
    pool, reference_runner = config.pool, runner.fork_stream("reference lists")
    is_played = runner.model.has_large_forces  # the model's errors would exceed the noise, and battles are quick
    min_pair_count = MIN_PLAYED_REFERENCE_PAIRS if is_played else MIN_REFERENCE_PAIRS
    holders = np.arange(compute_reference_pair_count(len(model_fit.scores), len(pool), min_pair_count)) % len(pool)
    a, b = build_fitted_design(runner, config, model_fit).sample_holders(reference_runner.rng, pool[holders])
    rows = (b != pool[holders, None]).all(axis=1)
    a, b, holders = a[rows], b[rows], holders[rows]
    vp = compute_starting_vp(runner.roster, a, b, {})  # equal points leave no difference in unspent points
    weights = np.ones(len(pool)) if config.anchor is None else (pool == config.anchor).astype(np.float64)
    scores = None
    if is_played:
        reference_runner.battle_counts = runner.battle_counts
        scores = reference_runner.play_pairs(a, b)
    reference, has_base_force = Matchups.from_forces(a, b, pool, vp), runner.model.has_base_force(runner.settings)
    values = solve_fair_values(model_fit, reference, holders, has_base_force, scores=scores)
    return values.rescale(weights, float(weights @ runner.costs[pool]))


def estimate_held_out_error(estimate: PriceEstimate, model: WinModel) -> Interval:
    """Estimate the RMS error of `model` on fresh pairs of the estimate's design, without the dice's noise."""
    battles, count = int(VALIDATION_SHARE * estimate.battle_counts.battles), VALIDATION_BLOCK_COUNT
    runner = estimate.runner.fork_stream("checking the win model", battles)
    a, b, armies = estimate.design.sample_pairs(runner.rng, max(battles // CYCLE // count, 20))
    codes, rows = estimate.design.army_codes[armies], np.arange(len(a)).repeat(count)
    scores = runner.play_pairs(a[rows], b[rows], armies=codes[rows]).reshape(-1, count)
    predicted = model.compute_probability(a, b, compute_starting_vp(runner.roster, a, b, runner.settings), codes)
    squares = (scores.mean(axis=1) - predicted) ** 2 - scores.var(axis=1, ddof=1) / count
    bounds = compute_mean_interval(squares.sum(), (squares**2).sum(), len(squares), step=0.25 / count)
    return Interval(*np.sqrt(Interval.from_bounds(squares.mean(), bounds).clip(0)).tolist())


def _validate_anchor(runner: MatchupRunner, config: PricingConfig, fit: FairValues) -> None:
    if config.anchor is None:
        return
    if fit.logits[config.get_column(config.anchor)] <= MIN_ANCHOR_VALUE * np.maximum(fit.logits, 0).mean():
        raise WorthlessAnchorError(
            f"anchor {runner.get_unit_name(config.anchor)} is worth under {MIN_ANCHOR_VALUE:.0%} of the mean unit in "
            "these battles, so it cannot set the scale. Choose another anchor, or set battles higher."
        )


def _compute_precision(config: PricingConfig, fit: FairValues) -> float:
    """Return the largest half-width relative to its price, or to `small_price` if that is larger."""
    half_widths = (fit.bounds[1] - fit.values) / np.maximum(fit.values, config.small_price)
    return float(half_widths[np.isin(config.pool, config.focus)].max() if config.focus else half_widths.max())


def _compute_extra_pair_count(runner: MatchupRunner, config: PricingConfig, fit: FairValues, pair_count: int) -> int:
    if config.precision is None or (precision := _compute_precision(config, fit)) <= config.precision:
        return 0
    growth = np.clip(1.05 * min(precision / config.precision, 2) ** 2 - 1, 0.1, 3)
    return min(int(pair_count * growth) + 1, (MAX_BATTLES - runner.battle_counts.battles) // CYCLE)
