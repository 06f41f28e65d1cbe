"""The types of attack, and the abilities that give them."""

from typing import Any

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability

(
    NO_ATTACK,
    NORMAL,
    DEFENSIVE,
    RAPID,  # a normal attack in which a 1 disrupts the attacker
    SPLASH,  # Blast, on another unit than the target
    AT_SOLDIER,
    STRAFING,  # at a Soldier next to the first target
    IN_HEX,
    BANZAI,  # in its hex, at +1 on each die
    TO_FRONT,
    NOT_TO_FRONT,
    # From here on, the dice are not the card's.
    HULL_CANNON,
    LIGHT_HULL_CANNON,
    BOMBING,
    SNIPING,
    SALVO,
    SALVO_SPLASH,
) = range(17)

SECOND_ATTACKS = {
    Ability.DOUBLE_SHOT: NORMAL,
    Ability.ADDITIONAL_HULL_MOUNTED_CANNON: HULL_CANNON,
    Ability.ALL_GUNS_BLAZING: AT_SOLDIER,
    Ability.EXTRA_HULL_MOUNTED_CANNON: LIGHT_HULL_CANNON,
    Ability.EXTRA_MACHINE_GUNS: AT_SOLDIER,
    Ability.FIREPOWER: IN_HEX,
    Ability.MULTITURRETED: NOT_TO_FRONT,
    Ability.RAPID_FIRE: RAPID,
    Ability.STRAFE: STRAFING,
}
# Once a game, in place of the first attack.
SPECIAL_ATTACKS = {Ability.BOMBS: BOMBING, Ability.HEADSHOT: SNIPING, Ability.ROCKET_SALVO: SALVO}
_ABILITIES_BY_TYPE = {attack_type: ability for ability, attack_type in (SECOND_ATTACKS | SPECIAL_ATTACKS).items()} | {
    BANZAI: Ability.BANZAI_CHARGE,
    TO_FRONT: Ability.MULTITURRETED,
}
ABILITY_VALUES = np.array([_ABILITIES_BY_TYPE.get(attack_type, 0) for attack_type in range(SALVO + 1)])


@inlined
def get_ability_value(card: Any, attack_type: int) -> int:
    """Return the value of the ability by which `card` makes an attack that is not NORMAL."""
    if attack_type == AT_SOLDIER and has_ability(card, Ability.ALL_GUNS_BLAZING):
        return Ability.ALL_GUNS_BLAZING.value
    return to_int64(ABILITY_VALUES[attack_type])


@inlined
def needs_no_first_attack(card: Any) -> bool:
    """Return whether the card's second attack is another gun, which may fire although the first does not."""
    return bool(card.second_attack >= NOT_TO_FRONT or has_ability(card, Ability.EXTRA_MACHINE_GUNS))
