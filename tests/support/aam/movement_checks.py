"""The validator's checks of set-up, moves and passengers."""

from dataclasses import dataclass

from simcc.games.aam.battle.state.game import Phase

UNHINDERED = ("Veteran Crew", "SS Determination", "Hardened Veteran")
CARRIERS = ("Transport", "Exposed Transport", "Gun Transport", "Large Transport", "Heavy Transport", "Light Towing")


@dataclass
class Move:
    piece: object
    origin: int
    speed: int
    was_disrupted: bool
    cost: int = 0
    is_by_road: bool = True
    has_used_road: bool = False
    previous_hex: int | None = None
    overrun_count: int = 0


class MovementChecks:
    def on_set_up(self, piece, hex, state, facing, *_):
        piece.state |= {name for bit, name in enumerate(("damaged", "disrupted")) if state >> bit & 1}
        compatriots = [
            each for each in self.sides[piece.side] if each.kind == "soldier" and each.unit.nation == piece.unit.nation
        ]
        is_hero = piece.has_any("Hero")
        is_reserve = not all(each.has_any("Hero") for each in compatriots) if is_hero else piece.has_any("Paratrooper")
        if piece.kind == "aircraft" or (is_reserve and not self.turn):
            assert hex < 0
            return
        assert hex >= 0
        assert piece.hex is None
        assert self.has_room(piece, hex)
        assert "water" not in self.get_terrain(hex) or self.board.roads[hex].any()
        column, occupants = (
            hex // self.grid.rows,
            [each for each in self.pieces if each.hex == hex and each.is_on_ground],
        )
        self.set_hex(piece, hex)
        piece.facing = facing
        if self.turn:
            assert (is_reserve, piece.side, self.phase) == (True, self.active_side, Phase.MOVEMENT)
            if is_hero:
                assert self.speeds is None  # nobody has moved yet
                assert set(occupants) & set(compatriots)
            else:
                assert not any(each.is_on_ground for each in self.list_near(piece, 1 - piece.side, 1))
                self.prepare_speeds()
                self.halted |= set(self.pieces)
        elif piece.has_any("Partisan"):
            assert not occupants
            assert min(self.neighbours[hex]) < 0
        else:
            assert min(column, self.grid.columns - 1 - column) < 5

    def on_board(self, piece, carrier_id, *_):
        carrier = self.sides[piece.side][carrier_id]
        passengers, is_light = self.list_passengers(carrier), piece.has_any("Light Artillery")
        assert (carrier.kind, piece.kind, piece.is_on_ground) == ("vehicle", "soldier", True)
        assert carrier.has_any(*CARRIERS)
        assert len(passengers) < 1 + carrier.has_any("Large Transport", "Heavy Transport")
        assert piece.unit.subtype not in ("Motorcycle", "Cavalry")
        assert not piece.has_any("Dug In")
        assert is_light or not carrier.has_any("Light Towing")
        if piece.is_artillery and not carrier.has_any("Heavy Transport", "Light Towing"):
            if carrier.has_any("Large Transport"):
                assert not any(each.is_artillery for each in passengers)
            else:
                assert is_light or (carrier.has_any("Gun Transport") and not piece.has_any("Large"))
        if self.turn:
            self.prepare_speeds()
            assert (self.phase, piece.side, piece.hex) == (Phase.MOVEMENT, self.active_side, carrier.hex)
            assert piece not in self.halted | self.movers
            assert "disrupted" not in piece.state
            self.boarders.add(piece)
        piece.carrier, piece.found_units = carrier, []
        self.set_hex(piece, carrier.hex)

    def on_unload(self, piece, hex, *_):
        self.prepare_speeds()
        assert (hex, self.phase, piece.side) == (piece.carrier.hex, Phase.MOVEMENT, self.active_side)
        assert piece not in self.boarders or piece.has_any("Mechanized Tactics")
        assert "disrupted" not in piece.state
        assert sum(each.hex == hex and each.is_on_ground for each in self.sides[piece.side]) < 3
        piece.carrier, piece.has_moved = None, True
        self.halted.add(piece)

    def prepare_speeds(self):
        """Note the modifiers of speed, and who lacks a commander, before the first move of a phase."""
        if self.speeds is not None:
            return
        self.speeds, is_movement = {}, self.phase == Phase.MOVEMENT
        for piece in (each for each in self.sides[self.active_side] if each.is_on_map):
            bonus = (
                (piece.kind, piece.unit.speed >= 3) == ("vehicle", True)
                and bool(self.list_holders(piece, "Extra Fuel", 99))
                if piece.kind != "aircraft"
                else 0
            )
            is_urged = is_movement and piece.kind == "soldier" and not piece.is_artillery
            bonus += bool(is_urged and self.list_holders(piece, "Tally-Ho!", 1))
            fixed = 0 if piece.has_any("Prone to Breakdown") and "damaged" in piece.state else None
            if piece.has_any("Heavy Rifle"):
                helpers = [
                    each
                    for each in self.list_near(piece, piece.side, 1)
                    if each.kind == "soldier" and each.is_on_ground
                ]
                fixed = 1 if any(each.unit.speed == 1 and not each.has_any("Dug In") for each in helpers) else fixed
            self.speeds[piece] = bonus, fixed
            if (
                is_movement
                and piece.has_any("Command Dependent")
                and not (piece.is_commander or self.has_adjacent_commander(piece))
            ):
                self.halted.add(piece)

    def get_speed(self, piece, is_disrupted):
        bonus, fixed = self.speeds.get(piece, (0, None))
        speed = max(piece.unit.speed, piece.get_amount("Relocate") * (self.phase == Phase.ASSAULT)) + bonus
        if piece in self.advances:
            speed = {"Vanguard": 4, "Banzai Charge": 1, "Aggression": piece.get_amount("Aggression")}[
                self.advances[piece]
            ]
        elif self.weapons[piece]:
            speed = piece.get_amount("Strike and Fade")
        speed = speed - ("damaged" in piece.state) if fixed is None else fixed
        if is_disrupted and not piece.has_any(*UNHINDERED, "Charge", "Courage"):
            speed = min(speed, piece.has_any("Robust"))
        return 0 if piece.has_any("Dug In") else speed

    def begin_step(self, piece, hex):
        """Check that `piece` may try to enter `hex`, and return whether its logged movement rolls pass."""
        self.prepare_speeds()
        if not self.move or self.move.piece is not piece:
            self.finish_activation()
            assert piece not in self.movers | self.halted
            assert piece.is_on_ground
            assert piece.side == self.active_side if self.turn else self.advances.get(piece) == "Vanguard"
            assert not any(self.weapons[each] for each in self.list_passengers(piece))
            was_disrupted = "disrupted" in piece.state and piece not in self.interrupted
            self.move = Move(piece, piece.hex, self.get_speed(piece, was_disrupted), was_disrupted)
            self.movers.add(piece)
            piece.is_chatting |= self.phase == Phase.ASSAULT and piece.has_any("Chatting on the Radio")
            assert self.move.speed > 0
        piece.facing = self.neighbours[piece.hex].index(hex)
        terrain = set() if self.board.roads[piece.hex, piece.facing] else self.get_terrain(hex)
        roll_count = (piece.kind == "vehicle" and "forest" in terrain) or (
            piece.has_any("Weak Suspension") and "hill" in terrain
        )
        roll_count += self.has_obstacle(hex, "combined", "barbed_wire" if piece.kind == "soldier" else "tank_obstacle")
        has_passed = all(self.check_movement_roll(piece) for _ in range(roll_count))
        if has_passed:
            self.check_mines(piece)
        return has_passed

    def check_movement_roll(self, piece):
        minimum = 4 - piece.get_amount("Robust") - piece.get_amount("Mountaineering")
        if piece.dice.pop(0) >= minimum:
            return True
        has_reroll = piece.may_reroll and piece.has_any("Lead the Way")
        piece.may_reroll &= not has_reroll
        return has_reroll and piece.dice.pop(0) >= minimum

    def check_mines(self, piece):
        if self.has_obstacle(piece.hex, "minefield"):
            piece.mine_hit_count -= piece.dice.pop(0) <= 3
            assert piece.mine_hit_count >= 0

    def get_entry_cost(self, piece, hex):
        terrain, is_vehicle = self.get_terrain(hex), piece.kind == "vehicle"
        if "water" in terrain:
            assert is_vehicle
            assert piece.has_any("Amphibious")
            return 2
        assert "marsh" not in terrain or not (is_vehicle or piece.has_any("Thin Wheels"))
        assert not (is_vehicle and "hill" in terrain and piece.has_any("Poor Suspension"))
        return 1 + (
            is_vehicle and ("forest" in terrain or ("hill" in terrain and not piece.has_any("Excellent Suspension")))
        )

    def on_step(self, piece, hex, falls_back, *_):
        if falls_back:
            assert not self.has_room(piece, piece.hex)
        else:
            assert self.begin_step(piece, hex)
            move, is_road = self.move, self.board.roads[piece.hex, piece.facing]
            assert (
                move.was_disrupted or "disrupted" not in piece.state or piece.has_any(*UNHINDERED, "Determined Charge")
            )
            move.cost += (move.has_used_road or piece.kind != "vehicle") if is_road else self.get_entry_cost(piece, hex)
            move.is_by_road, move.has_used_road = move.is_by_road and is_road, move.has_used_road or bool(is_road)
            assert move.cost <= move.speed + move.is_by_road * piece.get_amount("High Gear")
            move.previous_hex, piece.has_moved, piece.found_units = piece.hex, True, []
        self.set_hex(piece, hex)

    def on_stuck(self, piece, hex, *_):
        assert not self.begin_step(piece, hex)
        self.move.was_disrupted = False  # it did not reach the hex that Charge or Courage allowed

    def on_face(self, piece, direction, is_stopped, *_):
        if is_stopped:
            self.check_mines(piece) if self.has_obstacle(piece.hex, "minefield") else piece.dice.clear()
            assert "disrupted" in piece.state
        else:
            assert piece.kind == "vehicle"
            assert piece.side == self.active_side or not self.turn
            assert "disrupted" not in piece.state or piece.has_any(*UNHINDERED, "Robust")
            may_turn = piece.has_any("Strike and Fade") or self.is_commanded(
                piece, "Command Quick Reactions", "vehicle"
            )
            assert may_turn or not self.weapons[piece]
        piece.facing = direction

    def finish_move(self):
        move, self.move = self.move, None
        if not move or not (piece := move.piece).alive or piece.hex == move.origin:
            return
        self.check_mines(piece)
        assert self.has_room(piece, piece.hex)
        if move.was_disrupted and not piece.has_any(*UNHINDERED, "Robust"):
            enemies = [each for each in self.sides[1 - piece.side] if each.is_on_ground]
            before = {each: self.distances[move.origin][each.hex] for each in enemies}
            neared = [each for each in enemies if self.get_distance(piece, each) < before[each]]
            is_charge = piece.has_any("Charge") and any(each.kind == "soldier" for each in neared)
            is_brave = piece.has_any("Courage") and any(before[each] == min(before.values()) for each in neared)
            assert is_charge or is_brave or move.overrun_count

    def on_fly(self, piece, hex, *_):
        assert (piece.kind, self.phase, piece.state) == ("aircraft", Phase.FLIGHT, set())
        assert not any(each.kind == "aircraft" and each.is_on_map and each.hex == hex for each in self.pieces)
        self.set_hex(piece, hex)

    def on_overrun(self, piece, target_id, *_):
        target = self.sides[1 - piece.side][target_id]
        assert (piece.get_amount("Overrun"), piece.hex, target.kind) == (1, target.hex, "soldier")
        assert (self.move.piece, self.move.overrun_count) == (piece, 0)
        self.move.overrun_count += 1
        self.disrupt(target)
