"""Running one experiment, from its file to its output directory."""

import os
import platform
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.io.output_files import OutputSet, resolve_path
from simcc.engine.model import Model
from simcc.engine.user_files import forbid_new_code
from simcc.games import find_model
from simcc.study.execution.caching_runner import CachingRunner, CachingSampler
from simcc.study.execution.digests import compute_rule_digests
from simcc.study.execution.runner import Runner
from simcc.study.execution.sampling import Progress
from simcc.study.experiments.inputs import InputFiles, compute_content_digest
from simcc.study.experiments.output_directory import OutputDirectory, Record, compute_identity
from simcc.study.experiments.plan import Plan
from simcc.study.experiments.results import MAIN_TABLE, PLOT_NAME, RESULT_FORMAT, Tables
from simcc.study.experiments.schema import Experiment, read_experiment
from simcc.study.experiments.study_dispatch import run_study
from simcc.study.sweep import RosterSource
lazy from simcc.study.compare.versions import parse_version

RESULTS_DIRECTORY = Path("results")
RECORDED_PACKAGES = ("simcc", "numpy", "numba", "scipy", "pandas", "pyarrow", "SALib")

ExperimentSource = str | os.PathLike[str] | Mapping[str, Any]
PlotRenderer = Callable[[Experiment, Tables, Path], bytes]  # the image, in the format of the path's suffix


def run_experiment(
    source: ExperimentSource,
    overrides: Mapping[str, Any],
    *,
    output_path: str | os.PathLike[str] | None,
    plot_path: Path | None,
    overwrite: bool,
    render_plot: PlotRenderer,
    runner: Runner,
    progress: Progress | None,
) -> pd.DataFrame:
    """Run the experiment, publish its results, and return the main table."""
    file = None if isinstance(source, Mapping) else Path(source).expanduser()
    experiment = read_experiment(source if isinstance(source, Mapping) else Path(source), overrides)
    model, inputs = find_model(experiment.model), InputFiles(file.parent if file else Path())
    resolved_experiment, load_roster = resolve_input_files(experiment, model, inputs)
    rule_digests = compute_rule_digests(model.name)
    record = build_record(experiment, model, rule_digests, inputs)
    if output_path is None:
        identity_digest = compute_content_digest(compute_identity(record))
        output_path = RESULTS_DIRECTORY / (file.stem if file else f"{model.name}-{identity_digest[:8]}")
    path = Path(output_path).expanduser()
    plot_output = None
    if plot_path and resolve_path(plot_path) != resolve_path(path / PLOT_NAME):
        plot_output = OutputSet(plot_path, overwrite=overwrite)
        plot_output.check()
    table_names = [MAIN_TABLE, *experiment.list_tables()[1:]]
    with closing(OutputDirectory(path, record, table_names, inputs.original_names, overwrite)) as directory:
        caching_runner = CachingRunner(runner, directory.open_store, rule_digests)
        sampler = CachingSampler(experiment.seed, caching_runner, progress, open_store=directory.open_store)
        with forbid_new_code():
            tables = run_study(Plan(resolved_experiment, model, load_roster, sampler))
        for frame in tables.values():
            restore_file_names(frame, inputs)
        published_record = directory.publish_results(tables, render_plot(experiment, tables, Path(PLOT_NAME)))
    if plot_output:
        try:
            plot_output.write(render_plot(experiment, tables, plot_output.path))
        except UserError as error:
            raise UserError(f"The results are saved in {output_path}, but the --plot copy is not. {error}") from None
    frame = tables[MAIN_TABLE]
    job_counts = {"jobs_played": caching_runner.played_count, "jobs_reused": caching_runner.reused_count}
    work = {"folder": str(output_path), **job_counts}
    frame.attrs = {**published_record["tables"][MAIN_TABLE], "run": published_record, "work": work}
    return frame


def resolve_input_files(experiment: Experiment, model: Model, inputs: InputFiles) -> tuple[Experiment, RosterSource]:
    """Return `experiment` with paths in place of its file names, and the loader of its roster."""
    updates: dict[str, Any] = {"sweep": inputs.resolve_settings(model, experiment.sweep)}
    updates["units"], load_roster = inputs.resolve_roster(model, experiment.units)
    if experiment.what_if:
        updates["what_if"] = [inputs.resolve_settings(model, settings) for settings in experiment.what_if]
    if compare := experiment.compare:
        versions = {name: resolve_version(getattr(compare, name), model, inputs) for name in ("old", "new")}
        updates["compare"] = compare.model_copy(update=versions)
    if playtests := experiment.playtests:
        updates["playtests"] = playtests.model_copy(update={"log": inputs.resolve_file(playtests.log)})
    return experiment.model_copy(update=updates), load_roster


def resolve_version(source: str | Mapping[str, Any] | None, model: Model, inputs: InputFiles) -> dict[str, Any] | None:
    if source is None:
        return None
    version = parse_version(source)
    units = None if version.units is None else inputs.resolve_roster(model, str(version.units))[0]
    return inputs.resolve_settings(model, version.settings) | {"units": units}


def build_record(experiment: Experiment, model: Model, rule_digests: dict[str, str], inputs: InputFiles) -> Record:
    return {
        "format": RESULT_FORMAT,
        "experiment": experiment.to_document() | {"model": model.name},
        "seed": experiment.seed,
        "versions": get_versions(),
        "rules": rule_digests | ({"model": model.digest} if model.digest else {}),
        "inputs": inputs.digests,
    }


def restore_file_names(frame: pd.DataFrame, inputs: InputFiles) -> None:
    """Replace resolved paths in `frame`, so that a result does not depend on the working directory or reveal it."""
    if not inputs.original_names:
        return
    for name in frame.attrs.get("parameters", ()):
        if name in frame and pd.api.types.is_string_dtype(frame[name]):
            frame[name] = frame[name].map({text: inputs.restore_names(text) for text in frame[name].unique()})
    for key in frame.attrs.keys() & {"notes", "verdicts"}:
        frame.attrs[key] = [inputs.restore_names(text) for text in frame.attrs[key]]


@cache
def get_versions() -> dict[str, str | None]:
    def get_version(package: str) -> str | None:
        try:
            return metadata.version(package)
        except metadata.PackageNotFoundError:  # simcc, when it runs from its source directory
            return None

    return {"python": platform.python_version(), **{package: get_version(package) for package in RECORDED_PACKAGES}}
