"""A campaign player's private record: its policy, its forecasts and its scratch space. The rules never read it."""

import numpy as np

from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.aam.battle.map_tables import MAX_UNITS
from simcc.games.aam.campaign.parameters import CAMPAIGN_WEIGHTS, MAX_DAYS, MAX_OPERATIONS
from simcc.games.aam.house_rules import RULE_TABLES

ROLE_COUNT = 5
MAX_FORCE_ENTRIES = 2 * MAX_UNITS
MAX_CANDIDATES = 32
LOSS_CACHE_SIZE = 4_096
STRENGTH_GRID_SIZE = 12
BY_CHANCE = -1.0  # as `policy.retreat`
NO_CARD = -1
NOT_ASSESSED = -1e9  # as `assessed_points`

POLICY_FIELDS = ("banking", "retiring", "withdrawal", "obstacles")  # each is the parameter SIDE_NAME
POLICY = make_record_dtype(
    ("weights", CAMPAIGN_WEIGHTS.dtype),
    ("retreat", np.float64),
    ("preferred_card", np.int32),
    *((name, np.int8) for name in POLICY_FIELDS),
)
# A real or forecast force, with one entry for each distinct card. Forecast counts are fractional.
FORCE = make_record_dtype(
    "entry_count",
    "initiative",  # the highest bonus among its real units
    ("points", np.float64),
    ("card_indices", np.int64, MAX_FORCE_ENTRIES),
    ("counts", np.float64, MAX_FORCE_ENTRIES),
    # Set by `assess_force`. A slope is the size of the derivative of `strength` by an entry's damage or exposure.
    *((name, np.float64) for name in ("strength", "exposure_scale", "damage_elasticity", "exposure_elasticity")),
    *((name, np.float64, MAX_FORCE_ENTRIES) for name in ("damage_slopes", "exposure_slopes")),
)
CANDIDATE = make_record_dtype("offer_index", "cost", "slot_count", ("worth", np.float64))
# What a player expects of one operation. Axes of length 2 and pairs of axes list its own side first.
FORECAST = make_record_dtype(
    ("purchases", FORCE, 2),  # the proportions in which each side buys its units
    ("day_bias", np.float64),  # the log-odds of winning a day at equal points
    ("max_strength", np.float64),  # at the last point of the strength grid
    # The chance of winning the operation, by each side's wins and then each side's strength before supply.
    ("chances", np.float32, (MAX_DAYS + 1, MAX_DAYS + 1, STRENGTH_GRID_SIZE, STRENGTH_GRID_SIZE)),
)
CAMPAIGN_MEMORY = make_record_dtype(
    ("policy", POLICY),
    ("policy_rng", np.uint32, STREAM_WORDS),
    "min_upgrade_cost",  # nonzero between retiring a unit and buying its replacement
    # Set before each round of purchases.
    ("seen_enemy", FORCE),
    ("enemy_budget", np.float64),  # the points that the enemy is expected to add to it
    ("bank_factor", np.float64),  # the value of a point spent tomorrow, relative to one spent today
    "last_old_id",  # members with a higher id were bought in this round
    "noise_key",
    # Derived from the cell.
    ("rule_tables", RULE_TABLES),
    ("loss_keys", np.int64, LOSS_CACHE_SIZE),  # 0 marks an empty entry
    ("losses", np.float64, LOSS_CACHE_SIZE),
    ("forecasts", FORECAST, MAX_OPERATIONS),
    ("role_deficits", np.float64, ROLE_COUNT),  # scratch space
    # The last assessment of the offers, and the roster's points at that time.
    ("assessed_points", np.float64),
    ("own", FORCE),
    ("enemy", FORCE),
    ("candidates", CANDIDATE, MAX_CANDIDATES),
    "candidate_count",
)
