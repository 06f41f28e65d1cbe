"""The units of Axis & Allies Miniatures, as a roster lists them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets import SkippedRow
from simcc.engine.io.validation import FieldAliases, FieldError
from simcc.engine.name_index import normalize_name
from simcc.engine.roster import BaseUnit, Label, Roster, read_units
from simcc.games.aam.abilities import MAX_DEFENSE, MAX_DICE, MAX_SPEED, Ability, get_ability_key, parse_ability
from simcc.games.aam.attack_types import SECOND_ATTACKS, SPECIAL_ATTACKS
from simcc.games.aam.cards import VEHICLE_MODES
from simcc.games.aam.modifiers import MAX_MODIFIERS, Modifier, parse_modifiers

Dice = Annotated[int, Field(ge=0, le=MAX_DICE)]
HEAVY_WEAPON = re.compile(r"mortar|machine.?gun team|\bMG\b", re.IGNORECASE)
KIND_AND_SUBTYPE = re.compile(r"(soldier|vehicle|aircraft|obstacle)\b[\W_]*(.*?)\)?", re.IGNORECASE)
FRONT_AND_REAR = re.compile(r"(\d{1,3}) ?/ ?(\d{1,3})")
# A card holds one ability of each group: the first that the group lists.
EXCLUSIVE_ABILITIES = (SECOND_ATTACKS, SPECIAL_ATTACKS, VEHICLE_MODES)
TARGET_ALIASES = {
    "soldier": ("soldier", "soldiers", "vs soldiers", "sol", "per", "personnel", "inf", "infantry", "AI", "AP"),
    "vehicle": ("vehicle", "vehicles", "vs vehicles", "veh", "AV", "AT"),
}
BAND_ALIASES = {"short": ("short", "S", "0-1"), "medium": ("medium", "med", "M", "2-4"), "long": ("long", "L", "5-8")}


def _make_dice_aliases(target: str, band: str) -> FieldAliases:
    """Return the titles that published lists give to a column of attack dice, such as `Veh S`."""
    return FieldAliases(",".join(map(" ".join, product(TARGET_ALIASES[target], BAND_ALIASES[band]))))


class Unit(BaseUnit):
    kind: Annotated[Literal["soldier", "vehicle", "aircraft"], FieldAliases("type, unit type")]
    subtype: Annotated[Label | None, FieldAliases("class, role")] = None
    defense: Annotated[
        int, Field(ge=1, le=MAX_DEFENSE), FieldAliases("defence, def, front defense, front defence, front")
    ]
    rear_defense: Annotated[int | None, Field(ge=1, le=MAX_DEFENSE), FieldAliases("rear defence, rear def, rear")] = (
        None
    )
    speed: Annotated[int | None, Field(ge=0, le=MAX_SPEED), FieldAliases("move, movement, spd")] = None
    soldier_short: Annotated[Dice, _make_dice_aliases("soldier", "short")] = 0
    soldier_medium: Annotated[Dice, _make_dice_aliases("soldier", "medium")] = 0
    soldier_long: Annotated[Dice, _make_dice_aliases("soldier", "long")] = 0
    vehicle_short: Annotated[Dice, _make_dice_aliases("vehicle", "short")] = 0
    vehicle_medium: Annotated[Dice, _make_dice_aliases("vehicle", "medium")] = 0
    vehicle_long: Annotated[Dice, _make_dice_aliases("vehicle", "long")] = 0
    abilities: Annotated[tuple[Label, ...], Field(max_length=50), FieldAliases("special abilities, specials")] = ()
    equipment: Annotated[bool, FieldAliases("heavy equipment")] = False  # forces `is_equipment`

    @model_validator(mode="before")
    @classmethod
    def _split_card_notation(cls, values: Any) -> Any:
        """Expand what cards and published lists print in one cell: `Vehicle Tank`, defense `5/3` and speed `A`."""
        values = dict(values)
        if kind_match := KIND_AND_SUBTYPE.fullmatch(str(values.get("kind"))):
            values["kind"], subtype = kind_match[1].casefold(), kind_match[2]
            if subtype.casefold() not in (listed_subtype := values.get("subtype") or "").casefold():
                values["subtype"] = f"{subtype} {listed_subtype}"
        if values.get("kind") == "obstacle":
            raise SkippedRow(f"{values.get('name', 'it')} is an obstacle, not a unit (see obstacle_cost).")
        if defense_match := FRONT_AND_REAR.fullmatch(str(values.get("defense"))):
            values["defense"], rear_defense = map(int, defense_match.groups())
            if values.setdefault("rear_defense", rear_defense) != rear_defense:
                raise FieldError("rear_defense", f"{values['rear_defense']} disagrees with defense {defense_match[0]}")
        if values.get("kind") == "aircraft" and values.get("speed") in ("A", "a"):
            del values["speed"]
        return values

    @field_validator("abilities", mode="before")
    @classmethod
    def _split_abilities(cls, abilities: Any) -> Any:
        if isinstance(abilities, str):
            return tuple(part.strip() for part in re.split(r"[;,|\n]", abilities) if part.strip())
        return abilities

    @field_validator("abilities")
    @classmethod
    def _check_ability_amounts(cls, abilities: tuple[str, ...]) -> tuple[str, ...]:
        for text in abilities:
            parse_ability(text)
        if (count := len(list_modifiers(abilities))) > MAX_MODIFIERS:
            raise ValueError(f"these abilities have {count} modifiers: the limit for one unit is {MAX_MODIFIERS}")
        return abilities

    def check_stats(self) -> None:
        if self.speed is None and self.kind != "aircraft":
            raise FieldError("speed", f"a {self.kind} needs a speed (0 if it cannot move)")

    @property
    def ability_amounts(self) -> dict[Ability, int]:
        """The abilities that are code, and that take effect on this unit."""
        amounts = dict(filter(None, map(parse_ability, self.abilities)))
        for group in EXCLUSIVE_ABILITIES:
            kept_count = int(group is not VEHICLE_MODES or self.kind == "vehicle")
            for ability in [ability for ability in group if ability in amounts][kept_count:]:
                del amounts[ability]
        return amounts

    @property
    def modifiers(self) -> list[Modifier]:
        return list_modifiers(self.abilities)

    @property
    def unmodelled_abilities(self) -> list[str]:
        modelled = self.ability_amounts
        return [
            text
            for text in self.abilities
            if not parse_modifiers(text) and (parse_ability(text) or (None,))[0] not in modelled
        ]

    def has_subtype(self, name: str) -> bool:
        return name in (self.subtype or "").casefold()

    @property
    def is_artillery(self) -> bool:
        return self.kind == "soldier" and self.has_subtype("artillery")

    @property
    def is_spotter(self) -> bool:
        return self.has_subtype("spotter") or "spotter" in map(get_ability_key, self.abilities)

    @property
    def is_commander(self) -> bool:
        return Ability.COMMANDER_ABILITIES in self.ability_amounts

    @property
    def is_armed(self) -> bool:
        return any(self.get_dice("soldier") + self.get_dice("vehicle"))

    @property
    def is_equipment(self) -> bool:
        """Whether it can be spoils of war: a vehicle, a gun, a mortar or a machine gun."""
        if self.equipment or self.kind != "soldier":
            return self.equipment or self.kind == "vehicle"
        return self.is_artillery or Ability.DOUBLE_SHOT in self.ability_amounts or bool(HEAVY_WEAPON.search(self.name))

    def get_dice(self, target: str) -> list[int]:
        return [getattr(self, f"{target}_{band}") for band in BAND_ALIASES]


def list_modifiers(abilities: Iterable[str]) -> list[Modifier]:
    return list(dict.fromkeys(modifier for text in abilities for modifier in parse_modifiers(text)))


def expand_definitions(units: Sequence[Unit], file_name: str) -> list[Unit]:
    """Replace each ability that a unit only names by the definitions, `NAME = …`, in the first unit that has any."""
    definitions: dict[str, list[str]] = {}
    for unit in reversed(units):
        texts = [text for text in unit.abilities if "=" in text]
        keys = [get_ability_key(text.partition("=")[0]) for text in texts]
        definitions |= {key: [text for text, other in zip(texts, keys, strict=True) if other == key] for key in keys}
    expanded_units = []
    for unit in units:
        abilities = tuple(part for text in unit.abilities for part in definitions.get(get_ability_key(text), [text]))
        if (count := len(list_modifiers(abilities))) > MAX_MODIFIERS:
            raise UserError(f"{file_name}: {unit.name} has {count} modifiers: the limit is {MAX_MODIFIERS}.")
        expanded_units.append(unit.model_copy(update={"abilities": abilities}))
    return expanded_units


def list_unmodelled_notes(units: Iterable[Unit]) -> tuple[str, ...]:
    """Return a note that lists the unmodelled abilities of `units`, if they have any."""
    entries = sorted(
        {f"{unit.name} ({', '.join(unit.unmodelled_abilities)})" for unit in set(units) if unit.unmodelled_abilities}
    )
    return (f"Abilities that are not modelled, and have no effect: {'; '.join(entries)}.",) if entries else ()


def load_roster(path: Path | str | None = None) -> Roster[Unit]:
    """Return the roster in the file `path`, or the built-in units if it is None."""
    if path is None:
        return _load_built_in_roster()
    # Published lists hold different cards whose names differ only in spacing, so spacing is significant here.
    table = read_units(path, Unit, name_key=str.casefold)
    notes, units, name_counts = list(table.notes), [], Counter[str]()
    for unit in expand_definitions(table.rows, Path(path).name):
        name_counts[key := normalize_name(unit.name)] += 1
        if name_counts[key] > 1:
            new_name = f"{unit.name} ({name_counts[key]})"
            notes.append(f"{Path(path).name}: {unit.name} is spelled like another unit, and is called {new_name}.")
            unit = unit.model_copy(update={"name": new_name})
        units.append(unit)
    columns = [f"{target}_{band}" for target in TARGET_ALIASES for band in BAND_ALIASES]
    if missing_columns := ", ".join(column for column in columns if column not in set().union(*table.row_fields)):
        notes.append(f"{Path(path).name}: There is no column for {missing_columns}, so those attacks have no dice.")
    return Roster(units, notes)


@cache
def _load_built_in_roster() -> Roster[Unit]:
    units = read_units(Path(__file__).parent / "data" / "units.csv", Unit).rows
    return Roster(units, nicknames={"mauser": "Mauser Kar 98k"})
