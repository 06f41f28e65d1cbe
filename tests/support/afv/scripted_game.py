"""A set position on a small map, in which a test scripts the cards and the choices."""

from types import SimpleNamespace

import numpy as np

from simcc.engine.board import DIRECTIONS
from simcc.games.afv.battle.rules.board_state import place_in_hex, remove_from_hex
from simcc.games.afv.battle.rules.sequence import finish_turn, start_turn
from simcc.games.afv.battle.rules.triggers import resolve_trigger
from simcc.games.afv.battle.state.card_fields import pack_card
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, WeaponKind, WeaponState
from simcc.games.afv.battle.state.player import NO_ORDER
from simcc.games.afv.cards import HEX_COLUMNS, Action, Card, FateEvent, Order, Trigger
from tests.support.afv.positions import Position, list_pieces, replace_choice

N, NE, SE, S, SW, NW = (DIRECTIONS.index(name) for name in ("N", "NE", "SE", "S", "SW", "NW"))
MAP = 'terrain = """\n' + "\n".join(". . . . . w " + ". " * 9 if row == 4 else ". " * 15 for row in range(10)) + '"""'
SCENARIO = """
map = "field.toml"
sudden_death = 20
[a]
edge = "west"
deck = "French"
surrender = 9
depth = 4
troops = "Leader 9-2 + German Rifle Squad + StuG III + Panzer IV + PaK 40"
artillery = 105
[b]
deck = "Russian"
surrender = 9
depth = 4
troops = "Leader 8-1 + Russian Rifle Squad + M4 Sherman + M1 57mm"
"""
# Side a faces south, and side b north. The only woods are in F5.
LAYOUT = {
    "leader": (0, "Leader 9-2", "F2"),
    "squad": (0, "German Rifle Squad", "H3"),
    "stug": (0, "StuG III", "D3"),
    "tank": (0, "Panzer IV", "F3"),
    "gun": (0, "French Weapon Team", "A1"),
    "enemy_leader": (1, "Leader 8-1", "F7"),
    "enemy_squad": (1, "Russian Rifle Squad", "H6"),
    "enemy_tank": (1, "M4 Sherman", "D7"),
    "enemy_gun": (1, "Russian Weapon Team", "J9"),
}


def make_card(
    dice=(3, 4),
    trigger=Trigger.NONE,
    event=FateEvent.NONE,
    hex_name="A1",
    wind=0,
    order=Order.COMMAND_CONFUSION,
    action=Action.COMMAND_CONFUSION,
):
    return pack_card(
        Card(order, action, *dice, trigger, int(hex_name[1:]), HEX_COLUMNS.index(hex_name[0]), event, wind)
    )


