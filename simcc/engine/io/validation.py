"""Validating users' input with pydantic: keys and choices match in any spelling, and all errors are reported."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError

from simcc.engine.errors import UserError, make_unknown_name_error

MAX_LISTED_ERRORS = 50

type Location = tuple[int | str, ...]  # the keys and list indices that lead to a value


@dataclass(frozen=True)
class FieldAliases:
    """Alternative names of a field, separated by commas: `Annotated[int, FieldAliases("points, pts")]`."""

    names: str


class FieldError(ValueError):
    """Raised by a model's validator to attribute an error to `field`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def normalize_key(text: str) -> str:
    """Return the letters and digits of `text`, case-folded."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


@cache
def get_field_names(model: type[BaseModel]) -> dict[str, str]:
    """Map each normalized name and alias of a field to the field's key."""
    keys = {name: field.alias or name for name, field in model.model_fields.items()}
    aliases = {
        normalize_key(alias): keys[name]
        for name, field in model.model_fields.items()
        for metadata in field.metadata
        if isinstance(metadata, FieldAliases)
        for alias in metadata.names.split(",")
    }
    return aliases | {normalize_key(key): key for key in keys.values()}


@cache
def get_field_types(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: unwrap_annotation(field.annotation) for name, field in model.model_fields.items()}


def unwrap_annotation(annotation: Any) -> Any:
    """Return a type without `Annotated` and `| None`."""
    origin, type_arguments = get_origin(annotation), [part for part in get_args(annotation) if part is not NoneType]
    if origin is Annotated or (origin is UnionType and len(type_arguments) == 1):
        return unwrap_annotation(type_arguments[0])
    return annotation


def get_choices(annotation: Any) -> tuple[str, ...]:
    """Return the strings that a `Literal` or an `Enum` allows, or none for other types."""
    is_enum = isinstance(annotation, type) and issubclass(annotation, Enum)
    if is_enum or get_origin(annotation) is Literal:
        values = [member.value for member in annotation] if is_enum else get_args(annotation)
        return tuple(value for value in values if isinstance(value, str))
    return ()


def match_choice(text: str, annotation: Any) -> str:
    """Return the choice of `annotation` that `text` spells, or else `text`."""
    return next((choice for choice in get_choices(annotation) if normalize_key(choice) == normalize_key(text)), text)


def list_validation_errors(error: ValidationError) -> list[tuple[Location, str]]:
    """Return the location and the message of each error."""
    errors = []
    for item in error.errors(include_url=False):
        location, cause = item["loc"], item.get("ctx", {}).get("error")
        if isinstance(cause, ValueError):
            errors.append(((*location, cause.field) if isinstance(cause, FieldError) else location, str(cause)))
        elif item["type"] == "missing":
            errors.append((location, "a value is needed"))
        else:
            expected = item["msg"].replace("Input should be", "expected").replace("a valid integer", "a whole number")
            expected = re.sub(r", (unable to|got a) .*", "", expected.replace("a valid boolean", "yes or no"))
            errors.append((location, f"{expected}, not {str(item['input'])[:60]!r}"))
    return errors


def make_validation_error(source: str, errors: Sequence[str]) -> UserError:
    lines = [error if error.endswith((".", "?")) else f"{error}." for error in errors[:MAX_LISTED_ERRORS]]
    if len(errors) == 1:
        return UserError(f"{source}, {lines[0]}")
    if len(errors) > MAX_LISTED_ERRORS:
        lines.append(f"… and {len(errors) - MAX_LISTED_ERRORS:,} more.")
    return UserError("\n  ".join([f"{source} has {len(errors):,} errors:", *lines]))


def from_document[M: BaseModel](document: Mapping[str, Any], model: type[M], source: str) -> M:
    """Validate nested tables and lists, as parsed from TOML, as a `model`. `source` names them in errors."""
    errors: list[str] = []
    try:
        record = model.model_validate(_normalize_value(document, model, (), errors))
    except ValidationError as error:
        errors += [f"{_format_location(location)}: {message}" for location, message in list_validation_errors(error)]
    if errors:
        raise make_validation_error(source, errors)
    return record


def _format_location(location: Location) -> str:
    return "".join(f" #{part + 1}" if isinstance(part, int) else f".{part}" for part in location)[1:] or "top level"


def _normalize_value(value: Any, annotation: Any, location: Location, errors: list[str]) -> Any:
    annotation = unwrap_annotation(annotation)
    type_arguments = get_args(annotation)
    if get_origin(annotation) is UnionType:
        models = [part for part in type_arguments if _is_model(unwrap_annotation(part))]
        return _normalize_value(value, models[0], location, errors) if len(models) == 1 else value
    if isinstance(value, str):
        return match_choice(value, annotation)
    if isinstance(value, list) and (len(type_arguments) == 1 or Ellipsis in type_arguments):
        return [
            _normalize_value(item, type_arguments[0], (*location, index), errors) for index, item in enumerate(value)
        ]
    if isinstance(value, dict) and _is_model(annotation):
        return _normalize_table(value, annotation, location, errors)
    if isinstance(value, dict) and len(type_arguments) == 2:
        return {
            match_choice(key, type_arguments[0]): _normalize_value(item, type_arguments[1], (*location, key), errors)
            for key, item in value.items()
        }
    return value


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and get_origin(annotation) is None and issubclass(annotation, BaseModel)


def _normalize_table(
    table: dict[str, Any], model: type[BaseModel], location: Location, errors: list[str]
) -> dict[str, Any]:
    types, fields = get_field_types(model), {}
    for key, value in table.items():
        name = get_field_names(model).get(normalize_key(key))
        if name in fields:
            errors.append(f"{_format_location(location)}: {name} is given twice")
        elif name is not None:
            fields[name] = _normalize_value(value, types[name], (*location, name), errors)
        elif model.model_config.get("extra") == "allow":
            fields[key] = value
        else:
            # Suggestions are slow, so they are computed only for the errors that are listed.
            known_keys = types if len(errors) < MAX_LISTED_ERRORS else ()
            errors.append(f"{_format_location(location)}: {make_unknown_name_error('key', key, known_keys)}")
    return fields
