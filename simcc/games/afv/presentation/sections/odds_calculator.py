"""The picker: exact odds of any attacker against any target, precomputed for the page's script."""

import base64
import gzip
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from simcc.games.afv.analysis.gunnery import MAX_HIT_DISTANCE, RALLY_CHANCE, add_broken_or_worse, list_surrounding_hexes
from simcc.games.afv.presentation.example_units import choose_example_attacker, choose_example_target
from simcc.games.afv.units import Unit
from simcc.show.gunnery import DANGER_COLOUR_MAP
from simcc.show.report.parts import Context, Section, Widget
from simcc.show.tables import format_percent
from simcc.study.odds import odds

TITLE = "Pick a shot"
ORDER = 35

SITUATIONS: dict[str, dict[str, Any]] = {
    "Open ground": {},
    "Target hull down": {"hull_down": True},
    "Through an orchard (hindrance 2)": {"hindrance": 2},
    "Target already broken": {"state": "broken"},
    "Veteran attacker": {"attacker_veteran": True},
    f"Target may rally ({RALLY_CHANCE:.0%} a shot)": {"rally_chance": RALLY_CHANCE},
}
OUTCOMES = ("hit", "immobilized", "broken or worse", "wrecked", "wrecked in 3 shots", "wrecked in 5 shots")
MAX_GROUP_COUNT = 40  # of attackers, and of targets: the page grows with their product
ROSE_RADIUS = 12
TEMPLATE_DIRECTORY = Path(__file__).parents[1] / "templates"


class UnitGroups:
    """Units grouped by the stats that affect a shot, so that equivalent units share their tables."""

    def __init__(self, units: Sequence[Unit], default_unit: Unit, get_stats: Callable[[Unit], Hashable]) -> None:
        examples = {get_stats(unit): unit for unit in [default_unit, *units]}
        positions = {stat_line: position for position, stat_line in enumerate(list(examples)[:MAX_GROUP_COUNT])}
        self.representatives = [examples[stat_line] for stat_line in positions]
        self.options = [
            {"label": unit.name, "position": positions[get_stats(unit)], "selected": unit is default_unit}
            for unit in sorted(units, key=lambda unit: unit.name.casefold())
            if get_stats(unit) in positions
        ]
        self.omitted_count = len(units) - len(self.options)


def build(context: Context) -> Section:
    attackers = UnitGroups(
        [unit for unit in context.roster if unit.firepower and unit.range],
        choose_example_attacker(context.roster),
        lambda unit: (unit.firepower, unit.range, unit.placed, unit.is_vehicle),
    )
    targets = UnitGroups(
        [unit for unit in context.roster if unit.is_vehicle],
        choose_example_target(context.roster),
        lambda unit: (unit.morale, unit.broken_morale, unit.kind, unit.unarmoured),
    )
    cells: dict[str, Any] = {
        "attacker": [unit.name for unit in attackers.representatives],
        "target": [unit.name for unit in targets.representatives],
        "facing": ["front", "rear"],
        "distance": range(1, min(max(unit.range or 0 for unit in attackers.representatives) + 1, MAX_HIT_DISTANCE) + 1),
    }
    chances = np.stack([_compute_chances(context, cells, situation) for situation in SITUATIONS.values()])
    options = {
        "attacker": attackers.options,
        "target": targets.options,
        "situation": _make_options(list(SITUATIONS), "Open ground"),
        "outcome": _make_options(OUTCOMES, "wrecked in 3 shots"),
    }
    text = "Exact chances, as simcc odds afv.shot and afv.kill give them. The first four are for a single shot."
    if attackers.omitted_count or targets.omitted_count:
        text += (
            f" To keep the page small, it holds the first {MAX_GROUP_COUNT} different stat lines of each list: "
            f"{attackers.omitted_count:,} attackers and {targets.omitted_count:,} targets are left out."
        )
    estimated = any(unit.estimated for unit in context.roster)
    widget = Widget(
        "picker.html",
        {"options": options, "tables": _encode_tables(chances), "estimated": estimated},
        TEMPLATE_DIRECTORY,
    )
    has_one_use_weapon = any(unit.one_use for unit in context.roster)
    return Section(
        parts=[text, widget], notes=["A one-use weapon (K) is taken to be replaced for each shot."] * has_one_use_weapon
    )


def _make_options(labels: Sequence[str], selected: str) -> list[dict[str, Any]]:
    return [{"label": label, "position": index, "selected": label == selected} for index, label in enumerate(labels)]


def _compute_chances(context: Context, cells: dict[str, Any], situation: dict[str, Any]) -> NDArray[np.float64]:
    """Return probabilities indexed by attacker, target, outcome, facing and distance."""
    shot_parameters = {name: value for name, value in situation.items() if name != "rally_chance"}
    shot = add_broken_or_worse(odds("afv.shot", cells | shot_parameters, **context.options))
    kills = odds("afv.kill", {"shots": (3, 5)} | cells | situation, **context.options)["wrecked"].to_numpy()
    outcomes = [1 - shot["miss"], shot["immobilized"], shot["broken_or_worse"], shot["wrecked"], *kills.reshape(2, -1)]
    return np.moveaxis(np.reshape(outcomes, (len(OUTCOMES), *map(len, cells.values()))), 0, 2)


def _encode_tables(chances: NDArray[np.float64]) -> dict[str, Any]:
    """Encode each probability as an index into formatted labels, so that the page rounds as the command line does."""
    positions, values = pd.factorize(chances.ravel())
    codes, labels = pd.factorize(np.array([format_percent(value if value > 1e-14 else 0) for value in values.tolist()]))
    hexes = list_surrounding_hexes(ROSE_RADIUS).round(2)
    return {
        "shape": chances.shape,
        "labels": labels.tolist(),
        "codes": base64.b64encode(gzip.compress(codes[positions].astype("<u2").tobytes(), 6, mtime=0)).decode(),
        "radius": ROSE_RADIUS,
        "hexes": [[x, y, distance, int(facing == "rear")] for x, y, distance, facing in hexes.itertuples(index=False)],
        "colours": [to_hex(colour) for colour in colormaps[DANGER_COLOUR_MAP](np.linspace(0.03, 1, 101))],
    }
