"""Campaigns with the largest map, rosters and stats. A test runs this with Numba's bounds checks on."""

import sys

from simcc.games.aam.abilities import MAX_AMOUNTS, MAX_DEFENSE, MAX_DICE, MAX_SPEED, Ability
from simcc.games.aam.campaign.model import CAMPAIGN, OPERATION
from simcc.games.aam.units import load_roster
from simcc.study.execution.sampling import Sampler
from tests.support.aam.force_fixtures import make_cells, make_unit


def main(largest_map):
    excluded = (Ability.LIMITED_RANGE, Ability.INACCURATE, Ability.COMMAND_DEPENDENT, Ability.DUG_IN, Ability.HERO)
    abilities = [f"{ability.label} {MAX_AMOUNTS.get(ability, '')}" for ability in Ability if ability not in excluded]
    abilities += ["Edge = dice +9", "Wall = defense +9", "Haste = all friends: speed +9", "Superior Camouflage"]
    stats = {f"{target}_{band}": MAX_DICE for target in ("soldier", "vehicle") for band in ("short", "medium", "long")}
    stats |= {"defense": MAX_DEFENSE, "rear_defense": MAX_DEFENSE, "speed": MAX_SPEED, "subtype": "Artillery"}
    units = [
        make_unit(f"{nation} {kind} {index}", kind, unit_abilities, nation=nation, **stats)
        for nation in ("Germany", "USSR")
        for kind in ("soldier", "vehicle", "aircraft")
        for index, unit_abilities in enumerate((abilities[::3], abilities[1::3], abilities[2::3], []))
    ]
    settings = {"slots": 64, "core_points": 2_000, "roster_cap": 2_000, "excellent_points": 2_000, "length": 21}
    settings |= {"map": largest_map, "defender_options": 6, "kill_xp": 20, "salvage_roll": 1, "attacker_obstacles": 12}
    settings |= {"attacker_buying": "random", "defender_buying": "random", "defender_tactics": "balanced,random"}
    limit_outcomes = Sampler().play(OPERATION, OPERATION.prepare(make_cells(OPERATION, units, **settings)), 0, 16)
    default_outcomes = Sampler().play(CAMPAIGN, CAMPAIGN.prepare(make_cells(CAMPAIGN, load_roster().units)), 0, 48)
    print(limit_outcomes[..., :3].sum(), default_outcomes[..., :3].sum())


if __name__ == "__main__":
    main(sys.argv[1])
