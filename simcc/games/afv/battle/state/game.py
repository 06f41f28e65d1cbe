"""The game record: everything that the rules need to continue a battle."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.board import HEX, MAX_HEXES
from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.afv.battle.map_tables.records import MAX_OBJECTIVES
from simcc.games.afv.battle.simd import pad_length
from simcc.games.afv.battle.state.input_records import (
    CHIT_COUNT,
    MAX_PARTISANS,
    MAX_PURCHASES,
    MAX_TROOPS,
    RULING_VALUES,
    SECRET_CHIT,
    SIDE_CONDITIONS,
    SPECIAL_RULES,
)
from simcc.games.afv.battle.state.layout import add_header_view, make_fields
from simcc.games.afv.battle.state.pieces import PIECE, WEAPON
from simcc.games.afv.cards import MAX_CARD_COUNT, Action, Order

GameState = Any
Side = Any
MAX_PIECES = 2 * (MAX_PURCHASES + MAX_TROOPS) + 3 * MAX_PARTISANS  # each vehicle may leave a crew
MAX_OBSTRUCTIONS = pad_length(2 * MAX_PIECES + 3 * MAX_HEXES)  # vehicles and wrecks; smoke, blazes and rubble
MAX_STEPS = 128  # in one move
MAX_COMPANIONS = 6  # that move in a stack with one unit
HAND_SIZES = (6, 5, 4)  # by posture
MAX_HAND_SIZE = max(HAND_SIZES)
DRAW = 2  # the winner of a drawn battle; otherwise it is side 0 or 1


class Ending(IntEnum):
    NOT_YET = 0
    SURRENDER = 1
    SUDDEN_DEATH = 2
    ALL_OBJECTIVES = 3  # chit V
    TURN_LIMIT = 4


HEX_STATE = make_record_dtype(
    ("vehicles", np.int8, 2),  # counts by side, as are the next three
    ("figures", np.int16, 2),
    ("holders", np.int8, 2),  # units that can hold an objective
    ("markers", np.int8, 2),  # Hidden markers
    *make_fields(np.int8, "fortification", "fortification_owner", "wrecks", "wreck_cover", "blaze", "smoke", "rubble"),
    ("collapsed", np.int8),  # F.8: its second floor is destroyed
    ("gaps", np.int8),  # F.4: bit d marks a broken hedgerow on side d
    ("objective", np.int8),  # 1 + its index, or 0
)
_SIDE = make_record_dtype(
    "side",
    "number",  # always NO_INDEX, so that the event log accepts a side in place of a piece
    ("conditions", SIDE_CONDITIONS),
    "edge",
    "vp",
    "casualties",
    "remaining_count",  # units in play, other than bailed-out crews and civilian vehicles
    "hidden_count",
    "waiting_count",  # Partisan units not yet deployed
    "car_count",  # civilian vehicles
    "opportunity_order",  # the last enemy order against which it activated a unit
    "spotted_order",  # the last enemy order that spotted one of its markers
    "recover_turn",  # the last turn in which it ordered Recover
    "rout_turn",
    "discard_limit",
    "hand_limit",
    "hand_count",
    "draw_count",  # cards[:draw_count] is the draw pile
    "deck_count",  # cards[draw_count:deck_count] is the discard pile
    "reserve_count",
    ("hand", np.int64, MAX_HAND_SIZE),
    ("crew_id", np.int32),  # the unit ID of its nation's Weapon team
    ("team_id", np.int32),  # that of the team of its nation and troop quality
    ("dice_rng", np.uint32, STREAM_WORDS),
    *make_fields(np.uint16, "piece_count", "vehicle_count", "leader_count"),  # unsigned, for faster slicing
    ("secret_lead", np.int16),  # what its own secret chits would add to its VP lead
    ("kills", np.int16, MAX_PURCHASES),
    ("orders_held", np.int8, len(Order)),
    ("actions_held", np.int8, len(Action)),
    ("has_unarmoured", np.int8),  # true once it has had a unit that small arms can harm
    ("has_riders", np.int8),  # true once it has loaded a unit
    ("needs_recovery", np.int8),  # false only if no unit is broken or suppressed
    *make_fields(np.int8, "radio_broken", "radio_smoke", "american"),
    ("nation", np.int8),  # of its deck: an index in DECK_NATIONS
    # Arrays of which only a prefix is in use
    ("pieces", PIECE, MAX_PIECES),
    ("cards", np.int32, MAX_CARD_COUNT),
    ("vehicles", np.int16, MAX_PIECES),  # piece numbers, as is the next
    ("leaders", np.int16, MAX_PIECES),
    ("reserve", WEAPON, MAX_PURCHASES + MAX_TROOPS + MAX_PARTISANS),  # K: concealed, spare or dropped weapons
    ("purchase_order", np.int64, MAX_PURCHASES),  # used during set-up only
)
SIDE = add_header_view(_SIDE, "side", "pieces")
# A.6: the vehicles, smoke, blazes, wrecks and rubble that can hinder a line of sight.
OBSTRUCTIONS = make_record_dtype(*((name, np.int16, MAX_OBSTRUCTIONS) for name in ("x", "y", "level", "hindrance")))
ATTACK = make_record_dtype(
    "side",  # NO_INDEX for mines and artillery
    "purchase",  # that is credited with a kill
    "hex",  # NO_HEX for mines and artillery
    "total",
    "from_above",  # F.8, J: it strikes the rear from any direction
    "ignores_cover",
    "is_plunging",  # by a mortar or artillery
    "moving",
)
ROUTE = make_record_dtype("step_count", ("directions", np.int64, MAX_STEPS), ("facings", np.int64, MAX_STEPS))
_GAME_STATE = make_record_dtype(
    ("obstructions", OBSTRUCTIONS),  # first, so that its vectors are aligned
    ("rulings", RULING_VALUES),
    ("special", SPECIAL_RULES),
    ("attack", ATTACK),
    "turn",
    "active_side",
    "orders_given",  # in this turn
    "time",
    "order_id",  # counts the orders of the whole battle
    "initiative",
    "shot_count",
    "volley_start",  # `shot_count` before the current order or step: a unit fires small arms once after it
    "board_version",  # incremented by every change that can affect a shot
    "ending",
    "winner",
    "margin",
    "gap_count",
    *make_fields(np.int16, "smoke_count", "is_pillbox_used"),
    ("is_assault_fire", np.int16),  # only boxed firepower can attack
    ("has_free_shot", np.int16),  # A.1: the moving vehicle may still fire
    *make_fields(np.int16, "has_stack", "route_step"),  # of the current move
    ("leader", np.int16),  # 1 + the side that last led in VP, or 0
    *make_fields(np.int16, "lead_change_count", "lead_turn"),  # the turn in which `leader` took the lead
    "objective_count",
    "obstruction_count",
    ("objectives", np.int16, MAX_OBJECTIVES),
    ("objective_owners", np.int8, MAX_OBJECTIVES),
    ("objective_values", np.int16, (SECRET_CHIT + 2, MAX_OBJECTIVES)),  # by the state of the chits that give them
    ("chit_states", np.int8, CHIT_COUNT),
    ("scenario_rng", np.uint32, STREAM_WORDS),
    ("sides", SIDE, 2),
    ("hex_states", HEX_STATE, MAX_HEXES),
    ("hexes", HEX, MAX_HEXES),  # the map without its broken hedgerows; valid if `gap_count` is not 0
    # Not needed between orders
    ("route", ROUTE),  # the validated route of the moving unit
    ("empty_hex_state", HEX_STATE),
    "setup_failure",  # 1 + the SetupArea in which there was no room, or 0
)
GAME_STATE = add_header_view(_GAME_STATE, "rulings", "sides")


@battle_function
def get_enemy(game: GameState, owner: Any) -> Side:
    """The opponent of `owner`, which is a side, a piece or a player."""
    return game.sides[1 - owner.side]
