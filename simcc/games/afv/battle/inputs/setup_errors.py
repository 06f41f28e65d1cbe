"""The error for a force that cannot be set up on its map."""

from collections import Counter

from simcc.engine.board import Terrain
from simcc.engine.errors import UserError
from simcc.games.afv.battle.map_tables.records import MapTables, SetupArea

SUBJECTS = {
    SetupArea.VEHICLE: "vehicles",
    SetupArea.INFANTRY: "infantry, guns and fortifications",
    SetupArea.OBSTACLE: "obstacles",
}


def make_capacity_error(tables: MapTables, area: SetupArea) -> UserError:
    """Name the terrain as the cause if it excludes most hexes from `area`, and otherwise the size of the map."""
    is_usable = tables.hex_terrain["in_setup_area"][: tables.hex_count, area] > 0
    message = f"The map has no room for all the {SUBJECTS[area]}"
    if 2 * is_usable.sum() >= tables.hex_count or tables.hex_count == 1:
        return UserError(f"{message}: use fewer, or a larger map.")
    excluded = Counter(tables.hexes["terrain"][: tables.hex_count][~is_usable].tolist())
    counts = ", ".join(f"{count} {Terrain(terrain).name.lower()}" for terrain, count in excluded.most_common())
    return UserError(
        f"{message}, because of its terrain: they can set up in {is_usable.sum()} of its {tables.hex_count} hexes. "
        f"The others ({counts}) are impassable, waterlogged or cut off. Add connected open ground or roads."
    )
