"""The win model and the fair values of two versions, from battles with the same lists and dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.intervals import Floats
from simcc.study.compare.shared_lists import OLD, VERSIONS, SharedDesign, VersionPairs
from simcc.study.prices.fair_values import FairValues, solve_fair_values
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.list_design import ListPairs
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.point_lists import regress_worth
from simcc.study.prices.price_estimation import (
    CANDIDATE_FACTOR,
    PILOT_SHARE,
    VP_LEADS,
    compute_reference_pair_count,
    play_with_leads,
    select_close_pairs,
)
from simcc.study.prices.win_model import FEATURE_COUNT, Matchups, WinModel
from simcc.study.prices.win_model_fit import LOSS_TOLERANCE, WinModelFit, fit_win_model

PAIRED_LOSS_TOLERANCE = 0.02  # where two fits stop must differ by less than the paired noise
MAX_FOCUS_SHARE = 0.25  # of the units; if more were edited, all get equal battles


@dataclass(frozen=True)
class VersionFit:
    """`values` are in the order of the model's pool. Row k of their influences has the same battles in each version."""

    runner: MatchupRunner  # unforked, for further battles
    model: WinModel
    values: FairValues
    battles: int


class _Battles:
    """The battles that one version has played, with each pair's index in the shared sample."""

    def __init__(self, runner: MatchupRunner, design: SharedDesign, version: int, battles: int) -> None:
        self.runner = runner.fork_stream("worth", battles)
        self.design, self.version, self.pool = design, version, design.get_pool(version)
        self.parts: list[Matchups] = []
        self.scores, self.pair_ids = np.zeros(0), np.zeros(0, np.intp)

    def convert_pairs(self, pairs: ListPairs) -> VersionPairs:
        return self.design.convert_pairs(self.runner.rng, pairs, self.version)

    def play_pairs(self, pairs: ListPairs, leads: UnitIndices, first_id: int) -> None:
        rows, a, b, armies = self.convert_pairs(pairs)
        first_trials = self.runner.reserve_trials(len(leads))[rows]
        matchups, scores = play_with_leads(self.runner, self.pool, a, b, armies, leads[rows], first_trials)
        self.parts.append(matchups)
        self.scores, self.pair_ids = np.append(self.scores, scores), np.append(self.pair_ids, first_id + rows)

    def fit_model(self, initial: WinModel | None, tolerance: float = LOSS_TOLERANCE) -> WinModelFit:
        entries, matchups = self.design.list_entries(self.version), reduce(Matchups.concatenate, self.parts)
        similarity = self.design.similarity[np.ix_(entries, entries)]
        return fit_win_model(self.pool, similarity, matchups, self.scores, initial, tolerance)

    def regress_worth(self) -> Floats:
        return regress_worth(reduce(Matchups.concatenate, self.parts), self.scores, self.runner.costs[self.pool])

    def adopt_model(self, old: WinModel) -> WinModel:
        """Return the old version's model over this pool. An added unit has the mean parameters."""
        old_rows, shared = np.split(old.parameters, [old.unit_weights.size])
        rows = np.tile(old_rows.reshape(-1, FEATURE_COUNT).mean(axis=0), (self.design.indices.shape[1], 1))
        rows[self.design.list_entries(OLD)] = old_rows.reshape(-1, FEATURE_COUNT)
        return WinModel(self.pool, np.append(rows[self.design.list_entries(self.version)], shared), old.armies)

    def solve_values(
        self, fit: WinModelFit, reference: ListPairs, holders: UnitIndices, min_bandwidth: float
    ) -> FairValues:
        """`holders` are entries of the shared design."""
        rows, a, b, _ = self.convert_pairs(reference)
        units = self.design.indices[self.version, holders[rows]]
        is_used = (units >= 0) & (b != units[:, None]).all(axis=1)
        rows, a, b = rows[is_used], a[is_used], b[is_used]
        matchups = Matchups.from_forces(a, b, self.pool, compute_starting_vp(self.runner.roster, a, b, {}))
        columns = np.searchsorted(self.design.list_entries(self.version), holders[rows])
        has_base_force = self.runner.model.has_base_force(self.runner.settings)
        return solve_fair_values(fit, matchups, columns, has_base_force, min_bandwidth, (self.pair_ids, rows))


def fit_versions(runners: Sequence[MatchupRunner], design: SharedDesign, battles: int) -> list[VersionFit]:
    """Play `battles` in each version as `estimate_prices` does, with more of them for a few edited units."""
    rng, union = runners[OLD].fork_stream("shared lists").rng, design.designs[OLD]
    versions = [_Battles(runners[version], design, version, battles) for version in VERSIONS]
    focus = design.edited_entries.tolist() * (len(design.edited_entries) <= MAX_FOCUS_SHARE * len(union.pool))
    pair_count = battles // CYCLE
    pilot_count = int(PILOT_SHARE * pair_count)

    def play_pairs(pairs: ListPairs, first_id: int) -> None:
        leads = rng.choice(VP_LEADS if runners[OLD].model.vp_parameter else [0], len(pairs.a))
        for version in versions:
            version.play_pairs(pairs, leads, first_id)

    play_pairs(union.sample_pairs(rng, pilot_count, focus), 0)
    if union.point_lists:
        union = design.with_worth([version.regress_worth() for version in versions]).designs[OLD]
    pilot_model = versions[OLD].fit_model(None).model
    candidates = union.sample_pairs(rng, CANDIDATE_FACTOR * (pair_count - pilot_count), focus)
    rows, a, b, armies = versions[OLD].convert_pairs(candidates)
    probability = np.full(len(candidates.a), 0.5)
    probability[rows] = pilot_model.compute_probability(a, b, 0, armies)
    selected = select_close_pairs(rng, probability, pair_count - pilot_count)
    play_pairs(ListPairs(candidates.a[selected], candidates.b[selected], candidates.armies[selected]), pilot_count)

    # One start for both, since the loss has several optima, and equal battles must give equal fits.
    start = versions[OLD].fit_model(pilot_model).model
    fits = [version.fit_model(version.adopt_model(start), PAIRED_LOSS_TOLERANCE) for version in versions]
    if union.point_lists:
        union = design.with_worth([version.regress_worth() for version in versions]).designs[OLD]
    holders = rng.permutation(np.resize(union.pool, compute_reference_pair_count(pair_count, len(union.pool))))
    reference = union.sample_holder_pairs(rng, holders)
    values = [version.solve_values(fit, reference, holders, 0) for version, fit in zip(versions, fits, strict=True)]
    bandwidth = max(each.bandwidth for each in values)
    return [
        VersionFit(
            runner,
            fit.model,
            each if each.bandwidth == bandwidth else version.solve_values(fit, reference, holders, bandwidth),
            version.runner.battle_counts.battles,
        )
        for runner, version, fit, each in zip(runners, versions, fits, values, strict=True)
    ]
