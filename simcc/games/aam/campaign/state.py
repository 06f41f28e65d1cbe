"""The state of a campaign (the game, each player's memory, and the event log), and the records of its inputs."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.linking import inline_battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.aam.battle.map_tables import MAX_UNITS
from simcc.games.aam.battle.state.game import RULE_SETTINGS
from simcc.games.aam.campaign.parameters import (
    MAX_DAYS,
    MAX_OPERATIONS,
    RANKS,
    RULE_PARAMETERS,
    THRESHOLDS,
)
from simcc.games.aam.campaign.player_memory import CAMPAIGN_MEMORY, POLICY
from simcc.games.aam.cards import CARD

NO_PLATOON = 0
NO_OFFER = -1
MAX_EVENTS = 8 * MAX_UNITS * MAX_DAYS * MAX_OPERATIONS


class Role(IntEnum):
    """The category of an offer. The roles before COMMAND are combat roles."""

    ARMOUR = 0
    INFANTRY = 1
    SUPPORT = 2
    COMMAND = 3
    UNARMED = 4


class Limit(IntEnum):
    """The roster limit that prevents a further purchase."""

    NONE = 0
    SLOTS = 1
    CAP = 2


class SupplyAction(IntEnum):
    """One step in spending supply. It comes with an index."""

    STOP = 0
    BUY = 1  # of an offer
    RETIRE = 2  # of a member


class CampaignEvent(IntEnum):
    """A row holds the event, a player, and then the details that these comments list."""

    OPERATION = 0  # its index
    DAY = 1  # its index, battlefield index; the player is the defender
    GRANT = 2  # points, whether they are for replacements rather than the core
    SUPPLY = 3  # points, rank, the pool after adding them
    BUY = 4  # offer index, price
    JOIN = 5  # member id, card index, platoon id
    OBSTACLES = 6  # count, price
    RETIRE = 7  # member id
    REFUND = 8  # points, the value retired
    LAPSE = 9  # unspent points of a grant
    BANK = 10  # points kept, points lost, limit
    FIELD = 11  # member id, damaged
    STRENGTH = 12  # points, unit count
    RESULT = 13  # ending, turn count; the player is the winner
    LOSE = 14  # member id, fate
    SPOIL = 15  # card index, whether salvaged, whether kept
    EARN = 16  # member id, ability, experience
    RANK = 17  # new rank, old rank
    VICTORY = 18  # each player's wins; the player is the winner
    SCORE = 19  # each player's campaign points
    DAY_END = 20  # roster points


class CampaignTables(NamedTuple):
    """The fields of `BattleTables`, and the offers of every faction."""

    cards: Any
    battlefields: Any
    hexes: Any
    weights: Any
    rankings: Any
    rule_tables: Any
    offers: Any
    offer_cards: Any  # card indices
    sort_ranks: Any  # by card index: its position in a roster; equal for units that differ only in name


class Catalog(NamedTuple):
    """What one player may buy in one operation."""

    offers: Any
    first_offer: int  # the index of `offers[0]` in `CampaignTables.offers`
    offer_cards: Any
    cards: Any
    sort_ranks: Any


# A unit or platoon for sale. Its cards are `offer_cards[start : start + size]`.
OFFER = make_record_dtype(("start", np.int32), ("size", np.int32), ("cost", np.int32), ("role", np.int32))
# Fields of length 2 are by player, here and below.
OPERATION_PLAN = make_record_dtype(
    ("first_offer", np.int32, 2),
    ("offer_count", np.int32, 2),
    ("core_size", np.int32, 2),  # the offers of a fixed core force follow those for sale
    ("first_battlefield", np.int32),  # of those that the defender's options leave to chance
    ("battlefield_count", np.int16),
    ("core_points", np.int16, 2),  # after the first operation, the points to which a roster is restored
    ("bank_limit", np.int16),
    ("days", np.int8),
    ("attacker", np.int8),
    ("has_free_obstacles", np.int8),
    ("ranks", np.int8, 2),
    ("wins_needed", np.int8, 2),
    ("bonus_points", np.int8, 2),
)
# One cell of a sweep.
PLAN = make_record_dtype(
    ("win_chance", np.float64),  # used only in place of battles
    ("rules", RULE_SETTINGS),
    ("policies", POLICY, 2),
    ("rules_index", np.int64),  # of the house rules
    ("weights_index", np.int64),  # of the battle players
    ("operations", OPERATION_PLAN, MAX_OPERATIONS),
    ("operation_count", np.int16),
    ("goal", np.int16),
    ("supply", np.int16, len(RANKS)),
    ("thresholds", np.int16, len(THRESHOLDS)),
    *((parameter.name, np.int16) for parameter in RULE_PARAMETERS),
)
MEMBER = make_record_dtype(
    ("card", CARD),  # with its earned abilities
    ("card_index", np.int64),  # of its printed card
    ("id", np.int32),
    ("platoon_id", np.int32),
    ("platoon_cost", np.int32),
    ("platoon_size", np.int32),
    ("experience", np.int32),
    ("threshold_count", np.int8),  # the experience thresholds for which it has rolled an ability
    ("damaged", np.int8),
    ("is_spoil", np.int8),
    ("removal", np.int8),  # nonzero if it is to be removed; after a battle, its Fate
)
ACCOUNTS = {
    "supplied": "The supply that it was given.",
    "lost_to_bank": "The supply that it lost over the bank limit.",
    "held_by_slots": "The supply that it could not spend on arrival, because no slot was free.",
    "held_by_cap": "The supply that it could not spend on arrival, because of the cap on a roster's points.",
    "surrendered": "The points of its units that were captured.",
    "spoils": "The points of enemy equipment that it took into its roster.",
    "conceded": "The days that it conceded without a fight.",
    "abilities": "The abilities that its units earned.",
}
TRIAL_RESULT = make_record_dtype(
    ("winner", np.int32),  # of the last operation
    ("first_day_winner", np.int32),
    ("first_battle_wins", np.int32, 3),  # 1 at the winner, or DRAW, of the first day that is fought
    ("early_wins", np.int32, 2),  # the days won before that one
    ("operation_wins", np.int8, (MAX_OPERATIONS, 3)),  # 1 at each operation's winner or DRAW, if it is played
    ("days", np.int32),
    ("score", np.int32, 2),
    *((name, np.int32, 2) for name in ACCOUNTS),
    ("strength", np.int32, (2, MAX_DAYS)),  # roster points, by day of an operation
)
ARMY = make_record_dtype(
    ("members", MEMBER, MAX_UNITS),  # in order of `sort_ranks`
    ("dice_rng", np.uint32, STREAM_WORDS),
    *("player", "member_count", "last_id", "pool", "rank", "streak", "wins"),
    "obstacle_count",  # bought for the current day
)
CAMPAIGN_GAME = make_record_dtype(
    ("armies", ARMY, 2),
    ("map_rng", np.uint32, STREAM_WORDS),
    ("result", TRIAL_RESULT),
    "operation_index",
    "day",  # of the operation, from 0
)
# The extra row receives the events that exceed MAX_EVENTS.
CAMPAIGN_LOG = make_record_dtype("is_recording", "row_count", ("rows", np.int32, (MAX_EVENTS + 1, 5)))
CAMPAIGN_STATE = make_record_dtype(("game", CAMPAIGN_GAME), ("players", CAMPAIGN_MEMORY, 2), ("log", CAMPAIGN_LOG))


@inline_battle_function
def log_campaign_event(log: Any, event: CampaignEvent, player: int, first: int, second: int, third: int) -> None:
    """Append a row with three details, if the log is recording."""
    if log.is_recording:
        row = log.rows[log.row_count]
        row[0], row[1], row[2], row[3], row[4] = event.value, player, first, second, third
        log.row_count += log.row_count < MAX_EVENTS
