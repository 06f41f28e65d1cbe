"""A scenario's units that set up in named hexes, or that enter as reinforcements."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from simcc.engine.board import Board
from simcc.engine.errors import UserError
from simcc.games.afv.battle.inputs.unit_table import UnitTable
from simcc.games.afv.battle.map_tables.builder import encode_map, get_map_tables
from simcc.games.afv.battle.rules.queries.board import STACKING_LIMIT
from simcc.games.afv.battle.rules.queries.movement import VEHICLES_PER_HEX
from simcc.games.afv.battle.rules.queries.setup import get_setup_area
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, PieceKind, is_gun_crew, is_vehicle


def is_carried(piece: Piece) -> bool:
    return bool(piece.kind == PieceKind.WEAPON and not is_gun_crew(piece))


class HexAllocator:
    """Distributes the units of a scenario's groups over their named hexes, within the stacking limits."""

    def __init__(self, board: Board, unit_table: UnitTable) -> None:
        self.board, self.names = board, unit_table.names
        self.terrain = get_map_tables(encode_map(board).tobytes())[0].hex_terrain
        self.figures: Counter[int] = Counter()
        self.vehicles: Counter[int] = Counter()
        self.owners: dict[int, int] = {}

    def allocate_hexes(
        self, pieces: Any, names: Sequence[str], side: int, is_hidden: bool, is_setup: bool
    ) -> list[int]:
        """A hex for each of `pieces`, or `NO_HEX` for a carried weapon. Reinforcements may share a hex freely."""
        hexes, allocated = [*map(self.board.grid.parse_hex, names)], []
        for index, piece in enumerate(pieces):
            if is_carried(piece):
                allocated.append(NO_HEX)
                continue
            needs_whole_hex = bool(is_gun_crew(piece) or (is_hidden and is_vehicle(piece)))
            candidates = [hex for hex in hexes if self._is_passable(piece, hex)]
            cause = "its terrain does not allow it"
            if candidates and is_setup:
                candidates = [hex for hex in candidates if self._has_room(piece, hex, side, needs_whole_hex)]
                cause = "the enemy or the stacking limit leaves no room"
            if not candidates:
                raise UserError(f"{self.names[piece.unit_id]} fits no hex of {', '.join(names)}: {cause}.")
            hex = candidates[index % len(candidates)]
            if is_setup:
                hex = min(candidates, key=lambda hex: (self.vehicles if is_vehicle(piece) else self.figures)[hex])
                self.owners[hex] = side
                self.figures[hex] += STACKING_LIMIT if needs_whole_hex else int(piece.figures)
                self.vehicles[hex] += VEHICLES_PER_HEX if needs_whole_hex else int(is_vehicle(piece))
            allocated.append(hex)
        return allocated

    def _is_passable(self, piece: Piece, hex: int) -> bool:
        terrain = self.terrain[hex]
        return bool(terrain.in_setup_area[get_setup_area(piece)] if is_vehicle(piece) else terrain.firm)

    def _has_room(self, piece: Piece, hex: int, side: int, needs_whole_hex: bool) -> bool:
        if hex in self.owners and (needs_whole_hex or self.owners[hex] != side):
            return False
        if is_vehicle(piece):
            return self.vehicles[hex] < VEHICLES_PER_HEX
        return bool(self.figures[hex] + piece.figures <= STACKING_LIMIT)


def order_group_pieces(unit_table: UnitTable, force: str) -> Any:
    """The pieces of `force`: guns, which need empty hexes, then other units, then the weapons that they carry."""
    pieces = unit_table.build_pieces(unit_table.parse_force(force), unit_table.roster)
    return pieces[
        sorted(range(len(pieces)), key=lambda index: (is_carried(pieces[index]), not is_gun_crew(pieces[index])))
    ]
