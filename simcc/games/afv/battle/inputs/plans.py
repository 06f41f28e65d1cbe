"""A scenario as the `PLAN` records that a battle draws from."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.board import load_board
from simcc.engine.errors import UserError
from simcc.games.afv.battle.inputs.catalog_builder import list_formation_troops
from simcc.games.afv.battle.inputs.formations import (
    DISCARDS_AFTER_ORDERS,
    QUALITIES,
    SIZES,
    Formation,
    find_formation,
    get_formation_number,
)
from simcc.games.afv.battle.inputs.groups import HexAllocator, order_group_pieces
from simcc.games.afv.battle.inputs.pairings import Pairing, compute_pairing_weights
from simcc.games.afv.battle.inputs.scenario_files import ARTILLERY, ScenarioFile, SideFile
from simcc.games.afv.battle.inputs.scenarios import SIDES, Scenario, get_fortifications
from simcc.games.afv.battle.inputs.unit_table import PARTISAN_CAR_ID, UnitTable, parse_base_force
from simcc.games.afv.battle.map_tables.builder import MAPS
from simcc.games.afv.battle.map_tables.records import EDGES
from simcc.games.afv.battle.state.input_records import (
    CHIT_NAMES,
    FIRST_YEAR,
    MAX_FORTIFICATIONS,
    MAX_TROOPS,
    OPEN_CHIT,
    PLAN,
    UNSPECIFIED,
    Fortification,
    Posture,
)
from simcc.games.afv.battle.state.pieces import NO_HEX, PieceKind, WeaponKind
from simcc.games.afv.cards import DECK_NATIONS

DEFAULT_ORDERS, DEFAULT_DECK = 3, "German"
DEFAULT_OBJECTIVE_VP = 2  # in a scenario without chits
MAX_SMOKE_FIREPOWER = 12  # a ruling for a scenario file's radio: no larger calibre lays smoke for any nation


def register_deck(decks: list[str], name: str) -> int:
    """The index of `name` in `decks`, to which it is appended if it is new."""
    if name not in decks:
        decks.append(name)
    return decks.index(name)


def configure_generator(plan: Any, pairing: Pairing, size: str, postures: str, decks: list[str]) -> None:
    """Make `plan` the template of a random scenario. The generator fills the fields that are 0."""
    generator, plan.is_generated, plan.special.sudden_death = plan.generator, True, 0
    plan.roles["conditions"]["orders"] = 0
    generator.formation_size = SIZES.index(size) if size in SIZES else UNSPECIFIED
    generator.postures = UNSPECIFIED if postures == "drawn" else Posture[postures.upper()]
    generator.axis_side, generator.pairing_weights = pairing.axis_side, compute_pairing_weights(pairing)[0].ravel()
    generator.decks = [register_deck(decks, nation) for nation in DECK_NATIONS]


def build_plans(scenario: Scenario, unit_table: UnitTable, with_additions: bool, decks: list[str]) -> NDArray[Any]:
    """`PLAN` records. The decks that they name are added to `decks`."""
    plans = np.zeros(len(scenario.files), PLAN)
    try:
        for plan, file in zip(plans, scenario.files, strict=True):
            _fill_plan(plan, file)
            for role, side in zip(plan.roles, (file.a, file.b), strict=True):
                formation = find_formation(side.order_of_battle, file.year) if side.order_of_battle else None
                _fill_role(role, side, formation, unit_table, with_additions)
                _fill_fortifications(role, side, scenario)
                default_deck = formation.nation if formation else DEFAULT_DECK
                role.deck = register_deck(decks, scenario.resolve_path(side.deck) if side.deck else default_deck)
            _fill_chits(plan, file)
            _fill_groups(plan, file, scenario, unit_table)
            fixed = [
                hex
                for role in plan.roles
                for fortification, hex in role.fortifications[: role.fortification_count]
                if fortification != Fortification.RUBBLE
            ]
            if any(count > 1 for hex, count in Counter(fixed).items() if hex != NO_HEX):
                raise UserError("A hex is listed for two fortifications or obstacles, but holds only one.")
    except UserError as error:
        raise UserError(f"Scenario {scenario.name}: {error}") from None
    return plans


def _fill_plan(plan: Any, file: ScenarioFile) -> None:
    for name in ("start_time", "sudden_death", "vehicles_take_objectives", "second_floors"):
        plan.special[name] = getattr(file, name)
    plan.special.infantry_mines, plan.special.rubble = file.infantry_mine_firepower, file.rubble_rules
    plan.first, plan.initiative = SIDES.index(file.first_turn), SIDES.index(file.initiative)
    plan.first_setup = SIDES.index(file.first_setup) if file.first_setup else 1 - plan.first
    plan.draws_objectives, plan.special.year = file.random_objectives, file.year - FIRST_YEAR
    if shared := set(file.a.objectives or ()) & set(file.b.objectives or ()):
        raise UserError(f"Both sides list objective {min(shared)}, but only one can start in control of it.")
    edges = {EDGES.index(side.edge) ^ number for number, side in enumerate((file.a, file.b)) if side.edge}
    if len(edges) > 1:
        raise UserError(f"The sides must have opposite edges, not {file.a.edge} and {file.b.edge}.")
    plan.edge = edges.pop() if edges else UNSPECIFIED


def _fill_role(
    role: Any, side: SideFile, formation: Formation | None, unit_table: UnitTable, with_additions: bool
) -> None:
    conditions = role.conditions
    grouped = [unit_id for group in side.setup for unit_id in unit_table.parse_force(group.troops)]
    grouped += [unit_id for group in side.reinforcements for unit_id in unit_table.parse_force(group.troops)]
    troops, partisans = unit_table.parse_force(side.troops), unit_table.parse_force(side.partisans)
    if any(_is_heavy(unit_table, unit_id) for unit_id in partisans):
        raise UserError("Partisans are infantry with the weapons that it carries: no vehicles and no guns.")
    conditions.surrender = side.surrender or _count_units(unit_table, troops + partisans + grouped) + (
        formation.surrender if formation else 0
    )
    troops += _list_formation_units(formation) if formation else ()
    removals = Counter(unit_table.parse_force(side.removals))
    if missing := removals - Counter(troops):
        raise UserError(f"The removals take more of {unit_table.names[next(iter(missing))]} than the troops hold.")
    if with_additions:
        troops = list((Counter(troops) - removals).elements())
    for name, unit_ids in (("troops", troops), ("partisans", partisans)):
        if len(unit_ids) > len(role[name]):
            raise UserError(f"A side has {len(unit_ids)} counters of {name}: the limit is {len(role[name])}.")
        role[name] = NO_UNIT
        role[name][: len(unit_ids)] = sorted(unit_ids)
    conditions.posture, conditions.depth = Posture[side.posture.upper()], side.depth or 0
    conditions.orders = side.orders or (formation.orders if formation else DEFAULT_ORDERS)
    conditions.artillery_firepower, role.car = ARTILLERY[side.artillery] if side.artillery else 0, PARTISAN_CAR_ID
    conditions.radio_smoke = 0 < conditions.artillery_firepower <= MAX_SMOKE_FIREPOWER
    conditions.quality = QUALITIES.index(side.quality or (formation.quality if formation else "line"))
    conditions.nation = conditions.formation = role.formation = UNSPECIFIED
    if formation:
        conditions.nation = DECK_NATIONS.index(formation.nation)
        conditions.formation = get_formation_number(formation.nation, formation.name)
        conditions.discards_after_orders = formation.name in DISCARDS_AFTER_ORDERS
    role.objectives = UNSPECIFIED if side.objectives is None else sum({1 << number - 1 for number in side.objectives})
    for name in ("vp", "surrender_percent", "hidden", "hull_down", "veterans", "riders", "exits", "concealed_weapons"):
        conditions[name] = getattr(side, name)
    _check_bearers(unit_table.build_pieces(troops + partisans, unit_table.roster))
    _check_side(side, unit_table.build_pieces(troops + partisans + grouped, unit_table.roster))


def _check_bearers(pieces: NDArray[Any]) -> None:
    kinds = Counter(pieces["kind"].tolist())
    if (
        np.count_nonzero(pieces["mg"]["state"][pieces["kind"] == PieceKind.WEAPON])
        > kinds[PieceKind.SQUAD] + kinds[PieceKind.TEAM]
    ):
        raise UserError("There are more machine guns than squads and teams to carry them.")


def _check_side(side: SideFile, pieces: NDArray[Any]) -> None:
    if side.hull_down and side.posture != "defend":
        raise UserError("Only a side with the defend posture may be hull down (C.1).")
    if side.artillery and PieceKind.LEADER not in pieces["kind"]:
        raise UserError("Artillery needs a leader among the troops to call it.")


def _is_heavy(unit_table: UnitTable, unit_id: int) -> bool:
    piece = unit_table.build_pieces([unit_id], unit_table.roster)[0]
    return bool(piece.kind == PieceKind.VEHICLE or piece.main.kind == WeaponKind.CREWED_GUN)


def _count_units(unit_table: UnitTable, unit_ids: list[int]) -> int:
    """The number of `unit_ids` that can become casualties."""
    pieces = unit_table.build_pieces(unit_ids, unit_table.roster)
    return int(
        (
            ((pieces["kind"] != PieceKind.WEAPON) & (pieces["civilian"] == 0))
            | (pieces["main"]["kind"] == WeaponKind.CREWED_GUN)
        ).sum()
    )


def _fill_fortifications(role: Any, side: SideFile, scenario: Scenario) -> None:
    fortifications: list[tuple[int, int]] = []
    for fortification, placement in get_fortifications(side).items():
        if isinstance(placement, int):
            fortifications += [(fortification, NO_HEX)] * placement
        else:
            grid = load_board(scenario.select_map("all"), MAPS).grid
            fortifications += [(fortification, grid.parse_hex(name)) for name in placement]
    if len(fortifications) > MAX_FORTIFICATIONS:
        raise UserError(
            f"A side has {len(fortifications)} fortifications and obstacles: the limit is {MAX_FORTIFICATIONS}."
        )
    role.fortification_count = len(fortifications)
    role.fortifications[: len(fortifications)] = np.reshape(fortifications, (-1, 2))


def _fill_chits(plan: Any, file: ScenarioFile) -> None:
    for state, chits in enumerate((file.open_chits, file.a.secret_chits, file.b.secret_chits), OPEN_CHIT):
        if isinstance(chits, int):
            plan.chit_draw_counts[state] = chits
            continue
        for name in chits:
            if (letter := name.strip().upper()) not in [*CHIT_NAMES]:
                raise UserError(f"{name!r} is not an objective chit: give one of the letters {CHIT_NAMES}.")
            if plan.chit_states[CHIT_NAMES.index(letter)]:
                raise UserError(f"The objective chit {letter} is listed twice, but there is only one.")
            plan.chit_states[CHIT_NAMES.index(letter)] = state
    if (count := np.count_nonzero(plan.chit_states) + plan.chit_draw_counts.sum()) > len(CHIT_NAMES):
        raise UserError(f"The scenario has {count} objective chits: there are only {len(CHIT_NAMES)}.")
    default_vp = 0 if count else DEFAULT_OBJECTIVE_VP
    plan.special.objective_vp = default_vp if file.objective_vp is None else file.objective_vp


def _fill_groups(plan: Any, file: ScenarioFile, scenario: Scenario, unit_table: UnitTable) -> None:
    allocator = None
    for side_index, (role, side) in enumerate(zip(plan.roles, (file.a, file.b), strict=True)):
        groups = [(0, group.troops, group.hexes) for group in side.setup]
        groups += [(group.time, group.troops, group.hexes) for group in side.reinforcements]
        role.group_count, start = len(groups), 0
        for index, (time, troops, names) in enumerate(groups):
            if 0 < time <= file.start_time:
                raise UserError(f"A reinforcement's time of {time} must be after the start_time of {file.start_time}.")
            pieces = order_group_pieces(unit_table, troops)
            _check_bearers(pieces)
            stop = start + len(pieces)
            if (count := stop + np.count_nonzero(role.troops != NO_UNIT)) > MAX_TROOPS:
                raise UserError(f"A side has {count} or more counters of troops: the limit is {MAX_TROOPS}.")
            role.groups[index] = time, start, stop
            role.group_troops[start:stop], role.group_hexes[start:stop] = pieces["unit_id"], NO_HEX
            if names:
                allocator = allocator or HexAllocator(load_board(scenario.select_map("all"), MAPS), unit_table)
                role.group_hexes[start:stop] = allocator.allocate_hexes(
                    pieces, names, side_index, side.hidden, not time
                )
            start = stop


def _list_formation_units(formation: Formation) -> list[int]:
    """A ruling: outside the generator, the first leader is a 9-2 and any others are 8-1."""
    leaders = " + ".join(["Leader 9-2", *["Leader 8-1"] * (formation.leader_count - 1)])
    return [*parse_base_force(leaders), *list_formation_troops(formation)]
