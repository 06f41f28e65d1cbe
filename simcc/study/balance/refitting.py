"""Further battles for the win model, where the search has led it: an optimizer finds a model's errors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.study.balance.confirmation import sample_pairs
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.proposal import Proposal, UnitChange
from simcc.study.prices.evenness import EVEN_MARGIN
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.price_estimation import extend_fit
from simcc.study.prices.win_model import FEATURE_COUNT, WinModel
from simcc.study.prices.win_model_fit import WinModelFit

STRONG_SHARE = 0.4  # of the pairs
MAX_CHANGED_UNIT_COUNT = 5
STAT_STEPS = (1, 2)
KILL_VP_FACTORS = {1: (0.5, 0), -1: (1.5, 2)}  # by whether the unit should be stronger or weaker
UNIT_SCORE_MARGIN = 0.7 * EVEN_MARGIN  # from 50%, beyond which a unit may be changed


def refit_on_proposals(
    runner: MatchupRunner, fit: WinModelFit, sample: ListSample, proposals: Sequence[Proposal], battles: int
) -> WinModelFit:
    """Add battles between the random and the strong lists of each proposal, at about its starting VP."""
    pair_count, parts = battles // CYCLE // len(proposals), []
    for proposal in proposals:
        applied, strong_count = proposal.apply(runner), int(STRONG_SHARE * pair_count)
        for count, is_strong in ((strong_count, True), (pair_count - strong_count, False)):
            a, b, cells = sample_pairs(sample, proposal, count, is_strong, is_strong)
            vp = compute_starting_vp(applied.roster, a, b, applied.settings)
            parts.append((a, b, sample.army_codes[cells.T], vp))
    a, b, armies, vp = map(np.concatenate, zip(*parts, strict=True))
    return extend_fit(runner, fit.model.pool, fit, a, b, armies, vp)


def fit_unit_changes(
    runner: MatchupRunner, fit: WinModelFit, sample: ListSample, proposal: Proposal, stats: Sequence[str], battles: int
) -> tuple[WinModelFit, list[UnitChange]]:
    """Add changed copies of the least even units to the win model, each with one of `stats` altered."""
    offsets = np.nan_to_num(sample.predict(proposal).unit_scores - 0.5)
    worst = np.argsort(-np.abs(offsets), kind="stable")[:MAX_CHANGED_UNIT_COUNT]
    pool, units = fit.model.pool, list(runner.roster)
    changes: list[UnitChange] = []
    for unit in worst[np.abs(offsets[worst]) > UNIT_SCORE_MARGIN].tolist():
        for stat, old, new, size in _list_new_values(runner, unit, stats, -1 if offsets[unit] > 0 else 1):
            with suppress(UserError):  # the value is out of the stat's range
                changed = runner.roster.with_changes({(runner.get_unit_name(unit), stat): new}).units[unit]
                changes.append(UnitChange(unit, stat, old, new, size, len(pool) + len(changes)))
                units.append(changed.model_copy(update={"name": f"{changed.name} #{len(units)}"}))
    if not changes:
        return fit, []

    new_indices = np.arange(len(runner.roster), len(units))
    pair_count, applied, parts = battles // CYCLE // len(changes), proposal.apply(runner), []
    a, b, cells = sample_pairs(sample, proposal, 100_000, False, False)
    for change, index in zip(changes, new_indices, strict=True):
        rows = runner.rng.choice(np.flatnonzero((a == change.unit).any(axis=1)), pair_count)
        vp = compute_starting_vp(applied.roster, a[rows], b[rows], applied.settings)
        changed_forces = np.where(a[rows] == change.unit, index, a[rows]).astype(np.int16)
        parts.append((changed_forces, b[rows], sample.army_codes[cells.T[rows]], vp))
    extended = _extend_pool(fit, new_indices, [change.unit for change in changes])
    a, b, armies, vp = map(np.concatenate, zip(*parts, strict=True))
    return extend_fit(runner.with_roster(Roster(units)), extended.model.pool, extended, a, b, armies, vp), changes


def _list_new_values(
    runner: MatchupRunner, unit: int, stats: Sequence[str], direction: int
) -> Iterator[tuple[str, int, int, int]]:
    """Yield the stat, its old value, a new one, and the size of the change. `direction` is 1 for a stronger unit."""
    subject: Any = runner.roster.units[unit]
    for stat in stats:
        if stat == "kill_vp":
            old = runner.model.get_kill_vp(subject, runner.settings) or 0
            values = [int(old * factor) for factor in KILL_VP_FACTORS[direction]]
        else:
            old = getattr(subject, stat) or 0
            values = [old + direction * runner.model.stat_directions.get(stat, 1) * step for step in STAT_STEPS]
        for size, new in enumerate(dict.fromkeys(values) if old else (), 1):
            if new != old:
                yield stat, old, new, size


def _extend_pool(fit: WinModelFit, new_indices: np.ndarray, originals: Sequence[int]) -> WinModelFit:
    """Append a unit for each of `originals`, with that one's parameters and no battles."""
    pool, (unit_parameters, shared) = fit.model.pool, np.split(fit.model.parameters, [fit.model.unit_weights.size])
    rows = unit_parameters.reshape(-1, FEATURE_COUNT)[[pool.tolist().index(unit) for unit in originals]]
    parameters = np.concatenate([unit_parameters, rows.ravel(), shared])
    model = WinModel(np.append(pool, new_indices), parameters, fit.model.armies)
    a, b = (
        sparse.csr_array((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], len(model.pool)))
        for counts in (fit.matchups.a, fit.matchups.b)
    )
    return replace(fit, model=model, matchups=replace(fit.matchups, a=a, b=b))
