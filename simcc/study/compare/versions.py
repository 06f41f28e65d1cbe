"""A version of a game: a roster and settings, as the user gives it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.house_rules.declaration import HouseRules
from simcc.engine.house_rules.parameter import HOUSE_RULES
from simcc.engine.parameters import normalize_identifier
from simcc.engine.roster import Roster
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.request import Units, build_variants
from simcc.study.sweep import make_roster_loader, parse_sweep

DEFAULT_VERSION, UNITS_KEY = "default", "units"
PART_SEPARATOR = ";"

type VersionSource = Units | HouseRules | Mapping[str, Any]


@dataclass(frozen=True)
class Version:
    """`units` and `settings` replace those that both versions share."""

    units: Units = None
    settings: Mapping[str, Any] = field(default_factory=dict)


def parse_version(source: VersionSource | Version) -> Version:
    """Accept a roster, house rules, a mapping of settings, or text that joins files and `NAME=VALUE` with `;`."""
    if isinstance(source, Version):
        return source
    if source is None or isinstance(source, Roster):
        return Version(source)
    if isinstance(source, HouseRules):
        return Version(None, {HOUSE_RULES: source})
    pairs = source.items() if isinstance(source, Mapping) else _parse_parts(os.fspath(source))
    settings: dict[str, Any] = {}
    for name, value in pairs:
        if (key := name if "." in name else normalize_identifier(name)) in settings:
            raise UserError(f"{key} is given twice in the version {source!r}.")
        settings[key] = value
    return Version(settings.pop(UNITS_KEY, None), settings)


def _parse_parts(text: str) -> list[tuple[str, str]]:
    pairs = []
    for part in [text] if os.path.isfile(text) else map(str.strip, text.split(PART_SEPARATOR)):  # noqa: PTH113
        name, separator, value = part.partition("=")
        if separator and not os.path.isfile(part):  # noqa: PTH113 (text may be too long for a path)
            pairs.append((name.strip(), value.strip()))
        elif part and part.casefold() != DEFAULT_VERSION:
            pairs.append((HOUSE_RULES if Path(part).suffix.casefold() == ".py" else UNITS_KEY, part))
    return pairs


def build_runner(
    model: BattleModel, version: Version, shared: Version, sampler: Sampler, year: int | None
) -> MatchupRunner:
    """Return the runner of one version. The runners of all versions share their random numbers."""
    units = shared.units if version.units is None else version.units
    roster = units if isinstance(units, Roster) else make_roster_loader(model, units)()
    axes = parse_sweep(model, shared.settings, lambda: roster) | parse_sweep(model, version.settings, lambda: roster)
    for name, values in axes.items():
        if len(values) > 1:
            raise UserError(
                f"{name} has {len(values)} values, but a version has one. To compare several with a baseline, use "
                "[[what_if]] with [compare] in an experiment file."
            )
    [(_, runner)] = build_variants(model, roster, axes, sampler, year)
    return runner
