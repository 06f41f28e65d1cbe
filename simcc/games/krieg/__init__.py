"""The house rules of Totaler Krieg! that have chance in them."""

from simcc.engine.game import Game

GAME = Game(
    name="krieg",
    title="Totaler Krieg! house rules",
    models={
        "krieg.delay": "simcc.games.krieg.roll_models.delay:DELAY",
        "krieg.group": "simcc.games.krieg.roll_models.delay:GROUP",
        "krieg.sortie": "simcc.games.krieg.roll_models.delay:SORTIE",
        "krieg.partisan": "simcc.games.krieg.roll_models.partisans:PARTISAN",
        "krieg.recruitment": "simcc.games.krieg.roll_models.partisans:RECRUITMENT",
        "krieg.strength": "simcc.games.krieg.roll_models.strength:STRENGTH",
    },
    commands={"delays": "simcc.games.krieg.presentation.commands.delays:delays"},
    sections={"krieg": "simcc.games.krieg.presentation.sections.krieg"},
)
