"""Building the battle kernel's arrays from parameters, rosters and maps."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.conditions import format_conditions, list_tactics
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.board import Board
from simcc.engine.errors import UserError
from simcc.engine.house_rules.parameter import RuleTables
from simcc.engine.model import PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Parameter
from simcc.engine.roster import Roster
from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.kernel import MATCHUP, STARTS_DAMAGED, STARTS_DISRUPTED
from simcc.games.aam.battle.map_tables import MAX_UNITS, MapTables, build_map_tables, has_bridge, load_maps
from simcc.games.aam.battle.parameters import SIDES, fill_rule_settings
from simcc.games.aam.battle.players.deployment_ranking import rank_deployment_hexes
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS, DEPLOYMENT_RANKING
from simcc.games.aam.cards import build_card, build_card_table
from simcc.games.aam.house_rules import HOUSE_RULES, build_rule_records, list_house_rule_notes
from simcc.games.aam.modifiers import MAX_AURAS, SELF
from simcc.games.aam.units import Unit, list_unmodelled_notes

STARTING_STATES = {"disrupted": STARTS_DISRUPTED, "damaged": STARTS_DAMAGED}
_build_map_tables_cached = lru_cache(maxsize=8)(build_map_tables)


def describe_conditions(boards: Sequence[Board], tactics: Iterable[str]) -> str:
    return format_conditions("Battles for the objective", (board.name for board in boards), tactics)


def build_sweep_inputs(cells: ParameterGrid) -> PreparedInputs:
    """Build a MATCHUP for each cell, from the forces typed as `a` and `b`."""
    for side in SIDES:
        if not cells.is_specified(side):
            raise UserError(f"Give {side}=…: a force such as '2x Panzer IV Ausf. E + 6x Mauser'.")
    rows = np.zeros(len(cells), MATCHUP)
    variants, variant_indices = cells.group_variants()
    rosters = [variant.build_roster() for variant in variants]
    check_roster_armed(unit for roster in rosters for unit in roster)
    card_tables, card_indices = zip(*(build_card_table(roster.units) for roster in rosters), strict=True)
    rows["first_card"] = variant_indices * len(rosters[0])
    used_units: set[Unit] = set()
    for side_index, side in enumerate(SIDES):
        axis = cells.axes[side]
        forces, states = parse_forces(rosters[0], axis.values)
        used_units |= collect_units(rosters[0], forces)
        for variant_index, indices in enumerate(card_indices):
            is_selected = variant_indices == variant_index
            for field, table in zip(("forces", "states"), sort_forces(forces, states, indices), strict=True):
                rows[field][is_selected, side_index] = table[axis.index[is_selected]]
    map_variants, map_indices = cells.group_variants("map")
    boards: list[Board] = []
    spans: dict[str, tuple[int, int]] = {}
    for name in dict.fromkeys(variant["map"] for variant in map_variants):
        spans[name] = len(boards), len(load_maps(name))
        boards += load_maps(name)
    span_table = np.array([spans[variant["map"]] for variant in map_variants])
    rows["first_battlefield"], rows["battlefield_count"] = span_table[map_indices].T
    weights, rows["weights_index"] = BATTLE_WEIGHTS.tabulate_records(cells, SIDES)
    rule_sets, rows["rules_index"] = HOUSE_RULES.load_cell_tables(cells)
    notes = (
        describe_conditions(boards, list_tactics(cells)),
        *rosters[0].list_notes(used_units),
        *list_unmodelled_notes(used_units),
        *cells.list_unused_parameter_notes(used_units),
    )
    cards = np.concatenate(card_tables)
    return assemble_inputs(rows, cells.get_numeric_values, cards, boards, weights, rule_sets, used_units, notes)


def build_matchup_inputs(
    roster: Roster[Unit],
    forces: tuple[Forces, Forces],
    first_trials: NDArray[np.int64],
    settings: Mapping[str, Any],
    parameters: Mapping[str, Parameter],
) -> PreparedInputs:
    """Build a MATCHUP for each pair of `forces`, all with the same `settings`."""
    check_roster_armed(roster)
    rows, (cards, card_indices) = np.zeros(len(first_trials), MATCHUP), build_card_table(roster.units)
    boards = load_maps(settings["map"])
    rows["first_trial"], rows["battlefield_count"] = first_trials, len(boards)
    for side_index in range(2):
        rows["forces"][:, side_index] = sort_forces(
            forces[side_index], np.zeros_like(forces[side_index]), card_indices
        )[0]
    used_units = collect_units(roster, forces[0]) | collect_units(roster, forces[1])
    notes = (
        describe_conditions(boards, [settings[f"{side}_tactics"] for side in SIDES]),
        *list_unmodelled_notes(used_units),
    )
    weights = BATTLE_WEIGHTS.build_records(settings, SIDES)[np.newaxis]
    rule_sets = [HOUSE_RULES.load_tables(settings[HOUSE_RULES.name])]
    return assemble_inputs(
        rows,
        lambda name: parameters[name].to_number(settings[name]),
        cards,
        boards,
        weights,
        rule_sets,
        used_units,
        notes,
    )


def assemble_inputs(
    rows: NDArray[Any],
    get_values: Callable[[str], Any],
    cards: NDArray[Any],
    boards: Sequence[Board],
    weights: NDArray[Any],
    rule_sets: Sequence[RuleTables],
    used_units: Collection[Unit],
    notes: tuple[str, ...],
) -> PreparedInputs:
    """Fill the numeric parameters into `rows`, and add the tables. `get_values` returns a parameter by name."""
    fill_rule_settings(rows["rules"], get_values)
    rows["a_edge"] = get_values("a_edge")
    for side_index, side in enumerate(SIDES):
        rows["obstacle_counts"][:, side_index] = get_values(f"{side}_obstacles")
    map_tables = _build_map_tables_cached(tuple(boards))
    map_tables.check_capacity(get_max_force_size(rows), any(unit.kind == "vehicle" for unit in used_units))
    notes += (*list_house_rule_notes(rule_sets), *map_tables.list_notes(), *list_bridge_notes(boards, used_units))
    return PreparedInputs(rows, build_battle_tables(cards, map_tables, weights, rule_sets), notes)


def list_bridge_notes(boards: Iterable[Board], units: Iterable[Unit]) -> tuple[str, ...]:
    """Return a note if Bridge Demolition, which is played as having no effect, could have had one."""
    if not any(Ability.BRIDGE_DEMOLITION in unit.ability_amounts for unit in units):
        return ()
    names = ", ".join(sorted({board.name for board in boards if has_bridge(board)}))
    return (f"Bridge Demolition is never used, so the bridges stay on {names}.",) if names else ()


def build_battle_tables(
    cards: NDArray[Any], map_tables: MapTables, weights: NDArray[Any], rule_sets: Sequence[RuleTables]
) -> dict[str, NDArray[Any]]:
    """Return the fields of `BattleTables`. `weights` is indexed by weights index and side."""
    rankings = np.zeros((*weights.shape, len(map_tables.boards), 2), DEPLOYMENT_RANKING)
    for battlefield_index, board in enumerate(map_tables.boards):
        for weights_index, side_index in np.ndindex(weights.shape):
            ranking = rank_deployment_hexes(board, weights[weights_index, side_index])
            rankings[weights_index, side_index, battlefield_index] = ranking
    return {
        "cards": cards,
        "battlefields": map_tables.battlefields,
        "hexes": map_tables.hexes,
        "weights": weights,
        "rankings": rankings,
        "rule_tables": build_rule_records(rule_sets),
    }


def check_roster_armed(units: Iterable[Unit]) -> None:
    """Reject a roster in which no unit has attack dice, or which has more auras than a side can hold."""
    units = set(units)
    auras = {modifier for unit in units for modifier in unit.modifiers if modifier.scope != SELF}
    if len(auras) > MAX_AURAS:
        raise UserError(f"The roster has {len(auras)} different modifiers of other units: the limit is {MAX_AURAS}.")
    if not any(build_card(unit).dice.any() for unit in units):
        raise UserError(
            "No unit in the roster can fire, so the sheet does not fit Axis & Allies Miniatures. Give attack dice in "
            "the columns soldier_short, soldier_medium, soldier_long, vehicle_short, vehicle_medium and vehicle_long."
        )


def parse_forces(roster: Roster[Unit], texts: Sequence[str]) -> tuple[Forces, Forces]:
    """Return the roster index and the starting state of each unit, by force."""
    parsed = [roster.parse_force_with_states(text, tuple(STARTING_STATES)) for text in texts]
    forces = np.full((len(parsed), max(map(len, parsed))), NO_UNIT, np.int16)
    states = np.zeros_like(forces)
    for force_index, force in enumerate(parsed):
        for position, (index, names) in enumerate(force):
            check_starting_states(roster.units[index], names)
            forces[force_index, position] = index
            states[force_index, position] = sum(STARTING_STATES[name] for name in names)
    return forces, states


def check_starting_states(unit: Unit, states: Collection[str]) -> None:
    if "damaged" in states and unit.kind != "vehicle":
        raise UserError(f"Only a Vehicle can start (damaged), and {unit.name} is not one: write (disrupted).")
    if "disrupted" in states:
        for ability in unit.ability_amounts.keys() & {Ability.FANATIC, Ability.HERO, Ability.LACK_OF_DETERMINATION}:
            raise UserError(f"{unit.name} cannot start (disrupted), since it has {ability.label}: remove the state.")


def collect_units(roster: Roster[Unit], forces: Forces) -> set[Unit]:
    is_used = np.zeros(len(roster) + 1, np.bool_)  # the last element receives NO_UNIT
    is_used[forces] = True
    return {roster.units[index] for index in np.flatnonzero(is_used[:-1])}


def sort_forces(forces: Forces, states: Forces, card_indices: NDArray[np.int16]) -> tuple[Forces, Forces]:
    """Return ascending card indices and their states, so that the order in which a force is typed has no effect."""
    if (np.count_nonzero(forces != NO_UNIT, axis=-1) > MAX_UNITS).any():
        raise UserError(f"A force has more than this game's limit of {MAX_UNITS} units.")
    # Sorting as unsigned puts NO_UNIT last.
    keys = np.sort(np.append(card_indices, np.int16(NO_UNIT))[forces].view(np.uint16).astype(np.int32) << 2 | states)
    padded = np.full((*keys.shape[:-1], MAX_UNITS), NO_UNIT << 2, np.int32)
    padded[..., : keys.shape[-1]] = keys[..., :MAX_UNITS]
    return (padded >> 2).astype(np.int16), (padded & 3).astype(np.int16)


def get_max_force_size(rows: NDArray[Any]) -> int:
    return int((rows["forces"] != NO_UNIT).sum(axis=-1).max(initial=0))
