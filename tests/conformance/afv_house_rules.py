"""House rules that between them change every CC:AFV model."""

import simcc


@simcc.house_rule("afv.targeting")
def raise_hit_roll(default):
    return default + 3


@simcc.house_rule("afv.defense_morale")
def lower_morale(default):
    return default - 2


@simcc.house_rule("afv.bog")
def raise_bog_number(default):
    return default + 1


@simcc.house_rule("afv.spotting")
def improve_spotting(default):
    return default + 1
