"""Combat Commander: Armored Fighting Vehicles 1.2, Jason Castanza's variant for GMT Games' Combat Commander."""

from pathlib import Path

from simcc.engine.game import Game

GAME = Game(
    name="afv",
    title="Combat Commander: Armored Fighting Vehicles",
    models={
        "afv.targeting": "simcc.games.afv.roll_models.checks:TARGETING",
        "afv.defense": "simcc.games.afv.roll_models.shots:DEFENSE",
        "afv.shot": "simcc.games.afv.roll_models.shots:SHOT",
        "afv.kill": "simcc.games.afv.roll_models.shots:KILL",
        "afv.bog": "simcc.games.afv.roll_models.checks:BOG",
        "afv.spotting": "simcc.games.afv.roll_models.checks:SPOTTING",
        "afv.duel": "simcc.games.afv.roll_models.duel:DUEL",
        "afv.battle": "simcc.games.afv.battle.model:BATTLE",
    },
    load_roster="simcc.games.afv.units:load_roster",
    maps_directory=Path(__file__).parent / "maps",
    featured_units="simcc.games.afv.presentation.example_units:list_example_names",
    sections={
        "battles": "simcc.games.afv.presentation.sections.battles",
        "duels": "simcc.games.afv.presentation.sections.duels",
        "ground": "simcc.games.afv.presentation.sections.bog_and_spotting",
        "kills": "simcc.games.afv.presentation.sections.kills",
        "picker": "simcc.games.afv.presentation.sections.odds_calculator",
        "plane": "simcc.games.afv.presentation.sections.morale_firepower_grid",
        "roster": "simcc.games.afv.presentation.sections.roster",
    },
)
