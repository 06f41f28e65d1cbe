"""The log validator's independent implementation of the triggers, the events and the timing of actions."""

from itertools import takewhile

from simcc.engine.board import BLOCKED, OFF_MAP, Terrain
from simcc.games.afv.battle.state.card_fields import (
    HEX_COLUMN,
    HEX_ROW,
    get_card_field,
    get_dice_product,
    get_dice_sum,
    get_wind_direction,
)
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import PieceKind, WeaponKind
from simcc.games.afv.cards import Action, FateEvent, Order

BREAKS = {Event.BREAK, Event.ELIMINATE, Event.WRECK, Event.BECOME_TEAM}
LOSSES = {Event.ELIMINATE, Event.WRECK}
SIDE_EFFECTS = {Event.RANDOM_HEX, Event.REPAIR, Event.CONTROL, Event.ACTION, Event.TRIGGER_END}
MARKER_EVENTS = {
    FateEvent.BOOBY_TRAP: Fortification.MINES,
    FateEvent.RUBBLE: Fortification.WIRE,
    FateEvent.SHELLHOLES: Fortification.FOXHOLES,
}
ACTION_RESULTS = {
    Action.ASSAULT_FIRE: {Event.FIRE, Event.AIM},
    Action.DEMOLITIONS: {Event.WRECK, Event.BREACH},
    Action.LIGHT_WOUNDS: {Event.BECOME_TEAM},
    Action.NO_QUARTER: {Event.GAIN_VP},
    Action.SMOKE_GRENADES: {Event.SMOKE},
    Action.SPRAY_FIRE: {Event.SPRAY},
}
ACTION_FORTIFICATIONS = {
    Action.DIG_IN: Fortification.FOXHOLES,
    Action.HIDDEN_ENTRENCHMENTS: Fortification.FOXHOLES,
    Action.HIDDEN_MINES: Fortification.MINES,
    Action.HIDDEN_PILLBOX: Fortification.PILLBOXES,
    Action.HIDDEN_WIRE: Fortification.WIRE,
}


