"""`simcc run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

import simcc
from simcc.cli.console import open_progress_meter, print_message, print_notes, print_table
from simcc.cli.options import (
    FormatOption,
    HouseRulesOption,
    JobsOption,
    OutputFormat,
    PlotOption,
    PluginOption,
    PrecisionOption,
    ScenarioOption,
    TrialsOption,
    UnitsOption,
    load_plugins,
)
from simcc.engine.errors import UserError
lazy from simcc.show.experiments.plot_dispatch import select_console_columns
lazy from simcc.study.experiments.schema import read_experiment

MAX_PRINTED_ROW_COUNT = 60


def run(
    experiment: Annotated[
        Path, Argument(metavar="EXPERIMENT.toml", help="An experiment file, or a directory of them.")
    ],
    out: Annotated[Path | None, Option(metavar="DIR", help="The output directory.  [default: results/NAME]")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace other work, and files that you wrote or edited.")
    ] = False,
    cluster: Annotated[
        str | None, Option(metavar="local|ADDRESS", help="Run on Dask: --jobs local workers, or your own scheduler.")
    ] = None,
    plugin: PluginOption = None,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    trials: TrialsOption = None,
    precision: PrecisionOption = None,
    seed: Annotated[int | None, Option(metavar="N", help="A seed in place of the file's.")] = None,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    style: FormatOption = OutputFormat.TABLE,
) -> None:
    """Run an experiment file. Finished jobs are saved, so repeating the command resumes it.

    Example: simcc run experiments/shots.toml --out results/shots
    """
    load_plugins(plugin)
    output_directories = {experiment: out}
    if experiment.is_dir():
        output_directories = {file: out and out / file.stem for file in sorted(experiment.glob("*.toml"))}
        if not output_directories:
            raise UserError(f"{experiment} contains no .toml files.")
        if plot or style is not OutputFormat.TABLE:
            raise UserError("--plot and --format are for one result, so name one experiment file.")
        for file in output_directories:
            read_experiment(file, {})
    for file, output_directory in output_directories.items():
        with open_progress_meter() as progress:
            frame = simcc.run(
                file,
                output_directory,
                units=units,
                scenario=scenario,
                house_rules=house_rules,
                trials=trials,
                precision=precision,
                seed=seed,
                jobs=jobs,
                cluster=cluster,
                overwrite=overwrite,
                plot=plot,
                progress=progress,
            )
        if file == experiment:
            print_result(frame, style)
        work = frame.attrs["work"]
        job_count = work["jobs_reused"] + work["jobs_played"]
        reuse_note = (
            f" {work['jobs_reused']:,} of {job_count:,} jobs were saved already." if work["jobs_reused"] else ""
        )
        print_notes([f"Wrote {work['folder']}: {', '.join(frame.attrs['run']['files'])}, run.json.{reuse_note}"])


def print_result(frame: pd.DataFrame, style: OutputFormat) -> None:
    if verdicts := frame.attrs.get("verdicts"):
        print_message("\n".join(verdicts) + "\n" * (style is OutputFormat.TABLE), style)
    if style is OutputFormat.TABLE:
        truncation_notes = [f"… and {len(frame) - MAX_PRINTED_ROW_COUNT:,} more rows, in table.csv."] * (
            len(frame) > MAX_PRINTED_ROW_COUNT
        )
        frame = select_console_columns(frame.head(MAX_PRINTED_ROW_COUNT))
        frame.attrs["notes"] = [*truncation_notes, *frame.attrs.get("notes", ())]
    print_table(frame, style)
