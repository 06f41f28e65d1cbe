"""The contract of a battle model: the only interface between a game and prices or point-buy audits."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.starting_vp import UNSPENT_VP
from simcc.engine.model import Model, Outcome, OutcomeKind, PreparedInputs
from simcc.engine.parameters import Choice, Flag
lazy from simcc.engine.roster import Roster

NO_UNIT = -1
Forces = NDArray[np.int16]  # one force per row: roster indices, one per copy, padded with NO_UNIT

BATTLE_OUTCOMES = (
    Outcome("a_wins", "Force a wins."),
    Outcome("b_wins", "Force b wins."),
    Outcome("draw", "Neither force wins."),
    Outcome("shots", "Attacks made by both sides.", OutcomeKind.NUMBER),
)
# The VP leader is read at the start of each turn. A tie keeps the leader, and the winner leads at the end.
COURSE_OUTCOMES = (
    Outcome("lead_changes", "Times that the VP lead passes from one side to the other.", OutcomeKind.NUMBER),
    Outcome("decided_turn", "The turn in which the winner last took the lead; 0 if at set-up.", OutcomeKind.NUMBER),
)


@dataclass(frozen=True, kw_only=True)
class BattleModel(Model):
    """Two bought forces fight. The outcomes start with `BATTLE_OUTCOMES`.

    Unless a setting fixes them, the forces swap edge, posture and first turn in a cycle of four trial numbers.
    """

    budgets: tuple[int, ...]  # the point totals that the rules suggest
    default_budget: int
    reference_unit: str  # worth is also given in these
    priced_stats: tuple[str, ...]  # the stats whose +1 is worth pricing
    max_purchases: int  # a side
    reference_plural: str = ""  # such as "Shermans"
    formula_stats: tuple[tuple[str, range], ...] = ()  # two stats for a price formula, and the span of a price table
    pricing_settings: tuple[tuple[str, Any], ...] = ()  # overrides of the parameters' defaults, for pricing
    skill_settings: tuple[tuple[str, Any], ...] = ()  # the sweep over which players are tuned and compared
    vp_parameter: str | None = None  # the integer parameter that gives force a a starting lead
    stat_directions: Mapping[str, int] = frozendict()  # -1 where lower is better, 0 where neither is; by default 1
    has_large_forces: bool = False  # lists hold tens or hundreds of units, so that a small lead in points decides

    def bind_roster(self, roster: Roster[Any]) -> BattleModel:
        """The model whose budgets, stats and reference unit suit `roster`. Studies of a roster call this first."""
        return self

    @abstractmethod
    def matchups(
        self,
        roster: Roster[Any],
        a: Forces,
        b: Forces,
        first_trials: NDArray[np.int64],
        settings: Mapping[str, Any],
    ) -> PreparedInputs:
        """A cell for each row of `a` and `b`, with the same deck and order of battle on both sides.

        Trial k of row i is played as trial `first_trials[i] + k`, so that rows can have dice of their own.
        `settings` holds a parsed value for every parameter other than the two forces.
        """

    @property
    def has_vp_rules(self) -> bool:
        """Whether battles apply the rules of `starting_vp.py` and `kill_vp.py`, with their settings and columns."""
        return UNSPENT_VP in self.parameters

    def get_kill_vp(self, unit: Any, settings: Mapping[str, Any]) -> int | None:
        """The VP that the enemy scores for eliminating a unit, or None if the game gives none for it."""
        return None

    def get_pricing_exclusion(self, unit: Any, settings: Mapping[str, Any]) -> str | None:
        """Why a unit adds nothing in battles under these settings, or None if it takes part."""
        return None

    def can_attack(self, unit: Any) -> bool:
        """Whether a unit has any attack. A pool in which none does cannot be priced."""
        return True

    def list_stat_values(self, roster: Roster[Any], unit: Any, stat: str, settings: Mapping[str, Any]) -> list[Any]:
        """With `has_large_forces`, the unit's value of a priced stat and the legal ones a step from it, ascending."""
        return [getattr(unit, stat)]

    def get_profile(self, unit: Any) -> Any:
        """What must be equal in two units for their priced stats alone to tell which is stronger."""
        return getattr(unit, "kind", "")

    def get_kind_label(self, kind: str) -> str:
        """The text for a unit's `kind` in sentences."""
        return kind

    def list_unmodelled_abilities(self, unit: Any) -> Sequence[str]:
        """The abilities that a unit fights without, so that a verdict on it can say so."""
        return ()

    def has_base_force(self, settings: Mapping[str, Any]) -> bool:
        """Whether purchases come on top of other troops."""
        return False

    def has_national_troops(self, settings: Mapping[str, Any]) -> bool:
        """Whether each side's other troops depend on its nation and year.

        If so, the `settings` of `matchups` may hold each row's two codes of `armies.py` under the key `ARMIES`.
        """
        return False

    def list_variations(self, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """The setting changes of a robustness check, by label.

        These are the other choices of each ruling. A game adds its maps, postures, tactics and numeric rulings.
        """
        changes: dict[str, dict[str, Any]] = {}
        for ruling in self.parameters:
            if ruling.ruling and isinstance(ruling, Choice | Flag):
                for value in ruling.choices if isinstance(ruling, Choice) else (False, True):
                    if value != settings[ruling.name]:
                        changes[f"{ruling.name}={str(value).lower()}"] = {ruling.name: value}
        return changes
