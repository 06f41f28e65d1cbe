"""A skirmish game with movement, range, saves and morale, in which the sides take turns.

simcc balance --plugin examples/skirmish.py --units examples/skirmish.csv
"""

import simcc
from simcc.dice import Successes, Sum


def get_hit_number(attacker, target, distance):
    is_long_range = distance > attacker.range / 2
    return min(attacker.skill + is_long_range + (target.stealth and distance > 0), 6)


def passes_morale(unit, roll=Sum(2, 6)):
    return roll <= unit.morale


@simcc.game(fire="alternate", first="roll", distance=18, extra_distance=12, morale=passes_morale, points=200)
def skirmish(
    attacker,
    target,
    distance,
    hits=Successes(lambda attacker: attacker.attacks, get_hit_number),
    saves=Successes(lambda hits: hits, lambda attacker, target: target.save + attacker.pierce),
):
    """Which of two warbands wins a skirmish?"""
    return hits - saves
