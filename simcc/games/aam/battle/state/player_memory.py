"""A player's private record: its configuration, its memory and its scratch space. The rules never read it."""

from pathlib import Path

import numpy as np

from simcc.engine.battle.weights import WeightSet
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.aam.abilities import MAX_DEFENSE
from simcc.games.aam.battle.map_tables import MAX_HEXES, MAX_OBSTACLES, MAX_UNITS
from simcc.games.aam.battle.state.game import ARMORED, BRITTLE
from simcc.games.aam.cards import NO_SIGHT
from simcc.games.aam.rules import MAX_HITS, TERRAINS
from simcc.games.aam.shots import MAX_ATTACK_DICE

BATTLE_WEIGHTS = WeightSet.from_file(Path(__file__).parents[2] / "data" / "battle_weights.toml")
HEURISTIC_PLAYER, RANDOM_PLAYER = range(2)  # values of the weight `player_type`
DEFENSE_PROFILE_COUNT = 2 * (ARMORED + 1) * (MAX_DEFENSE + 1)
MAX_CANDIDATES = MAX_HEXES + 1  # a branch-free listing writes one entry past its count

# For one map and edge, best first.
DEPLOYMENT_RANKING = make_record_dtype(
    ("unit_hexes", np.int16, (4, MAX_UNITS)),  # by deployment role
    ("obstacle_hexes", np.int16, (2, MAX_OBSTACLES)),  # for the enemy to cross, and for pillboxes
)
PLAYER_MEMORY = make_record_dtype(
    ("weights", BATTLE_WEIGHTS.dtype),
    ("policy_rng", np.uint32, STREAM_WORDS),
    ("retreat_ratio", np.float64),  # it retreats below this fraction of the enemy's strength
    ("withdrawal_turns_left", np.int64),
    ("ranking", DEPLOYMENT_RANKING),
    # Tables derived from the weights and the rule tables.
    ("rules_checksum", np.int64),  # of the rule tables, or 0 if these tables are out of date
    ("value_factor", np.float64, 2),  # by `damaged`
    ("exposure", np.float64, (3, len(TERRAINS))),  # the fraction of a loss that cover leaves, by kind and terrain
    ("loss_by_hits", np.float64, (BRITTLE + 1, MAX_HITS + 4)),  # by durability and hit count
    ("expected_loss", np.float64, (7, DEFENSE_PROFILE_COUNT, MAX_ATTACK_DICE + 1)),  # by hit_on, profile and dice
    # Set as each turn starts.
    ("is_endgame", np.int64),
    ("caution", np.float64),
    ("attraction", np.float64),  # of the objective, for each hex of route
    ("holder_bonus", np.float64),  # the extra fraction of value of an enemy at the objective
    # Scratch space, valid during one choice.
    ("candidate_hexes", np.uint16, MAX_CANDIDATES),
    ("gain", np.float64, MAX_CANDIDATES),
    ("risk", np.float64, MAX_CANDIDATES),
    ("is_route_checked", np.int8, MAX_CANDIDATES),  # whether `gain` allows for defensive fire
    ("target_indices", np.uint8, MAX_UNITS + 1),
    ("limited_dice", np.uint8, (1, NO_SIGHT + 1)),
    ("threat_by_facing", np.float64, 6),
)
