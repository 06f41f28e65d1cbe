"""The simulator's battles for each distinct game of a log."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.model import PreparedInputs
from simcc.engine.roster import Roster
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.execution.sampling import Sampler
from simcc.study.playtests.force_text import NO_FORCE
from simcc.study.playtests.log import Force
from simcc.study.prices.matchup_runner import CYCLE, compute_scores, estimate_score
from simcc.study.sweep import build_row_grid

MARGIN_OUTCOME = "vp_margin"
# Games that are simulated on the same dice share their error, which must be small beside that of their real results.
BATTLES_PER_SHARING_GAME = 100
MAX_BATCH_SIZE = 16

type Matchup = tuple[tuple[Force, Force], frozendict[str, Any]]  # the forces and the settings


@dataclass(frozen=True)
class Simulation:
    """Side a's score in each battle, and the size of its VP margin if the model has one."""

    scores: Floats
    margins: NDArray[np.int32] | None

    @property
    def score(self) -> Interval:
        return estimate_score(self.scores.reshape(-1, CYCLE).mean(axis=1))

    @property
    def result_chances(self) -> Floats:
        """Of a loss, a draw and a win for side a, with Jeffreys' prior, so that no result is impossible."""
        counts = np.bincount((2 * self.scores).astype(np.intp), minlength=3) + 0.5
        chances: Floats = counts / counts.sum()
        return chances


@dataclass
class Simulator:
    """`settings` are the user's, for every game that does not give its own."""

    model: BattleModel
    roster: Roster[Any]
    settings: Mapping[str, Any]
    sampler: Sampler
    notes: dict[str, None] = field(default_factory=dict)
    next_trial: int = 0

    def format_force(self, force: Force) -> str:
        terms = (f"{count}x " * (count > 1) + self.roster.units[unit].name for unit, count in force)
        return " + ".join(terms) or NO_FORCE

    def uses_pricing_settings(self, settings: Mapping[str, Any]) -> bool:
        return not dict(self.model.pricing_settings[:1]).keys() & {*self.settings, *settings}

    def prepare_matchups(self, matchups: Sequence[Matchup]) -> PreparedInputs:
        """All of `matchups` have the same settings. Those that name no scenario have the pricing conditions."""
        settings = matchups[0][1]
        defaults = dict(self.model.pricing_settings) if self.uses_pricing_settings(settings) else {}
        columns = {name: [value] * len(matchups) for name, value in {**defaults, **self.settings, **settings}.items()}
        columns["a"], columns["b"] = ([self.format_force(forces[side]) for forces, _ in matchups] for side in range(2))
        return self.model.prepare(build_row_grid(self.model, columns, lambda: self.roster))

    def is_playable(self, matchup: Matchup) -> bool:
        try:
            self.prepare_matchups([matchup])
        except UserError:
            return False
        return True

    def play_matchups(self, matchups: Iterable[Matchup], battles: int, stage: str) -> dict[Matchup, Simulation]:
        """Play `battles` for each distinct matchup, or more for one that is repeated often."""
        counts, groups = Counter(matchups), dict[Any, list[Matchup]]()
        for matchup, count in counts.items():
            groups.setdefault((matchup[1], count), []).append(matchup)
        batches = []
        for (_, count), group in groups.items():
            trials = max(battles, BATTLES_PER_SHARING_GAME * count) // CYCLE * CYCLE
            size = min(trials // (BATTLES_PER_SHARING_GAME * count), MAX_BATCH_SIZE)
            batches += [(batch, trials, self.prepare_matchups(batch)) for batch in batched(group, size, strict=False)]
        sampler, simulations = replace(self.sampler, progress=None), dict[Matchup, Simulation]()
        for batch, trials, inputs in batches:
            start, self.next_trial = self.next_trial, self.next_trial + trials
            self.notes |= dict.fromkeys(inputs.notes)
            simulations |= zip(
                batch, map(self._build_simulation, sampler.play(self.model, inputs, start, start + trials)), strict=True
            )
            if self.sampler.progress:
                self.sampler.progress(len(simulations), len(counts), stage)
        return simulations

    def _build_simulation(self, outcomes: NDArray[np.int32]) -> Simulation:
        names = [outcome.name for outcome in self.model.outcomes]
        margins = np.abs(outcomes[:, names.index(MARGIN_OUTCOME)]) if MARGIN_OUTCOME in names else None
        return Simulation(compute_scores(outcomes), margins)
