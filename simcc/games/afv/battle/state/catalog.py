"""The base game's pieces and random scenario tables, as one read-only record."""

import numpy as np

from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.state.input_records import NATION_COUNT, YEAR_COUNT
from simcc.games.afv.battle.state.layout import make_fields
from simcc.games.afv.battle.state.pieces import PIECE

BASE_UNIT_COUNT = 183  # lower unit IDs index the catalog, and the others a cell's unit table
MAX_FORMATION_ROWS = 30  # for each nation, as is the next
MAX_SUPPORT_ITEMS = 36
MAX_FORMATION_TROOPS = 44
FORTIFICATION_PURCHASE_COUNT = 8
MAX_PURCHASE_PIECES = 12
LEADER_COLUMN_COUNT = 8
ELITE, LINE, GREEN = range(3)

# An order of battle of one size. Bit y of `years` is the year with index y.
FORMATION = make_record_dtype(
    *make_fields(np.int8, "number", "formation_size", "years", "quality", "vp", "initiative", "orders", "surrender"),
    *make_fields(np.int8, "leader_count", "discards_after_orders", "troop_count"),
    ("only_enemy", np.int8),  # a nation, or UNSPECIFIED
    ("troops", np.int16, MAX_FORMATION_TROOPS),  # unit IDs, without leaders and gun crews
)
SUPPORT_ITEM = make_record_dtype(
    *make_fields(np.int16, "unit", "weapon"),  # unit IDs, or NO_UNIT
    ("formations", np.int16),  # bit n: offered to the formation with number n. If 0, it is offered to all
    *make_fields(np.int8, "radio_firepower", "radio_smoke", "vp"),
    ("years", np.int8, 13),  # a bit mask for each dice total
)
NATION = make_record_dtype(
    *make_fields(np.int16, "hero", "private", "formation_count", "support_count"),
    ("teams", np.int16, GREEN + 1),  # unit IDs by quality
    ("leaders", np.int16, LEADER_COLUMN_COUNT),  # unit IDs by modified die
    ("table_years", np.int8, YEAR_COUNT),  # the nearest year in which the nation has tables
    ("leader_modifiers", np.int8, YEAR_COUNT),
    ("quality_rolls", np.int8, (NATION_COUNT, YEAR_COUNT, 2)),  # by enemy and year: the highest for ELITE and LINE
    ("formations", FORMATION, MAX_FORMATION_ROWS),
    ("support", SUPPORT_ITEM, MAX_SUPPORT_ITEMS),
)
FORTIFICATION_PURCHASE = make_record_dtype(
    *make_fields(np.int8, "vp", "mine_firepower", "piece_count"), ("pieces", np.int8, MAX_PURCHASE_PIECES)
)
CATALOG = make_record_dtype(
    ("units", PIECE, BASE_UNIT_COUNT),
    ("counter_counts", np.int8, BASE_UNIT_COUNT),
    ("nations", NATION, NATION_COUNT),
    ("fortification_purchases", FORTIFICATION_PURCHASE, FORTIFICATION_PURCHASE_COUNT),
)
# The legal options of a purchase: rows of one of the tables above, and their costs in VP.
OFFERS = make_record_dtype("offer_count", *((name, np.int64, MAX_SUPPORT_ITEMS) for name in ("rows", "costs")))
