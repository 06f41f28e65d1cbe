"""Battles to step through, at the recommended costs: a typical win for each side, and an upset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simcc.engine.battle.model import BATTLE_OUTCOMES
from simcc.engine.errors import UserError
from simcc.engine.model import Job, Replay
from simcc.engine.stats.estimates import Interval
from simcc.show.report.parts import Context, Section, Widget
from simcc.show.report.shared_balance import (
    choose_featured_forces,
    compute_shared_balance,
    get_recommendation,
    has_battles,
)
from simcc.show.viewer.export import export_replays
from simcc.study.prices.matchup_runner import MatchupRunner, estimate_score
from simcc.study.sweep import build_grid

TITLE = "Watch a battle"
ORDER = 7
supports_game = has_battles

TRIALS = 1_000  # of each pairing, to choose from
MAX_UPSET_CHANCE = 0.3
SHOTS = [outcome.name for outcome in BATTLE_OUTCOMES].index("shots")


@dataclass
class Pairing:
    """Two forces, each a unit's name and its number of copies, and the outcomes of their first `TRIALS` battles."""

    runner: MatchupRunner
    forces: Sequence[tuple[str, int]]

    def __post_init__(self) -> None:
        model, settings = self.runner.model, self.runner.settings
        self.texts = [f"{count}x {name}" if count > 1 else name for name, count in self.forces]
        values = {
            each.name: settings[each.name] for each in model.parameters if settings.get(each.name) != each.default
        }
        values |= dict(zip("ab", self.texts, strict=True))
        self.cells = build_grid(model, {name: [value] for name, value in values.items()}, lambda: self.runner.roster)
        self.outcomes = model.play(Job(model.name, model.prepare(self.cells), self.seed, 0, TRIALS))[0]

    @property
    def seed(self) -> int:
        return int(self.runner.sampler.seed)

    def estimate_win_chance(self, side: int) -> Interval:
        return estimate_score(self.outcomes[:, side].astype(np.float64))

    def replay_typical_win(self, side: int) -> tuple[Replay, str] | None:
        """Return the win of `side` with the median number of attacks and its caption, or None if it never won."""
        wins = np.flatnonzero(self.outcomes[:, side])
        if not len(wins):
            return None
        trial = int(wins[np.argsort(self.outcomes[wins, SHOTS], kind="stable")[len(wins) // 2]])
        points = [count * self.runner.roster.find(name).cost for name, count in self.forces]
        caption = (
            f"Side a has {self.texts[0]} ({points[0]} points), and side b has {self.texts[1]} ({points[1]} points). "
            f"Side {'ab'[side]} wins {self.estimate_win_chance(side).format('.0%')} of such battles."
        )
        replay = self.runner.model.replay(self.cells, self.seed, trial)
        return (replay, caption) if replay else None


def build(context: Context) -> Section:
    result = compute_shared_balance(context)
    runner, forces = get_recommendation(result).runner, choose_featured_forces(context, result)
    pairing = Pairing(runner, forces)
    battles = {
        f"A typical win for {'ab'[side]}: {pairing.texts[side]}": pairing.replay_typical_win(side) for side in (0, 1)
    }
    battles["An upset"] = _find_upset(pairing)
    if not (found := {title: battle for title, battle in battles.items() if battle}):
        raise UserError(f"No battle between {' and '.join(pairing.texts)} has a winner and a replay.")
    replays = {title: replay for title, (replay, _) in found.items()}
    captions = {title: caption for title, (_, caption) in found.items()}
    introduction = (
        "These games are played like those behind the list, and at its costs. Any other troops are the same on both "
        "sides, so that only the purchases differ. A typical win has the median number of attacks, and an upset is a "
        "win by a side that usually loses. The chances here are from played battles, so they differ a little from "
        "those that the list builder predicts."
    )
    return Section(parts=[introduction, Widget("viewer.html", export_replays(replays, captions))])


def _find_upset(even_pairing: Pairing) -> tuple[Replay, str] | None:
    """Enlarge side a, by more at each step, until one side seldom wins."""
    pairing, (name, count), enemy = even_pairing, *even_pairing.forces
    for factor in (1, 1.1, 1.25, 1.5, 2, 4):
        new_count = min(int(np.ceil(factor * count)), pairing.runner.model.max_purchases)
        if new_count != pairing.forces[0][1]:
            pairing = Pairing(pairing.runner, [(name, new_count), enemy])
        for side in (0, 1):
            if 0 < pairing.estimate_win_chance(side).value <= MAX_UPSET_CHANCE:
                return pairing.replay_typical_win(side)
    return None
