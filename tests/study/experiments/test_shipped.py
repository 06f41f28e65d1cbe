"""The experiments in experiments/, and their results in results/shipped/."""

from pathlib import Path

import pytest

import simcc
from simcc.study.experiments.output_directory import OutputDirectory
from simcc.study.experiments.schema import read_experiment

pytestmark = pytest.mark.usefixtures("in_empty_directory")

ROOT = Path(__file__).parents[3]


class FirstJobError(Exception):
    pass


@pytest.mark.parametrize("file", sorted((ROOT / "experiments").glob("*.toml")), ids=lambda file: file.stem)
def test_a_shipped_experiment_passes_validation(file, monkeypatch):
    def raise_first_job(directory):
        raise FirstJobError

    monkeypatch.setattr(OutputDirectory, "open_store", raise_first_job)
    with pytest.raises(FirstJobError):
        simcc.run(file)


@pytest.mark.parametrize(
    "directory", sorted((ROOT / "results/shipped").glob("*/")), ids=lambda directory: directory.name
)
def test_shipped_results_match_their_experiment(directory):
    record = simcc.load(directory).attrs["run"]
    assert record["experiment"] == read_experiment(ROOT / "experiments" / f"{directory.name}.toml", {}).to_document()
