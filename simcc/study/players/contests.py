"""Contests: the trials on which two players' parameter values are compared, with common random numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from simcc.engine.battle.model import Forces
from simcc.engine.model import Model
from simcc.engine.parameter_grid import Axis, ParameterGrid
from simcc.engine.stats.intervals import Floats
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.list_design import ListDesign
from simcc.study.prices.matchup_runner import CYCLE, TRIALS_PER_STREAM, MatchupRunner, compute_scores

MIRROR_SHARE = 0.2  # of the sampled pairs, in which both sides get the same list
CANDIDATE_FACTOR = 3  # pairs sampled for each one that is played
PILOT_TRIALS = 2 * CYCLE  # of each sampled pair, to find the close ones

Settings = Mapping[str, Any]


class Contest(Protocol):
    @property
    def sides(self) -> tuple[str, str]:
        """The prefixes of the two players' parameters."""

    @property
    def sampler(self) -> Sampler: ...

    def play_variants(self, variants: Sequence[Settings], stream: int, trial_count: int) -> Floats:
        """Return the first side's scores, by variant and independent observation, from about `trial_count` trials each.

        All `variants` set the same parameters and share their random numbers. Each `stream` has trials of its own.
        """


@dataclass(frozen=True)
class SweepContest:
    """The mean over the cells of `grid`, for any model whose outcomes start with each side's win and a draw."""

    model: Model
    grid: ParameterGrid
    sampler: Sampler
    sides: tuple[str, str]

    def play_variants(self, variants: Sequence[Settings], stream: int, trial_count: int) -> Floats:
        variant_indices, cell_indices = np.indices((len(variants), len(self.grid))).reshape(2, -1)
        cells = self.grid.select_cells(cell_indices)
        axes = {name: Axis([variant[name] for variant in variants], variant_indices) for name in variants[0]}
        inputs = self.model.prepare(replace(cells, axes={**cells.axes, **axes}))
        start, cycle_count = stream * TRIALS_PER_STREAM, max(trial_count // len(self.grid) // CYCLE, 1)
        outcomes = replace(self.sampler, progress=None).play(self.model, inputs, start, start + cycle_count * CYCLE)
        scores = compute_scores(outcomes.reshape(-1, outcomes.shape[-1]))
        means: Floats = scores.reshape(len(variants), len(self.grid), cycle_count, CYCLE).mean(axis=(1, 3))
        return means


@dataclass(frozen=True)
class ForceContest:
    """Close pairs of random legal lists of every size, each played both ways round, under each of `conditions`."""

    conditions: Sequence[tuple[MatchupRunner, ListDesign]]
    sampler: Sampler
    sides: tuple[str, str]

    def play_variants(self, variants: Sequence[Settings], stream: int, trial_count: int) -> Floats:
        """The observations are grouped by condition, in equal numbers."""
        pair_count, parts = max(trial_count // len(self.conditions) // (2 * CYCLE), 1), []
        for index, (parent, design) in enumerate(self.conditions):
            runner = replace(parent, sampler=replace(self.sampler, progress=None))
            runner = runner.fork_stream(f"tuning {stream} {index}")
            first, second = _sample_close_pairs(runner, design, pair_count)
            a, b = np.concatenate([first, second]), np.concatenate([second, first])
            first_trials = runner.reserve_trials(len(a))
            scores = [runner.play_pairs(a, b, CYCLE, first_trials, variant) for variant in variants]
            parts.append(np.reshape(scores, (len(variants), 2, pair_count)).mean(axis=1))
        return np.concatenate(parts, axis=1)


def _sample_close_pairs(runner: MatchupRunner, design: ListDesign, count: int) -> tuple[Forces, Forces]:
    """Select pairs by a few battles between the default players, since a one-sided pair ranks no variants."""
    a, b, _ = design.sample_pairs(runner.rng, CANDIDATE_FACTOR * count)
    rows = np.argsort(np.abs(runner.play_pairs(a, b, PILOT_TRIALS) - 0.5), kind="stable")[:count]
    return a[rows], np.where(runner.rng.random((count, 1)) < MIRROR_SHARE, a[rows], b[rows])
