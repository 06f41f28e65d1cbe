"""Users' spreadsheets: `reader` opens a file as grids of text, `rows` validates records, and `writer` saves tables."""

from simcc.engine.io.spreadsheets.writer import encode_table, format_csv, write_table
lazy from simcc.engine.io.spreadsheets.rows import (  # pydantic is slow to import, and writing does not need it
    ColumnCheck,
    SkippedRow,
    Table,
    read_rows,
)

__all__ = ["ColumnCheck", "SkippedRow", "Table", "encode_table", "format_csv", "read_rows", "write_table"]
