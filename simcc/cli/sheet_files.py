"""The spreadsheet that a command's `--out` writes for the user to edit."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from simcc.cli.console import print_notes
from simcc.engine.errors import UserError
from simcc.engine.io.output_files import OutputSet
from simcc.engine.io.spreadsheets.writer import encode_table
lazy from simcc.engine.io.roster_editing import build_edited_roster
lazy from simcc.study.execution.sampling import Sampler
lazy from simcc.study.prices.request import build_variants, find_battle_model


class SheetFile:
    """The destination of a sheet. Create it before any long work: it rejects a path that cannot be written.

    A sheet is an input of later commands, so even an unedited one is replaced only with `overwrite`.
    """

    def __init__(self, path: Path, overwrite: bool, input_paths: Iterable[Path | str] = ()) -> None:
        encode_table(pd.DataFrame(), path)  # validates the suffix
        self.output = OutputSet(path, overwrite=overwrite, input_paths=input_paths)
        self.output.check()
        if not overwrite and path.expanduser().exists() and path.expanduser().stat().st_size:
            raise UserError(f"{path} already exists. Give --out another name, or add --overwrite to replace it.")

    def save(self, frame: pd.DataFrame) -> None:
        self.output.write(encode_table(frame, self.output.path))


class RosterCopy:
    """The destination of a copy of the roster `units` with new values. Create it before any long work.

    The copy also has the stats that `settings` change, since the new costs depend on them.
    """

    def __init__(self, path: Path, overwrite: bool, game: str, units: Path | None, settings: Mapping[str, str]) -> None:
        self.path, self.source_path = path, units
        self.output = SheetFile(path, overwrite, [units] if units else []).output
        (values, runner), *other_variants = build_variants(find_battle_model(game), units, settings, Sampler())
        if other_variants:
            raise UserError(
                "--out writes one roster, but a sweep has costs for each variant. Give each setting one value."
            )
        self.roster = runner.roster
        self.stat_changes: dict[str, dict[str, Any]] = {}
        for name, value in values.items():
            unit_name, _, stat = name.rpartition(".")
            if unit_name:
                self.stat_changes.setdefault(stat, {})[unit_name] = value
        build_edited_roster(self.roster, units, path, self.stat_changes)  # rejects a format that cannot hold the roster

    def save(self, column_changes: Mapping[str, Mapping[str, Any]]) -> None:
        """Write the copy. `column_changes` has the new values by column, and then by unit name."""
        merged_changes = {
            column: {**self.stat_changes.get(column, {}), **column_changes.get(column, {})}
            for column in [*column_changes, *self.stat_changes]
        }
        edited = build_edited_roster(self.roster, self.source_path, self.path, merged_changes)
        self.output.write(edited.content)
        print_notes([f"Wrote {self.path}.", *edited.notes])
