"""A Risk battle fought to the end. Try: simcc odds --plugin examples/invasion.py attackers=1:10 defenders=1:10"""

import simcc
from simcc.dice import BestTwo


@simcc.model(one_of=("conquered", "held"), mean="survivors", carry=("attackers", "defenders"))
def invasion(
    attackers: range(1, 1001) = 10,
    defenders: range(1, 1001) = 10,
    red=BestTwo(lambda attackers: min(attackers, 3)),
    white=BestTwo(lambda defenders: min(defenders, 2)),
):
    """Who wins a Risk battle that is fought to the end?

    attackers: Armies that attack, not counting the one that stays behind.
    defenders: Armies that defend.
    conquered: The defender has no army left.
    held: The attacker has none.
    survivors: Attacking armies left.
    """
    for pair in range(min(attackers, defenders, 2)):
        if red[pair] > white[pair]:
            defenders -= 1
        else:
            attackers -= 1
    ending = "conquered" if defenders == 0 else "held" if attackers == 0 else "again"
    return ending, attackers, attackers, defenders
