"""Estimated counters, since the printed ones are not available: one formula over approximate real figures.

`data/equipment.csv` holds the figures: effective armour, penetration at 500 m, road speed, ground pressure and weight.
"""

import csv
import math
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

# Assumed: morale 10 for an M4 Sherman and 13 for a Tiger I. Armour is the geometric mean of front and side.
SHERMAN_MORALE, SHERMAN_ARMOUR = 10, math.sqrt(75 * 38)
TIGER_MORALE, TIGER_ARMOUR = 13, math.sqrt(100 * 80)
THICKNESS_EXPONENT = math.log(TIGER_MORALE / SHERMAN_MORALE) / math.log(TIGER_ARMOUR / SHERMAN_ARMOUR)
MIN_ESTIMATE, MAX_ESTIMATE = 3, 16

# Published in the base game: a 75 mm gun, a satchel charge, a Molotov cocktail and the light machine guns.
GUN_CALIBRE, GUN_FIREPOWER, GUN_RANGE = 75, 10, 16
SATCHEL_FIREPOWER, MOLOTOV_FIREPOWER = 12, 6
LIGHT_MG = {"German": (4, 8), "Russian": (3, 6), "British": (3, 7)}  # other nations use the British values

# The Sherman's gun is equated with the 75 mm gun, and the Panzerfaust with the satchel charge.
SHERMAN_PENETRATION, PANZERFAUST_PENETRATION = 70, 200
SHERMAN_MOVEMENT, SHERMAN_SPEED = 8, 40
SHERMAN_BOG, SHERMAN_PRESSURE, MAX_BOG = 4, 0.96, 7
COVER_TONNES = (5, 20, 40)  # cover is 1, and one more from each of these weights
HEX_METRES = 30


def scale_thickness_to_stat(millimetres: float, reference_millimetres: float, reference_stat: int) -> int:
    """Map armour or penetration to a stat. Both use one power law, so their ratio holds at any thickness."""
    stat = round(reference_stat * math.pow(millimetres / reference_millimetres, THICKNESS_EXPONENT))
    return min(MAX_ESTIMATE, max(MIN_ESTIMATE, stat))


def iterate_estimated_stats() -> Iterator[dict[str, Any]]:
    """Yield the fields of each built-in unit."""
    table = files(__package__).joinpath("data/equipment.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(table.splitlines()):
        stats: dict[str, Any] = {name: row.pop(name) or None for name in ("name", "nation", "year", "kind")}
        stats |= {"estimated": True, "turret": False} | dict.fromkeys(row.pop("traits").split(), True)
        figures = {name: float(text or 0) for name, text in row.items()}
        if stats.pop("mg", False):
            stats["mg_firepower"], stats["mg_range"] = LIGHT_MG.get(stats["nation"], LIGHT_MG["British"])
        if stats["kind"] == "weapon":
            stats |= _estimate_hand_weapon_stats(figures)
        if figures["calibre_mm"]:
            stats |= _estimate_gun_stats(figures)
        if figures["tonnes"]:
            stats |= _estimate_vehicle_stats(figures)
        yield stats


def _estimate_vehicle_stats(figures: Mapping[str, float]) -> dict[str, int | None]:
    armour = math.sqrt(figures["front_mm"] * figures["side_mm"])
    return {
        "morale": scale_thickness_to_stat(armour, SHERMAN_ARMOUR, SHERMAN_MORALE),
        "movement": round(SHERMAN_MOVEMENT * math.sqrt(figures["speed_kmh"] / SHERMAN_SPEED)),
        "bog": min(MAX_BOG, round(SHERMAN_BOG * figures["pressure_kg_cm2"] / SHERMAN_PRESSURE)) or None,
        "cover": 1 + sum(figures["tonnes"] >= tonnes for tonnes in COVER_TONNES),
    }


def _estimate_gun_stats(figures: Mapping[str, float]) -> dict[str, int]:
    firepower = scale_thickness_to_stat(figures["penetration_mm"], SHERMAN_PENETRATION, GUN_FIREPOWER)
    if figures["calibre_mm"] >= GUN_CALIBRE:  # the base game rates even short howitzers of this size at 10
        firepower = max(firepower, GUN_FIREPOWER)
    return {"firepower": firepower, "range": GUN_RANGE + firepower - GUN_FIREPOWER}


def _estimate_hand_weapon_stats(figures: Mapping[str, float]) -> dict[str, int]:
    firepower = scale_thickness_to_stat(figures["penetration_mm"], PANZERFAUST_PENETRATION, SATCHEL_FIREPOWER)
    return {"firepower": max(firepower, MOLOTOV_FIREPOWER), "range": max(1, round(figures["reach_m"] / HEX_METRES))}
