from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simcc.cli.console import print_message, print_notes
from simcc.cli.options import (
    Assignments,
    FormatOption,
    GameOption,
    HouseRulesOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    PlotOption,
    SeedOption,
    UnitsOption,
    parse_assignments,
    parse_count,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
from simcc.show.tables import format_table
lazy from simcc.show.playtests import plot_playtests
lazy from simcc.show.result_tables import summarize_table
lazy from simcc.show.style import ImageFile
lazy from simcc.study.playtests.study import TABLES, study_playtests
lazy from simcc.study.prices.study_result import StudyResult, parse_table_names

MAX_PRINTED_ROW_COUNT = 12


def playtests(
    log: Annotated[Path, Argument(metavar="LOG", help="A sheet with a row for each game: two forces and the winner.")],
    settings: Assignments = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: Annotated[
        str | None, Option("--scenario", metavar="NAME|FILE", help="The scenario of the games that name none.")
    ] = None,
    house_rules: HouseRulesOption = None,
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles for each game.  [default: 400 to 2,000]")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="One table alone: games, sides, units, calibration, next.")
    ] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Do your real games agree with the simulator? Where they differ, and what to play next.

    Example: simcc playtests games.xlsx --plot playtests.png
    """
    [main_table] = parse_table_names([table or "games"], TABLES)
    is_default_view = table is None and output_format is OutputFormat.TABLE
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_playtests(
            log,
            sweep=parse_assignments(settings, scenario=scenario, house_rules=house_rules),
            game=game,
            units=units,
            battles=battles,
            tables=TABLES if is_default_view else [main_table],
            sampler=sampler,
        )
    if is_default_view:
        print_findings(result)
    else:
        print_study_result(result, main_table, (), output_format)
    if image_file:
        image_file.save(plot_playtests(result.frame("games")))


def print_findings(result: StudyResult) -> None:
    """Print each group of conclusions above the rows that disagree most."""
    tables = {
        "sides": result.frame("calibration"),
        "units": result.frame("units"),
        "games": summarize_table("games", result.frame("games")).sort_values("chance", kind="stable"),
    }
    paragraphs = []
    for name, frame in tables.items():
        omitted_count = len(frame) - MAX_PRINTED_ROW_COUNT
        omission = f"\n… and {omitted_count:,} more: see --table {name}." * (omitted_count > 0)
        text = format_table(frame.head(MAX_PRINTED_ROW_COUNT)) + omission if len(frame) else ""
        paragraphs += ["\n".join(result.sentences[name]), text]
    print_message("\n\n".join(filter(None, [*paragraphs, "\n".join(result.sentences["next"])])) + "\n")
    print_notes(result.notes)
