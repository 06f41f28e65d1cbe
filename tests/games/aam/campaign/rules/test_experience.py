from collections import Counter

import numpy as np

from simcc.games.aam.abilities import Ability
from simcc.games.aam.campaign.rules import experience
from simcc.games.aam.cards import SOLDIER, build_card
from simcc.games.aam.units import load_roster
from tests.support.aam.campaign_validator import ABILITY_TABLES


def test_abilities_are_uniform_and_never_duplicated():
    stream, counts = np.array([1, 2, 3, 4], np.uint32), Counter()

    def copy_card(name):
        return np.array([build_card(load_roster().find(name))])[0]

    with np.errstate(over="ignore"):
        for _ in range(600):
            counts[Ability(experience.roll_ability(copy_card("Elite Panzer"), stream)).label] += 1
        plane, officer = copy_card("MiG-1"), copy_card("Commissar")
        rolled = [experience.roll_ability(plane, stream) for _ in range(4)]
        raises = [experience.roll_ability(officer, stream) for _ in range(40)].count(experience.INITIATIVE)
    assert set(counts) == set(ABILITY_TABLES["vehicle"].split(", ")) - {"Crack Shot"}
    assert all(85 < count < 155 for count in counts.values())
    assert (sorted(rolled[:3]), rolled[3]) == ([Ability.ACE, Ability.AGILITY, Ability.STEADY_FIRING], 0)
    assert (plane.dice[SOLDIER, 1], raises, officer.initiative) == (10, 35, 36)
