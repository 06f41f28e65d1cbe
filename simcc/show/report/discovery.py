"""Finding the report's sections: those that games declare, and the modules in `sections/`."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.game import Game
from simcc.games import find_declaring_games
from simcc.show.report import sections


@dataclass(frozen=True)
class SectionSource:
    name: str  # the value for `--only`
    module_name: str
    game: Game | None = None  # the game that declares it

    @property
    def module(self) -> ModuleType:
        return import_module(self.module_name)


def find_sections() -> dict[str, SectionSource]:
    """Return every section by name, without importing any."""
    sources = {
        name: SectionSource(name, game.sections[name], game) for name, game in find_declaring_games("sections").items()
    }
    for _, name, _ in pkgutil.iter_modules(sections.__path__):
        if name in sources:
            raise UserError(f"{sections.__name__}.{name} has the name of a game's section. Rename the module.")
        sources[name] = SectionSource(name, f"{sections.__name__}.{name}")
    return sources


def select_sections(only: str | Sequence[str] | None, game: Game, with_other_games: bool) -> list[SectionSource]:
    """Return the sections in page order: those that `only` names, or else all that apply."""
    sources = dict(sorted(find_sections().items()))
    if only is None:
        names = [
            name
            for name, source in sources.items()
            if (with_other_games or source.game in (game, None)) and getattr(source.module, "supports_game", bool)(game)
        ]
    else:
        names = [name.strip().casefold() for name in (only.split(",") if isinstance(only, str) else only)]
    for name in names:
        if name not in sources:
            raise make_unknown_name_error("section", name, sources)
    if not names:
        raise UserError(f"{game.title} has no report sections." if only is None else "only must name a section.")
    return sorted((sources[name] for name in dict.fromkeys(names)), key=lambda source: source.module.ORDER)
