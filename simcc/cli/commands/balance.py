from pathlib import Path
from typing import Annotated

from typer import Option

from simcc.cli.console import print_message, print_notes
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
    parse_assignments,
    parse_count,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
from simcc.show.tables import format_table
lazy from simcc.cli.sheet_files import RosterCopy
lazy from simcc.show.balance import plot_balance
lazy from simcc.show.result_tables import summarize_table
lazy from simcc.show.style import ImageFile
lazy from simcc.study.balance.study import TABLES, study_balance
lazy from simcc.study.prices.study_result import StudyResult, parse_table_names

VARY_HELP = "What may change: cost, vp, stats. VP rules and stats change only if costs are not enough."
RULE_HELP = 'Play your own cost formula too, as "morale + firepower - 15".'
TABLES_HELP = "One table alone: costs, comparison, changes, unfixable, formula, worth, nations, armies, spread."


def balance(
    settings: Assignments = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    points: Annotated[
        str | None,
        Option(metavar="TOTALS", help="The point totals that you play at.  [default: scaled to the roster's costs]"),
    ] = None,
    vary: Annotated[str, Option(metavar="NAMES", help=VARY_HELP)] = "cost,vp",
    keep: Annotated[
        list[str] | None, Option(metavar="UNITS", help="Units that keep their costs, separated by commas.")
    ] = None,
    max_cost: Annotated[
        int | None, Option(metavar="N", help="The highest cost of a unit.  [default: the largest point total]")
    ] = None,
    rule: Annotated[str | None, Option(metavar="FORMULA", help=RULE_HELP)] = None,
    year: Annotated[int | None, Option("--year", metavar="YEAR", help="Play this year alone.")] = None,
    nation: NationOption = None,
    copies: Annotated[
        int | None, Option(metavar="N", help="The most copies of a unit.  [default: 4 for a nation's army]")
    ] = None,
    battles: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=parse_count,
            help="Battles of the first fit. The other stages grow in proportion.  [default: 80,000 to 200,000]",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a copy of your roster with the new costs: CSV, TSV or xlsx.")
    ] = None,
    table: Annotated[str | None, Option(metavar="NAME", help=TABLES_HELP)] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """The cost list to print, and how much fairer it makes the game in fresh battles.

    Example: simcc balance --units my_units.xlsx --out balanced.xlsx --plot balance.png
    """
    sweep = parse_assignments(settings, scenario=scenario, house_rules=house_rules)
    [main_table] = parse_table_names([table or "costs"], TABLES)
    roster_copy = RosterCopy(out, overwrite, game, units, sweep) if out else None
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_balance(
            points,
            sweep=sweep,
            game=game,
            units=units,
            vary=vary,
            keep=",".join(keep) if keep else (),
            max_cost=max_cost,
            rule=rule,
            battles=battles,
            year=year,
            nation=nation,
            copies=copies,
            sampler=sampler,
        )
    if table is None and output_format is OutputFormat.TABLE:
        print_recommendation(result)
    else:
        print_study_result(result, main_table, (), output_format)
    if roster_copy:
        roster_copy.save(result.facts["column_changes"])
        if assignments := " ".join(f"{name}={value:g}" for name, value in result.facts["settings"].items()):
            print_notes([f"These costs go with the battle setting {assignments}: give it with `--units {out}`."])
    if image_file:
        image_file.save(plot_balance(result.frame("costs")))


def print_recommendation(result: StudyResult) -> None:
    """Print the verdict, the list, the figures before and after, and then the remaining conclusions."""

    def join_sentences(*tables: str) -> str:
        return "\n".join(sentence for table in tables for sentence in result.sentences[table])

    paragraphs = [
        join_sentences("costs", "changes"),
        format_table(summarize_table("costs", result.frame("costs"))),
        format_table(summarize_table("comparison", result.frame("comparison"))),
        join_sentences("comparison", "unfixable", "formula"),
    ]
    if len(armies := result.frame("armies")):
        is_recommended = armies["prices"] == result.facts.get("recommended", armies["prices"])
        paragraphs += [join_sentences("armies"), format_table(summarize_table("armies", armies[is_recommended]))]
    print_message("\n\n".join(paragraphs) + "\n")
    print_notes(result.notes)