class ScriptedGame(Position):
    """Side a is about to give its first order. Neither side holds a usable card until `deal_cards`.

    Every roll is 3 and 4 until `set_deck`. The cards of `play_orders` have the action `action`.
    """

    action = Action.COMMAND_CONFUSION

    def __init__(self, scenario, monkeypatch):
        super().__init__({"scenario": scenario}, 0)
        self.monkeypatch, self.a, self.b = monkeypatch, self.game.sides[0], self.game.sides[1]
        for attribute, (side, name, hex_name) in LAYOUT.items():
            [piece] = [piece for piece in list_pieces(self.game.sides[side]) if self.names[piece.unit_id] == name]
            setattr(self, attribute, piece)
            self.move_to(piece, hex_name)
            piece.facing = (S, N)[side]
        for side in (self.a, self.b):
            self.set_deck(side)
            self.deal_cards(side)
        start_turn(self.battle, self.tables)
        self.battle.log.is_recording = True

    def set_deck(self, side, *dice, **fields):
        """Make every card of the deck the same."""
        side.cards[:] = make_card(dice or (3, 4), **fields)

    def get_hex_state(self, hex_name):
        return self.game.hex_states[self.grid.parse_hex(hex_name)]

    def get_hex_name(self, piece):
        return self.grid.format_hex(int(piece.hex))

    def list_logged(self, event):
        """The side, the piece number and the details of each log entry of type `event`."""
        return [entry[1:] for entry in self.get_log() if entry[0] == event]

    def play_event(self, event, hex_name="A1", wind=0, dice=(3, 4), side=None):
        """Resolve an Event! trigger of side a, or of `side`. Each card that follows shows these values."""
        side = self.a if side is None else side
        self.set_deck(side, *dice, event=event, hex_name=hex_name, wind=wind)
        resolve_trigger(self.battle, self.tables, side, make_card(trigger=Trigger.EVENT))

    def give_machine_gun(self, piece, firepower=4):
        weapon = piece.mg
        weapon.state, weapon.kind, weapon.firepower, weapon.range = (
            WeaponState.READY,
            WeaponKind.MACHINE_GUN,
            firepower,
            8,
        )

    def give_main_weapon(self, piece, kind, firepower=6):
        weapon = piece.main
        weapon.state, weapon.kind, weapon.firepower, weapon.range = WeaponState.READY, kind, firepower, 10

    def pass_turn(self, discard_count):
        self.set_sequence("discard", [*[0] * discard_count, NO_INDEX])
        self.play_orders(Order.FIRE, count=0)

    def move_to(self, piece, hex_name):
        remove_from_hex(self.battle, piece)
        place_in_hex(self.battle, self.tables, piece, self.grid.parse_hex(hex_name))

    def remove_from_map(self, piece):
        remove_from_hex(self.battle, piece)
        piece.hex = NO_HEX

    def deal_cards(self, side, *orders, action=Action.COMMAND_CONFUSION):
        orders = [*orders, *[Order.COMMAND_CONFUSION] * (side.hand_limit - len(orders))]
        side.hand[: len(orders)] = [make_card(order=order, action=action) for order in orders]
        side.hand_count = len(orders)
        side.orders_held = np.bincount(orders, minlength=len(Order))
        side.actions_held = np.bincount([action] * len(orders), minlength=len(Action))

    def set_choices(self, **values):
        for name, value in values.items():
            replace_choice(self.monkeypatch, f"choose_{name}", lambda *_, value=value: value)

    def set_sequence(self, name, values):
        iterator = iter(values)
        replace_choice(self.monkeypatch, f"choose_{name}", lambda *_: next(iterator))

    def play_orders(self, order, piece=None, count=1, hex=NO_HEX, held=None):
        self.deal_cards(self.a, *[order if held is None else held] * count, action=self.action)
        choice = SimpleNamespace(order=order, number=getattr(piece, "number", piece), hex=hex)
        self.set_sequence("order", [*[choice] * count, SimpleNamespace(order=NO_ORDER)])
        finish_turn(self.battle, self.tables)

    def fire_at(self, piece, main=None, small_arms=None):
        numbers = [getattr(target, "number", NO_INDEX) for target in (main, small_arms)]
        self.set_choices(to_fire=True, ordnance_target=numbers[0], small_arms_target=numbers[1])
        self.play_orders(Order.FIRE, piece)

    def move_along(
        self, piece, directions, facing=S, order=Order.MOVE, final_facing=None, follower=NO_INDEX, companions=()
    ):
        """`companions` holds the other pieces of a stack, each with the number of steps that it takes."""
        numbers, step_counts = [other.number for other, _ in companions], [count for _, count in companions]
        self.set_choices(stack=SimpleNamespace(companion_count=len(numbers), numbers=numbers, step_counts=step_counts))
        route = SimpleNamespace(step_count=len(directions), directions=directions, facings=[facing] * len(directions))
        self.set_choices(route=route, to_fire=False, to_fire_first=False, to_move_follower=False)
        self.set_choices(final_facing=facing if final_facing is None else final_facing)
        self.set_sequence("next_follower", [follower, NO_INDEX])
        self.play_orders(order, piece)
