"""Axis & Allies Miniatures, and Peter Franke's Close Combat campaign system for it."""

from pathlib import Path

from simcc.engine.game import Game

GAME = Game(
    name="aam",
    title="Axis & Allies Miniatures",
    models={
        "aam.attack": "simcc.games.aam.roll_models.attack:ATTACK",
        "aam.battle": "simcc.games.aam.battle.model:BATTLE",
        "aam.operation": "simcc.games.aam.campaign.model:OPERATION",
        "aam.campaign": "simcc.games.aam.campaign.model:CAMPAIGN",
    },
    load_roster="simcc.games.aam.units:load_roster",
    maps_directory=Path(__file__).parent / "maps",
    commands={"supply": "simcc.games.aam.presentation.commands.supply:supply"},
    sections={"supply": "simcc.games.aam.presentation.sections.supply"},
    plots={
        name: f"simcc.games.aam.presentation.supply_plots:plot_{name}"
        for name in ("ranks", "days", "accounts", "first_day", "policies", "advice", "search_path", "robustness")
    },
    studies={"supply": "simcc.games.aam.analysis.experiment:SupplyStudy"},
)
