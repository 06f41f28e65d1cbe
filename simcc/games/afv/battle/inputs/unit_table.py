"""The unit table: the base game's infantry and a roster's units, as `PIECE` records indexed by unit ID."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.errors import UserError
from simcc.engine.name_index import NameIndex, normalize_name
from simcc.engine.roster import BaseUnit, Roster
from simcc.games.afv.battle.inputs.infantry import BASE_PIECES, COMMON_NAMES, BasePiece, build_base_unit
from simcc.games.afv.battle.inputs.starting_states import apply_starting_states
from simcc.games.afv.battle.map_tables.terrain import AMPHIBIOUS, BOAT, CUTTER, TRACKED
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, PIECE, Piece, PieceKind, WeaponKind, WeaponState
from simcc.games.afv.rules import REAR, SIDE, STARTING_STATES, compute_kill_points
from simcc.games.afv.units import BOXED_STATS, Unit

FIGURES = {PieceKind.LEADER: 1, PieceKind.SQUAD: 4, PieceKind.TEAM: 2}
SEATS = 5  # G.2: a squad and a leader, or two teams and a leader. G.3: a boat takes twice that.
CREW_VP = 1  # a gun's record holds the VP of its crew, which is a team
ASSUMED_MOVEMENT = 8  # a Sherman's estimate
PARTISAN_CAR = "Partisans' vehicle"  # estimated, like the built-in Civilian Truck
BASE_NAMES = (*BASE_PIECES, PARTISAN_CAR)
PARTISAN_CAR_ID = BASE_NAMES.index(PARTISAN_CAR)
NO_FORCE = "none"
INFANTRY_MOVEMENT = {"squad": 4, "team": 4, "leader": 6}  # if the roster gives none
WEAPON_KINDS = {
    "afv": WeaponKind.MAIN_GUN,
    "gun": WeaponKind.CREWED_GUN,
    "mortar": WeaponKind.MORTAR,
    "machine_gun": WeaponKind.MACHINE_GUN,
}


def _make_sort_key(unit: Unit) -> tuple[str, str]:
    """The name only orders units that play identically."""
    stats = [getattr(unit, name) for name in Unit.model_fields if name not in BaseUnit.model_fields]
    return repr((stats, unit.nation == "American")), normalize_name(unit.name)


class UnitTable:
    """The base game's units come first. The roster's are sorted by stats, so that neither names nor rows matter."""

    def __init__(self, roster: Roster[Unit]) -> None:
        self.roster = roster
        self.order = sorted(range(len(roster)), key=lambda index: _make_sort_key(roster.units[index]))
        self.units = [roster.units[index] for index in self.order]
        self.names = [*BASE_NAMES, *(unit.name for unit in self.units)]
        self.ids_by_roster_index = len(BASE_NAMES) + np.argsort(self.order)
        self._printed_count = len(self.names)
        # A unit in a starting state gets a further ID, by its printed unit's ID and its states.
        self._variant_ids: dict[tuple[int, tuple[str, ...]], int] = {}

    def build_pieces(self, unit_ids: Sequence[int], roster: Roster[Unit]) -> NDArray[Any]:
        """The records of `unit_ids`, with the stats of `roster`: this table's roster, or a modified copy of it."""
        base, variants = _encode_base_units(), {unit_id: key for key, unit_id in self._variant_ids.items()}
        keys = [variants.get(unit_id, (unit_id, ())) for unit_id in unit_ids]
        records = (
            base[unit_id] if unit_id < len(base) else _encode_unit(roster.units[self.order[unit_id - len(base)]])
            for unit_id, _ in keys
        )
        table = _join_encoded_units(records, unit_ids)
        for index, (unit_id, states) in enumerate(keys):
            if states:
                apply_starting_states(table[index], set(states), self.names[unit_id])
        return table

    @cached_property
    def _all_names(self) -> NameIndex:
        # The roster comes last, so that its units replace the base game's of the same name.
        return NameIndex(self.names[: self._printed_count], self.roster.nicknames)

    @cached_property
    def _common_ids(self) -> list[int]:
        return [*map(BASE_NAMES.index, COMMON_NAMES), *range(len(BASE_NAMES), self._printed_count)]

    @cached_property
    def _common_names(self) -> NameIndex:
        return NameIndex([self.names[unit_id] for unit_id in self._common_ids], self.roster.nicknames)

    def parse_force(self, text: str) -> list[int]:
        """The sorted unit IDs of a force. A partial name matches the roster's units before the base game's."""
        if normalize_name(text) in ("", NO_FORCE):
            return []
        with suppress(UserError):
            return self._list_ids(self.roster.parse_force_with_states(text, STARTING_STATES), self.ids_by_roster_index)
        with suppress(UserError):
            return self._list_ids(self._common_names.parse_force_with_states(text, STARTING_STATES), self._common_ids)
        copies = self._all_names.parse_force_with_states(text, STARTING_STATES)
        return self._list_ids(copies, range(self._printed_count))

    def _list_ids(self, copies: Iterable[tuple[int, frozenset[str]]], ids_by_index: Any) -> list[int]:
        keys = sorted((int(ids_by_index[index]), tuple(sorted(states))) for index, states in copies)
        return [self._register_variant(unit_id, states) if states else unit_id for unit_id, states in keys]

    def _register_variant(self, unit_id: int, states: tuple[str, ...]) -> int:
        if (unit_id, states) not in self._variant_ids:
            self._variant_ids[unit_id, states], index = len(self.names), unit_id - len(BASE_NAMES)
            self.order.append(self.order[index] if index >= 0 else NO_UNIT)
            self.units.append(self.units[index] if index >= 0 else build_base_unit(BASE_NAMES[unit_id]))
            self.names.append(" ".join([self.names[unit_id], *(f"({state})" for state in states)]))
        return self._variant_ids[unit_id, states]

    def sort_forces(self, unit_ids: NDArray[Any]) -> NDArray[np.int16]:
        """Sort the last axis by printed unit and then by state, whatever order the states were first named in."""
        keys = [*((unit_id, ()) for unit_id in range(self._printed_count)), *self._variant_ids]
        ordered_ids = np.array([*sorted(range(len(keys)), key=keys.__getitem__), NO_UNIT], np.int16)
        ranks = np.argsort(ordered_ids.view(np.uint16)).astype(np.int16)
        return ordered_ids[np.sort(ranks[unit_ids.astype(np.intp)], axis=-1)]

    def get_roster_units(self, unit_ids: Sequence[int]) -> list[Unit]:
        indices = [unit_id - len(BASE_NAMES) for unit_id in unit_ids if unit_id >= len(BASE_NAMES)]
        return [self.units[index] for index in indices if self.order[index] != NO_UNIT]


