"""The terrain chart: the movement cost, cover and hindrance of each hex and hexside."""

from simcc.engine.board import BLOCKED, Board, Hexside, SightRules, Terrain

MOBILITY_COUNT = 6
FOOT, TRACKED, CUTTER, AMPHIBIOUS, AMPHIBIOUS_CUTTER, BOAT = range(MOBILITY_COUNT)
BARRED = 0  # the cost of an impassable step
WATER_COST, HEDGEROW_COST = 3, 4  # F.5, F.4
ROAD_COST, ROAD_COVER, ROAD_BONUS = 1, -1, 1
MOVE_COST: dict[int, int] = {
    **dict.fromkeys((Terrain.OPEN, Terrain.FIELD, Terrain.ORCHARD), 1),
    **dict.fromkeys((Terrain.BRUSH, Terrain.WOODS, Terrain.BUILDING, Terrain.GULLY), 2),
    **dict.fromkeys((Terrain.STREAM, Terrain.MARSH), 3),
}
COVER = {
    **dict.fromkeys((Terrain.ORCHARD, Terrain.BRUSH, Terrain.GULLY), 1),
    Terrain.WOODS: 2,
    Terrain.BUILDING: 3,
    Terrain.STREAM: -1,
}
HEXSIDE_COVER = {Hexside.HEDGE: 1, Hexside.WALL: 2}
SIGHT = SightRules(
    {
        Terrain.FIELD: 1,
        Terrain.MARSH: 1,
        Terrain.ORCHARD: 2,
        Terrain.BRUSH: 3,
        **dict.fromkeys((Terrain.WOODS, Terrain.BUILDING), BLOCKED),
    },
    {Hexside.FENCE: 1, Hexside.HEDGE: BLOCKED, Hexside.WALL: BLOCKED},
    sunken=(Terrain.GULLY,),
)
BOGGY = (Terrain.GULLY, Terrain.STREAM, Terrain.MARSH)  # F.3
WADED = (Terrain.STREAM, Terrain.MARSH)  # no weapon fires from these
WATERS = (Terrain.STREAM, Terrain.WATER)


def compute_entry_cost(board: Board, mobility: int, hex: int, direction: int, next_hex: int, hexside: int) -> int:
    """F, F.1, F.4, F.5: the movement points to go from `hex` to its neighbour `next_hex`, or `BARRED`."""
    terrain, climb = int(board.terrain[next_hex]), int(board.level[next_hex]) - int(board.level[hex])
    if mobility == BOAT:
        return WATER_COST if terrain == Terrain.WATER else BARRED
    if hexside == Hexside.CLIFF or (mobility != FOOT and abs(climb) > 1):
        return BARRED
    factor = 1 if mobility == FOOT else 2
    if board.roads[hex, direction]:
        return ROAD_COST + factor * max(climb, 0)
    crossing = factor * (max(climb, 0) + (hexside != Hexside.NONE))
    if mobility == FOOT:
        return BARRED if terrain == Terrain.WATER else MOVE_COST[terrain] + crossing
    if hexside == Hexside.HEDGE:
        if mobility not in (CUTTER, AMPHIBIOUS_CUTTER):
            return BARRED
        crossing += HEDGEROW_COST - factor
    if terrain in WATERS:
        return WATER_COST + crossing if mobility in (AMPHIBIOUS, AMPHIBIOUS_CUTTER) else BARRED
    if terrain in (Terrain.WOODS, Terrain.BUILDING) and not board.roads[next_hex].any():
        return BARRED
    return factor * MOVE_COST[terrain] + crossing


def is_bog_risk(board: Board, hex: int, direction: int, next_hex: int) -> bool:
    """F.3, for the printed map. A road avoids both a wall and boggy terrain."""
    return not board.roads[hex, direction] and (
        int(board.terrain[next_hex]) in BOGGY or int(board.sides[hex, direction]) == Hexside.WALL
    )
