"""The report's inputs: the parsed roster, and the rulings on gaps in the rules."""

import pandas as pd

from simcc.show.report.parts import Context, Section, Table
from simcc.show.rosters import summarize_roster
from simcc.study.odds import models

TITLE = "CC:AFV roster and rulings"
ORDER = 99
TABLE_NAMES = ("roster-summary", "roster", "rulings")


def build(context: Context) -> Section:
    parameters = pd.concat([models(name) for name in context.game.models])
    rulings = parameters[parameters["role"] == "ruling"].drop_duplicates(["name", "default"])
    roster = context.roster.to_frame()
    estimated = bool(roster["estimated"].any())
    return Section(
        parts=[
            Table("roster-summary", "The units", summarize_roster(roster), estimated=estimated),
            Table("roster", "the roster with every column", roster, shown=False, estimated=estimated),
            Table(
                "rulings",
                "Where the rules are silent, these settings were used. Each can be changed or swept in simcc odds",
                rulings[["name", "default", "meaning"]].rename(columns={"name": "setting", "default": "value"}),
            ),
        ]
    )
