"""Replays a battle's event log against `oracle`, and fails at the first illegal or missing event."""

from collections import Counter, defaultdict, deque

from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.state.event_log import Event
from simcc.games.aam.battle.state.game import DRAW, Ending, Phase
from simcc.games.aam.rules import Effect
from tests.support.aam import oracle
from tests.support.aam.combat_checks import CombatChecks
from tests.support.aam.movement_checks import MovementChecks
from tests.support.aam.table_state import TableState

SIDE_EVENTS = (Event.OBSTACLE, Event.INITIATIVE, Event.PHASE, Event.END)
EVENT_NAMES = {event.value: event.name.lower() for event in Event}


class BattleLogValidator(TableState, MovementChecks, CombatChecks):
    def __init__(self, board, forces, objective, obstacle_type="combined"):
        super().__init__(board, forces, obstacle_type)
        self.objective, self.event_counts, self.turn, self.logged_effects = objective, Counter(), 0, {}
        self.move = self.attacker = self.unfinished_defender = self.active_side = self.phase = None
        self.splashes, self.jammed, self.announced_weapons, self.points_history = [], set(), {}, []
        self.reset_phase()
        self.speeds = {}

    def reset_phase(self):
        self.weapons, self.advances, self.speeds, self.interrupted = defaultdict(list), {}, None, set()
        self.movers, self.halted, self.boarders, self.defenders = set(), set(), set(), set()

    def validate_log(self, log):
        self.log = deque(log)
        while self.log:
            event, side, piece_id, *details = self.log.popleft()
            self.event_counts[name := EVENT_NAMES[event]] += 1
            if name == "search":
                continue
            if event in SIDE_EVENTS:
                getattr(self, f"on_{name}")(side, piece_id, *details[:2])
            else:
                assert name != "destroy", "nothing destroys the piece"
                assert self.sides[side][piece_id].alive
                getattr(self, f"on_{name}")(self.sides[side][piece_id], *details)
        return self.event_counts

    def peek_event(self):
        return self.log[0]

    def take_event(self, expected_event, piece):
        """Return the details of the next event, which must be `expected_event` of `piece`."""
        event, side, piece_id, *details = self.log.popleft()
        assert event == expected_event
        assert self.sides[side][piece_id] is piece
        self.event_counts[EVENT_NAMES[event]] += 1
        return details

    def finish_activation(self):
        self.finish_move()
        self.finish_attacks()

    def on_die(self, piece, face, *_):
        assert 1 <= face <= 6
        piece.dice.append(face)

    def on_obstacle(self, side, _, hex, __):
        self.obstacles.add(hex)
        self.update_terrain()

    def update_terrain(self):
        for piece in self.pieces:
            if piece.is_on_ground:
                self.set_hex(piece, piece.hex)

    def on_ability(self, piece, ability, hex, *_):
        name = Ability(ability).label
        if name == "Banzai Charge" and piece not in self.advances:
            assert self.is_commanded(piece, name)
            assert not piece.is_artillery
            assert "disrupted" not in piece.state
            assert any(each.hex == hex and each.is_on_ground for each in self.sides[1 - piece.side])
        else:
            assert piece.has_any(name) or name == "Banzai Charge"
        if name in ("Vanguard", "Aggression", "Banzai Charge") and piece not in self.advances:
            assert self.phase == (None if name == "Vanguard" else Phase.ASSAULT)
            assert not self.weapons[piece]
            self.advances[piece] = name
        elif name == "Smoke Screen":
            self.finish_activation()
            assert (self.phase, piece.side, hex) == (Phase.MOVEMENT, self.active_side, piece.hex)
            assert name not in piece.used_abilities
            piece.used_abilities.add(name)
            self.smoke.add(hex)
        elif name == "Demolitions":
            self.finish_activation()
            assert (hex, piece.dice.pop(0) >= 4) == (piece.hex, True)
            self.obstacles.remove(hex)
        elif name == "Organization":
            self.rerolling_sides.remove(piece.side) if self.turn else None
        else:
            self.announced_weapons[piece] = name

    def on_rally(self, piece, ability, *_):
        assert (self.phase, piece.side) == (Phase.MOVEMENT, self.active_side)
        if ability == Ability.HARD_CHARGER:
            self.finish_activation()
        assert (
            piece.has_any("Hard Charger") if ability == Ability.HARD_CHARGER else self.is_commanded(piece, "Exert Will")
        )
        piece.state.remove("disrupted")
        piece.stays_disrupted = False

    def finish_phase(self):
        self.finish_activation()
        for piece in self.sides[self.active_side] if self.phase in (Phase.MOVEMENT, Phase.ASSAULT) else ():
            may_demolish = piece.is_on_ground and piece.has_any("Demolitions") and self.obstacle_type != "pillbox"
            if may_demolish and piece.hex in self.obstacles:
                assert piece.dice.pop(0) < 4
            if self.phase == Phase.MOVEMENT and piece.alive and piece.has_any("Hard Charger"):
                assert "disrupted" not in piece.state
        assert not any(piece.mine_hit_count for piece in self.pieces if piece.alive)
        self.phase = None

    def on_phase(self, side, _, phase, __):
        self.finish_phase()
        assert not any(piece.dice for piece in self.pieces)
        assert (side, phase) == self.pending_phases.pop(0)
        self.active_side, self.phase = side, phase
        self.reset_phase()

    def on_casualty(self, piece, effect, hits, *_):
        assert hits == min(piece.hits, 4)
        self.logged_effects[piece] = Effect(effect).name.lower()

    def on_endure(self, piece, *_):
        assert piece.has_any("Endurance")

    def get_expected_effect(self, piece):
        if piece.hits:
            effect = oracle.resolve_hits(piece.hits, piece, piece.has_any("Heavy Armor") and not piece.armor_used)
            return oracle.apply_casualty_abilities(effect, piece, lambda: piece.dice.pop(0))
        stays = "disrupted" in piece.state and (
            piece.stays_disrupted or piece.has_any("Unreliable") or (piece.has_any("Green") and piece.dice.pop(0) < 4)
        )
        return "disrupted" if stays else "no_effect"

    def end_turn(self):
        """Check the logged casualties against the turn's hits, and apply them."""
        self.finish_phase()
        for piece in self.pieces if self.turn else ():
            if piece.alive:
                effect = self.get_expected_effect(piece)
                assert effect == self.logged_effects.pop(piece, "no_effect")
                piece.state = (piece.state - {"disrupted"}) | ({"damaged"} & {effect})
                piece.state |= {"disrupted"} if effect != "no_effect" and not piece.is_fanatic else set()
                piece.armor_used |= piece.hits > 1
                if effect == "destroyed":
                    self.remove(piece)
        assert not any(piece.dice for piece in self.pieces)
        for piece in self.pieces:
            piece.hits, piece.hex, piece.targets = 0, None if piece.kind == "aircraft" else piece.hex, set()
            piece.is_pinned = piece.is_chatting = piece.stays_disrupted = piece.has_attacked_this_turn = False
            piece.may_reroll = True
        self.smoke, self.previous_losing_sides, self.losing_sides = set(), self.losing_sides, set()
        self.points_history.append([sum(each.unit.cost for each in side if each.alive) for side in self.sides])

    def determine_result(self):
        points = self.points_history[-1]
        holds = [
            any(each.is_on_ground and self.distances[each.hex][self.objective] <= 1 for each in side)
            for side in self.sides
        ]
        if not all(points):
            return points.index(max(points)) if any(points) else DRAW, Ending.WIPED_OUT
        if self.turn >= 7 and sum(holds) == 1:
            return holds.index(True), Ending.OBJECTIVE
        if self.turn >= 10 and points[0] != points[1]:
            return points.index(max(points)), Ending.POINTS
        return (DRAW, Ending.TURN_LIMIT) if self.turn == 30 else None

    def get_initiative_bonus(self, side):
        present = [each for each in self.sides[side] if each.is_on_map or (each.alive and each.kind == "aircraft")]
        bonus = max(
            (each.get_amount("Commander Abilities") for each in present if "disrupted" not in each.state), default=0
        )
        scouts = [each for each in present if each.has_any("Recon") and each.is_on_map]
        return bonus + any(
            self.sees(each, other) for each in scouts for other in self.sides[1 - side] if other.is_attackable
        )

    def on_initiative(self, first, turn, *totals):
        self.end_turn()
        assert self.determine_result() is None
        assert turn == self.turn + 1
        assert totals[first] <= totals[1 - first]
        for side, total in enumerate(totals):
            assert 2 <= total - self.get_initiative_bonus(side) <= 12
        self.turn, self.pending_phases = turn, [(first ^ step, phase) for phase in Phase for step in (0, 1)]
        self.rerolling_sides = {0, 1}

    def on_end(self, winner, _, ending, turn):
        self.end_turn()
        assert ((winner, ending), turn) == (self.determine_result(), self.turn)
