from typing import Annotated

from typer import Option

from simcc.cli.options import (
    Assignments,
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
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
lazy from simcc.show.pointbuy import plot_spread
lazy from simcc.show.style import ImageFile
lazy from simcc.study.pointbuy.study import TABLES, THOROUGH_TABLES, study_pointbuy
lazy from simcc.study.prices.study_result import parse_table_names

TABLES_HELP = (
    "One table alone: audit, comparison, spread, equilibrium, counters, never, nations, open_purchase, "
    "victory_points, lists."
)
DEFAULT_VIEW_TABLES = ("equilibrium", "counters", "never", "nations")


def pointbuy(
    settings: Assignments = None,
    points: Annotated[
        str | None, Option(metavar="TOTALS", help="Point totals to audit.  [default: scaled to the roster's costs]")
    ] = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    year: YearOption = None,
    nation: NationOption = None,
    copies: Annotated[
        int | None, Option(metavar="N", help="The most copies of a unit.  [default: 4 for a nation's army]")
    ] = None,
    prices: Annotated[str, Option(metavar="LISTS", help="The price lists to audit.")] = "listed,formula,fitted",
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles for each total and list.  [default: 48,000]")
    ] = None,
    thorough: Annotated[
        bool, Option("--thorough", help="Also play out open purchase, and buying with victory points.")
    ] = False,
    table: Annotated[str | None, Option(metavar="NAME", help=TABLES_HELP)] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Is the point-buy fair? How even its games are, the best force that it allows, and what strong players buy.

    Example: simcc pointbuy --points 20 --year 1943 --plot pointbuy.png
    """
    is_default_view = table is None and output_format is OutputFormat.TABLE
    is_for_program = output_format in (OutputFormat.CSV, OutputFormat.JSON)  # the audit is too wide for a reader
    [main_table] = parse_table_names([table or ("audit" if is_for_program else "comparison")], TABLES)
    other_tables = [*DEFAULT_VIEW_TABLES * is_default_view, *THOROUGH_TABLES * thorough]
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_pointbuy(
            points,
            sweep=parse_assignments(settings, scenario=scenario, house_rules=house_rules),
            game=game,
            units=units,
            battles=battles,
            year=year,
            nation=nation,
            copies=copies,
            prices=prices,
            tables=[main_table, *other_tables, *["spread"] * bool(plot)],
            sampler=sampler,
        )
    print_study_result(result, main_table, other_tables, output_format)
    if image_file:
        image_file.save(plot_spread(result.frame("spread")))