def build_base_table() -> NDArray[Any]:
    return _join_encoded_units(_encode_base_units(), range(len(BASE_NAMES)))


def _join_encoded_units(records: Iterable[bytes], unit_ids: Sequence[int]) -> NDArray[Any]:
    table = np.frombuffer(bytearray().join(records), PIECE)
    table["unit_id"] = table["main"]["unit_id"] = table["mg"]["unit_id"] = unit_ids
    return table


@cache
def _index_base_names() -> NameIndex:
    return NameIndex(BASE_NAMES, {})


@cache
def parse_base_force(text: str) -> tuple[int, ...]:
    """The sorted unit IDs of a force of base-game units, ignoring roster units of the same name."""
    return tuple(sorted(_index_base_names().parse_force(text)))


def list_missing_stat_notes(units: Sequence[Unit]) -> list[str]:
    """A note for each stat that a battle needs, and that the roster does not give some of these vehicles."""
    notes = []
    for stat, assumption in {
        "movement": f"to be {ASSUMED_MOVEMENT}",
        "bog": "never to bog",
        "cover": "to be 0",
    }.items():
        names = [unit.name for unit in units if unit.is_vehicle and not unit.water_only and getattr(unit, stat) is None]
        if names:
            listed_names = ", ".join(names[:5]) + ", …" * (len(names) > 5)
            notes.append(f"The roster gives no {stat} for {listed_names}: it is taken {assumption}.")
    return notes


def _create_piece(kind: PieceKind) -> tuple[NDArray[Any], Piece]:
    table = np.zeros(1, PIECE)
    piece = table[0]
    piece.kind, piece.broken_range, piece.broken_movement = kind, 1, 1
    piece.hex = piece.decoy = piece.entry_hex = NO_HEX
    piece.riding_in = piece.purchase = piece.main.purchase = piece.mg.purchase = NO_INDEX
    return table, piece


