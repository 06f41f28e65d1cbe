"""Factories of test units, parameter grids and maps."""

import random

from pydantic import ValidationError

from simcc.engine.roster import Roster
from simcc.games.aam.abilities import MAX_AMOUNTS, Ability
from simcc.games.aam.modifiers import BUILT_IN_MODIFIERS
from simcc.games.aam.units import Unit
from simcc.study.sweep import build_grid, parse_sweep

GERMAN = "2x Panzer IV Ausf. E + StuG + Bf 110 + PaK 38 + 2x MG 34 + SS Hauptsturmfuhrer + 3x Mauser Kar 98k"
SOVIET = "T-34 + BT-7 + MiG-1 + Bofors + Commissar + 4x Mosin + Maxim + DP-27 + 3x PPSh"
COMMANDS = ("Exert Will", "Improved Accuracy", "Pinpointer", "Prepared Defense", "Tenacity", "Banzai Charge")
COMMANDS += ("Command Awareness", "Command Quick Reactions")
ABILITY_AMOUNTS = {"Close Assault": 10, "Hand to Hand": 9, "Enhanced Range": 10, "Extended Range": 12, "Inaccurate": 1}
ABILITIES = [
    f"{ability.label} {ABILITY_AMOUNTS.get(ability.label, 2)}" if ability in MAX_AMOUNTS else ability.label
    for ability in Ability
] + [name.replace(" X", " 2") for name, _ in BUILT_IN_MODIFIERS.values()]


def make_unit(name, kind="soldier", abilities=(), **stats):
    defaults = {
        "cost": 10,
        "defense": 4,
        "rear_defense": 3,
        "speed": {"soldier": 1, "vehicle": 3, "aircraft": None}[kind],
    }
    dice = {
        f"{target}_{band}": count
        for target in ("soldier", "vehicle")
        for band, count in (("short", 9), ("medium", 7), ("long", 5))
    }
    return Unit(name=name, kind=kind, abilities=tuple(abilities), **(defaults | dice | stats))


def make_random_unit(name, rng: random.Random):
    kind = rng.choice(["soldier"] * 4 + ["vehicle"] * 3 + ["aircraft"])
    abilities = rng.sample(
        [text for text in ABILITIES if not text.startswith(("Commander Ab", *COMMANDS))], rng.randint(0, 6)
    )
    if kind != "aircraft" and rng.random() < 0.3:
        abilities += ["Commander Abilities 2", *rng.sample(COMMANDS, 3)]
    stats = {
        f"{target}_{band}": rng.choice([0, 3, 6, 8, 11])
        for target in ("soldier", "vehicle")
        for band in ("short", "medium", "long")
    }
    stats |= {"cost": rng.randint(3, 30), "defense": rng.randint(2, 6), "rear_defense": rng.randint(1, 5)}
    if kind == "soldier" and rng.random() < 0.25:
        stats |= {"subtype": "Artillery", "speed": 0}
    try:
        unit = make_unit(name, kind, abilities, nation=rng.choice(["USA", "UK"]), **stats)
    except ValidationError:  # it has too many modifiers
        return make_random_unit(name, rng)
    return make_random_unit(name, rng) if unit.unmodelled_abilities else unit


def make_cells(model, units, **settings):
    roster = Roster(units)
    return build_grid(model, parse_sweep(model, settings, lambda: roster), lambda: roster)


def write_map(directory, columns, rows, first_row_terrain="."):
    lines = [f"{first_row_terrain} " * columns] + [". " * columns] * (rows - 1)
    (file := directory / f"{columns}x{rows}.toml").write_text('terrain = """\n' + "\n".join(lines) + '\n"""')
    return str(file)
