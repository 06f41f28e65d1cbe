"""An independent implementation of the rules of fire, in icepool."""

from functools import cache

import icepool
from icepool import d6

EFFECTS = ["no_effect", "suppressed", "immobilized", "gun_destroyed", "destroyed"]
CHART = icepool.Die([1, 1, 2, 3, 4, 4])


def roll_net_hits(firing, saving, hit_on=4, save_on=4):
    return firing @ (d6 >= hit_on).if_else(1, 0) - max(saving, 0) @ (d6 >= save_on).if_else(1, 0)


@cache
def compute_effect_probabilities(firing, saving, toughness, hit_on=4, save_on=4, excess_only=False):
    """Return the probability of each of `EFFECTS`."""

    def roll_worst_effect(net):
        return CHART.pool(net - toughness * excess_only).highest(1).sum() if net > toughness else 0

    result = roll_net_hits(firing, saving, hit_on, save_on).map(roll_worst_effect)
    return [float(result.probability(effect)) for effect in range(len(EFFECTS))]


@cache
def roll_losses(firing, saving, figures, hit_on=4, save_on=4):
    return roll_net_hits(firing, saving, hit_on, save_on).clip(0, figures)
