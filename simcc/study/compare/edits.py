"""What differs between two versions: which units correspond, and the edits to units and settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.name_index import contains_tokens, normalize_name
from simcc.engine.roster import Roster
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.study_result import format_list

UNPLAYED_FIELDS = frozenset({"name", "cost", "estimated"})  # no battle depends on these, but for VP rules
RULES_SUBJECT = "rules"
ADDED, REMOVED = "added", "removed"
MAX_DESCRIBED_EDIT_COUNT = 8


@dataclass(frozen=True)
class UnitMatch:
    """One unit's roster index in each version, or None where it is absent. `name` is its latest."""

    name: str
    old: int | None
    new: int | None
    changes: Mapping[str, tuple[Any, Any]]  # the old and the new value, by field

    @property
    def has_new_stats(self) -> bool:
        return bool(self.changes.keys() - UNPLAYED_FIELDS)

    def describe_edits(self) -> str:
        """Return text such as `morale 14 → 16, cost 6 → 7`, which is empty if nothing was edited."""
        if self.old is None or self.new is None:
            return ADDED if self.old is None else REMOVED
        return ", ".join(
            f"was {old}" if name == "name" else _describe_change(name.replace("_", " "), old, new)
            for name, (old, new) in self.changes.items()
        )


def match_units(old: Roster[Any], new: Roster[Any], renamed: Mapping[str, str]) -> list[UnitMatch]:
    """Return the units of `old` in order, and then the added ones. `renamed` maps old names to new ones."""
    partners = {old.find_index(before): new.find_index(after) for before, after in renamed.items()}
    if len(set(partners.values())) < len(renamed):
        raise UserError("rename names a unit twice: each old name needs one new name of its own.")

    def match_by_key(get_key: Callable[[Any], Any]) -> None:
        old_indices, new_indices = (_group_by_key(roster, get_key, taken) for roster, taken in list_matched_indices())
        for key, indices in old_indices.items():
            if len(indices) == len(new_indices.get(key, ())) == 1:
                partners[indices[0]] = new_indices[key][0]

    def list_matched_indices() -> tuple[tuple[Roster[Any], set[int]], ...]:
        return (old, set(partners)), (new, set(partners.values()))

    match_by_key(lambda unit: normalize_name(unit.name))
    match_by_key(lambda unit: repr({name: _format_value(value) for name, value in unit if name not in UNPLAYED_FIELDS}))
    removed, added = (
        [index for index in range(len(roster)) if index not in taken] for roster, taken in list_matched_indices()
    )
    similar = [
        (before, after) for before in removed for after in added if _is_rename(old.units[before], new.units[after])
    ]
    for before, after in similar:
        if sum(before == other[0] or after == other[1] for other in similar) == 1:
            partners[before] = after

    matches = [
        UnitMatch(
            new.units[partners[index]].name, index, partners[index], _list_changes(unit, new.units[partners[index]])
        )
        if index in partners
        else UnitMatch(unit.name, index, None, {})
        for index, unit in enumerate(old)
    ]
    return matches + [
        UnitMatch(new.units[index].name, None, index, {}) for index in added if index not in partners.values()
    ]


def _group_by_key(roster: Roster[Any], get_key: Callable[[Any], Any], excluded: set[int]) -> dict[Any, list[int]]:
    groups: dict[Any, list[int]] = {}
    for index, unit in enumerate(roster):
        if index not in excluded:
            groups.setdefault(get_key(unit), []).append(index)
    return groups


def _is_rename(old: Any, new: Any) -> bool:
    """Whether units of one nation have names such as `Sherman` and `M4 Sherman`."""
    return old.nation == new.nation and (contains_tokens(old.name, new.name) or contains_tokens(new.name, old.name))


def _list_changes(old: Any, new: Any) -> dict[str, tuple[Any, Any]]:
    before, after = dict(old), dict(new)
    values = {name: (before.get(name), after.get(name)) for name in before | after if name != "estimated"}
    # A column that one roster lacks is no edit where it is empty in the other.
    return {
        name: pair
        for name, pair in values.items()
        if pair[0] != pair[1] and (any(pair) or name in before.keys() & after)
    }


def _format_value(value: Any) -> str:
    if isinstance(value, tuple | frozenset):
        return "; ".join(sorted(map(_format_value, value))) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value.value if isinstance(value, Enum) else value)


def _describe_change(name: str, old: Any, new: Any) -> str:
    return f"{name} {_format_value(old)} → {_format_value(new)}"


def build_edit_table(matches: list[UnitMatch], old: MatchupRunner, new: MatchupRunner) -> tuple[pd.DataFrame, str]:
    """Return a row for each edit, with its values as text, and a sentence that summarizes them."""
    settings = [
        (name, value, new.settings[name]) for name, value in old.settings.items() if value != new.settings[name]
    ]
    rows = [(RULES_SUBJECT, name, _format_value(before), _format_value(after)) for name, before, after in settings]
    for match in matches:
        if match.old is None or match.new is None:
            rows.append((match.name, match.describe_edits(), "", ""))
        rows += [
            (match.name, name, _format_value(before), _format_value(after))
            for name, (before, after) in match.changes.items()
        ]
    edited = sorted(
        (match for match in matches if match.describe_edits()), key=lambda match: set(match.changes) == {"cost"}
    )
    descriptions = [_describe_change(*setting) for setting in settings]
    descriptions += [f"{match.name} ({match.describe_edits()})" for match in edited]
    sentence = f"Edited: {format_list(descriptions, MAX_DESCRIBED_EDIT_COUNT)}." if rows else "Nothing was edited."
    return pd.DataFrame(rows, columns=["subject", "edit", "before", "after"]), sentence
