"""A run's output directory: deciding whether the run may reuse or replace its content, and publishing results."""

import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from simcc.engine.errors import UserError
from simcc.engine.io.output_files import STAGING_PREFIX, OutputSet, compute_file_digest, resolve_path
from simcc.study.execution.job_store import JobStore
from simcc.study.experiments.results import PLOT_NAME, RECORD_NAME, STORE_NAME, Tables, list_table_files, write_tables

SAMPLE_SIZE_KEYS = ("trials", "precision", "samples")
NON_IDENTITY_KEYS = (*SAMPLE_SIZE_KEYS, "format", "title", "plot", "units")  # the roster counts through its digest
DIFFERENCE_LABELS = {"rules": "the version of the rules", "inputs": "the roster or another input file"}
OVERWRITE_ADVICE = "Give --out another directory, or add --overwrite to replace it."

Record = Mapping[str, Any]  # the content of run.json


def compute_identity(record: Record) -> dict[str, str]:
    """Return everything that two runs must share for one to resume the other, as JSON text by key."""
    identity = {key: value for key, value in record["experiment"].items() if key not in NON_IDENTITY_KEYS}
    identity |= {"rules": record["rules"], "inputs": list(record["inputs"].values())}
    return {key: json.dumps(value) for key, value in identity.items()}


def get_sample_size(record: Record) -> dict[str, float]:
    return {key: float(value) for key, value in record["experiment"].items() if key in SAMPLE_SIZE_KEYS}


def is_at_least_as_large(sample_size: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Return False if `sample_size` is smaller than `other`, or if they use different keys and are incomparable."""
    return sample_size.keys() == other.keys() and all(
        sample_size[key] <= value if key == "precision" else sample_size[key] >= value for key, value in other.items()
    )


def format_sample_size(sample_size: Mapping[str, float]) -> str:
    return " and ".join(f"{key} = {value:,.15g}" for key, value in sample_size.items()) or "no trials or precision"


class OutputDirectory:
    def __init__(
        self, path: Path, record: Record, table_names: Collection[str], input_paths: Collection[str], overwrite: bool
    ) -> None:
        self.path, self.record, self.input_paths, self.overwrite = path, record, input_paths, overwrite
        self.file_names = [PLOT_NAME, *(file for name in table_names for file in list_table_files(name))]
        self._store: JobStore | None = None

    def open_store(self) -> JobStore:
        """On the first call, validate the directory's content and lock the directory."""
        if self._store is None:
            if not (self.path / STORE_NAME).exists():
                self._validate_content(None)  # so that a rejected run creates no store
            self._store = store = JobStore(self.path / STORE_NAME)
            self._validate_content(store)
            if store.get_metadata("identity") != (identity := compute_identity(self.record)):
                store.clear()
                store.set_metadata("identity", identity)
            store.commit()
        return self._store

    def close(self) -> None:
        if self._store is not None:
            self._store.close()

    def publish_results(self, tables: Tables, plot: bytes) -> dict[str, Any]:
        """Replace the directory's results as one set, and return the content of the new run.json."""
        store = self.open_store()
        store.set_metadata("finished", [*store.get_metadata("finished", []), get_sample_size(self.record)])
        store.commit()
        for abandoned in self.path.glob(f"{STAGING_PREFIX}*"):  # left by a killed run
            shutil.rmtree(abandoned, ignore_errors=True)
        with self._make_output_set(self._read_finished_record()).stage() as staging_directory:
            write_tables(tables, staging_directory)
            (staging_directory / PLOT_NAME).write_bytes(plot)
            attrs = {name: frame.attrs for name, frame in tables.items()}
            digests = {file.name: compute_file_digest(file) for file in sorted(staging_directory.iterdir())}
            text = json.dumps({**self.record, "tables": attrs, "files": digests}, indent=2, default=str)
            (staging_directory / RECORD_NAME).write_bytes(f"{text}\n".encode())
        return dict(json.loads(text))

    def _validate_content(self, store: JobStore | None) -> None:
        """Raise `UserError` if this run would replace an input file or, without `overwrite`, lose any other work."""
        for name in self.file_names:
            if resolve_path(self.path / name) in map(resolve_path, self.input_paths):
                raise UserError(
                    f"{self.path / name} is an input file and a result's name. Give --out another directory."
                )
        finished = self._read_finished_record()
        if not self.overwrite:
            self._reject_other_identity(store.get_metadata("identity") if store else None)
            if finished:
                self._reject_other_identity(compute_identity(finished))
                self._reject_smaller_sample(get_sample_size(finished), store)
        self._make_output_set(finished).check(self.file_names)

    def _reject_other_identity(self, existing: Mapping[str, str] | None) -> None:
        requested = compute_identity(self.record)
        if existing is not None and existing != requested:
            keys = [key for key in {**requested, **existing} if existing.get(key) != requested.get(key)]
            differences = ", ".join(DIFFERENCE_LABELS.get(key, key) for key in keys)
            raise UserError(f"{self.path} holds other work, which differs in: {differences}. {OVERWRITE_ADVICE}")

    def _reject_smaller_sample(self, existing: Mapping[str, float], store: JobStore | None) -> None:
        """A result may be replaced by a smaller one only while `store` holds the jobs that reproduce it."""
        requested = get_sample_size(self.record)
        is_reproducible = store is not None and existing in store.get_metadata("finished", [])
        if not is_reproducible and not is_at_least_as_large(requested, existing):
            raise UserError(
                f"{self.path} holds a result with {format_sample_size(existing)}, which a run with "
                f"{format_sample_size(requested)} could lose, since its jobs are not in {STORE_NAME}. "
                f"{OVERWRITE_ADVICE}"
            )

    def _read_finished_record(self) -> Record | None:
        """Return the existing run.json, or None if it is absent or invalid. `OutputSet` protects an invalid one."""
        try:
            record: Record = json.loads((self.path / RECORD_NAME).read_bytes())
            compute_identity(record), get_sample_size(record), record["files"].items()
        except OSError, ValueError, LookupError, TypeError, AttributeError:
            return None
        return record

    def _make_output_set(self, finished: Record | None) -> OutputSet:
        # The digests in run.json identify results that were copied here without their manifest, as from a repository.
        path = self.path / RECORD_NAME
        digests = {**finished["files"], RECORD_NAME: compute_file_digest(path)} if finished else {}
        return OutputSet(path, overwrite=self.overwrite, input_paths=self.input_paths, recorded_digests=digests)
