"""Rendering the templates of offline pages. Every variable is escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from simcc.engine.io.text import replace_control_characters

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


def render_template(
    name: str, directory: Path = TEMPLATE_DIRECTORY, functions: Mapping[str, Any] = frozendict(), **variables: Any
) -> str:
    """Render the template `name` from `directory` or else from simcc's own. Imported macros can call `functions`."""
    loader = FileSystemLoader([directory, TEMPLATE_DIRECTORY])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.globals.update(functions)
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    return replace_control_characters(environment.get_template(name).render(**variables))
