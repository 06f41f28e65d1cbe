from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simcc.cli.console import print_notes
from simcc.cli.options import (
    FormatOption,
    GameOption,
    HouseRulesOption,
    JobsOption,
    NationOption,
    OutputFormat,
    OverwriteOption,
    PlotOption,
    ScenarioOption,
    SeedOption,
    UnitsOption,
    YearOption,
    parse_assignments,
    parse_count,
    parse_fraction,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
lazy from simcc.cli.sheet_files import RosterCopy
lazy from simcc.show.prices import plot_prices
lazy from simcc.show.style import ImageFile
lazy from simcc.study.prices.study import TABLES, THOROUGH_TABLES, study_prices
lazy from simcc.study.prices.study_result import parse_table_names

TABLES_HELP = (
    "One table alone: prices, exchange, break_even, rivals, stats, robustness, skill, expert, rules, grid, "
    "calibration, interactions."
)


def price(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[UNIT | NAME=VALUE]...",
            help='Units to look at closely; battle settings; stats to vary, as "Tiger I.morale=12:16".',
        ),
    ] = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    points: Annotated[
        int | None, Option(metavar="N", help="What a side spends.  [default: scaled to the roster's costs]")
    ] = None,
    year: YearOption = None,
    nation: NationOption = None,
    anchor: Annotated[str | None, Option(metavar="UNIT", help="Keep this unit's cost, not the pool's total.")] = None,
    tolerance: Annotated[
        float, Option(metavar="SHARE", parser=parse_fraction, help="Fair is worth this close to the cost.")
    ] = 0.1,
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles to fit on.  [default: 80,000 to 200,000]")
    ] = None,
    precision: Annotated[
        float | None,
        Option(
            metavar="W",
            parser=parse_fraction,
            help="Play on until each price is within ±W: 0.05 is ±5%, or ±0.25 point.",
        ),
    ] = None,
    thorough: Annotated[
        bool, Option("--thorough", help="See if a named unit's verdict survives other maps, rulings, stats and skill.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a copy of your roster with fair costs: CSV, TSV or xlsx.")
    ] = None,
    table: Annotated[str | None, Option(metavar="NAME", help=TABLES_HELP)] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Fair costs from battles, with 95% intervals and a verdict on each unit.

    Example: simcc price "Tiger I" --out fair.csv --plot prices.png
    """
    names = [argument for argument in arguments or () if "=" not in argument[1:]]
    settings = parse_assignments(
        [argument for argument in arguments or () if argument not in names], scenario=scenario, house_rules=house_rules
    )
    [main_table] = parse_table_names([table or "prices"], TABLES)
    other_tables = [*THOROUGH_TABLES * thorough]
    if (
        table is None
        and output_format is OutputFormat.TABLE
        and not any("," in value or ":" in value for value in settings.values())
    ):
        detail_tables = ["exchange", "break_even", "rivals", "stats"] * bool(names)
        other_tables = [*detail_tables, *other_tables, "rules", "grid", "calibration", "interactions"]
    roster_copy = RosterCopy(out, overwrite, game, units, settings) if out else None
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_prices(
            *names,
            sweep=settings,
            game=game,
            units=units,
            points=points,
            battles=battles,
            precision=precision,
            anchor=anchor,
            year=year,
            nation=nation,
            tolerance=tolerance,
            tables=[main_table, *other_tables],
            sampler=sampler,
        )
    print_study_result(result, main_table, other_tables, output_format)
    if roster_copy:
        [estimate] = result.price_estimates
        prices = {estimate.runner.get_unit_name(unit): estimate.integer_prices[unit] for unit in estimate.config.pool}
        roster_copy.save({"cost": prices})
        print_notes(["Units that were not priced keep their costs. For a list to print, run `simcc balance`."])
    if image_file:
        image_file.save(plot_prices(result.frame("prices")))
