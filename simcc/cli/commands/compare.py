from typing import Annotated

from typer import Argument, Option

from simcc.cli.console import print_message, print_notes
from simcc.cli.options import (
    Assignments,
    FormatOption,
    GameOption,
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
from simcc.engine.errors import UserError
from simcc.games import DEFAULT_GAME
from simcc.show.tables import format_table
lazy from simcc.engine.house_rules.parameter import HOUSE_RULES
lazy from simcc.show.compare import plot_worth_changes
lazy from simcc.show.result_tables import summarize_table
lazy from simcc.show.style import ImageFile
lazy from simcc.study.compare.study import TABLES, study_compare
lazy from simcc.study.compare.versions import Version, parse_version
lazy from simcc.study.prices.study_result import parse_table_names

VERSION_HELP = 'A roster, a file of house rules, NAME=VALUE, or "default". Join several with semicolons.'


def compare(
    old: Annotated[str | None, Argument(metavar="OLD", help=VERSION_HELP)] = None,
    new: Annotated[str | None, Argument(metavar="NEW", help="The edited version, in the same forms.")] = None,
    settings: Assignments = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: Annotated[
        str | None,
        Option("--house-rules", metavar="FILE", help="Run this Python file, and add its rules to NEW alone."),
    ] = None,
    points: Annotated[
        str | None, Option(metavar="TOTALS", help="The point totals that you play at.  [default: the game's usual one]")
    ] = None,
    anchor: Annotated[
        str | None, Option(metavar="UNIT", help="A unit that is worth its old cost in both versions.")
    ] = None,
    rename: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="A renamed unit that was taken for a new one. Repeatable.")
    ] = None,
    year: Annotated[int | None, Option("--year", metavar="YEAR", help="Play this year alone.")] = None,
    nation: NationOption = None,
    copies: Annotated[
        int | None, Option(metavar="N", help="The most copies of a unit.  [default: 4 for a nation's army]")
    ] = None,
    battles: Annotated[
        int | None,
        Option(metavar="N", parser=parse_count, help="Battles of each version's fit.  [default: 80,000 to 200,000]"),
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="One table alone: worth, edits, evenness, best_lists, spread.")
    ] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """What did an edit do? Two rosters, or two sets of rules, on the same forces and dice.

    Example: simcc compare old_units.csv new_units.csv --plot changes.png
    """
    if new is None and not house_rules:
        raise UserError(
            'Give two versions, as in `simcc compare old.csv new.csv` or `simcc compare default "NAME=VALUE"`.'
        )
    new_version = parse_version(old if new is None else new)
    if house_rules:
        if new is not None and HOUSE_RULES in new_version.settings:
            raise UserError(f"house_rules is given twice: in {new!r}, and as --house-rules.")
        new_version = Version(new_version.units, {**new_version.settings, HOUSE_RULES: house_rules})
    [main_table] = parse_table_names([table or "worth"], TABLES)
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_compare(
            old,
            new_version,
            sweep=parse_assignments(settings, scenario=scenario),
            game=game,
            units=units,
            points=points,
            battles=battles,
            anchor=anchor,
            rename=rename or (),
            year=year,
            nation=nation,
            copies=copies,
            tables=TABLES if table is None or plot else [main_table],
            sampler=sampler,
        )
    if table is None and output_format is OutputFormat.TABLE:
        paragraphs = ["\n".join(sentences) for sentences in result.sentences.values() if sentences]
        paragraphs.insert(2, format_table(summarize_table("worth", result.frame("worth"))))
        print_message("\n\n".join(paragraphs) + "\n")
        print_notes(result.notes)
    else:
        print_study_result(result, main_table, (), output_format)
    if image_file:
        image_file.save(plot_worth_changes(result.frame("worth")))
