from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simcc.cli.options import (
    Assignments,
    FormatOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    SeedOption,
    UnitsOption,
    parse_assignments,
    parse_count,
)
from simcc.cli.studies import open_sampler, print_study_result
lazy from simcc.study.players.tuning_study import TABLES, study_tuning


def tune(
    model: Annotated[str, Argument(metavar="MODEL", help="A model with players, such as afv.battle.")],
    settings: Assignments = None,
    units: UnitsOption = None,
    side: Annotated[
        str | None, Option(metavar="NAME", help="Tune this side alone against the default player, to exploit it.")
    ] = None,
    only: Annotated[str | None, Option(metavar="NAMES", help="Tune only these weights.")] = None,
    resume: Annotated[bool, Option("--resume", help="Start from the tuned values, not the defaults.")] = False,
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles, or campaigns, to play.  [default: 300,000]")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the game's weights file here, with the tuned values.")
    ] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Tune the simulated players' weights by self-play, and check them on held-out battles.

    Example: simcc tune afv.battle a="Tiger I" b="3x Sherman" --side a
    """
    with open_sampler(seed, jobs) as sampler:
        result = study_tuning(
            model,
            sweep=parse_assignments(settings),
            units=units,
            side=side,
            only=only,
            resume=resume,
            battles=battles,
            out=out,
            overwrite=overwrite,
            sampler=sampler,
        )
    print_study_result(result, TABLES[0], TABLES[1:], output_format)
