"""What the advice aims at, and what it may not change: `target`, `tolerance`, `hold` and `allow`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.parameters import Number, normalize_identifier
from simcc.engine.stats.estimates import Interval
from simcc.games.aam.analysis.supply.runner import RANK_KEYS, Terms
from simcc.games.aam.campaign.file_schemas import Campaign, Operation
from simcc.games.aam.campaign.parameters import RANKS, ROLES

TARGET = Number("target", "The attacker's chance to aim at.", 0.5, 0.01, 0.99)
TOLERANCE = Number("tolerance", "How far from the target is near enough.", 0.03, 0.001, 0.5)
OTHER_RULES = ("wins_needed", "defender_options", "bank_limit", "core_points")
TABLE, ORDER = ALLOWANCES = ("table", "any_order")

type Targets = float | str | Iterable[float | str] | Mapping[Any, float | str]
type Names = str | Iterable[str]


@dataclass(frozen=True)
class Constraints:
    """`targets` and `held` are by operation. `held` has members of RANK_KEYS and OTHER_RULES."""

    targets: tuple[float, ...]
    tolerance: float
    held: tuple[frozenset[str], ...]
    can_change_table: bool
    keeps_order: bool

    def measure_error(self, index: int, chance: Interval) -> float:
        return abs(chance.value - self.targets[index])

    def is_on_target(self, index: int, chance: Interval) -> bool:
        return self.measure_error(index, chance) <= self.tolerance

    def is_clearly_off_target(self, index: int, chance: Interval) -> bool:
        return not chance.low - self.tolerance <= self.targets[index] <= chance.high + self.tolerance

    def list_rank_pairs(self, index: int, given: Terms) -> list[dict[str, int]]:
        """Return the allowed pairs of ranks, by increasing distance from the `given` pair, which is the first."""
        given_ranks, pairs = np.array([given[name] for name in RANK_KEYS]), []
        for ranks in sorted(product(range(len(RANKS)), repeat=2), key=lambda pair: np.abs(pair - given_ranks).sum()):
            pair = dict(zip(RANK_KEYS, ranks, strict=True))
            is_ordered = not self.keeps_order or np.sign(np.diff(ranks)) == np.sign(np.diff(given_ranks))
            if is_ordered and all(pair[name] == given[name] for name in self.held[index] & pair.keys()):
                pairs.append(pair)
        return pairs


def split_items(items: Any) -> list[str]:
    """Return the comma-separated parts of one value or of several."""
    texts = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return [part.strip() for text in texts for part in str(text).split(",") if part.strip()]


def find_operations(campaign: Campaign, name: str) -> list[int]:
    """Return the indices of the operations that have `name` as their number, file name or title."""
    names = [
        (str(number), each.path.stem, each.path.name, each.title) for number, each in enumerate(campaign.operations, 1)
    ]
    key = normalize_identifier(name)
    if indices := [index for index, aliases in enumerate(names) if key in map(normalize_identifier, aliases)]:
        return indices
    raise make_unknown_name_error("operation", name, [alias for aliases in names for alias in aliases[:2]])


def parse_targets(campaign: Campaign, target: Targets) -> tuple[float, ...]:
    """Parse one chance for all operations or one for each in order, and any number of `OPERATION=CHANCE`."""
    if isinstance(target, Mapping):
        items = [(str(name), chance) for name, chance in target.items()]
    else:
        items = [item.rpartition("=")[::2] for item in split_items(target)]
    targets, count = [TARGET.parse(chance) for name, chance in items if not name], len(campaign.operations)
    if len(targets) not in (0, 1, count):
        raise UserError(f"target has {len(targets)} chances for {count} operations. Give one, or one for each.")
    targets = targets if len(targets) == count else (targets or [TARGET.default]) * count
    for name, chance in items:
        for index in find_operations(campaign, name) if name else ():
            targets[index] = TARGET.parse(chance)
    return tuple(targets)


def list_holdable(operation: Operation) -> dict[str, set[str]]:
    """Map each name that `hold` accepts for an operation to the terms that it holds."""
    holdable = {"ranks": set(RANK_KEYS), "all": {*RANK_KEYS, *OTHER_RULES}} | {rule: {rule} for rule in OTHER_RULES}
    for player, (faction, name) in enumerate(zip(operation.factions, operation.names, strict=True)):
        role = ROLES[player ^ operation.attacker]
        for alias in filter(None, (role, f"{role}_rank", name, faction.alliance)):
            holdable.setdefault(normalize_identifier(alias), {f"{role}_rank"})
    return holdable


def parse_constraints(campaign: Campaign, target: Targets, tolerance: float, hold: Names, allow: Names) -> Constraints:
    """The table may change by default only where several operations share it."""
    holdable = [list_holdable(operation) for operation in campaign.operations]
    held: list[set[str]] = [set() for _ in holdable]
    is_table_held = False
    for item in split_items(hold):
        operation_name, _, name = item.rpartition(":")
        if (key := normalize_identifier(name)) == TABLE and not operation_name:
            is_table_held = True
            continue
        indices = find_operations(campaign, operation_name) if operation_name else range(len(held))
        if not any(key in holdable[index] for index in indices):
            known = [*(each for index in indices for each in holdable[index]), *([] if operation_name else [TABLE])]
            raise make_unknown_name_error("value of hold", name, known)
        for index in indices:
            held[index] |= holdable[index].get(key, set())
    allowed = [normalize_identifier(item) for item in split_items(allow)]
    for name in allowed:
        if name not in ALLOWANCES:
            raise make_unknown_name_error("value of allow", name, ALLOWANCES)
    if is_table_held and TABLE in allowed:
        raise UserError("table is in both hold and allow. Remove it from one of them.")
    return Constraints(
        parse_targets(campaign, target),
        TOLERANCE.parse(tolerance),
        tuple(map(frozenset, held)),
        can_change_table=TABLE in allowed or (len(held) > 1 and not is_table_held),
        keeps_order=ORDER not in allowed,
    )
