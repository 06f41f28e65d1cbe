"""The log validator's independent implementation of the rules of sight, fire and defense."""

from simcc.engine.board import BLOCKED, compute_crossing
from simcc.games.afv.battle.state.card_fields import ACTION, get_card_field, get_dice_product, get_dice_sum, is_doubles
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import WeaponKind
from simcc.games.afv.cards import Action, Order

# What a Time advance can log between a roll and its result.
TIME_EFFECTS = (
    Event.ACTION,
    Event.TIME,
    Event.REROLL,
    Event.SMOKE,
    Event.FORTIFICATION,
    Event.ADD_PIECE,
    Event.CARRY,
    Event.ENTER,
    Event.CONTROL,
)


class FireChecks:
    def compute_hindrance(self, start, end):
        level = max(self.board.level[start], self.board.level[end])
        vehicles = [unit for unit in self.units.values() if unit.vehicle and unit.hex is not None]
        low = [(unit.hex, unit.stats.cover) for unit in vehicles if not unit.states & {"hidden", "dead"}]
        low += [*self.wrecks, *((hex, BLOCKED) for hex in self.rubble)]
        obstructions = [(hex, value) for hex, value in low if self.board.level[hex] >= level]
        obstructions += [*self.smoke.items(), *((hex, BLOCKED) for hex in self.blazes)]
        edges = self.pairs[start, end]["by_edge"].tolist()
        for hex, value in obstructions:
            crossed_edges = compute_crossing(self.hexes, start, end, hex)
            edges = [max(old, value) if crossed_edges >> edge & 1 else old for edge, old in enumerate(edges)]
        return max(min(edges), *(self.smoke.get(hex, 0) * (start != end) for hex in (start, end)))

    def check_shot(self, unit, number, hindrance):
        target = self.units[1 - unit.side, number]
        self.ambushing &= self.log[self.event_index - 1][0] == Event.ACTION
        assert not (unit.states | target.states) & {"hidden", "dead"}
        assert hindrance < BLOCKED
        assert hindrance == self.compute_hindrance(unit.hex, target.hex) or (
            self.gaps and self.compute_hindrance(unit.hex, target.hex)
        )
        self.activate_unit(unit)
        if unit.side != self.active and self.order == Order.MOVE and not target.vehicle:
            self.reaction_count += 1  # once for each hex that a unit or a stack enters
            assert self.reaction_count == 1
        self.attacker_hex, self.from_below, self.from_upstairs = unit.hex, False, "upstairs" in unit.states
        pair = self.pairs[unit.hex, target.hex]
        if unit.vehicle:
            assert "broken" not in unit.states
            assert pair["distance"] > 0
            assert unit.stats.turret or pair[("wedge", "straight")[self.game.rulings.arcs]] >> unit.facing & 1
        return target, pair["distance"]

    def handle_aim(self, unit, number, hindrance, card, weapon_kind):
        target, distance = self.check_shot(unit, number, hindrance)
        assert "broken" not in unit.states
        assert weapon_kind not in unit.broken_weapons
        assert unit.vehicle or "suppressed" not in unit.states
        assert self.turn >= unit.may_fire_from
        assert unit.vehicle or self.fortifications.get(unit.hex) != Fortification.WIRE
        if unit.side != self.active and not target.vehicle:
            assert self.ambushing or unit.hex in self.just_spotted
        assert not (weapon_kind == WeaponKind.MORTAR and target.stats.armoured)
        assert (
            weapon_kind < WeaponKind.ANTI_TANK
            or target.vehicle
            or self.fortifications[target.hex] in (Fortification.PILLBOXES, Fortification.BUNKERS)
        )
        unit.main_shots += unit.side == self.active
        assert unit.main_shots <= 1 or unit.side != self.active
        if unit.vehicle:
            assert distance <= unit.stats.main.range + ("veteran" in unit.states)
        if card >= 0 and self.get_next_event(*TIME_EFFECTS) != Event.END:
            attacks = self.get_next_event(*TIME_EFFECTS) == Event.ATTACK
            assert attacks == self.rules["hit"](get_dice_product(card), distance, hindrance)
        weapon = unit.weapons[weapon_kind]
        is_hit = self.rules["hit"](get_dice_product(card), distance, hindrance)
        if weapon.one_use and (is_hit or weapon_kind != WeaponKind.CHARGE):
            del unit.weapons[weapon_kind]  # only a satchel charge survives a miss
        self.start_ordnance_attack(unit, target, hindrance, weapon)

    def handle_fire(self, unit, number, hindrance, size, _):
        target, _ = self.check_shot(unit, number, hindrance)
        self.start_small_arms_attack(unit, target, hindrance, size)
        assert not target.stats.armoured

    def handle_defend(self, unit, strength, card, attack, facing):
        self.check_attack_total(unit, attack)
        if not unit.vehicle:
            self.check_infantry_strength(unit, strength)
        defense, broken = strength + get_dice_sum(card), "broken" in unit.states
        event, side, number = self.log[self.event_index + 1][:3]
        is_own_event = self.units.get((side, number)) is unit and event >= Event.BREAK and event <= Event.WRECK
        if unit.vehicle:
            result = self.rules["result"](attack, defense, is_doubles(card), broken, unit.stats.civilian)
        if result == "no_effect" if unit.vehicle else defense > attack:
            expected = {None, Event.ELIMINATE} if self.order == Order.ROUT else {None}  # its retreat may yet be fatal
        elif not unit.vehicle:
            expected = {Event.ELIMINATE if broken else Event.BREAK} | ({Event.SUPPRESS} if defense == attack else set())
        else:
            expected = {{"wrecked": Event.WRECK, "immobilized": Event.IMMOBILIZE}.get(result, Event.BREAK)}
        if event == Event.ACTION and get_card_field(self.log[self.event_index + 1][3], ACTION) == Action.LIGHT_WOUNDS:
            assert expected & {Event.BREAK, Event.ELIMINATE}
            return
        assert (event if is_own_event else None) in expected or (event == Event.CONTROL and Event.ELIMINATE in expected)
        if unit.vehicle:
            self.check_vehicle_strength(unit, strength, ("front", "rear", "side")[facing])

    def check_vehicle_strength(self, unit, strength, facing):
        rulings, expected_facing = self.game.rulings, "rear" if self.from_below else "front"
        if self.attacker_hex is not None:
            arcs = self.pairs[unit.hex, self.attacker_hex][("wedge", "straight")[rulings.arcs]]
            self.event_counts["fire from upstairs"] += self.from_upstairs
            if arcs >> (unit.facing + 3) % 6 & 1 or self.from_upstairs:
                expected_facing = "rear"
            elif not arcs >> unit.facing & 1 and unit.hex != self.attacker_hex:
                expected_facing = "side"
        assert facing == expected_facing
        self.event_counts[f"{facing} shot"] += 1
        if "broken" not in unit.states:
            offset = {"front": 0, "side": rulings.side_morale_offset, "rear": rulings.rear_morale_offset}[facing]
            printed = max(0, self.rules["morale"](int(unit.stats.morale), facing) + offset)
            cover = self.compute_cover(unit) * (not self.attack["ignores_cover"])
            assert strength == printed + self.compute_bonus(unit) + cover
