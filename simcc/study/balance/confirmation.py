"""Fresh battles under a proposal. Every figure that `balance` shows comes from these."""

from dataclasses import dataclass

import numpy as np

from simcc.engine.battle.armies import NO_ARMY
from simcc.engine.battle.model import Forces
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.estimates import UNKNOWN, Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.even_share import Evenness, compute_population_size, estimate_evenness
from simcc.study.prices.force_sampling import UnitIndices, count_units
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner, estimate_score

# Shares of a confirmation's battles.
RANDOM_SHARE, STRONG_SHARE, STRONG_SCORE_SHARE, NATIONS_SHARE = 0.5, 0.3, 0.08, 0.12
OWN_TROOPS_NATIONS_SHARE = 0.5  # since each year of a nation then has other troops
SAMPLE_COUNT = 4  # of independent list samples
CANDIDATE_FACTOR = 15  # lists drawn for each pair that a unit needs, since some units are rarely bought


@dataclass(frozen=True)
class Confirmation:
    random: Evenness
    strong: Evenness
    strong_score: Interval  # of a strong list against random ones
    nation_scores: dict[str, Interval]
    army_scores: dict[tuple[str | None, int | None], Interval]  # by nation and year
    battles: int


def confirm_proposal(runner: MatchupRunner, sample: ListSample, proposal: Proposal, battles: int) -> Confirmation:
    """`runner` has the listed roster, and a stream that no other battles have used."""
    runner = proposal.apply(runner)

    random = _estimate_evenness(runner, sample, proposal, False, int(RANDOM_SHARE * battles))
    strong = _estimate_evenness(runner, sample, proposal, True, int(STRONG_SHARE * battles))
    a, b, cells = sample_pairs(sample, proposal, int(STRONG_SCORE_SHARE * battles) // CYCLE, True, False)
    strong_score = estimate_score(runner.play_pairs(a, b, armies=sample.army_codes[cells.T]))
    nation_scores, army_scores = {}, {}
    if sample.armies[0].nation:
        share = NATIONS_SHARE if (sample.army_codes == NO_ARMY).all() else OWN_TROOPS_NATIONS_SHARE
        pair_count = max(int(share * battles) // CYCLE, len(sample.army_indices))
        a, b, cells = sample_pairs(sample, proposal, pair_count, False, False)
        a_scores = runner.play_pairs(a, b, armies=sample.army_codes[cells.T])
        scores, armies = np.array([a_scores, 1 - a_scores]), sample.army_indices[cells]
        nations = np.array([army.nation for army in sample.armies])[armies]
        nation_scores = {nation: estimate_score(scores[nations == nation]) for nation in np.unique(nations).tolist()}
        army_scores = {
            (army.nation, army.year): estimate_score(scores[armies == index])
            for index, army in enumerate(sample.armies)
        }
    return Confirmation(random, strong, strong_score, nation_scores, army_scores, runner.battle_counts.battles)


def _estimate_evenness(
    runner: MatchupRunner, sample: ListSample, proposal: Proposal, is_strong: bool, battles: int
) -> Evenness:
    a, b, cells = sample_pairs(sample, proposal, compute_population_size(battles), is_strong, is_strong)
    vp, armies = compute_starting_vp(runner.roster, a, b, runner.settings), sample.army_codes[cells.T]
    return estimate_evenness(runner, a, b, armies, sample.predict_pairs(proposal, a, b, vp, armies), battles)


def estimate_unit_scores(
    runner: MatchupRunner, sample: ListSample, proposal: Proposal, units: UnitIndices, pair_count: int
) -> list[Interval]:
    """Estimate each unit's score over the first `pair_count` random lists that hold it. Units share those battles."""
    runner = proposal.apply(runner)
    has_large_forces = runner.model.has_large_forces  # then both lists of a pair hold most units
    candidate_count = min(CANDIDATE_FACTOR * pair_count * (1 if has_large_forces else len(units)), 300_000)
    a, b, cells = sample_pairs(sample, proposal, candidate_count, False, False)
    holders = count_units(a, units).tocsc()
    if has_large_forces:
        holders = (holders > count_units(b, units)).tocsc()
    rows_by_unit = [rows[:pair_count] for rows in np.split(holders.indices, holders.indptr[1:-1])]
    played = np.unique(np.concatenate(rows_by_unit))
    scores: Floats = np.full(len(a), np.nan)
    scores[played] = runner.play_pairs(a[played], b[played], armies=sample.army_codes[cells.T[played]])
    return [estimate_score(scores[rows]) if len(rows) > 1 else UNKNOWN for rows in rows_by_unit]


def sample_pairs(
    sample: ListSample, proposal: Proposal, count: int, is_a_strong: bool, is_b_strong: bool
) -> tuple[Forces, Forces, np.ndarray]:
    """Return `count` opposing lists in random order, and their cells by side and pair."""
    cells, parts = np.array(sample.sample_cell_pairs(count)), []
    for a_cells, b_cells in np.array_split(cells, SAMPLE_COUNT, axis=1):
        sample.reseed()
        sample.predict(proposal)
        parts.append((sample.get_lists(a_cells, is_a_strong), sample.get_lists(b_cells, is_b_strong)))
    order = sample.rng.permutation(count)
    a, b = (np.concatenate(forces)[order] for forces in zip(*parts, strict=True))
    return a, b, cells[:, order]
