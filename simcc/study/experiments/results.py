"""The files of a finished run: writing its tables, and `simcc.load`."""

import codecs
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.file_io import read_bytes
from simcc.engine.io.output_files import compute_file_digest
from simcc.engine.io.spreadsheets.writer import escape_formula
from simcc.engine.parameters import normalize_identifier

RESULT_FORMAT = 1
RECORD_NAME, STORE_NAME, PLOT_NAME = "run.json", "work.sqlite", "plot.png"
MAIN_TABLE = "table"
MAX_RECORD_BYTES = 100_000_000
ROW_GROUP_SIZE = 131_072

Tables = dict[str, pd.DataFrame]  # by name, with MAIN_TABLE first


def list_table_files(table_name: str) -> tuple[str, str]:
    return f"{table_name}.parquet", f"{table_name}.csv"


def write_tables(tables: Mapping[str, pd.DataFrame], directory: Path) -> None:
    for name, frame in tables.items():
        table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
        parquet_name, csv_name = list_table_files(name)
        parquet.write_table(table, directory / parquet_name, ROW_GROUP_SIZE, use_dictionary=list_text_columns(table))
        write_csv(table, directory / csv_name)


def list_text_columns(table: pa.Table) -> list[str]:
    return [field.name for field in table.schema if field.type in (pa.string(), pa.large_string())]


def write_csv(table: pa.Table, path: Path) -> None:
    """Write CSV with formulas escaped. Arrow is ten times as fast as pandas here, and needs little memory."""
    is_ascii = "".join(table.column_names).isascii()
    for name in list_text_columns(table):
        encoded = table[name].combine_chunks().dictionary_encode()
        texts = [escape_formula(text) for text in encoded.dictionary.to_pylist()]
        is_ascii &= "".join(texts).isascii()
        column = pa.array(texts, pa.string()).take(encoded.indices)
        table = table.set_column(table.column_names.index(name), name, column)
    with path.open("wb") as file:
        file.write(b"" if is_ascii else codecs.BOM_UTF8)  # Excel needs the byte order mark to detect UTF-8
        csv.write_csv(table.rename_columns([*map(escape_formula, table.column_names)]), file)


def load(directory: str | os.PathLike[str], table: str = MAIN_TABLE) -> pd.DataFrame:
    """Load a table of a finished run, as `simcc.run` returned it.

    Args:
        directory: The run's output directory.
        table: The table's name. `attrs["run"]["tables"]` lists them.

    Returns:
        The table. `attrs["run"]` holds the content of run.json.
    """
    path = Path(directory).expanduser()
    if not (path / RECORD_NAME).is_file():
        reason = "its run has not finished: run it again" if (path / STORE_NAME).exists() else "it has no run.json"
        raise UserError(f"Cannot load {directory}: {reason}.")
    content = read_bytes(path / RECORD_NAME, MAX_RECORD_BYTES)
    try:
        record: dict[str, Any] = json.loads(content)
        if record["format"] > RESULT_FORMAT:
            raise UserError(f"{directory} is in format {record['format']}, newer than this simcc: upgrade simcc.")
        if (name := normalize_identifier(table)) not in record["tables"]:
            raise make_unknown_name_error("table", table, record["tables"])
        file = path / f"{name}.parquet"
        if not file.is_file() or compute_file_digest(file) != record["files"][file.name]:
            raise UserError(f"{file} is missing, or is not the one that run.json describes. Run the experiment again.")
        frame = pd.read_parquet(file)
        frame.attrs = {**record["tables"][name], "run": record}
    except json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError:
        raise UserError(f"{path / RECORD_NAME} is not the record of a simcc run.") from None
    return frame
