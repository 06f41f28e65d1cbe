"""The counters of CC:AFV: vehicles, anti-tank guns, hand-carried weapons and infantry."""

import re
from collections.abc import Set
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from simcc.engine.battle.kill_vp import MAX_KILL_VP
from simcc.engine.io.validation import FieldAliases, FieldError, normalize_key
from simcc.engine.nations import normalize_nation
from simcc.engine.roster import BaseUnit, Roster, read_units
from simcc.games.afv.rules import MAX_STAT
lazy from simcc.games.afv.estimates import iterate_estimated_stats

Stat = Annotated[int | None, Field(ge=0, le=MAX_STAT)]
Morale = Annotated[int | None, Field(ge=1, le=MAX_STAT)]
Kind = Literal["afv", "gun", "weapon", "civilian", "squad", "team", "leader", "machine_gun", "mortar"]

MAX_MOVEMENT_PENALTY = 9
INFANTRY_KINDS = ("squad", "team", "leader")
CARRIED_KINDS = ("weapon", "machine_gun", "mortar")
BOXED_STATS = {"firepower": ("firepower", "fp"), "range": ("range", "rng"), "movement": ("movement", "move", "mp")}
KIND_ALIASES = {
    "afv": ("tank", "vehicle", "tankdestroyer", "assaultgun", "armouredcar", "armoredcar", "halftrack"),
    "gun": ("atg", "atgun", "antitankgun"),
    "weapon": ("atw", "atweapon", "antitankweapon"),
    "civilian": ("civilianvehicle",),
    "machine_gun": ("mg", "lmg", "mmg", "hmg"),
}


