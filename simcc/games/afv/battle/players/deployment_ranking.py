"""The hexes in which a player would set up, best first, by edge, depth and purpose."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import MAX_HEXES
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.map_tables.records import EDGES, MAX_DEPTH, MapTables, SetupArea
from simcc.games.afv.battle.rules.queries.setup import UNUSABLE

Ranking = Any
FOR_VEHICLE, FOR_INFANTRY, FOR_GUN, FOR_BOAT, FOR_CIVILIAN, FOR_OBSTACLE, FOR_COVER = range(7)
PURPOSE_AREAS = [
    SetupArea.VEHICLE,
    SetupArea.INFANTRY,
    SetupArea.INFANTRY,
    SetupArea.BOAT,
    SetupArea.ROAD,
    SetupArea.OBSTACLE,
    SetupArea.VEHICLE,
]
GOLDEN_RATIO_FRACTION = 0.618
_SHAPE = (len(EDGES), MAX_DEPTH + 1, len(PURPOSE_AREAS))
SETUP_RANKING = make_record_dtype(
    ("inside_counts", np.int64, _SHAPE),  # of the hexes within the depth, which come first
    ("total_counts", np.int64, _SHAPE),
    ("hexes", np.int16, (*_SHAPE, MAX_HEXES)),
)


def rank_setup_hexes(tables: MapTables, view: NDArray[Any], weights: Any) -> NDArray[Any]:
    """An array of one `SETUP_RANKING`. `view` is each hex's mean chance to hit any other."""
    size = tables.hex_count
    terrain = tables.hex_terrain[:size]
    road, cover = terrain["road"] > 0, terrain["cover"]
    objectives = tables.landmarks[: tables.objective_count].tolist() or [size // 2]
    distance = tables.hex_pairs["distance"][:size, objectives].min(axis=1)
    view = view / max(view.max(), 0.01)
    # A low-discrepancy sequence breaks ties, since the hex order would crowd one flank.
    scatter = np.arange(size) * GOLDEN_RATIO_FRACTION % 1
    utility = weights.setup_scatter * scatter + np.array(
        [
            weights.setup_vehicle_view * view
            + weights.setup_vehicle_road * road
            - weights.setup_vehicle_objective * distance,
            weights.setup_infantry_view * view
            + weights.setup_infantry_cover * cover
            - weights.setup_infantry_objective * distance,
            weights.setup_gun_view * view + weights.setup_gun_cover * cover,
            -weights.setup_boat_objective * distance,
            np.zeros(size),
            weights.setup_obstacle_road * road - weights.setup_obstacle_objective * distance,
            -weights.setup_cover_concealment * view,
        ]
    )
    forward = [
        weights.setup_vehicle_forward,
        weights.setup_infantry_forward,
        weights.setup_gun_forward,
        weights.setup_boat_forward,
        weights.setup_civilian_forward,
        weights.setup_obstacle_forward,
        weights.setup_cover_forward,
    ]
    from_edge = terrain["from_edge"].T.astype(np.int64)[:, None, None, :]
    overflow = np.maximum(from_edge + 1 - np.arange(MAX_DEPTH + 1)[:, None, None], 0)
    overflow = overflow * (np.arange(len(forward)) != FOR_CIVILIAN)[:, None]  # E: any road will do
    overflow = np.where(terrain["in_setup_area"].T[PURPOSE_AREAS], overflow, UNUSABLE)
    cost = np.broadcast_to(-utility - np.array(forward)[:, None] * from_edge, overflow.shape)
    records = np.zeros(1, SETUP_RANKING)
    records["inside_counts"], records["total_counts"] = (overflow == 0).sum(axis=-1), (overflow < UNUSABLE).sum(axis=-1)
    records["hexes"][..., :size] = np.lexsort((cost, overflow))
    return records
