"""The event log, which a replay reads."""

from enum import IntEnum
from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.state.battle import MAX_EVENTS, Battle


class Event(IntEnum):
    """Each is logged with a side and a piece's number. The comments give the details that follow."""

    OBJECTIVE = 0  # hex
    FORTIFICATION = 1  # type, hex
    SET_UP = 2  # hex, facing, decoy, 1 if hull down + 2 if hidden
    CARRY = 3  # the unit ID of a weapon
    TURN = 4  # turn, time, a's lead
    DRAW_CARD = 5  # card
    ORDER = 6  # card
    OPPORTUNITY = 7  # card
    ACTION = 8  # card
    DISCARD = 9  # card
    REROLL = 10  # the cancelled card
    TIME = 11  # time, the sudden-death roll or 0
    SNIPER = 12
    REPAIR = 13  # result, weapon kind
    FACE = 14  # facing
    STEP = 15  # hex, cost, whether in reverse, whether it follows another unit of its stack
    STAIRS = 16  # whether up
    BOG = 17  # card, whether bogged, bog number
    GAP = 18  # hex, direction
    SPOT = 19  # hex, roll, the hider's roll, whether spotted
    REVEAL = 20  # hex, facing
    DECOY = 21  # hex
    AIM = 22  # target, hindrance, card or NO_INDEX, weapon kind
    FIRE = 23  # target, hindrance, pieces in the group
    ATTACK = 24  # strength, card, the attack total
    DEFEND = 25  # strength, card, the attack total, the facing that is hit
    JAM = 26  # weapon kind
    BREACH = 27  # hex, fortification or NONE for Hull Down
    RUBBLE = 28  # hex, whether a second floor falls
    BREAK = 29
    SUPPRESS = 30
    IMMOBILIZE = 31
    ELIMINATE = 32  # VP to the enemy
    WRECK = 33  # hex, the hex of its smoke, smoke
    BAIL_OUT = 34  # hex, vehicle
    RALLY = 35  # card, morale
    ROUT = 36  # card, morale
    RETREAT = 37  # hex, facing
    OVERRUN = 38  # hex
    MELEE = 39  # hex, the total of the side that advanced, the other total
    MINES = 40  # hex, fortification
    ARTILLERY = 41  # the hex aimed at, card, whether accurate, the hex of impact
    RADIO = 42  # 0 if repaired, 1 if broken, 2 if eliminated
    LOAD = 43  # vehicle
    UNLOAD = 44  # hex
    CONTROL = 45  # hex, a's lead
    EXIT = 46  # VP
    WITHDRAW = 47
    PENALTY = 48  # the VP that the enemy loses
    ADD_PIECE = 49  # unit ID
    SIDE = 50  # posture, edge
    END = 51  # ending, a's lead; the side is the winner
    ENTER = 52  # hex, facing
    FATE_EVENT = 53  # the FateEvent, card
    TRIGGER_END = 54  # closes a FATE_EVENT or a SNIPER
    RANDOM_HEX = 55  # hex, card
    SMOKE = 56  # hex, its hindrance or 0 if it is removed
    BLAZE = 57  # hex
    VETERAN = 58
    UNBREAK = 59
    GAIN_VP = 60  # VP
    LOSE_CARD = 61  # card
    BECOME_TEAM = 62  # unit ID
    REVIVE = 63
    SURRENDER_LEVEL = 64  # the new level
    COMMISSAR_ROLL = 65  # card, morale
    SUPPORT_ROLL = 66  # card
    SMOKE_ROUND = 67  # hex, card, whether it hits
    SPRAY = 68  # the second target
    CHIT = 70  # its index, whether it is secret, a's lead. A secret chit is logged again when it is revealed
    FORMATION = 71  # nation, the row in its formations, year
    NEW_RADIO = 72  # firepower
    DEFAULT_ORDER = 90  # that a search rejects: order or NO_ORDER, unit, the hex of a move, the gain in thousandths
    SEARCHED_ORDER = 91  # likewise, the one that it chooses


@battle_function
def log_event(
    battle: Battle, event: Event, actor: Any, first: int = 0, second: int = 0, third: int = 0, fourth: int = 0
) -> None:
    """Append an event by `actor`, a piece or a side, if the battle is being recorded."""
    log = battle.log
    if log.is_recording and log.event_count < MAX_EVENTS:
        entry = log.events[log.event_count]
        entry[0], entry[1], entry[2] = event.value, actor.side, actor.number
        entry[3], entry[4], entry[5], entry[6] = first, second, third, fourth
        log.event_count += 1