class CardChecks:
    """An event is checked when it is drawn: the state is that before it, and its effects are read ahead."""

    def get_distance(self, start, end):
        return self.pairs[start, end]["distance"]

    def is_dry(self, hex):
        is_water = self.board.terrain[hex] in (Terrain.STREAM, Terrain.MARSH, Terrain.WATER)
        return hex not in self.blazes and (not is_water or self.board.roads[hex].any())

    def is_free(self, hex):
        return self.is_dry(hex) and self.fortifications.get(hex) in (None, Fortification.SECRET_MINES)

    def list_units_on_map(self):
        return [unit for unit in self.units.values() if unit.hex is not None and not unit.states & {"hidden", "dead"}]

    def read_trigger_effects(self):
        """The trigger's random hex and its effects, or None if time advances or the battle ends during it."""
        entries = [*takewhile(lambda entry: entry[0] != Event.TRIGGER_END, self.log[self.event_index + 1 :])]
        if any(entry[0] in (Event.TIME, Event.END) for entry in entries):
            return None
        random_hex = next((entry[3] for entry in entries if entry[0] == Event.RANDOM_HEX), None)
        return random_hex, [entry for entry in entries if entry[0] not in SIDE_EFFECTS]

    def handle_sniper(self, *_):
        self.is_in_trigger = True
        if (found := self.read_trigger_effects()) and found[1]:
            event, side, number = found[1][0][:3]
            target = self.units[side, number]
            assert event in BREAKS
            assert side != self.side
            assert self.get_distance(found[0], target.hex) <= 1
            assert not target.vehicle or self.game.rulings.snipers_break_vehicles

    def handle_trigger_end(self, *_):
        self.is_in_trigger = False

    def handle_random_hex(self, _, hex, card, *__):
        grid = self.board.grid
        column, row = get_card_field(card, HEX_COLUMN), get_card_field(card, HEX_ROW) - 1
        assert divmod(hex, grid.rows) == (column * grid.columns // 15, row * grid.rows // 10)
        repairs = takewhile(lambda entry: entry[0] == Event.REPAIR, self.log[self.event_index + 1 :])
        assert {entry[1:5] for entry in repairs} == set(self.iterate_repairs(row + 1))

    def iterate_repairs(self, row):
        """The side, the piece number, 1 if fixed or 2 if lost, and the kind of each weapon that `row` affects."""
        for key, unit in self.units.items():
            for kind in unit.broken_weapons & unit.weapons.keys() if "dead" not in unit.states else ():
                weapon = unit.weapons[kind]
                fixed_rows, lost_rows = ((1, 2, 3), (9, 10)) if unit.vehicle else ((5, 6), (7, 8))
                if weapon.fixed_rows or weapon.lost_rows:
                    fixed_rows, lost_rows = (
                        [bit for bit in range(11) if mask >> bit & 1] for mask in (weapon.fixed_rows, weapon.lost_rows)
                    )
                if row in (*fixed_rows, *lost_rows) and not unit.is_off_map:
                    yield *key, 1 if row in fixed_rows else 2, kind

    def list_armed_units(self, units):
        """Those with a working weapon, after the repairs of the event's own random hex."""
        entries = takewhile(lambda entry: entry[0] not in (Event.JAM, Event.TRIGGER_END), self.log[self.event_index :])
        repaired = [self.units[entry[1:3]] for entry in entries if entry[0] == Event.REPAIR and entry[3] == 1]
        return [
            unit
            for unit in units
            if unit.weapons.keys() - unit.broken_weapons or any(unit is each for each in repaired)
        ]

    def has_empty_hex_near(self, origin):
        return any(
            self.get_distance(origin, hex) <= 1 and self.is_dry(hex) and not self.find_units(hex)
            for hex in set(range(self.board.grid.size)) - self.markers
        )

    def handle_fate_event(self, _, event, card, *__):
        assert self.game.rulings.events
        assert not self.is_in_trigger
        self.is_in_trigger, event = True, FateEvent(event)
        if found := self.read_trigger_effects():
            random_hex, effects = found
            if event in MARKER_EVENTS:
                assert len(effects) == self.is_free(random_hex)
                assert all(entry[3] in (MARKER_EVENTS[event], Fortification.ANTI_TANK_MINES) for entry in effects)
                assert all(entry[4] == random_hex for entry in effects)
            elif rule := self.get_unit_rule(event, random_hex):
                self.check_selection(effects, *rule)
            else:
                self.check_other_event(event, card, random_hex, effects)
            self.event_counts[f"event {event.name}"] += bool(effects)

    def get_unit_rule(self, event, random_hex):
        """The candidates of an event that selects a unit, the possible first effects, and whether one is compulsory."""
        units = [unit for unit in self.list_units_on_map() if not unit.stats.civilian]
        infantry = [unit for unit in units if not unit.vehicle]
        own = [unit for unit in units if unit.side == self.side]
        broken = [unit for unit in units if "broken" in unit.states]

        def select_nearest(candidates):
            distance = min((self.get_distance(random_hex, unit.hex) for unit in candidates), default=0)
            return [unit for unit in candidates if self.get_distance(random_hex, unit.hex) == distance]

        match event:
            case FateEvent.AIR_SUPPORT:
                return select_nearest(self.list_units_on_map()), BREAKS, False
            case FateEvent.BATTLE_HARDEN:
                return [unit for unit in own if "veteran" not in unit.states], {Event.VETERAN}, True
            case FateEvent.COMMISSAR:
                return [unit for unit in broken if unit.side == self.side], {Event.COMMISSAR_ROLL}, True
            case FateEvent.DEPLOY:
                return [unit for unit in own if unit.stats.kind == PieceKind.SQUAD], {Event.BECOME_TEAM}, False
            case FateEvent.INTERDICTION:
                exposed = [
                    unit
                    for unit in units
                    if self.compute_cover(unit) < 1 and not (unit.vehicle and self.compute_hex_cover(unit.hex) >= 1)
                ]
                return [unit for unit in exposed if "suppressed" not in unit.states], {Event.SUPPRESS}, True
            case FateEvent.KIA:
                return broken, LOSSES, True
            case FateEvent.MALFUNCTION:
                return select_nearest(self.list_armed_units(units)), {Event.JAM}, True
            case FateEvent.MEDIC:
                return [unit for unit in broken if not unit.vehicle], {Event.UNBREAK}, True
            case FateEvent.PRISONERS_OF_WAR:
                enemy_hexes = {unit.hex for unit in units if unit.side != self.side}
                own_broken = [unit for unit in broken if unit.side == self.side and not unit.vehicle]
                return (
                    [unit for unit in own_broken if any(self.get_distance(unit.hex, hex) <= 1 for hex in enemy_hexes)],
                    LOSSES,
                    True,
                )
            case FateEvent.SCROUNGE:
                return [unit for unit in own if unit.stats.kind >= PieceKind.SQUAD], {Event.CARRY}, False
            case FateEvent.SHELL_SHOCK:
                return select_nearest(infantry), BREAKS, True
            case FateEvent.SUPPRESSING_FIRE:
                firers = [unit for unit in own if not unit.vehicle and not unit.states & {"broken", "suppressed"}]
                enemies = [unit for unit in infantry if unit.side != self.side]
                return (
                    [
                        unit
                        for unit in enemies
                        if any(self.gaps or self.compute_hindrance(firer.hex, unit.hex) < BLOCKED for firer in firers)
                    ],
                    {Event.SUPPRESS},
                    False,
                )
            case FateEvent.WALKING_WOUNDED:
                dead = [unit for unit in self.units.values() if "dead" in unit.states and unit.is_casualty]
                return [unit for unit in dead if not unit.vehicle], {Event.REVIVE}, self.has_empty_hex_near(random_hex)
        return None

    def check_selection(self, effects, candidates, first_effects, is_compulsory):
        if effects:
            assert effects[0][0] in first_effects
            assert any(self.units[effects[0][1:3]] is unit for unit in candidates)
        else:
            assert not (is_compulsory and candidates)

    def check_other_event(self, event, card, random_hex, effects):
        def list_values(kind, index=3):
            return [entry[index] for entry in effects if entry[0] == kind]

        units = self.list_units_on_map()
        own_hexes = {unit.hex for unit in units if unit.side == self.side}
        objectives = {hex for hex, owner in self.owners.items() if owner == self.side}
        match event:
            case FateEvent.BATTLEFIELD_INTEGRITY:
                dead = [unit for unit in self.units.values() if unit.side != self.side and "dead" in unit.states]
                assert list_values(Event.GAIN_VP) == [sum(unit.is_casualty for unit in dead)]
            case FateEvent.BLAZE:
                assert list_values(Event.BLAZE) == [random_hex] * int(self.is_dry(random_hex))
            case FateEvent.BREEZE:
                downwind = {self.board.grid.get_neighbour(hex, get_wind_direction(card)) for hex in self.blazes}
                assert set(list_values(Event.BLAZE)) == {hex for hex in downwind - {OFF_MAP} if self.is_dry(hex)}
                assert sorted(list_values(Event.SMOKE)) == sorted(self.smoke)
            case FateEvent.COMMAND_AND_CONTROL:
                assert list_values(Event.GAIN_VP) == [len(objectives)]
            case FateEvent.COWER:
                leaders = [unit for unit in units if unit.side == self.side and unit.stats.kind == PieceKind.LEADER]
                for entry in effects:
                    unit = self.units[entry[1:3]]
                    assert (entry[0], unit.side, unit.stats.kind) == (Event.SUPPRESS, self.side, PieceKind.SQUAD)
                    for leader in leaders * (not self.game.special.second_floors):
                        assert self.get_distance(leader.hex, unit.hex) > leader.stats.command * (
                            "broken" not in leader.states
                        )
            case FateEvent.DUST:
                assert list_values(Event.SMOKE) == [random_hex] * int(self.is_dry(random_hex))
            case FateEvent.ELAN:
                assert [entry[:2] for entry in effects] == [(Event.SURRENDER_LEVEL, self.side)]
            case FateEvent.ENTRENCH:
                assert all(hex in own_hexes and self.is_free(hex) for hex in list_values(Event.FORTIFICATION, 4))
            case FateEvent.FIELD_PROMOTION:
                assert set(list_values(Event.ENTER)) <= {
                    unit.hex for unit in units if unit.side == self.side and "broken" in unit.states
                }
            case FateEvent.FOG_OF_WAR:
                assert list_values(Event.LOSE_CARD, 1) == [side for side in range(2) if self.hands[side]]
            case FateEvent.HERO:
                assert set(list_values(Event.ENTER)) <= own_hexes | objectives
                assert len(list_values(Event.UNBREAK)) <= len(list_values(Event.ENTER)) <= 1
            case FateEvent.INFILTRATION:
                assert all(self.get_distance(random_hex, hex) <= 1 for hex in list_values(Event.ENTER))
            case FateEvent.INTERROGATION:
                assert [entry[:2] for entry in effects] in ([], [(Event.LOSE_CARD, 1 - self.side)])
            case FateEvent.REINFORCEMENTS:
                assert effects[0][0] == Event.SUPPORT_ROLL
                assert list_values(Event.ENTER, 1) in ([], [self.side])
            case FateEvent.SAPPERS:
                assert len(effects) <= 1
                assert set(list_values(Event.BREACH, 4)) <= {
                    Fortification.MINES,
                    Fortification.ANTI_TANK_MINES,
                    Fortification.WIRE,
                }
            case FateEvent.WHITE_PHOSPHORUS:
                squads = [unit for unit in units if unit.side == self.side and unit.stats.kind == PieceKind.SQUAD]
                for hex in list_values(Event.SMOKE):
                    assert any(self.get_distance(unit.hex, hex) == 1 and "broken" not in unit.states for unit in squads)
            case _:  # the objective chits change no unit
                assert all(entry[2] < 0 for entry in effects)

    def check_action_timing(self, action):
        following, is_active = self.log[self.event_index + 1], self.side == self.active
        assert action != Action.COMMAND_CONFUSION
        assert following[0] in ACTION_RESULTS.get(action, {following[0]})
        if action.name.startswith(("HIDDEN", "BORE")):
            assert self.game.sides[self.side].conditions.posture == Posture.DEFEND
        if action in (Action.DEMOLITIONS, Action.HIDDEN_UNIT):
            assert not is_active
            assert self.turn_counts["discards"]
        if action in (Action.ASSAULT_FIRE, Action.SMOKE_GRENADES):
            assert is_active
            assert self.order == Order.MOVE
        if action == Action.ASSAULT_FIRE:
            assert not self.units[following[1:3]].vehicle
        if action in ACTION_FORTIFICATIONS:
            fortification, hex = following[3:5]
            occupant_side = 1 - self.side if action in (Action.HIDDEN_MINES, Action.HIDDEN_WIRE) else self.side
            assert following[0] == Event.FORTIFICATION
            assert fortification in (ACTION_FORTIFICATIONS[action], Fortification.ANTI_TANK_MINES)
            assert self.is_free(hex)
            assert self.find_units(hex, side=occupant_side)
            assert action != Action.HIDDEN_PILLBOX or hex in self.game.objectives[: self.game.objective_count]
            assert action != Action.HIDDEN_ENTRENCHMENTS or self.board.terrain[hex] != Terrain.BUILDING

    def handle_smoke(self, _, hex, hindrance, *__):
        if hindrance:
            assert self.is_dry(hex)
            assert self.smoke.get(hex, 1) <= hindrance <= 10
            self.smoke[hex] = hindrance
        else:
            del self.smoke[hex]

    def handle_smoke_round(self, unit, hex, card, is_hit, _):
        assert unit.main_arm in (WeaponKind.MORTAR, WeaponKind.CREWED_GUN)
        distance, hindrance = self.get_distance(unit.hex, hex), self.compute_hindrance(unit.hex, hex)
        assert self.gaps or is_hit == self.rules["hit"](get_dice_product(card), distance, hindrance)

    def handle_spray(self, _, number, *__):
        first_target = self.units[1 - self.side, self.log[self.event_index - 2][3]]
        assert self.get_distance(first_target.hex, self.units[1 - self.side, number].hex) == 1

    def handle_blaze(self, _, hex, *__):
        self.blazes.add(hex)

    def handle_veteran(self, unit, *_):
        unit.states.add("veteran")

    def handle_unbreak(self, unit, *_):
        unit.states.remove("broken")

    def handle_gain_vp(self, _, vp, *__):
        self.vp[self.side] += vp

    def handle_lose_card(self, _, card, *__):
        self.hands[self.side].remove(card)

    def handle_become_team(self, unit, unit_id, *_):
        assert unit.stats.kind == PieceKind.SQUAD
        unit.stats = self.catalog.units[self.game.sides[self.side].team_id]
        assert (unit.stats.kind, unit.stats.unit_id) == (PieceKind.TEAM, unit_id)

    def handle_revive(self, unit, *_):
        assert "dead" in unit.states
        unit.weapons.clear()
        unit.hex, unit.states, unit.main_arm, unit.broken_weapons, unit.last_order = None, set(), None, set(), (0, 0)

    def handle_commissar_roll(self, _, card, morale, *__):
        assert self.get_next_event(Event.CONTROL) in (LOSSES if get_dice_sum(card) > morale else {Event.UNBREAK})
