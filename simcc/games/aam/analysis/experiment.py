"""The `[supply]` table of an experiment file."""

from pydantic import Field

from simcc.engine.errors import UserError
from simcc.study.experiments.schema import GameStudy, Names, Proportion
lazy from simcc.games.aam.analysis.supply import study as supply_study
lazy from simcc.study.experiments.plan import Plan
lazy from simcc.study.experiments.results import Tables
lazy from simcc.study.experiments.study_dispatch import select_tables
lazy from simcc.study.prices.study_result import parse_table_names


class SupplyStudy(GameStudy):
    default_tables = ("ranks",)

    target: Proportion | list[Proportion] | dict[str, Proportion] | None = None
    tolerance: Proportion | None = None
    hold: Names | None = None
    allow: Names | None = None
    tables: Names = Field(default_factory=list)

    def run(self, plan: Plan) -> Tables:
        plan.reject_keys("samples", "plot")
        if plan.model.name not in ("aam.operation", "aam.campaign"):
            raise UserError(f'[supply] needs model = "aam.operation" or "aam.campaign", not "{plan.model.name}".')
        tables = parse_table_names(self.list_tables(), supply_study.TABLES)
        result = supply_study.study_supply(
            sweep={plan.model.parameters[0].name: [plan.model.parameters[0].default]} | plan.parse_sweep(),
            units=plan.experiment.units,
            trials=plan.experiment.trials,
            precision=plan.experiment.precision,
            tables=tables,
            sampler=plan.sampler,
            **self.model_dump(exclude_none=True, exclude={"tables"}),
        )
        return select_tables(result, tables)
