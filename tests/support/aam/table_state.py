"""The validator's own picture of the table, and what can be seen on it."""

import math
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from simcc.engine.board import BLOCKED, Terrain, build_tables
from simcc.games.aam.battle.map_tables import SIGHT
from tests.support.aam import oracle

TERRAIN_NAMES = {Terrain.WOODS: "forest", Terrain.BUILDING: "town", Terrain.MARSH: "marsh", Terrain.WATER: "water"}


@dataclass(eq=False)
class Piece(oracle.Piece):
    hex: int | None = None
    facing: int | None = None
    hits: int = 0
    carrier: Piece | None = None
    alive: bool = True
    armor_used: bool = False
    stays_disrupted: bool = False
    used_abilities: set = field(default_factory=set)  # those of once a game
    dice: list = field(default_factory=list)  # logged, and not yet explained
    mine_hit_count: int = 0
    may_reroll: bool = True
    is_pinned: bool = False
    is_chatting: bool = False

    @property
    def is_on_map(self):
        return self.alive and self.hex is not None

    @property
    def is_on_ground(self):
        return self.is_on_map and self.kind != "aircraft" and not self.carrier

    @property
    def is_attackable(self):
        return self.is_on_map and (not self.carrier or self.carrier.has_any("Exposed Transport"))

    @property
    def is_large(self):
        return self.kind == "vehicle" or self.has_any("Large")


@cache
def get_board_tables(board):
    pairs = build_tables([board], SIGHT)[1][0]
    return (pairs["hindrance"] != BLOCKED).tolist(), pairs["distance"].tolist(), board.grid.list_neighbours().tolist()


class TableState:
    """It serves as the `world` of an `oracle.Attack`."""

    def __init__(self, board, forces, obstacle_type):
        self.board, self.grid, self.obstacle_type = board, board.grid, obstacle_type
        self.sight, self.distances, self.neighbours = get_board_tables(board)
        self.sides = [[Piece(unit, side) for unit in force] for side, force in enumerate(forces)]
        self.pieces = self.sides[0] + self.sides[1]
        self.abilities = {ability for piece in self.pieces for ability in piece.amounts}
        self.obstacles, self.smoke, self.losing_sides, self.previous_losing_sides = set(), set(), set(), set()

    def get_distance(self, piece, other):
        return self.distances[piece.hex][other.hex]

    def get_terrain(self, hex):
        return {TERRAIN_NAMES.get(self.board.terrain[hex]), "hill" if self.board.level[hex] else None} - {None}

    def has_obstacle(self, hex, *types):
        return hex in self.obstacles and self.obstacle_type in types

    def set_hex(self, piece, hex):
        for each in (piece, *self.list_passengers(piece)):
            each.hex = hex
            has_pillbox = each.kind == "soldier" and self.has_obstacle(hex, "pillbox")
            each.terrain = frozenset([*self.get_terrain(hex), *["pillbox"] * has_pillbox] * (each.kind != "aircraft"))

    def list_passengers(self, carrier):
        return [each for each in self.sides[carrier.side] if each.carrier is carrier and each.alive]

    def list_near(self, piece, side, radius):
        others = self.sides[side]
        return [
            each for each in others if each is not piece and each.is_on_map and self.get_distance(piece, each) <= radius
        ]

    def list_holders(self, piece, ability, radius):
        """Return the friends, or for a negative `radius` the enemies, that give `ability` to `piece`."""
        near = self.list_near(piece, piece.side ^ (radius < 0), abs(radius)) if ability in self.abilities else []
        return [
            each for each in near if each.has_any(ability) and not (each.is_commander and "disrupted" in each.state)
        ]

    def is_commanded(self, piece, ability, kind="soldier"):
        holders = self.list_holders(piece, ability, 1 if kind == "soldier" else 2)
        return piece.kind == kind and any(each.is_commander for each in holders)

    def has_adjacent_commander(self, piece):
        return any(each.is_commander for each in self.list_near(piece, piece.side, 1))

    def has_recent_kill(self, piece):
        return 1 - piece.side in self.previous_losing_sides

    def has_antiair_friend(self, piece):
        friends = self.list_near(piece, piece.side, 0)
        return piece.has_any("Antiair Support") and any(each.has_any("Antiair") for each in friends)

    def has_enemy_soldier_within(self, piece, radius):
        return any(
            each.kind == "soldier" and each.is_on_ground for each in self.list_near(piece, 1 - piece.side, radius)
        )

    def is_facing(self, piece, hex, turn=0):
        (x, y), (other_x, other_y) = self.grid.get_centre(piece.hex), self.grid.get_centre(hex)
        bearing = math.atan2(other_x - x, -(other_y - y) * math.sqrt(3))
        return hex != piece.hex and math.cos(bearing - (piece.facing + turn) * math.pi / 3) > 1e-9

    def crosses_smoke(self, hex, other_hex):
        start, end = np.array(self.grid.get_centre(hex)), np.array(self.grid.get_centre(other_hex))
        points = start + np.linspace(0, 1, 5_000)[:, None] * (end - start)
        offsets = [abs(points - self.grid.get_centre(smoke)) for smoke in self.smoke]
        return any(((each[:, 1] < 1 - 1e-9) & (each.sum(axis=1) < 2 - 1e-9)).any() for each in offsets)

    def sees(self, piece, other):
        if self.smoke and piece.hex != other.hex and self.crosses_smoke(piece.hex, other.hex):
            return False
        return "aircraft" in (piece.kind, other.kind) or self.sight[piece.hex][other.hex]

    def spots(self, piece, target, radius):
        return (
            piece.is_on_map
            and not piece.is_chatting
            and self.get_distance(piece, target) <= radius
            and self.sees(piece, target)
        )

    def has_indirect_sight(self, piece, target):
        if target.kind != "soldier" or not piece.has_any("Indirect Fire", "Improved Indirect Fire"):
            return False
        return any(
            ((each.has_any("Spotter") or each.unit.subtype == "Spotter") and self.spots(each, target, 8))
            or (
                piece.has_any("Improved Indirect Fire")
                and each.is_commander
                and each.unit.nation == "USA"
                and self.spots(each, target, 4)
            )
            for each in self.sides[piece.side]
        )

    def has_room(self, piece, hex):
        occupants = [each for each in self.pieces if each.hex == hex and each.is_on_ground and each is not piece]
        is_place_taken = piece.is_large and any(each.is_large for each in occupants)
        return sum(each.side == piece.side for each in occupants) < 3 and not is_place_taken

    def remove(self, piece):
        for each in self.pieces:
            if (
                each.is_on_ground
                and each.hex == piece.hex
                and each.has_any("Improvisation")
                and piece.kind != "aircraft"
            ):
                each.found_units.append(piece.unit)
        for each in (*self.list_passengers(piece), piece):
            each.alive, each.dice = False, []
        self.losing_sides.add(piece.side)
