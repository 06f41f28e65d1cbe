"""Selecting a scenario: a file, the random generator, or its mirror matches."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from simcc.engine.board import Board
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.file_io import list_built_in_names, locate_file, read_toml
from simcc.games.afv.battle.inputs.formations import SIZES, find_formation
from simcc.games.afv.battle.inputs.scenario_files import DEFAULT_YEAR, SCENARIOS, ScenarioFile, SideFile
from simcc.games.afv.battle.state.input_records import Fortification

RANDOM_SCENARIO = "random"
SIDES = ("a", "b")
MIRROR_NATIONS = ("German", "American", "Russian")
FOXHOLES_PER_VP = 3
ATTACKER_COMPENSATION_VP = 18  # approximately balances an attack between equal forces


@dataclass(frozen=True)
class Scenario:
    """`files` are equally likely variants, which share their map and additions.

    If `is_generated`, the one file is a template that each trial completes.
    """

    name: str
    files: tuple[ScenarioFile, ...]
    directory: Path = SCENARIOS
    is_generated: bool = False

    @property
    def has_troops(self) -> bool:
        return any(map(self.has_troops_for, SIDES))

    def has_troops_for(self, name: str) -> bool:
        side = getattr(self.files[0], name)
        return self.is_generated or any(
            (side.troops, side.order_of_battle, side.partisans, side.setup, side.reinforcements)
        )

    def resolve_path(self, name: str) -> str:
        """Resolve the `name` of a map or deck file against the scenario's directory. Built-in names are unchanged."""
        return str(self.directory / os.path.expanduser(name)) if Path(name).suffix else name  # noqa: PTH111

    def check_objective_numbers(self, boards: Sequence[Board]) -> None:
        highest = max((*(self.files[0].a.objectives or ()), *(self.files[0].b.objectives or ())), default=0)
        for board in boards:
            if highest > len(board.objectives):
                raise UserError(
                    f"The scenario {self.name} lists objective {highest}, "
                    f"but the map {board.name} has only {len(board.objectives)}."
                )

    def select_map(self, requested: str) -> str:
        scenario_map = self.files[0].map
        if scenario_map is None or requested.strip().casefold() != "all":
            if has_named_hexes(self.files[0].a) or has_named_hexes(self.files[0].b):
                raise UserError(f"The scenario {self.name} lists hexes, so it must name its map, and be played on it.")
            return requested
        return self.resolve_path(scenario_map)


def load_scenario(name: str, size: str, same_troops: bool, postures: str) -> Scenario:
    if name.strip().casefold() == RANDOM_SCENARIO:
        if same_troops:
            return Scenario(RANDOM_SCENARIO, build_mirror_scenarios((size,) if size in SIZES else SIZES, postures))
        side = SideFile(secret_chits=1)
        return Scenario(
            RANDOM_SCENARIO, (ScenarioFile(swap_sides=True, open_chits=1, a=side, b=side),), is_generated=True
        )
    try:
        path = locate_file(name, SCENARIOS, "scenario")
    except UserError:
        raise make_unknown_name_error("scenario", name, [*list_built_in_names(SCENARIOS), RANDOM_SCENARIO]) from None
    return Scenario(path.stem, (read_toml(path, ScenarioFile),), path.parent)


def build_mirror_scenarios(sizes: Sequence[str], postures: str) -> tuple[ScenarioFile, ...]:
    """Both sides have the same standard order of battle. In an attack, the attacker gets compensating VP."""
    files = []
    for size, nation, is_attack in product(sizes, MIRROR_NATIONS, (False, True)):
        if postures == ("recon" if is_attack else "attack"):
            continue
        title = f"{nation} {size}"
        a = b = SideFile(order_of_battle=title)
        if is_attack:
            a = SideFile(order_of_battle=title, posture="attack", vp=1 + ATTACKER_COMPENSATION_VP)
            b = SideFile(order_of_battle=title, posture="defend", hidden=True, hull_down=True, foxholes=FOXHOLES_PER_VP)
        time = 2 * find_formation(title, DEFAULT_YEAR).orders
        files.append(ScenarioFile(sudden_death=time, swap_sides=True, random_objectives=True, a=a, b=b))
    return tuple(files)


def has_named_hexes(side: SideFile) -> bool:
    has_named_fortifications = any(isinstance(hexes, list) for hexes in get_fortifications(side).values())
    return has_named_fortifications or bool(side.setup) or any(group.hexes for group in side.reinforcements)


def get_fortifications(side: SideFile) -> dict[Fortification, int | list[str]]:
    return {
        fortification: getattr(side, fortification.name.lower()) for fortification in Fortification if fortification
    }
