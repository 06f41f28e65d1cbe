"""Whether two given lists are legal purchases, by the rules under which `simcc pointbuy` draws its lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simcc.engine.errors import UserError
from simcc.study.prices.budgets import format_points
from simcc.study.prices.legal_purchases import DEFAULT_COPIES, has_alliances, list_factions
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.study_result import format_list


@dataclass(frozen=True)
class ListLimits:
    """The limits that the user set. Without `copies`, a roster with two alliances allows `DEFAULT_COPIES`."""

    points: int | None = None
    year: int | None = None
    copies: int | None = None


def list_violations(runner: MatchupRunner, force: Sequence[int], enemy: Sequence[int], limits: ListLimits) -> list[str]:
    """Return a clause for each rule that `force` breaks. Nations matter only as alliances or factions."""
    roster = runner.roster.units
    if limits.year is not None and all(unit.year is None for unit in roster):
        raise UserError(f"year={limits.year} cannot be applied: the roster gives no years.")
    has_armies = has_alliances(runner, np.arange(len(roster)))
    max_copies = limits.copies or (DEFAULT_COPIES if has_armies else None)
    violations = []
    if limits.points is not None and (excess := sum(roster[index].cost for index in force) - limits.points) > 0:
        violations.append(f"it is {format_points(excess)} over the limit of {limits.points:,}")
    for index, count in Counter(force).items():
        unit = roster[index]
        if max_copies and count > max_copies:
            violations.append(f"it has {count} copies of {unit.name}, and the limit is {max_copies}")
        if limits.year is not None and (unit.year or 0) > limits.year:
            violations.append(f"{unit.name} is not available until {unit.year}")
        if has_armies and not unit.alliance:
            violations.append(f"{unit.name} belongs to neither alliance")
    if len(factions := list_factions(runner, force)) > 1:
        violations.append(f"it mixes {format_list([*factions.values()])} units")
    if has_armies:
        if len(nations := sorted({roster[index].nation for index in force if roster[index].alliance})) > 1:
            violations.append(f"it mixes {format_list(nations)} units")
        alliances, enemy_alliances = ({roster[index].alliance for index in side} - {None} for side in (force, enemy))
        if len(alliances) == 1 and alliances == enemy_alliances:
            violations.append(f"its enemy also belongs to the {alliances.pop().title()}")
    return violations
