"""Resolving the input files that an experiment names, relative to its file, and digesting their parsed content."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simcc.engine.io.file_io import MAX_TOML_BYTES, parse_toml, read_bytes, read_text
from simcc.engine.model import Model
from simcc.engine.parameters import Text, normalize_identifier, split_names
from simcc.study.sweep import RosterSource, make_roster_loader
lazy from simcc.engine.io.spreadsheets.reader import read_grids

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods")


def iterate_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(item)


def is_file_name(path: Path) -> bool:
    """A name without a suffix or a directory is a built-in name, even if such a file exists."""
    return bool(path.suffix or len(path.parts) > 1) and os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


def compute_relative_name(directory: Path, file: str | os.PathLike[str]) -> str:
    """Return the name by which an experiment in `directory` refers to `file`."""
    path, base = Path(file).expanduser().resolve(), directory.resolve()
    return os.path.relpath(path, base) if path.drive == base.drive else str(path)


def read_sheet_cells(path: Path) -> list[Any]:
    """Return the row, column and text of each non-empty cell, by sheet."""
    return [
        [(row, column, text) for row, cells in enumerate(grid.rows) for column, text in enumerate(cells) if text]
        for grid in read_grids(path, len)
    ]


def compute_content_digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()


@dataclass
class InputFiles:
    """The digests depend on parsed content, so comments, encodings and re-saving a workbook do not change them."""

    directory: Path
    digests: dict[str, str] = field(default_factory=dict)  # by the name in the experiment
    original_names: dict[str, str] = field(default_factory=dict)  # by the resolved path that models receive

    def resolve_roster(self, model: Model, name: str | None) -> tuple[str | None, RosterSource]:
        """Return the path of the roster file `name` (None for the built-in roster), and its loader."""
        if name is None:
            return None, make_roster_loader(model, None)
        path = self._resolve_path(name)
        load_roster = make_roster_loader(model, path)
        self.digests[name] = compute_content_digest(load_roster().to_frame().to_csv(lineterminator="\n"))
        return str(path), load_roster

    def resolve_settings(self, model: Model, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return `settings` with each file name replaced by its path."""
        text_parameters = {parameter.name: parameter for parameter in model.parameters if isinstance(parameter, Text)}
        resolved = dict(settings)
        for key, value in settings.items():
            if (parameter := text_parameters.get(normalize_identifier(key))) and value is not None:
                texts = parameter.sweep(split_names(value, (), self.directory) if isinstance(value, str) else value)
                if any(map(self._is_file_name, texts)):  # other text stays whole: a unit's name may contain a comma
                    resolved[key] = [self.resolve_file(text) if self._is_file_name(text) else text for text in texts]
        return resolved

    def restore_names(self, text: str) -> str:
        """Replace each resolved path in `text` with the name in the experiment."""
        for path, name in self.original_names.items():
            text = text.replace(path, name)
        return text

    def _is_file_name(self, text: str) -> bool:
        has_path_syntax = bool(Path(text).suffix or "/" in text)
        return is_file_name(Path(text)) or (has_path_syntax and is_file_name(self.directory / text))

    def _resolve_path(self, name: str) -> Path:
        path = self.directory / os.path.expanduser(name)  # noqa: PTH111
        self.original_names[str(path)] = name
        return path

    def resolve_file(self, name: str) -> str:
        path = self._resolve_path(name)
        self._add_digests(name, path, set())
        return str(path)

    def _add_digests(self, name: str, path: Path, visited: set[Path]) -> None:
        """Digest the file at `path` and, if it is TOML, each file that it names."""
        if (suffix := path.suffix.casefold()) in SPREADSHEET_SUFFIXES:
            self.digests[name] = compute_content_digest(read_sheet_cells(path))
        elif suffix != ".toml":
            self.digests[name] = hashlib.sha256(read_bytes(path)).hexdigest()
        elif path.resolve() not in visited:
            visited.add(path.resolve())
            document = parse_toml(read_text(path, MAX_TOML_BYTES), path)
            self.digests[name] = compute_content_digest(document)
            for text in iterate_strings(document):
                if is_file_name(nested_path := path.parent / text):
                    self._add_digests(str(Path(name).parent / text), nested_path, visited)
