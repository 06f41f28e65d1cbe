"""A stack battle: every figure strikes at once, and each side loses its units in the order of the sheet.

simcc balance --plugin examples/legions.py --units examples/legions.csv
"""

import simcc
from simcc.dice import Successes


def get_target_number(attacker, target):
    bonus = (attacker.pikes and target.mounted) + (attacker.mounted and not target.pikes)
    return min(max(target.armour - bonus, 2), 6)


@simcc.game(fire="simultaneous", losses="sheet", spill=True, points=3000)
def legions(attacker, target, hits=Successes(lambda attacker: attacker.attacks, get_target_number)):
    """Which of two ancient armies holds the field?"""
    return hits
