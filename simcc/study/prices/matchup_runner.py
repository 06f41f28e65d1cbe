"""Battles between pairs of forces, under one roster and one set of settings."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.armies import ARMIES, NO_ARMY, ArmyCodes
from simcc.engine.battle.model import BATTLE_OUTCOMES, BattleModel, Forces
from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.engine.stats.estimates import Interval, estimate_mean
from simcc.engine.stats.intervals import Floats
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.force_sampling import ForceSampler, UnitIndices, build_uniform_forces

CYCLE = 4  # consecutive trials in which two forces take each role equally often
MAX_BATCH_SIZE = 16_384  # pairs
TRIALS_PER_STREAM = 2**30


class NoShotsError(UserError):
    """No battle had a shot, so the results carry no information about the units."""


def compute_scores(outcomes: NDArray[np.integer[Any]]) -> Floats:
    """Return force a's wins plus half the draws, for each row of battle outcomes."""
    wins, _, draws = outcomes[:, :3].T
    scores: Floats = wins + draws / 2
    return scores


def estimate_score(scores: Floats) -> Interval:
    """Estimate the mean score from those of independent pairs of forces."""
    return estimate_mean(scores).clip(0, 1)


@dataclass
class BattleCounts:
    battles: int = 0
    draws: int = 0
    shots: int = 0

    def require_shots(self) -> None:
        if not self.shots:
            raise NoShotsError(
                f"No unit fired in {self.battles:,} battles, so they measure nothing. Either no affordable unit can "
                "fire, or the sheet does not fit this game: check its columns and stats with `simcc units`."
            )


@dataclass
class MatchupRunner:
    """Plays pairs of forces on the random stream that is named by `stream`.

    Each analysis forks its own stream, so its result does not depend on which others run. Runners with equal `stream`
    share their random numbers.
    """

    model: BattleModel
    roster: Roster[Any]
    settings: Mapping[str, Any]
    sampler: Sampler
    stream: str = ""
    caption: str = ""  # for the progress bar
    expected_battles: int = 0  # likewise
    battle_counts: BattleCounts = field(init=False, default_factory=BattleCounts)

    def __post_init__(self) -> None:
        key = zlib.crc32(self.stream.encode())
        self.rng = np.random.default_rng([self.sampler.seed, key])
        self._next_trial = key % 2**20 * TRIALS_PER_STREAM

    def fork_stream(self, name: str, expected_battles: int = 0) -> MatchupRunner:
        return replace(self.with_caption(name), stream=f"{self.stream}/{name}", expected_battles=expected_battles)

    def with_caption(self, caption: str) -> MatchupRunner:
        return replace(self, caption=", ".join(filter(None, [self.caption, caption])))

    def with_settings(self, changes: Mapping[str, Any]) -> MatchupRunner:
        return replace(self, settings={**self.settings, **changes})

    def with_roster(self, roster: Roster[Any]) -> MatchupRunner:
        return replace(self, roster=roster)

    @property
    def costs(self) -> Floats:
        return np.array([unit.cost for unit in self.roster.units], dtype=np.float64)

    def get_unit_name(self, index: int) -> str:
        return str(self.roster.units[index].name)

    def make_force_sampler(self, available: UnitIndices, prices: Floats, max_copies: int | None = None) -> ForceSampler:
        return ForceSampler(available, prices, self.model.max_purchases, max_copies)

    def list_notes(self, pool: UnitIndices) -> list[str]:
        """Return the battle model's and the roster's notes on battles among the units of `pool`."""
        forces = build_uniform_forces(pool, np.ones_like(pool), self.model.max_purchases)
        inputs = self.model.matchups(self.roster, forces, forces, np.zeros(len(pool), np.int64), self.settings)
        return [*inputs.notes, *self.roster.list_notes(self.roster.units[unit] for unit in pool)]

    def reserve_trials(self, pair_count: int, trials: int = CYCLE) -> NDArray[np.int64]:
        """Return the first trial number of `pair_count` unused runs of `trials` trials."""
        first, self._next_trial = self._next_trial, self._next_trial + pair_count * trials
        return np.arange(first, self._next_trial, trials, dtype=np.int64)

    def play_pairs(
        self,
        a: Forces,
        b: Forces,
        trials: int = CYCLE,
        first_trials: NDArray[np.int64] | None = None,
        setting_changes: Mapping[str, Any] = frozendict(),
        armies: ArmyCodes | None = None,
    ) -> Floats:
        """Return force a's mean score in each pair: 1 for a win and 0.5 for a draw. `armies` is by pair and side."""
        first_trials = self.reserve_trials(len(a), trials) if first_trials is None else first_trials
        sampler, scores = replace(self.sampler, progress=self._report_progress), np.empty(len(a))
        settings = {**self.settings, **setting_changes}
        for start in range(0, len(a), MAX_BATCH_SIZE):
            rows = slice(start, start + MAX_BATCH_SIZE)
            if armies is not None and (armies != NO_ARMY).all():
                settings[ARMIES] = armies[rows]
            inputs = self.model.matchups(self.roster, a[rows], b[rows], first_trials[rows], settings)
            totals = sampler.accumulate_moments(self.model, inputs, 0, trials)[..., 0]
            _, _, draws, shots = totals[:, : len(BATTLE_OUTCOMES)].T
            scores[rows] = compute_scores(totals) / trials
            self.battle_counts.battles += len(totals) * trials
            self.battle_counts.draws += int(draws.sum())
            self.battle_counts.shots += int(shots.sum())
        return scores

    def _report_progress(self, done: int, total: int, stage: str = "") -> None:
        if self.sampler.progress:
            played, stage = self.battle_counts.battles, self.caption[:1].upper() + self.caption[1:]
            self.sampler.progress(played + done, max(played + total, self.expected_battles), stage)
