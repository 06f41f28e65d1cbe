"""Applying the optional rules for starting VP and kill VP to a battle's inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.kill_vp import KILL_VP_PER_POINT, compute_kill_vp
from simcc.engine.battle.model import NO_UNIT
from simcc.engine.battle.starting_vp import UNSPENT_VP, compute_starting_vp
from simcc.engine.roster import Roster
from simcc.games.afv.battle.inputs.input_builder import InputBuilder
from simcc.games.afv.battle.inputs.parameters import HOUSE_RULES
from simcc.games.afv.battle.inputs.scenario_files import MAX_VP
from simcc.games.afv.battle.inputs.unit_table import BASE_NAMES, CREW_VP
from simcc.games.afv.house_rules import KILL_VP_RULE
from simcc.games.afv.units import Unit

KILL_VP_SETTINGS = (KILL_VP_PER_POINT.name, HOUSE_RULES.name)


def get_unit_kill_vp(unit: Unit, settings: Mapping[str, Any]) -> int | None:
    """The VP for a vehicle, infantry or a gun's crew. Hand weapons and civilian vehicles have none."""
    if unit.is_infantry:
        return compute_kill_vp(unit, settings, unit.infantry_vp)
    if unit.kind == "gun":
        return compute_kill_vp(unit, settings, CREW_VP)
    if unit.kind != "afv":
        return None
    if settings.get("kill_vp") is not None:
        return int(settings["kill_vp"])
    table = HOUSE_RULES.load_tables(settings.get(HOUSE_RULES.name)).get_table(KILL_VP_RULE)
    return compute_kill_vp(unit, settings, int(KILL_VP_RULE.look_up(table, unit.morale, unit.firepower or 0)))


def fill_kill_vp(roster: Roster[Unit], settings: Mapping[str, Any]) -> Roster[Unit]:
    """The roster with `kill_vp_per_point`, or a house rule for kill VP, written into its `kill_vp` column."""
    settings = {name: settings[name] for name in KILL_VP_SETTINGS}
    has_house_rule = KILL_VP_RULE in HOUSE_RULES.load_tables(settings[HOUSE_RULES.name]).replaced
    if settings[KILL_VP_PER_POINT.name] is None and not has_house_rule:
        return roster
    values = {unit.name: get_unit_kill_vp(unit, settings) for unit in roster}
    return roster.with_changes({(name, "kill_vp"): vp for name, vp in values.items() if vp is not None})


def add_starting_vp(
    builder: InputBuilder, rosters: Sequence[Roster[Unit]], roster_indices: NDArray[np.intp], unspent_vp: Any
) -> None:
    """Add each cell's lead to its `a_vp`. Call it before `build_inputs`, which renumbers the units."""
    if not (np.any(unspent_vp) or any(unit.starting_vp for roster in rosters for unit in roster)):
        return
    rows = builder.rows
    indices_by_id = np.array([*[NO_UNIT] * len(BASE_NAMES), *builder.unit_table.order, NO_UNIT], np.int16)
    forces, rates = indices_by_id[rows["forces"]], np.broadcast_to(unspent_vp, len(rows))
    if np.any(unspent_vp) and ((forces == NO_UNIT) & (rows["forces"] != NO_UNIT)).any():
        builder.notes.append("Units that are not in the roster have no cost, so unspent_vp does not count them.")
    ends = np.cumsum(np.bincount(roster_indices, minlength=len(rosters)))
    for roster, cells in zip(rosters, np.split(np.argsort(roster_indices), ends[:-1]), strict=True):
        lead = compute_starting_vp(roster, forces[cells, 0], forces[cells, 1], {UNSPENT_VP.name: rates[cells]})
        rows["a_vp"][cells] = np.clip(rows["a_vp"][cells] + lead, -MAX_VP, MAX_VP)
