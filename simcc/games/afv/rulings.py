"""The parameters that fill gaps in the rule text, shared by the roll models and the battle."""

from simcc.engine.parameters import Choice, Integer

HULL_DOWN_COVER = Integer("hull_down_cover", "The cover of a Hull Down marker (C.1 gives none).", 3, 0, 20, ruling=True)
BROKEN_MORALE_OFFSET = Integer(
    "broken_morale_offset",
    "Added to a broken vehicle's morale, unless the roster gives its broken_morale.",
    0,
    -20,
    20,
    ruling=True,
)
TIE = Choice(
    "tie",
    "A tied defense (M) only immobilizes, or has the base game's result too: it suppresses, or breaks a moving target.",
    "immobilize",
    ("immobilize", "base_game"),
    ruling=True,
)
MINE_FIREPOWER = Integer("mine_firepower", "The firepower of anti-tank mines (J gives none).", 8, 1, 99, ruling=True)