class Unit(BaseUnit):
    kind: Annotated[Kind, FieldAliases("type, unit type, class, category")] = "afv"
    morale: Annotated[Morale, FieldAliases("mor, mrl, armour, armor")] = None
    broken_morale: Annotated[Morale, FieldAliases("morale broken, broken mor, broken")] = None
    side_morale: Annotated[Morale, FieldAliases("morale side, side armour, side armor, flank morale")] = None
    rear_morale: Annotated[Morale, FieldAliases("morale rear, rear armour, rear armor")] = None
    firepower: Annotated[Stat, FieldAliases("FP, gun, main gun, gun FP, main gun FP, gun firepower")] = None
    range: Annotated[Stat, FieldAliases("rng, rg, gun range, main gun range")] = None
    movement: Annotated[
        int | None,
        Field(ge=-MAX_MOVEMENT_PENALTY, le=MAX_STAT),
        FieldAliases("move, mov, mv, MP, movement points, speed"),
    ] = None
    bog: Annotated[Stat, FieldAliases("bog number, bog no")] = None
    cover: Annotated[Stat, FieldAliases("cov, cover value")] = None
    turret: Annotated[bool, FieldAliases("turreted, has turret")] = True
    mg_firepower: Annotated[
        Stat, FieldAliases("MG, MG FP, FP MG, firepower MG, machine gun, machine gun firepower")
    ] = None
    mg_range: Annotated[Stat, FieldAliases("MG rng, range MG, machine gun range")] = None
    min_range: Annotated[Stat, FieldAliases("minimum range, min rng")] = None
    command: Annotated[int | None, Field(ge=0, le=9), FieldAliases("cmd, command radius")] = None
    boxed: Annotated[str | None, FieldAliases("boxed stats")] = None  # keys of BOXED_STATS, joined by semicolons
    broken_firepower: Annotated[Stat, FieldAliases("broken FP, firepower broken, FP broken")] = None
    broken_range: Annotated[Stat, FieldAliases("broken rng, range broken")] = None
    broken_movement: Annotated[Stat, FieldAliases("broken move, movement broken, move broken")] = None
    unarmoured: Annotated[bool, FieldAliases("unarmored, soft, soft skin")] = False  # M: any weapon may attack it
    carrier: Annotated[bool, FieldAliases("transport, APC, personnel carrier")] = False  # G.2, G.5
    enclosed: Annotated[bool, FieldAliases("no riders")] = False  # G.2: an armoured car that takes no riders
    amphibious: Annotated[bool, FieldAliases("amphib")] = False  # F.5
    water_only: Annotated[bool, FieldAliases("boat")] = False  # G.3
    hedgerow_cutter: Annotated[bool, FieldAliases("rhino, hedge cutter")] = False  # F.4
    one_use: Annotated[bool, FieldAliases("single use, one shot, disposable")] = False  # K
    placed: Annotated[bool, FieldAliases("placed by hand, no targeting")] = False  # makes no targeting roll
    # "VP" alone is no alias, since it could mean either.
    starting_vp: Annotated[Stat, FieldAliases("start VP, VP start, VP at start, initial VP")] = None
    kill_vp: Annotated[
        int | None, Field(ge=0, le=MAX_KILL_VP), FieldAliases("VP kill, VP for kill, elimination VP, VP if eliminated")
    ] = None

    @property
    def is_vehicle(self) -> bool:
        return self.kind in ("afv", "civilian")

    @property
    def is_infantry(self) -> bool:
        return self.kind in INFANTRY_KINDS

    @property
    def infantry_vp(self) -> int:
        """The base game's elimination VP for a squad, team or leader."""
        return 2 if self.kind == "squad" else 1 + (self.command or 0)

    def is_boxed(self, stat: str) -> bool:
        return stat in (self.boxed or "")

    @field_validator("boxed", mode="before")
    @classmethod
    def _parse_boxed_stats(cls, boxed: Any) -> str | None:
        words = set(re.findall(r"\w+", str(boxed or "").casefold()))
        if unknown := words.difference(*BOXED_STATS.values()):
            raise ValueError(f"expected any of firepower, range and movement, not {min(unknown)!r}")
        return "; ".join(stat for stat, spellings in BOXED_STATS.items() if words.intersection(spellings)) or None

    @field_validator("kind", mode="before")
    @classmethod
    def _resolve_kind_alias(cls, kind: Any) -> Any:
        if normalize_key(str(kind)) in ("soldier", "aircraft"):
            raise ValueError(f"CC:AFV has no {kind} counters (for Axis & Allies Miniatures, add --game aam)")
        return next((name for name, aliases in KIND_ALIASES.items() if normalize_key(str(kind)) in aliases), kind)

    @field_validator("nation")
    @classmethod
    def _normalize_nation(cls, nation: str | None) -> str | None:
        return nation and normalize_nation(nation)

    @field_validator("firepower", "mg_firepower")
    @classmethod
    def _convert_zero_to_none(cls, firepower: int | None) -> int | None:
        return firepower or None

    def check_stats(self) -> None:
        if self.is_vehicle and self.morale is None:
            raise FieldError("morale", "a vehicle needs a morale (for a gun or a hand weapon, say so under kind)")
        if self.is_infantry and self.morale is None:
            raise FieldError("morale", f"a {self.kind} needs a morale")
        if (self.is_vehicle or self.is_infantry) and (self.movement or 0) < 0:
            raise FieldError("movement", f"only a weapon may have a negative movement, such as {self.movement}")
        for stat in ("side_morale", "rear_morale"):
            if getattr(self, stat) and not self.is_vehicle:
                raise FieldError(stat, f"only a vehicle has a facing, but the kind is {self.kind}")
        if self.command and self.kind != "leader":
            raise FieldError("command", f"only a leader has a command, but the kind is {self.kind}")
        if self.min_range and self.range and self.min_range > self.range:
            raise FieldError("min_range", f"{self.min_range} is more than the range of {self.range}")
        if (self.min_range or 0) > 1 and (self.is_infantry or self.kind == "machine_gun"):
            raise FieldError("min_range", f"only ordnance may have a min_range above 1, but the kind is {self.kind}")
        if not self.is_vehicle and self.firepower is None:
            raise FieldError("firepower", f"a {self.kind} needs a firepower")
        if self.kind == "civilian" and (self.firepower or self.mg_firepower):
            raise FieldError("firepower" if self.firepower else "mg_firepower", "a civilian vehicle has no weapons")
        if self.firepower and self.range is None:
            raise FieldError("range", "a unit with a firepower needs a range")
        if self.mg_firepower and self.mg_range is None:
            raise FieldError("mg_range", "a machine gun needs a range")
        if self.kind != "afv":
            self.__dict__["turret"] = False

    def compute_rule_cost(self) -> int:
        """Return half a vehicle's morale, or half a gun's or weapon's firepower, rounded down. Ruling: at least 1.

        The formula does not cover infantry, which costs its elimination VP, nor its machine guns and mortars.
        """
        if self.is_infantry or self.kind in ("machine_gun", "mortar"):
            return self.infantry_vp
        return max(1, ((self.morale if self.is_vehicle else self.firepower) or 0) // 2)


def load_roster(path: Path | str | None = None) -> Roster[Unit]:
    """Return the roster in the file `path`, or the built-in estimates if it is None."""
    if path is None:
        return _load_built_in_roster()
    table = read_units(path, Unit, _check_columns)
    notes = list(table.notes)
    has_turret_column = {
        "turret" in fields for unit, fields in zip(table.rows, table.row_fields, strict=True) if unit.kind == "afv"
    }
    if False in has_turret_column:
        scope = " on some sheets, so every AFV there" if True in has_turret_column else ", so every AFV"
        notes.append(f"{Path(path).name}: There is no turret column{scope} is taken to have a turret.")
    if any(unit.kill_vp and unit.kind in (*CARRIED_KINDS, "civilian") for unit in table.rows):
        notes.append(f"{Path(path).name}: kill_vp has no effect on a hand weapon or a civilian vehicle.")
    return Roster(table.rows, notes)


def _check_columns(fields: Set[str]) -> str | None:
    """Return why a file with columns for `fields` is not a CC:AFV roster, or None."""
    if not fields & {"morale", "firepower"}:
        cause = "no column for morale or firepower"
    elif "range" in fields and not fields & {"firepower", "mg_firepower"}:
        cause = "a column for range but none for firepower, so no unit can fire"
    else:
        return None
    return (
        f"{cause}. The sheet does not fit CC:AFV, and may be for another game "
        "(for Axis & Allies Miniatures, add --game aam)."
    )


@cache
def _load_built_in_roster() -> Roster[Unit]:
    return Roster((Unit(**stats) for stats in iterate_estimated_stats()), nicknames={"tiger": "Tiger I"})
