"""Locating and reading users' files, with size limits and errors that name the file."""

import re
import tomllib
import unicodedata
import warnings
from pathlib import Path
from typing import Any

lazy from pydantic import BaseModel

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.text import decode_text, replace_control_characters
lazy from simcc.engine.io.validation import from_document

MAX_FILE_BYTES = 50_000_000  # a workbook may hold images
MAX_TEXT_BYTES = 5_000_000
MAX_TOML_BYTES = 1_000_000


class GuessedEncodingWarning(UserWarning):
    """A text file is not Unicode, so its encoding was guessed."""


def read_bytes(path: Path | str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    check_file_size(data, path, max_bytes)
    if not data.strip():
        raise UserError(f"{path} is empty.")
    return data


def check_file_size(data: bytes, path: Path | str, max_bytes: int) -> None:
    if len(data) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB.")


def read_text(path: Path | str, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Return a file's text. A guessed encoding is named in a `GuessedEncodingWarning`."""
    text, encoding_note = decode_text(read_bytes(path, max_bytes), path)
    if encoding_note:
        warnings.warn(f"{Path(path).name}: {encoding_note}", GuessedEncodingWarning, stacklevel=1)
    return text


def parse_toml(text: str, source: Path | str) -> dict[str, Any]:
    """Parse TOML, with keys and strings in NFC and free of control characters. `source` names it in errors."""
    try:
        document: dict[str, Any] = _sanitize_strings(tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " ")))
    except RecursionError:
        raise UserError(f"{source} is nested too deeply.") from None
    except ValueError as error:
        location = re.search(r"at line (\d+)", str(error))
        line = replace_control_characters(text.split("\n")[int(location[1]) - 1].strip()[:100]) if location else ""
        advice = "Write a path with /, not \\." if "\\" in line else 'Text goes in straight quotes: "like this".'
        raise UserError(f"{source} is not valid TOML: {error}. {advice}\n  {line}".rstrip()) from None
    return document


def _sanitize_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {_sanitize_strings(key): _sanitize_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_sanitize_strings(item) for item in value]
    return replace_control_characters(unicodedata.normalize("NFC", value)) if isinstance(value, str) else value


def read_toml[M: BaseModel](path: Path | str, model: type[M]) -> M:
    """Read a TOML file as a `model`. Field names match in any case; the keys of `dict` fields are kept as typed."""
    return from_document(parse_toml(read_text(path, MAX_TOML_BYTES), path), model, str(path))


def list_built_in_names(directory: Path) -> list[str]:
    return sorted(file.stem for file in directory.glob("*.toml"))


def locate_file(name: str | Path, directory: Path, file_kind: str) -> Path:
    """Resolve `name` to a built-in TOML file in `directory`, or else to a path. `file_kind` is used in errors."""
    path = Path(name)
    if (key := str(name).strip().casefold()) in list_built_in_names(directory):
        return directory / f"{key}.toml"
    if not path.suffix and len(path.parts) <= 1:
        raise make_unknown_name_error(file_kind, str(name), list_built_in_names(directory))
    return path
