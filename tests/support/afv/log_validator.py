"""An independent implementation of the rules, which asserts that each event of a battle's log is legal."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from simcc.engine.board import Terrain, build_tables
from simcc.engine.model import Job
from simcc.games.afv.battle.map_tables.terrain import SIGHT
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.battle.state.battle import BATTLE_STATE
from simcc.games.afv.battle.state.card_fields import ACTION, ORDER, TRIGGER, get_card_field, get_dice_sum
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification, Posture, get_map_index
from simcc.games.afv.battle.state.pieces import PieceKind, Status, WeaponKind
from simcc.games.afv.cards import Action, Order, Trigger
from simcc.study.sweep import parse_grid
from tests.support.afv.card_checks import CardChecks
from tests.support.afv.fire_checks import FireChecks
from tests.support.afv.movement_checks import MovementChecks
from tests.support.afv.oracle import classify_defense
from tests.support.afv.scenario_checks import ScenarioChecks
from tests.support.afv.strength_checks import StrengthChecks

TEST_SCENARIOS = Path(__file__).with_name("scenarios")
PRINTED_RULES = {
    "hit": lambda product, distance, hindrance: product - hindrance > distance,
    "firepower": lambda firepower, distance: firepower,
    "total": lambda strength, roll: strength + roll,
    "morale": lambda morale, facing: morale // 2 if facing == "rear" else morale,
    "result": classify_defense,
    "bog": lambda bog: bog,
    "spotted": lambda roll, hider_roll, distance, hindrance: roll + distance + hindrance <= hider_roll + 6,
    "kill_vp": lambda morale: morale // 2,
}


@cache
def get_sight_tables(board):
    hexes, pairs = build_tables([board], SIGHT)
    return hexes[0], pairs[0]


def validate_battles(trials, units=None, seed=1, rules=frozendict(), **settings):
    """Play each trial, validate its log, and yield its validator. `rules` replaces entries of `PRINTED_RULES`."""
    inputs, builder = BATTLE.prepare_with_builder(parse_grid(BATTLE, settings, units))
    for trial in range(trials):
        states = np.zeros(1, BATTLE_STATE)
        states["log"]["is_recording"] = True
        BATTLE.play_in_state(states, Job(BATTLE.name, inputs, seed, trial, trial + 1))
        validator = LogValidator(states[0], builder.boards[get_map_index(inputs.rows[0], trial)], inputs, rules)
        validator.validate_log(settings, trial)
        yield validator


@dataclass
class Unit:
    stats: Any
    side: int
    hex: int | None = None
    facing: int = 0
    carrier: Any = None
    states: set = field(default_factory=set)
    broken_weapons: set = field(default_factory=set)
    weapons: dict = field(default_factory=dict)  # the records of its weapons, by kind
    last_order: tuple = (0, 0)  # the turn, and the order in it
    spent: int = 0
    main_shots: int = 0
    is_casualty: bool = False  # if it is eliminated
    is_off_map: bool = False  # after an exit or a withdrawal
    main_arm: int | None = None  # of infantry
    may_fire_from: int = 0  # a turn

    def __post_init__(self):
        self.vehicle = self.stats.kind == PieceKind.VEHICLE
        self.weapons = {weapon.kind: weapon for weapon in (self.stats.main, self.stats.mg) if weapon.state}


class LogValidator(MovementChecks, FireChecks, StrengthChecks, ScenarioChecks, CardChecks):
    def __init__(self, battle, board, inputs, rules=frozendict()):
        self.rules, self.reaction_count = PRINTED_RULES | dict(rules), 0
        self.game, self.board, self.inputs = battle.game, board, inputs
        self.battle, self.catalog = battle, battle.catalog
        self.hexes, self.pairs = get_sight_tables(board)
        self.log = [(Event(event), *rest) for event, *rest in battle.log.events[: battle.log.event_count].tolist()]
        self.units, self.hands, self.event_counts = {}, [[], []], Counter()
        self.smoke, self.blazes, self.wrecks, self.rubble, self.gaps, self.fortifications = (
            {},
            set(),
            [],
            set(),
            set(),
            {},
        )
        self.owners, self.vp = {}, [battle.game.sides[side].conditions.vp for side in range(2)]
        self.turn, self.active, self.orders, self.order, self.turn_counts = 0, 0, 0, None, Counter()
        self.radios, self.radio_states, self.markers = [None, None], ["working", "working"], set()
        self.just_spotted, self.ambushing, self.is_in_trigger = set(), False, False

    def validate_log(self, settings, trial):
        self.is_built_in = settings.get("scenario") != "crossroads" and ".toml" not in str(settings)
        for index, (event, side, number, *details) in enumerate(self.log):
            self.event_counts[event] += 1
            self.event_index, self.side, self.number = index, side, number
            try:
                getattr(self, f"handle_{event.name.lower()}", lambda *_: None)(self.units.get((side, number)), *details)
            except AssertionError as error:
                raise AssertionError(
                    f"{settings}, trial {trial}, turn {self.turn}: {self.log[self.event_index]}"
                ) from error
        assert self.log[-1][0] == Event.END
        for side in self.game.sides:
            cards = Counter([*side.cards[: side.deck_count], *side.hand[: side.hand_count]])
            assert cards in [Counter(deck.cards[: deck.card_count]) for deck in self.inputs.tables["decks"]]
            assert side.piece_count == sum(unit.side == side.side for unit in self.units.values())
            eliminated_count = sum(piece.status == Status.ELIMINATED for piece in side.pieces[: side.piece_count])
            assert eliminated_count == sum(
                unit.side == side.side and "dead" in unit.states for unit in self.units.values()
            )

    def find_units(self, hex, **expected):
        present = [unit for unit in self.units.values() if unit.hex == hex and not unit.states & {"hidden", "dead"}]
        return [unit for unit in present if all(getattr(unit, name) == value for name, value in expected.items())]

    # Cards

    def handle_draw_card(self, _, card, *__):
        self.hands[self.side].append(card)
        assert len(self.hands[self.side]) <= (6, 5, 4)[self.game.sides[self.side].conditions.posture]

    def handle_action(self, _, card, *__):
        assert card in self.hands[self.side]
        self.hands[self.side].remove(card)
        self.ambushing = self.log[self.event_index][0] == Event.ACTION and get_card_field(card, ACTION) == Action.AMBUSH
        if self.log[self.event_index][0] == Event.ACTION:
            action, following = Action(get_card_field(card, ACTION)), self.get_next_event(Event.TIME, Event.REROLL)
            self.event_counts[
                "ambush by a tank" if action == Action.AMBUSH and following in (Event.AIM, Event.FIRE) else action.name
            ] += 1
            self.check_action_timing(action)
            self.check_combat_action(action)

    def handle_discard(self, _, card, *__):
        self.handle_action(_, card)
        self.turn_counts["discards"] += 1
        assert self.side == self.active
        assert not self.orders or self.game.sides[self.side].conditions.discards_after_orders
        assert self.turn_counts["discards"] <= self.game.sides[self.side].discard_limit

    def handle_opportunity(self, _, card, *__):
        self.handle_action(_, card)
        assert self.side != self.active
        assert get_card_field(card, ORDER) == Order.FIRE

    def handle_order(self, _, card, *__):
        self.handle_action(_, card)
        self.orders, self.order = self.orders + 1, Order(get_card_field(card, ORDER))
        self.turn_counts[self.order] += 1
        assert self.side == self.active
        assert self.orders <= self.game.sides[self.side].conditions.orders
        assert self.turn_counts[Order.RECOVER] <= 1
        if self.order == Order.RECOVER:
            for unit in self.units.values():
                unit.states -= {"suppressed"} if unit.side == self.side else set()

    def handle_turn(self, _, turn, time, lead, __):
        assert turn == self.turn + 1
        if turn == 1:
            self.check_starting_objectives()
        assert turn == 1 or self.side != self.active
        assert lead == self.vp[0] - self.vp[1] + self.inputs.rows[0].a_vp
        self.turn, self.active, self.orders, self.order, self.turn_counts = turn, self.side, 0, Order.MOVE, Counter()
        for unit in self.units.values():
            if unit.hex in self.blazes and not unit.states & {"dead", "hidden"}:
                assert unit.vehicle  # which may have been stopped there, or have shared the wreck's hex

    def handle_time(self, _, time, roll, *__):
        assert bool(roll) == (time >= self.game.special.sudden_death)
        assert (self.get_next_event() == Event.END) >= (0 < roll < time)
        if self.smoke and self.get_next_event() != Event.END:
            assert self.log[self.event_index + 1][:2] == (Event.SMOKE, self.side)
        for side in range(2):
            self.vp[side] += self.game.sides[side].conditions.posture == Posture.DEFEND

    def activate_unit(self, unit):
        """Once a turn, and `vehicles_per_order` vehicles to an order, unless the telephone adds it."""
        if unit.side == self.active and unit.last_order != (self.turn, self.orders):
            assert unit.last_order[0] != self.turn or unit.stats.hero
            others = [other for other in self.units.values() if other.last_order == (self.turn, self.orders)]
            vehicle_count = sum(other.vehicle for other in others)
            if unit.vehicle and 0 < vehicle_count < self.game.rulings.vehicles_per_order:
                self.event_counts["shared order"] += 1
            elif unit.vehicle and others and not unit.stats.civilian:
                assert unit.stats.american
                self.event_counts["telephone"] += 1
                assert self.game.sides[unit.side].american
            unit.last_order, unit.spent, unit.main_shots = (self.turn, self.orders), 0, 0

    # Units

    def handle_add_piece(self, _, unit_id, *__):
        stats = self.find_stats(unit_id)
        is_veteran = self.game.sides[self.side].conditions.veterans and not self.turn
        self.units[self.side, self.number] = Unit(stats, self.side, states={"veteran"} if is_veteran else set())
        self.units[self.side, self.number].is_casualty = not (stats.civilian or stats.hero)

    def handle_carry(self, unit, unit_id, *_):
        weapon = self.find_stats(unit_id)
        record = weapon.main if weapon.main.state else weapon.mg
        unit.weapons[record.kind] = record
        unit.main_arm = weapon.main.kind if weapon.main.state else unit.main_arm
        unit.broken_weapons -= {weapon.main.kind if weapon.main.state else weapon.mg.kind}
        self.event_counts["weapon taken up"] += self.turn > 0

    def handle_stairs(self, unit, up, *_):
        assert self.board.terrain[unit.hex] == Terrain.BUILDING
        unit.states = unit.states | {"upstairs"} if up else unit.states - {"upstairs"}

    def handle_mines(self, unit, hex, fortification, *_):
        assert (unit.hex, self.fortifications[hex]) == (hex, fortification)
        assert unit.vehicle if fortification != Fortification.MINES else not unit.stats.armoured
        self.fortifications[hex] = (
            Fortification.ANTI_TANK_MINES if fortification == Fortification.SECRET_MINES else fortification
        )
        self.event_counts["secret mines"] += fortification == Fortification.SECRET_MINES
        self.attacker_hex, self.from_below = None, fortification == Fortification.SECRET_MINES
        is_for_infantry = fortification == Fortification.MINES
        self.start_attack(
            "mines", self.game.special.infantry_mines if is_for_infantry else self.game.rulings.mine_firepower, True
        )

    def handle_radio(self, _, change, *__):
        before, after = [("broken", "working"), ("working", "broken"), ("broken", "eliminated")][change]
        assert (self.radio_states[self.side], self.side == self.active) == (before, change == 0)
        self.radio_states[self.side] = after

    def handle_new_radio(self, _, firepower, *__):
        self.radios[self.side], self.radio_states[self.side] = firepower, "working"

    def handle_artillery(self, unit, hex, card, *_):
        entries = self.list_entries_since((Event.ORDER,))
        trigger_count = sum(entry[0] in (Event.SNIPER, Event.FATE_EVENT) for entry in entries)
        assert trigger_count <= (get_card_field(card, TRIGGER) in (Trigger.SNIPER, Trigger.EVENT))  # none for the drift
        assert self.radio_states[self.side] == "working"
        self.start_attack("artillery")
        assert unit.stats.kind == PieceKind.LEADER
        self.attacker_hex, self.from_below = None, False

    def handle_set_up(self, unit, hex, facing, decoy, flags):
        unit.hex, unit.facing = hex, facing
        unit.states |= {"hidden"} if flags & 2 else set()
        unit.states |= {"hull down"} if flags & 1 else set()
        self.markers |= {hex, decoy} if flags & 2 else set()
        self.check_setup_depth(unit)
        assert len(self.find_units(hex, vehicle=True)) <= 2

    def handle_reveal(self, unit, hex, facing, *_):
        unit.states.remove("hidden")
        unit.hex, unit.facing = hex, facing

    def handle_spot(self, unit, hex, roll, hider_roll, spotted):
        distance, hindrance = self.get_distance(unit.hex, hex), self.compute_hindrance(unit.hex, hex)
        is_stale = self.has_followed((Event.STEP, Event.SPOT), (Event.SMOKE, Event.BLAZE, Event.WRECK))
        assert self.gaps or is_stale or spotted == self.rules["spotted"](roll, hider_roll, int(distance), hindrance)
        self.just_spotted |= {hex} if spotted else set()

    def handle_bail_out(self, _, hex, vehicle, *__):
        self.units[self.side, self.number] = Unit(
            self.catalog.units[self.game.sides[self.side].crew_id], self.side, hex, states={"broken"}
        )
        assert self.pairs[hex, self.units[self.side, vehicle].hex]["distance"] == 1

    def handle_load(self, unit, vehicle, *_):
        unit.carrier = self.units[self.side, vehicle]
        assert unit.hex in (None, unit.carrier.hex)
        riders = sum(other.stats.figures for other in self.units.values() if other.carrier is unit.carrier)
        assert riders <= unit.carrier.stats.seats
        self.event_counts["towing"] += unit.main_arm == WeaponKind.CREWED_GUN
        assert unit.main_arm != WeaponKind.CREWED_GUN or (unit.carrier.stats.carrier and unit.carrier.stats.armoured)
        unit.hex = None

    def handle_unload(self, unit, hex, *_):
        assert unit.carrier is None or self.pairs[hex, unit.carrier.hex]["distance"] <= 1
        unit.hex, unit.carrier, unit.states = hex, None, unit.states - {"upstairs"}
        if unit.main_arm == WeaponKind.CREWED_GUN and unit.side == self.active:
            unit.may_fire_from = self.turn + 2

    def handle_eliminate(self, unit, vp, *_):
        assert "dead" not in unit.states
        assert self.log[self.event_index - 1][0] not in (Event.DRAW_CARD, Event.DISCARD)  # as for overstacking
        unit.states.add("dead")
        self.vp[1 - self.side] += vp
        vp /= self.get_vp_multiplier("X")
        if unit.stats.hero:
            assert vp == 0
        elif not unit.vehicle:
            assert (
                vp == {PieceKind.SQUAD: 2, PieceKind.TEAM: 1, PieceKind.LEADER: 1 + unit.stats.command}[unit.stats.kind]
            )
        elif self.game.rulings.kill_vp < 0:
            assert vp == self.rules["kill_vp"](unit.stats.morale) * (not unit.stats.civilian)

    def handle_penalty(self, unit, vp, *_):
        assert (unit.stats.civilian, vp) == (1, 2)
        self.vp[1 - self.side] -= 2

    def handle_exit(self, unit, vp, *_):
        far_edge = self.game.sides[self.side].edge ^ 1
        column, row = divmod((unit.carrier or unit).hex, self.board.grid.rows)
        assert (column, self.board.grid.columns - 1 - column, row, self.board.grid.rows - 1 - row)[far_edge] == 0
        assert not unit.stats.civilian
        self.vp[self.side] += vp
        unit.states, unit.is_off_map = {"hidden"}, True

    def handle_enter(self, unit, hex, facing, *_):
        assert hex not in self.blazes
        assert self.is_in_trigger or self.has_followed((Event.TURN,), (Event.TIME, Event.SUPPORT_ROLL))
        unit.is_off_map = False
        unit.hex, unit.facing, unit.carrier, unit.states = hex, facing, None, unit.states & {"broken", "veteran"}

    def handle_withdraw(self, unit, *_):
        unit.states.add("hidden")
        unit.is_off_map = True

    def handle_control(self, _, hex, *__):
        holders = [unit for unit in self.find_units(hex) if unit.side == self.side]
        if self.turn:
            assert self.game.special.vehicles_take_objectives or any(not unit.vehicle for unit in holders)
        value = self.game.special.objective_vp + self.get_objective_value(hex, self.open_chits)
        if hex in self.owners:
            self.vp[self.owners[hex]] -= value
        self.owners[hex] = self.side
        self.vp[self.side] += value

    def handle_fortification(self, _, fortification, hex, *__):
        if fortification == Fortification.RUBBLE:
            self.rubble.add(hex)
        else:
            self.fortifications[hex] = fortification

    def handle_breach(self, unit, hex, fortification, *_):
        if fortification:
            follows_action = self.log[self.event_index - 1][0] == Event.ACTION
            assert self.is_in_trigger or follows_action or self.attack["kind"] == "artillery"
            assert self.fortifications.pop(hex)
        else:
            unit.states.remove("hull down")

    def handle_rubble(self, unit, hex, collapses, *_):
        for occupant in self.find_units(hex) * collapses:
            occupant.states -= {"upstairs"}
        assert unit.vehicle
        assert self.board.terrain[hex] == Terrain.BUILDING
        self.rubble.add(hex)

    def handle_wreck(self, unit, hex, smoke_hex, smoke, _):
        assert hex == unit.hex
        assert self.pairs[hex, smoke_hex]["distance"] == (not unit.stats.civilian)
        self.smoke[smoke_hex] = max(smoke, self.smoke.get(smoke_hex, 0))
        self.wrecks.append((hex, unit.stats.cover))
        self.blazes |= set() if unit.stats.civilian else {hex}

    def handle_break(self, unit, *_):
        assert "broken" not in unit.states
        unit.states.add("broken")

    def handle_suppress(self, unit, *_):
        unit.states.add("suppressed")

    def handle_immobilize(self, unit, *_):
        unit.states.add("immobilized")

    def handle_jam(self, unit, weapon_kind, *_):
        unit.broken_weapons.add(weapon_kind)

    def handle_repair(self, unit, result, weapon_kind, *_):
        unit.broken_weapons -= {weapon_kind} if result == 1 or not unit.vehicle else set()
        if result != 1:
            unit.weapons.pop(weapon_kind, None)

    def handle_rally(self, unit, card, morale, *_):
        assert self.order == Order.RECOVER
        self.check_rally_morale(unit, morale)
        unit.states -= {"broken"} if get_dice_sum(card) < morale else set()
