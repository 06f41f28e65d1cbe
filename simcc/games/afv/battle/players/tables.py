"""The tables that a player derives from its weights and the map, outside the kernel."""

from functools import lru_cache
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.games.afv.battle.map_tables.builder import get_map_tables
from simcc.games.afv.battle.map_tables.records import AIMED, ROLL_COUNT
from simcc.games.afv.battle.map_tables.rule_tables import BUILT_IN_RULES
from simcc.games.afv.battle.map_tables.terrain import BOGGY
from simcc.games.afv.battle.players.deployment_ranking import rank_setup_hexes
from simcc.games.afv.battle.players.odds import build_loss_table
from simcc.games.afv.battle.state.player import WEIGHTS, Player

TABLE_WEIGHT_NAMES = [
    name
    for name in WEIGHTS.dtype.names or ()
    if name.startswith(("setup_", "terrain_")) or name in ("break_share", "tie_share")
]
_select_table_weights = itemgetter(*map((WEIGHTS.dtype.names or ()).index, TABLE_WEIGHT_NAMES))


def get_table_key(weights: Any) -> tuple[float, ...]:
    """The values of those weights on which the tables depend."""
    return _select_table_weights(weights.item())


def load_player_tables(
    player: Player, map_bytes: bytes, weights: Any, rule_bytes: bytes = BUILT_IN_RULES
) -> NDArray[Any]:
    """Fill the tables in `player` for an `ENCODED_MAP`, and return its array of one `SETUP_RANKING`."""
    utility, exposure, ranking = _build_terrain_tables(map_bytes, rule_bytes, get_table_key(weights))
    player["utility"][:, : utility.shape[1]], player["exposure"][:, : utility.shape[1]] = utility, exposure
    player["loss_table"][:] = build_loss_table(float(weights["break_share"]), float(weights["tie_share"]), rule_bytes)
    return ranking


@lru_cache(maxsize=96)
def _build_terrain_tables(
    map_bytes: bytes, rule_bytes: bytes, key: tuple[float, ...]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    weights = SimpleNamespace(**dict(zip(TABLE_WEIGHT_NAMES, key, strict=True)))
    tables = get_map_tables(map_bytes, rule_bytes)[0]
    size = tables.hex_count
    terrain, is_boggy = tables.hex_terrain[:size], np.isin(tables.hexes["terrain"][:size], BOGGY)
    view = tables.hex_pairs["chance"][:size, AIMED, :size].mean(axis=1) / ROLL_COUNT  # the mean chance to hit
    utility = (
        weights.terrain_view * view - weights.terrain_bog_penalty * is_boggy,
        weights.terrain_cover * terrain["cover"] - weights.terrain_wading_penalty * terrain["waded"],
    )
    exposure = np.ones(size), weights.terrain_exposure ** terrain["cover"]
    return np.array(utility), np.array(exposure), rank_setup_hexes(tables, view, weights)
