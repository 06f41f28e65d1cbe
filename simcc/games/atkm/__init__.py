"""All the King's Men, as amended for the Second World War."""

from simcc.engine.game import Game

GAME = Game(
    name="atkm",
    title="All the King's Men for WWII",
    models={
        "atkm.shot": "simcc.games.atkm.roll_models.shot:SHOT",
        "atkm.small_arms": "simcc.games.atkm.roll_models.small_arms:SMALL_ARMS",
        "atkm.burst": "simcc.games.atkm.roll_models.explosives:BURST",
        "atkm.shell": "simcc.games.atkm.roll_models.explosives:SHELL",
        "atkm.firefight": "simcc.games.atkm.firefight.model:FIREFIGHT",
    },
    commands={"calibres": "simcc.games.atkm.presentation.commands.calibres:calibres"},
    sections={"atkm": "simcc.games.atkm.presentation.sections.atkm"},
)