def _add_weapon(piece: Piece, unit: Unit) -> None:
    """A weapon with the name of a base-game piece has that piece's repair rows and traits."""
    base = BASE_PIECES.get(unit.name, BasePiece({}))
    by_hand = WeaponKind.PLACED if unit.placed else WeaponKind.CHARGE if unit.boxed else WeaponKind.ANTI_TANK
    kind = WEAPON_KINDS.get(unit.kind, by_hand)
    weapon = piece.mg if kind == WeaponKind.MACHINE_GUN else piece.main
    weapon.state, weapon.kind, weapon.firepower, weapon.range = WeaponState.READY, kind, unit.firepower, unit.range
    weapon.min_range = unit.min_range if (unit.min_range or 0) > 1 else kind != by_hand
    weapon.movement, weapon.one_use = min(unit.movement or 0, 0), unit.one_use or "one_use" in base.traits
    weapon.boxed, weapon.boxed_range = unit.is_boxed("firepower"), unit.is_boxed("range")
    weapon.smoke, weapon.flame = "smoke" in base.traits, "flame" in base.traits
    weapon.fixed_rows, weapon.lost_rows = base.fixed_rows, base.lost_rows


def _encode_infantry(unit: Unit) -> bytes:
    table, piece = _create_piece(PieceKind[unit.kind.upper()])
    piece.morale, piece.broken_morale = unit.morale, unit.broken_morale or unit.morale
    piece.firepower, piece.range, piece.command = unit.firepower, unit.range, unit.command or 0
    piece.movement = INFANTRY_MOVEMENT[unit.kind] if unit.movement is None else unit.movement
    for stat in ("broken_firepower", "broken_range", "broken_movement"):
        piece[stat] = 1 if getattr(unit, stat) is None else getattr(unit, stat)
    piece.boxed, piece.boxed_range, piece.boxed_movement = map(unit.is_boxed, BOXED_STATS)
    piece.figures, piece.vp = FIGURES[piece.kind], unit.infantry_vp if unit.kill_vp is None else unit.kill_vp
    return table.tobytes()


@cache
def _encode_base_units() -> list[bytes]:
    car = Unit(name=PARTISAN_CAR, kind="civilian", morale=3, movement=10, bog=7, cover=1)
    return [*map(_encode_unit, [*map(build_base_unit, BASE_PIECES), car])]


def _encode_unit(unit: Unit) -> bytes:
    return _encode_stats(tuple(vars(unit).items()))


@lru_cache(maxsize=20_000)
def _encode_stats(stats: tuple[tuple[str, Any], ...]) -> bytes:
    unit = Unit.model_construct(**dict(stats))
    if unit.is_infantry:
        return _encode_infantry(unit)
    table, piece = _create_piece(PieceKind.VEHICLE if unit.is_vehicle else PieceKind.WEAPON)
    if unit.firepower:
        _add_weapon(piece, unit)
    if not unit.is_vehicle:
        piece.vp = CREW_VP if unit.kill_vp is None else unit.kill_vp
        return table.tobytes()
    if unit.mg_firepower:
        mg = piece.mg
        mg.state, mg.kind, mg.min_range = WeaponState.READY, WeaponKind.MACHINE_GUN, 1
        mg.firepower, mg.range = unit.mg_firepower, unit.mg_range
    piece.morale, piece.broken_morale = unit.morale, unit.broken_morale or NO_INDEX
    piece.facing_morale[0, [SIDE, REAR]] = unit.side_morale or 0, unit.rear_morale or 0
    piece.movement = ASSUMED_MOVEMENT if unit.movement is None else unit.movement
    piece.bog, piece.cover = unit.bog or 0, unit.cover or 0
    piece.mobility = (AMPHIBIOUS if unit.amphibious else TRACKED) + (CUTTER - TRACKED) * unit.hedgerow_cutter
    piece.civilian, piece.turret, piece.carrier = unit.kind == "civilian", unit.turret, unit.carrier
    piece.armoured, piece.american = not (unit.unarmoured or piece.civilian), unit.nation == "American"
    piece.seats, piece.vp = 0 if unit.enclosed else SEATS, compute_kill_points(piece.morale)
    if unit.kill_vp is not None:
        piece.vp = unit.kill_vp
    if unit.water_only:
        piece.mobility, piece.seats = BOAT, 2 * SEATS
    return table.tobytes()
