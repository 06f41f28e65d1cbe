"""A house rule that changes every Axis & Allies Miniatures model."""

import simcc


@simcc.house_rule("aam.hit_number")
def hit_on_two():
    return 2
