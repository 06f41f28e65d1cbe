"""The log validator's independent implementation of the rules of movement."""

from itertools import islice, pairwise, takewhile

from simcc.engine.board import Hexside, Terrain
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import PieceKind
from simcc.games.afv.cards import Order

FOOT_COST = dict(zip(Terrain, (1, 1, 1, 2, 2, 2, 2, 3, 3, None), strict=True))
CONNECTED_FORTIFICATIONS = {Fortification.TRENCHES, Fortification.PILLBOXES, Fortification.BUNKERS}


class MovementChecks:
    def handle_face(self, unit, facing, *_):
        self.activate_unit(unit)
        turns = min((facing - unit.facing) % 6, (unit.facing - facing) % 6)
        unit.facing, unit.spent = facing, unit.spent + turns
        assert not unit.states & {"immobilized", "bogged"}
        assert unit.spent <= (unit.stats.movement + 2 if self.order == Order.MOVE else 2)

    def handle_bog(self, unit, card, bogged, *_):
        assert bogged == (get_dice_sum(card) <= self.rules["bog"](unit.stats.bog))
        unit.states = unit.states | {"bogged"} if bogged else unit.states - {"bogged"}

    def compute_printed_cost(self, unit, direction, next_hex):
        """None if the printed map bars the step."""
        board, start = self.board, unit.hex
        terrain, rise = board.terrain[next_hex], int(board.level[next_hex]) - int(board.level[start])
        side = Hexside.NONE if frozenset((start, next_hex)) in self.gaps else board.sides[start, direction]
        mobility, factor = unit.stats.mobility, 1 + unit.vehicle
        if mobility == 5:
            return 3 if terrain == Terrain.WATER else None
        if side == Hexside.CLIFF and not unit.vehicle and self.order == Order.ADVANCE:
            return 1
        if side == Hexside.CLIFF or (unit.vehicle and abs(rise) > 1):
            return None
        if board.roads[start, direction]:
            return 1 + factor * max(rise, 0)
        cost = FOOT_COST[terrain] and factor * FOOT_COST[terrain]
        if unit.vehicle:
            if terrain in (Terrain.STREAM, Terrain.WATER):
                cost = 3 if mobility in (3, 4) else None
            if terrain in (Terrain.WOODS, Terrain.BUILDING) and not board.roads[next_hex].any():
                return None
            if side == Hexside.HEDGE:
                return cost and cost + 4 + 2 * max(rise, 0) if mobility in (2, 4) else None
        return cost and cost + factor * (max(rise, 0) + (side != Hexside.NONE))

    def enter_hex(self, unit, next_hex):
        direction = [self.board.grid.get_neighbour(unit.hex, candidate) for candidate in range(6)].index(next_hex)
        cost = self.compute_printed_cost(unit, direction, next_hex)
        assert cost is not None
        assert not unit.states & {"immobilized", "bogged", "dead", "hidden"}
        if unit.vehicle:
            assert not self.find_units(next_hex, vehicle=True, side=1 - unit.side)
            assert len(self.find_units(next_hex, vehicle=True)) + sum(hex == next_hex for hex, _ in self.wrecks) < 2
            assert (
                self.fortifications.get(next_hex) not in (Fortification.PILLBOXES, Fortification.BUNKERS)
                or self.board.roads[next_hex].any()
            )
            if self.board.sides[unit.hex, direction] == Hexside.HEDGE and not self.board.roads[unit.hex, direction]:
                self.gaps.add(frozenset((unit.hex, next_hex)))
        else:
            assert next_hex not in self.blazes
        unit.hex, unit.states = next_hex, unit.states - {"upstairs", "hull down"}
        return direction, cost

    def get_edge_distance(self, side, hex):
        column, row = divmod(hex, self.board.grid.rows)
        return (column, self.board.grid.columns - 1 - column, row, self.board.grid.rows - 1 - row)[
            self.game.sides[side].edge
        ]

    def handle_rout(self, unit, card, morale, *_):
        """Infantry retreats by the excess, each hex nearer its edge, or is eliminated."""
        self.check_rally_morale(unit, morale)
        entries = [
            *takewhile(
                lambda entry: entry[0] not in (Event.ROUT, Event.ORDER, Event.TURN), self.log[self.event_index + 1 :]
            )
        ]
        own_entries = [entry for entry in entries if entry[1:3] == (self.side, self.number)]
        hexes = [unit.hex, *(entry[3] for entry in own_entries if entry[0] == Event.RETREAT)]
        if (
            unit.vehicle
            or unit.stats.movement == 0
            or any(entry[0] in (Event.FATE_EVENT, Event.END) for entry in entries)
        ):
            return
        assert all(
            self.get_edge_distance(self.side, a) > self.get_edge_distance(self.side, b) for a, b in pairwise(hexes)
        )
        if not any(entry[0] == Event.ELIMINATE for entry in own_entries):
            assert len(hexes) - 1 == max(get_dice_sum(card) - morale, 0)

    def check_mine_attack(self, unit, hex):
        if self.fortifications.get(hex) == Fortification.MINES and not unit.vehicle:
            assert self.get_next_event(Event.STEP) in (Event.MINES, Event.END)

    def handle_retreat(self, unit, next_hex, *_):
        unit.facing = (self.enter_hex(unit, next_hex)[0] + 3) % 6
        if self.order == Order.ROUT and not self.is_in_trigger and self.log[self.event_index - 1][0] == Event.ROUT:
            self.check_mine_attack(unit, next_hex)

    def start_stack_step(self, unit, next_hex):
        """Read ahead the units that enter `next_hex` with `unit`."""
        self.stack, self.stack_hexes, self.reaction_count = [unit], (unit.hex, next_hex), 0
        for event, side, number, *details in islice(self.log, self.event_index + 1, None):
            if event == Event.STEP and details[3]:
                self.stack.append(self.units[side, number])
            elif event != Event.CONTROL:
                break

    def compute_allowance(self, unit):
        """With the road bonus, and without suppression, which may have come after the step was paid for."""
        points = unit.stats.movement + 1 + ("veteran" in unit.states)
        if unit.stats.kind >= PieceKind.SQUAD:
            points += sum(other.stats.command for other in self.stack)
        return points + sum(weapon.movement for weapon in unit.weapons.values())

    def handle_step(self, unit, next_hex, paid, _, is_companion):
        self.activate_unit(unit)
        if is_companion:
            self.event_counts["stack"] += 1
            assert any(unit is other for other in self.stack)
            assert (self.order, (unit.hex, next_hex)) == (Order.MOVE, self.stack_hexes)
            assert not any(other.vehicle or "broken" in other.states for other in self.stack)
        else:
            self.start_stack_step(unit, next_hex)
        assert unit.side == self.active
        assert self.order in (Order.MOVE, Order.ADVANCE)
        start, self.just_spotted = unit.hex, set()
        direction, cost = self.enter_hex(unit, next_hex)
        self.check_mine_attack(unit, next_hex)
        extra = (0, 2, 3)[
            (next_hex in self.rubble) * (1 + any(self.pairs[next_hex, hex]["distance"] == 1 for hex in self.rubble))
        ]
        ends = {self.fortifications.get(hex) for hex in (start, next_hex)}
        if not unit.vehicle and Fortification.TRENCHES in ends and ends <= CONNECTED_FORTIFICATIONS:
            assert paid == 1
            assert self.get_next_event(Event.CONTROL) != Event.OPPORTUNITY
        else:
            assert paid == cost + extra + 2 * (self.fortifications.get(next_hex) == Fortification.BEACH_OBSTACLES)
        if not unit.vehicle and Fortification.WIRE in ends and not unit.stats.hero:
            assert self.log[self.event_index + 1][:3] != (Event.STEP, self.side, self.number)
        if unit.vehicle:
            assert (direction - unit.facing) % 6 in ((3,) if "broken" in unit.states else (0, 3))
            is_boggy = self.board.terrain[next_hex] in (Terrain.GULLY, Terrain.STREAM, Terrain.MARSH)
            is_boggy = (is_boggy or self.board.sides[start, direction] == Hexside.WALL) and not self.board.roads[
                start, direction
            ]
            is_boggy = (
                is_boggy
                or next_hex in self.rubble
                or self.fortifications.get(next_hex) in (Fortification.FOXHOLES, Fortification.TRENCHES)
            )
            assert (
                is_boggy == (self.get_next_event(Event.CONTROL, Event.TIME, Event.REROLL) == Event.BOG)
                or self.is_ending()
            )
        if self.order == Order.ADVANCE:
            unit.spent += 1
            assert unit.spent <= 1 + unit.vehicle
            assert "broken" not in unit.states
        else:
            unit.spent += paid
            assert unit.spent <= max(1, self.compute_allowance(unit))
            self.event_counts["command bonus"] += unit.spent > unit.stats.movement + 1 + ("veteran" in unit.states)
            assert unit.vehicle or not self.find_units(next_hex, side=1 - unit.side)

    def get_next_event(self, *skipped):
        """The type of the next entry that is neither `skipped` nor part of a later Sniper! or Event! trigger."""
        skipped += (Event.CHIT, Event.ENTER, Event.CONTROL)  # which may follow any advance of Time
        is_in_trigger = False
        for event, *_ in islice(self.log, self.event_index + 1, None):
            is_in_trigger |= event in (Event.SNIPER, Event.FATE_EVENT)
            if event == Event.END or not (is_in_trigger or event in skipped):
                return event
            is_in_trigger &= event != Event.TRIGGER_END
        raise AssertionError("The log has no END entry.")

    def list_entries_since(self, first_events):
        """The entries after the last one whose type is in `first_events`, up to the current entry."""
        start = next(index for index in range(self.event_index - 1, -1, -1) if self.log[index][0] in first_events)
        return self.log[start + 1 : self.event_index]

    def has_followed(self, first_events, later_events):
        return any(entry[0] in later_events for entry in self.list_entries_since(first_events))

    def is_ending(self):
        return self.get_next_event(Event.CONTROL, Event.TIME, Event.REROLL) == Event.END
