"""The log validator's independent implementation of firepower, cover and morale, and of the actions that alter them."""

from collections import Counter

from simcc.engine.board import Hexside, Terrain
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import PieceKind, WeaponKind
from simcc.games.afv.cards import Action, Order

TERRAIN_COVER = {
    **dict.fromkeys((Terrain.ORCHARD, Terrain.BRUSH, Terrain.GULLY), 1),
    Terrain.WOODS: 2,
    Terrain.BUILDING: 3,
    Terrain.STREAM: -1,
}
DUG_COVER = {Fortification.FOXHOLES: 3, Fortification.TRENCHES: 4, Fortification.PILLBOXES: 5, Fortification.BUNKERS: 6}
ATTACK_ACTIONS = (
    Action.BORE_SIGHTING,
    Action.CROSSFIRE,
    Action.HAND_GRENADES,
    Action.MARKSMANSHIP,
    Action.SUSTAINED_FIRE,
)


class StrengthChecks:
    """`attack` describes the attack in progress: its `kind`, its expected `strength` or None, and its `total`."""

    def compute_hex_cover(self, hex, is_plunging=False):
        road, fortification = int(self.board.roads[hex].any()), self.fortifications.get(hex)
        cover = TERRAIN_COVER.get(self.board.terrain[hex], 0) - road
        if hex in self.rubble:
            cover += 2 + any(self.get_distance(hex, other) == 1 for other in self.rubble)
        if fortification in DUG_COVER:
            return max(cover, DUG_COVER[fortification] + is_plunging - road)
        return max(cover, 1) if fortification == Fortification.BEACH_OBSTACLES else cover

    def compute_cover(self, unit, attacker_hex=None, is_plunging=False):
        hull_down = [self.game.rulings.hull_down_cover] * ("hull down" in unit.states)
        if unit.vehicle:
            return sum(hull_down)
        covers = [self.compute_hex_cover(unit.hex, is_plunging), *hull_down]
        covers += [other.stats.cover for other in self.find_units(unit.hex, vehicle=True)]
        covers += [cover for hex, cover in self.wrecks if hex == unit.hex]
        if attacker_hex not in (None, unit.hex) and not is_plunging:
            direction = self.pairs[unit.hex, attacker_hex]["bearing"]
            has_gap = frozenset((unit.hex, self.board.grid.get_neighbour(unit.hex, direction))) in self.gaps
            covers += {Hexside.HEDGE: [1], Hexside.WALL: [2]}.get(self.board.sides[unit.hex, direction], []) * (
                not has_gap
            )
        excess = sum(int(other.stats.figures) for other in self.find_units(unit.hex, side=unit.side)) - 7
        self.event_counts["overstacking"] += excess > 0
        return max(covers) - max(excess, 0)

    def compute_bonus(self, unit):
        bonus = ("veteran" in unit.states) - ("suppressed" in unit.states)
        if unit.stats.kind >= PieceKind.SQUAD:
            for other in self.find_units(unit.hex, side=unit.side):
                is_commanding = "broken" not in other.states and "upstairs" not in other.states ^ unit.states
                bonus += int(other.stats.command) * is_commanding
        return bonus - (not unit.vehicle and self.fortifications.get(unit.hex) == Fortification.WIRE)

    def compute_height_bonus(self, unit, target):
        return max(-1, min(1, int(self.board.level[unit.hex]) - int(self.board.level[target.hex])))

    def start_attack(self, kind, strength=None, ignores_cover=False):
        self.attack = {"kind": kind, "strength": strength, "ignores_cover": ignores_cover, "actions": Counter()}

    def start_ordnance_attack(self, unit, target, hindrance, weapon):
        strength, distance = int(weapon.firepower), int(self.get_distance(unit.hex, target.hex))
        strength = self.rules["firepower"](strength, distance) if target.vehicle else strength
        strength += self.compute_height_bonus(unit, target) + unit.vehicle * self.compute_bonus(unit)
        strength += 2 * (weapon.kind == WeaponKind.MORTAR and self.board.terrain[target.hex] == Terrain.WOODS)
        strength = max(1, strength) - hindrance * (weapon.kind == WeaponKind.PLACED)
        self.start_attack(
            "mortar" if weapon.kind == WeaponKind.MORTAR else "ordnance", strength, weapon.flame or self.ambushing
        )

    def start_small_arms_attack(self, unit, target, hindrance, size):
        """The log does not name a group's members, so only a lone piece's strength is known."""
        chain, infantry = (
            [unit],
            [other for other in self.list_units_on_map() if other.side == unit.side and not other.vehicle],
        )
        for member in chain:
            chain += [
                other
                for other in infantry
                if self.get_distance(member.hex, other.hex) <= 1 and not any(other is each for each in chain)
            ]
        assert size <= (1 if unit.vehicle else sum(1 + (WeaponKind.MACHINE_GUN in each.weapons) for each in chain))
        strength = None
        if size == 1 and (unit.vehicle or WeaponKind.MACHINE_GUN not in unit.weapons):
            printed = unit.stats.broken_firepower if "broken" in unit.states else unit.stats.firepower
            strength = int(unit.stats.mg.firepower if unit.vehicle else printed) + self.compute_bonus(unit)
            strength += self.compute_height_bonus(unit, target) - hindrance
        self.start_attack("small arms", strength, self.ambushing)
        self.attack["distance"] = min(self.get_distance(member.hex, target.hex) for member in chain)

    def check_combat_action(self, action):
        if action in ATTACK_ACTIONS:
            self.attack["actions"][action] += 1
            assert self.get_next_event(Event.ACTION) == Event.ATTACK
            assert action != Action.CROSSFIRE or (
                self.side != self.active and self.order in (Order.MOVE, Order.ADVANCE)
            )
            assert action != Action.HAND_GRENADES or self.attack.get("distance", 1) <= 1
            assert action != Action.MARKSMANSHIP or self.attack["kind"] == "small arms"
            assert action != Action.SUSTAINED_FIRE or self.attack["kind"] in ("small arms", "mortar")
        elif action == Action.CONCEALMENT:
            self.attack["is_concealed"] = True
            assert not self.attack["ignores_cover"]

    def handle_attack(self, _, strength, card, total, __):
        assert total == self.rules["total"](strength, get_dice_sum(card))
        if self.attack["strength"] is not None:
            assert strength == self.attack["strength"] + 2 * self.attack["actions"].total()
        self.attack |= {"total": total, "rolled_strength": strength}

    def check_attack_total(self, unit, total):
        assert total <= self.attack["total"] if self.attack.get("is_concealed") else total == self.attack["total"]
        if self.attack["kind"] == "artillery" and not self.attack.get("is_concealed"):
            firepower = self.attack["rolled_strength"] - 2 * (self.board.terrain[unit.hex] == Terrain.WOODS)
            assert firepower == (self.radios[self.active] or firepower)
            self.radios[self.active] = firepower

    def check_infantry_strength(self, unit, strength):
        cover = self.compute_cover(unit, self.attacker_hex, self.attack["kind"] in ("mortar", "artillery"))
        printed = unit.stats.broken_morale if "broken" in unit.states else unit.stats.morale
        assert strength == printed + self.compute_bonus(unit) + cover * (not self.attack["ignores_cover"])

    def check_rally_morale(self, unit, morale):
        """A facing never counts."""
        printed = unit.stats.broken_morale
        if printed < 0:
            printed = max(0, unit.stats.morale + self.game.rulings.broken_morale_offset)
        assert morale == printed + self.compute_bonus(unit) + self.compute_cover(unit)

    def handle_melee(self, _, hex, attack, defense, __):
        sides = [self.find_units(hex, side=side, vehicle=False) for side in (self.side, 1 - self.side)]
        for units, total in zip(sides, (attack, defense), strict=True):
            printed = [
                unit.stats.broken_firepower if "broken" in unit.states else unit.stats.firepower + unit.stats.boxed
                for unit in units
            ]
            strength = sum(
                max(0, int(value) + self.compute_bonus(unit)) for value, unit in zip(printed, units, strict=True)
            )
            assert 2 <= total - strength <= 12
        wins_tie = self.fortifications.get(hex) in (Fortification.PILLBOXES, Fortification.BUNKERS)
        losers = sides[1] * (defense + wins_tie <= attack) + sides[0] * (attack <= defense)
        entries = self.log[self.event_index + 1 :][: len(losers)]
        assert [(entry[0], id(self.units[entry[1:3]])) for entry in entries] == [
            (Event.ELIMINATE, id(unit)) for unit in losers
        ]
