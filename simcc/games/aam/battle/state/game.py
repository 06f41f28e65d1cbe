"""The game record: everything that the rules read or write."""

from enum import IntEnum

import numpy as np

from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.aam.battle.map_tables import MAX_HEXES, MAX_UNITS
from simcc.games.aam.cards import CARD, NO_SIGHT
from simcc.games.aam.house_rules import RULE_TABLES
from simcc.games.aam.modifiers import MAX_AURAS, MODIFIER

NO_HEX = -1
NO_INDEX = -1
DRAW, UNDECIDED = 2, 3  # values of a winner, besides sides 0 and 1
OBSTACLE_TYPES = ("combined", "barbed_wire", "tank_obstacle", "minefield", "pillbox")
COMBINED, BARBED_WIRE, TANK_OBSTACLE, MINEFIELD, PILLBOX = range(len(OBSTACLE_TYPES))
# How hits harm a piece. From FRAGILE to ARMORED, the value is the number of hits beyond two that destroy it.
FRAGILE, STURDY, ARMORED, UNDISRUPTABLE, BRITTLE = range(5)
# The occasions of a move: its phase, or a move that an attack follows.
FIRST_MOVE, SECOND_MOVE, ADVANCE, BANZAI_STEP = range(4)


class Fate(IntEnum):
    SURVIVED = 0
    DESTROYED = 1
    CAPTURED = 2


class Ending(IntEnum):
    OBJECTIVE = 0
    POINTS = 1
    WIPED_OUT = 2
    CONCEDED = 3
    TURN_LIMIT = 4


class Phase(IntEnum):
    MOVEMENT = 0
    FLIGHT = 1
    ASSAULT = 2


class Stance(IntEnum):
    """A side's declaration between turns."""

    FIGHT = 0
    WITHDRAW = 1
    CONCEDE = 2


RULE_SETTINGS = make_record_dtype(
    ("disabled_abilities", np.int64),  # bit mask
    ("objective_turn", np.int8),
    ("points_turn", np.int8),
    ("turn_limit", np.int8),
    ("prepared_defense", np.int8),
    ("stack_limit", np.int8),
    ("obstacle_type", np.int8),
    ("obstacle_roll", np.int8),
    ("disrupted_aircraft_fly", np.int8),
    ("capture_range", np.int8),
)
PIECE = make_record_dtype(
    ("facts", np.int64),  # the UNIT_FACTS: its card's, its state, its history and its terrain
    ("hex", np.int16),  # NO_HEX off the map. A passenger has its carrier's
    ("modified_stats", np.int16),  # bit s: a modifier, its own or an aura, may change Stat s
    ("side", np.int8),
    ("id", np.int8),  # its index in the initial force; its index in `pieces` changes as others are removed
    ("facing", np.int8),
    ("on_ground", np.int8),  # it occupies a hex: it is on the map, and no Aircraft or passenger
    ("is_attackable", np.int8),
    ("removed", np.int8),
    ("disrupted", np.int8),
    ("stays_disrupted", np.int8),  # through the next casualty phase
    ("damaged", np.int8),
    ("heavy_armor", np.int8),  # true until Heavy Armor has ignored one damage
    ("hits", np.int8),  # received this turn; they take effect in the casualty phase
    ("last_attacker_id", np.int8),  # credited with the kill; NO_INDEX for friendly fire
    ("hit_on", np.int8),  # cached: against a fresh target on the ground
    ("durability", np.int8),  # cached
    ("defense", np.int8, 2),  # cached: front and rear, before modifiers
    ("defense_profile", np.uint8, 2),  # cached: `encode_defense_profile` of each
    ("has_fired", np.int8),  # in its last assault phase
    ("has_defensive_fire", np.int8),  # unused in this phase
    ("pinned", np.int8),  # by Covering Fire
    ("has_reroll", np.int8),
    ("has_moved", np.int8, 3),  # in this turn, by phase
    ("halted", np.int8),  # may not move in this movement phase
    ("speed_bonus", np.int8),  # of modifiers, as this phase began
    ("fixed_speed", np.int8),  # likewise: Stat.FIXED_SPEED
    ("carrier_id", np.int8),
    ("passenger_count", np.int8),
    ("has_boarded", np.int8),  # in this movement phase
    ("is_on_platform", np.int8),  # a passenger of a Fighting Platform
    ("has_special_attack", np.int8),
    ("has_smoke", np.int8),
    ("is_jammed", np.int8),  # its own dice disrupt it once its attacks are over
    ("is_improvising", np.int8),
    ("tests_nearby_facts", np.int8),
    ("attacked_ids", np.int64),  # bit mask of the enemies that it attacked this turn
    ("held_auras", np.int64),  # bit mask of indices in its side's `auras`
    ("rated_dice", np.uint8, (3, NO_SIGHT + 1)),  # `card.dice`, scaled for house rules on dice and hit numbers
    ("card", CARD),
)
SIDE = make_record_dtype(
    ("piece_count", np.int64),
    ("abilities", np.int64),  # the union of its pieces' ability masks, as is the next field
    ("high_abilities", np.int64),
    ("modified_stats", np.int64),  # the union of its pieces'
    ("points", np.int64),  # as this turn began
    ("aura_count", np.int64),
    ("dice_rng", np.uint32, STREAM_WORDS),  # the only field of the game that players may not read
    ("edge", np.int8),
    ("obstacle_count", np.int8),
    ("has_aircraft", np.int8),  # in its initial force
    ("has_carriers", np.int8),  # likewise
    ("is_withdrawing", np.int8),
    ("objective_holder_count", np.int8),  # pieces on or next to the objective
    ("has_lost_unit", np.int8),  # in this turn
    ("had_lost_unit", np.int8),  # in the previous turn
    ("pieces", PIECE, MAX_UNITS),
    ("auras", MODIFIER, MAX_AURAS),  # each once, however many pieces hold it
    ("fates", np.int8, MAX_UNITS),  # by piece id, as are the next two fields
    ("kill_counts", np.int8, MAX_UNITS),
    ("was_damaged", np.int8, MAX_UNITS),
    ("stack_sizes", np.int8, MAX_HEXES),  # pieces on the ground, by hex
)
GAME_STATE = make_record_dtype(
    ("sides", SIDE, 2),
    ("rules", RULE_SETTINGS),
    ("hex_count", np.int64),
    ("deployment_depth", np.int64),
    ("objective", np.int64),
    ("turn", np.int64),
    ("phase", np.int64),
    ("first_side", np.int64),  # in this turn
    ("shot_count", np.int64),
    ("ending", np.int64),
    ("leader", np.int64),  # the side that last had more points, or UNDECIDED
    ("lead_change_count", np.int64),
    ("lead_turn", np.int64),  # the turn in which `leader` took the lead
    ("smoke_count", np.int64),
    ("smoke_hexes", np.int16, 2 * MAX_UNITS),
    ("has_obstacle", np.int8, MAX_HEXES),
    ("vehicle_counts", np.int8, MAX_HEXES),  # Vehicles and Large units of both sides, by hex
    ("tables", RULE_TABLES),
)
