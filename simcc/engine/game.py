"""The declaration of a game. This module imports nothing slow, because `simcc --help` reads every declaration."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from simcc.engine.errors import UserError

if TYPE_CHECKING:  # a dataclass would resolve a lazy import
    from simcc.engine.roster import Roster


@dataclass(frozen=True)
class Game:
    """Everything that a game owns. Its package declares this as `GAME`.

    Code is referenced by `"module:attribute"` strings, so that each module is imported only when it is used.

    Args:
        name: The value of `--game`, and the prefix of each model's name.
        title: The name shown to users.
        models: Each model's name, such as `"mine.shot"`, mapped to its `Model`.
        load_roster: A function, or a reference to one, that loads a `Roster` from a path, or the built-in roster
            from `None`.
        maps_directory: The directory of the built-in map files.
        commands: Each command's name, mapped to a function with Typer annotations.
        sections: Each report section's name, mapped to a module that defines `TITLE`, `ORDER` and `build`.
        plots: Each result table's name (`attrs["table"]`), mapped to a function of the table and optional axes.
        studies: Each table name of an experiment file, such as `"supply"`, mapped to the study that it configures.
        featured_units: A function of a roster that names the unit which the report leads with, and one to compare
            it with.
    """

    name: str
    title: str
    models: Mapping[str, str]
    load_roster: str | Callable[[Path | None], Roster[Any]] | None = None
    maps_directory: Path | None = None
    commands: Mapping[str, str] = field(default_factory=dict)
    sections: Mapping[str, str] = field(default_factory=dict)
    plots: Mapping[str, str] = field(default_factory=dict)
    studies: Mapping[str, str] = field(default_factory=dict)
    featured_units: str | None = None

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.name != self.name.casefold():
            raise UserError(f"A game's name must be lower-case letters, digits and _, not {self.name!r}.")
        for model_name in self.models:
            if not model_name.startswith(f"{self.name}.") or model_name != model_name.casefold():
                raise UserError(f"The model name {model_name!r} must be lower case, and start with '{self.name}.'.")

    def read_roster(self, path: Path | None = None) -> Roster[Any]:
        """Load the roster in the file `path`, or the built-in roster if `path` is `None`."""
        if self.load_roster is None:
            raise UserError(f"{self.title} has no roster: its models take stats as parameters.")
        loader = pkgutil.resolve_name(self.load_roster) if isinstance(self.load_roster, str) else self.load_roster
        return cast("Roster[Any]", loader(path))
