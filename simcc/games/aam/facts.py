"""The facts that a modifier's conditions test, as bits of one integer."""

from enum import IntEnum

from simcc.engine.compilation.jit import inlined

OPPONENT_SHIFT = 23  # the same facts about the other unit of an attack lie this many bits higher
UNIT_FACTS = (1 << OPPONENT_SHIFT) - 1


class Fact(IntEnum):
    """A condition is written as the member's name, in any case and spacing."""

    # What a unit is. The first three bits are `1 << kind`.
    SOLDIER = 1 << 0
    VEHICLE = 1 << 1
    AIRCRAFT = 1 << 2
    ARTILLERY = 1 << 3
    COMMANDER = 1 << 4
    PARATROOPER = 1 << 5
    SS = 1 << 6
    HAS_BLAST = 1 << 7
    HAS_CLOSE_ASSAULT = 1 << 8
    HAS_VETERAN_CREW = 1 << 9
    SPEED_1 = 1 << 10
    SPEED_3_OR_MORE = 1 << 11
    # Its state and history
    DISRUPTED = 1 << 12
    DAMAGED = 1 << 13
    HAS_MOVED = 1 << 14
    HAS_ATTACKED = 1 << 15
    HAS_ATTACKED_THIS_TURN = 1 << 16
    # Its terrain
    IN_FOREST = 1 << 17
    IN_MARSH = 1 << 18
    IN_TOWN = 1 << 19
    ON_HILL = 1 << 20
    ON_WATER = 1 << 21
    IN_COVER = 1 << 22
    # The attack
    SHORT_RANGE = 1 << 46
    LONG_RANGE = 1 << 47
    DEFENSIVE_FIRE = 1 << 48
    ASSAULT_PHASE = 1 << 49
    TARGET_AHEAD = 1 << 50
    TARGET_BEHIND = 1 << 51
    REAR_ATTACK = 1 << 52
    # The unit's context
    ENEMY_LOST_A_UNIT = 1 << 53
    COMMANDER_ADJACENT = 1 << 54
    SPEED_1_SOLDIER_ADJACENT = 1 << 55
    ENEMY_SOLDIER_WITHIN_1 = 1 << 56
    ENEMY_SOLDIER_WITHIN_2 = 1 << 57
    SEES_AN_ENEMY = 1 << 58
    # The unit that holds a modifier for others
    HOLDER_SPOTS_OPPONENT = 1 << 59
    HOLDER_ATTACKED_OPPONENT = 1 << 60


CARD_FACTS = Fact.DISRUPTED - 1
STATE_FACTS = Fact.DISRUPTED | Fact.DAMAGED
TERRAIN_FACTS = UNIT_FACTS - (Fact.IN_FOREST - 1)
ATTACK_FACTS = Fact.ENEMY_LOST_A_UNIT - Fact.SHORT_RANGE
NEARBY_FACTS = Fact.HOLDER_SPOTS_OPPONENT - Fact.COMMANDER_ADJACENT  # each needs a loop over pieces
HOLDER_FACTS = Fact.HOLDER_SPOTS_OPPONENT | Fact.HOLDER_ATTACKED_OPPONENT


@inlined
def has_fact(facts: int, fact: Fact) -> bool:
    return facts & fact.value != 0


@inlined
def swap_units(facts: int) -> int:
    """Return the facts of an attack as the other unit sees them, without the first unit's context."""
    return facts >> OPPONENT_SHIFT & UNIT_FACTS | (facts & UNIT_FACTS) << OPPONENT_SHIFT | facts & ATTACK_FACTS
