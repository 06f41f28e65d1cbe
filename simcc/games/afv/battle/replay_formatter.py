"""A battle's event log as text, with the tracks and shots to draw on its map."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simcc.engine.battle.search import format_disagreement
from simcc.engine.board import DIRECTIONS, OFF_MAP, Board
from simcc.engine.frames import format_tag
from simcc.engine.model import Replay, Track
from simcc.games.afv.battle.inputs.formations import list_formations
from simcc.games.afv.battle.inputs.scenarios import SIDES
from simcc.games.afv.battle.map_tables.records import EDGES
from simcc.games.afv.battle.replay_frames import FrameTracker
from simcc.games.afv.battle.rules.queries.objectives import CHIT_OBJECTIVES, CHIT_VALUES
from simcc.games.afv.battle.state.battle import MAX_EVENTS
from simcc.games.afv.battle.state.card_fields import (
    ACTION,
    COLOURED,
    ORDER,
    TRIGGER,
    WHITE,
    get_card_field,
    get_dice_product,
    get_dice_sum,
    get_wind_direction,
)
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.game import Ending
from simcc.games.afv.battle.state.input_records import CHIT_NAMES, YEARS, Fortification, Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, PieceKind, Status, WeaponKind
from simcc.games.afv.battle.state.player import NO_ORDER
from simcc.games.afv.cards import ACTION_RULES, DECK_NATIONS, EVENT_RULES, Action, FateEvent, Order, Trigger
from simcc.games.afv.house_rules import TARGETING_RULE
from simcc.games.afv.rules import REAR, RepairResult, is_rally_successful

WEAPON_NAMES = {
    WeaponKind.MAIN_GUN: "main gun",
    WeaponKind.CREWED_GUN: "gun",
    WeaponKind.MORTAR: "mortar",
    WeaponKind.MACHINE_GUN: "machine gun",
}
ENDINGS = {
    Ending.SURRENDER: "surrender",
    Ending.SUDDEN_DEATH: "sudden death",
    Ending.ALL_OBJECTIVES: "chit V",
}
SPECIAL_CHITS = {
    "V": "holding every objective wins at a sudden-death roll",
    "W": "exit VP are doubled",
    "X": "elimination VP are doubled",
}
FIXED_DESCRIPTIONS = {
    Event.BREAK: "breaks",
    Event.SUPPRESS: "is suppressed",
    Event.IMMOBILIZE: "is immobilized for the game (M)",
    Event.WITHDRAW: "leaves the game (E)",
    Event.VETERAN: "becomes a veteran",
    Event.UNBREAK: "rallies",
    Event.REVIVE: "returns to play",
    Event.SNIPER: "has a Sniper! trigger",
}


def format_member(member: Any) -> str:
    return str(member.name.replace("_", " ").title())


def format_dice(card: int, sign: str = "+") -> str:
    trigger = Trigger(get_card_field(card, TRIGGER))
    shown = f" {format_member(trigger)}!" if trigger in (Trigger.EVENT, Trigger.SNIPER, Trigger.TIME) else ""
    return f"{get_card_field(card, WHITE)}{sign}{get_card_field(card, COLOURED)}{shown}"


def format_total(strength: int, card: int) -> str:
    return f"{strength} + {format_dice(card)} = {strength + get_dice_sum(card)}"


def format_weapon(weapon_kind: int) -> str:
    return WEAPON_NAMES.get(WeaponKind(weapon_kind), "hand weapon")


def format_lead(margin: int) -> str:
    return f"{SIDES[margin < 0]} leads by {abs(margin)} VP" if margin else "VP level"


def describe_scenario_event(event: Event, first: int, second: int, third: int) -> str:
    if event is Event.FORMATION:
        formation = list_formations(DECK_NATIONS[first])[second]
        return f"has the {formation.title} ({formation.quality} troops), in {YEARS[third]}"
    if event is Event.NEW_RADIO:
        return f"receives a radio of firepower {first}"
    number, value = CHIT_OBJECTIVES[first], CHIT_VALUES[first]
    subject = f"objective {number}" if number else "every objective"
    effect = SPECIAL_CHITS.get(CHIT_NAMES[first], f"{subject} is worth {value} VP more")
    return f"{'secretly holds' if second else 'shows'} chit {CHIT_NAMES[first]}: {effect}"


class ReplayFormatter:
    """Formats a battle's log, event by event. `names` is indexed by unit ID."""

    def __init__(self, board: Board, names: Sequence[str], rules: Any) -> None:
        self.min_hit_rolls = rules["min_hit_roll"]
        self.board, self.names, self.format_hex = board, names, board.grid.format_hex
        self.units: dict[tuple[int, int], str] = {}
        self.paths: dict[tuple[int, int], list[int]] = {}
        self.carriers: dict[tuple[int, int], int] = {}
        self.hands: tuple[list[int], list[int]] = ([], [])
        self.lines = [f"Set-up on {board.title}"]
        self.objectives: list[int] = []
        self.shots: list[tuple[int, int, int]] = []
        self.is_in_trigger, self.rejected_order = False, ""
        self.open_topic: Any = None  # the topic of the last line, while it can be extended

    def format_replay(self, battle: Any) -> Replay:
        vehicle_tags = {
            format_tag(side.side, piece.number)
            for side in battle.game.sides
            for piece in side.pieces[: side.piece_count]
            if piece.kind == PieceKind.VEHICLE
        }
        tracker = FrameTracker(self.lines, vehicle_tags)
        for event, side, number, *details in battle.log.events[: battle.log.event_count].tolist():
            shot_count = len(self.shots)
            self.read_event(Event(event), (side, number), *details)
            tracker.track_event(Event(event), side, number, details, self.units.get((side, number), ""))
            tracker.frame.shots += self.shots[shot_count:]
            tracker.update_panel(self.format_panel(tracker.lead))
        tracks = tuple(
            Track(
                name,
                side,
                tuple(self.paths[side, number]),
                battle.game.sides[side].pieces[number].status != Status.ELIMINATED,
            )
            for (side, number), name in sorted(self.units.items())
        )
        notes = (f"The record stops after {MAX_EVENTS:,} events.",) * bool(battle.log.event_count == MAX_EVENTS)
        board = replace(self.board, objectives=tuple(self.objectives))
        return Replay(tuple(self.lines), board, tracks, tuple(self.shots), notes, frames=tuple(tracker.frames))

    def format_panel(self, lead: int) -> dict[str, str]:
        return {"VP": format_lead(lead), **{f"{name} holds": self.format_hand(side) for side, name in enumerate(SIDES)}}

    def format_hand(self, side: int) -> str:
        orders = sorted(get_card_field(card, ORDER) for card in self.hands[side])
        return ", ".join(format_member(Order(order)) for order in orders)

    def format_actor(self, actor: tuple[int, int]) -> str:
        return SIDES[actor[0]] if actor[1] == NO_INDEX else f"{self.units[actor]} [{SIDES[actor[0]]}{actor[1] + 1}]"

    def get_hex(self, actor: tuple[int, int]) -> int:
        return self.paths[actor[0], self.carriers.get(actor, actor[1])][-1]

    def append_line(self, text: str, indent: int = 2) -> None:
        self.lines.append("  " * (indent + self.is_in_trigger) + text)
        self.open_topic = None

    def extend_line(self, topic: Any, prefix: str, text: str, indent: int = 2) -> None:
        """Append `text` to the last line if it has this `topic`, and otherwise to a new line after `prefix`."""
        if self.open_topic != topic:
            self.append_line(prefix, indent)
        self.lines[-1] += text
        self.open_topic = topic

    def read_event(
        self, event: Event, actor: tuple[int, int], first: int, second: int, third: int, fourth: int
    ) -> None:
        if event is Event.ADD_PIECE:
            self.units[actor], self.paths[actor] = self.names[first], []
        elif event is Event.TRIGGER_END:
            self.is_in_trigger, self.open_topic = False, None
        elif event is Event.BAIL_OUT:
            self.units[actor], self.paths[actor] = "Crew", [first]
            self.append_line(f"{self.format_actor(actor)} bails out into {self.format_hex(first)}, broken (P)")
        elif event is Event.OBJECTIVE:
            self.objectives.append(first)
            self.extend_line(event, "Objectives:", f" {self.format_hex(first)}", 1)
        elif event in (
            Event.TURN,
            Event.DRAW_CARD,
            Event.ORDER,
            Event.OPPORTUNITY,
            Event.ACTION,
            Event.DISCARD,
            Event.LOSE_CARD,
        ):
            self.read_card_event(event, actor[0], first, second, third)
        elif event is Event.STEP and fourth:
            self.read_companion_step(actor, first)
        elif event in (Event.STEP, Event.FACE, Event.RETREAT):
            self.read_move_event(event, actor, first, third)
        elif event is Event.END:
            self.is_in_trigger = False
            won = (
                "A draw at the turn limit"
                if first == Ending.TURN_LIMIT
                else f"{SIDES[actor[0]]} wins by {ENDINGS[Ending(first)]}"
            )
            self.append_line(f"{won}: {format_lead(second)}", 0)
        elif event in (Event.CHIT, Event.FORMATION, Event.NEW_RADIO):
            self.append_line(f"{SIDES[actor[0]]} {describe_scenario_event(event, first, second, third)}", 1)
        elif event in (Event.DEFAULT_ORDER, Event.SEARCHED_ORDER):
            self.read_search_event(event, actor[0], first, second, third, fourth)
        elif event is Event.SIDE:
            self.append_line(f"{SIDES[actor[0]]}: {Posture(first).name.lower()}, from the {EDGES[second]}", 1)
        else:
            details = (event, actor, first, second, third, fourth)
            description = (
                FIXED_DESCRIPTIONS.get(event)
                or self.describe_combat(*details)
                or self.describe_placement(*details)
                or self.describe_card_effect(*details)
                or self.describe_roll(*details)
            )
            self.append_line(f"{self.format_actor(actor)} {description}")
            self.is_in_trigger |= event in (Event.FATE_EVENT, Event.SNIPER)
            if event is Event.BECOME_TEAM:
                self.units[actor] = self.names[first]

    def read_card_event(self, event: Event, side: int, card: int, time: int, margin: int) -> None:
        hand, order = self.hands[side], format_member(Order(get_card_field(card, ORDER) % len(Order)))
        if event is Event.TURN:
            held = self.format_hand(side)
            self.append_line(f"Turn {card}, time {time}, {format_lead(margin)}. {SIDES[side]} holds {held}", 0)
            return
        if event is Event.DRAW_CARD:
            hand.append(card)
            return
        hand.remove(card)
        if event is Event.DISCARD:
            self.extend_line(event, f"{SIDES[side]} discards", f"{',' * (self.open_topic == event)} {order}", 1)
        elif event is Event.LOSE_CARD:
            self.append_line(f"{SIDES[side]} loses its {order} card")
        elif event is Event.ORDER:
            self.append_line(f"{SIDES[side]} orders {order}", 1)
        else:
            action = Action(get_card_field(card, ACTION))
            use = (
                "Fire for opportunity fire"
                if event is Event.OPPORTUNITY
                else f"{format_member(action)} ({ACTION_RULES[action]})"
            )
            self.append_line(f"{SIDES[side]} plays {use}")

    def read_search_event(self, event: Event, side: int, order: int, number: int, hex: int, gain: int) -> None:
        text = "no order" if order == NO_ORDER else format_member(Order(order))
        if number != NO_INDEX:
            text += f" with {self.format_actor((side, number))}"
        if hex != NO_HEX:
            text += f" to {self.format_hex(hex)}"
        if event is Event.DEFAULT_ORDER:
            self.rejected_order = text
        else:
            self.append_line(format_disagreement(SIDES[side], text, self.rejected_order, gain), 1)

    def read_companion_step(self, actor: tuple[int, int], hex: int) -> None:
        """A stack has one line, which names each companion once."""
        name = self.format_actor(actor)
        if self.open_topic is None:
            self.append_line(f"{name} follows to {self.format_hex(hex)}")
        elif name not in self.lines[-1]:
            self.lines[-1] += f" (with {name})"
        self.paths[actor].append(hex)

    def read_move_event(self, event: Event, actor: tuple[int, int], value: int, in_reverse: int) -> None:
        verb = (
            "faces"
            if event is Event.FACE
            else "falls back to"
            if event is Event.RETREAT
            else "backs to"
            if in_reverse
            else "→"
        )
        prefix = f"{self.format_actor(actor)} in {self.format_hex(self.get_hex(actor))}"
        self.extend_line(
            actor, prefix, f" {verb} {DIRECTIONS[value] if event is Event.FACE else self.format_hex(value)}"
        )
        if event is not Event.FACE:
            self.paths[actor].append(value)

    def describe_combat(
        self, event: Event, actor: tuple[int, int], first: int, second: int, third: int, fourth: int
    ) -> str | None:
        match event:
            case Event.AIM | Event.FIRE:
                target = (1 - actor[0], first)
                start, end = self.get_hex(actor), self.get_hex(target)
                self.shots.append((actor[0], start, end))
                distance = self.board.grid.compute_distance(start, end)
                target_text = (
                    f"at {self.format_actor(target)} in {self.format_hex(end)}, range {distance}"
                    + f", hindrance {second}" * (second > 0)
                )
                if event is Event.FIRE:
                    return f"fires {'a group of ' + str(third) if third > 1 else 'small arms'} {target_text}"
                text = f"fires its {format_weapon(fourth)} {target_text}"
                if third == NO_INDEX:
                    return text
                min_hit_roll = TARGETING_RULE.look_up(self.min_hit_rolls, distance, second)
                result = "hits" if get_dice_product(third) >= min_hit_roll else "misses"
                return f"{text}: {format_dice(third, '×')} {result} (H.1)"
            case Event.ATTACK:
                is_changed = third != first + get_dice_sum(second)
                return f"attacks with {format_total(first, second)}" + f", {third} by a house rule" * is_changed
            case Event.DEFEND:
                return (
                    f"defends{' its rear (B.1)' * (fourth == REAR)} with {format_total(first, second)} against {third}"
                )
            case Event.JAM:
                return f"has its {format_weapon(first)} broken (N)"
            case Event.WRECK:
                return f"is wrecked in {self.format_hex(first)}, with smoke {third} in {self.format_hex(second)} (P)"
            case Event.ELIMINATE:
                return f"is eliminated: {first} VP to {SIDES[1 - actor[0]]} (Q.1)"
            case Event.PENALTY:
                return f"held no Partisans: {SIDES[1 - actor[0]]} loses {first} VP (Q.1)"
            case Event.BREACH:
                lost = f"the {format_member(Fortification(second)).lower()}" if second else "its Hull Down marker (C.1)"
                return f"{'removes' if second else 'loses'} {lost} in {self.format_hex(first)}"
            case Event.RUBBLE:
                return f"leaves rubble in {self.format_hex(first)}" + (
                    ", and brings down the second floor (F.8)" if second else " (F.2)"
                )
            case Event.OVERRUN:
                return f"overruns {self.format_hex(first)} (I.1)"
            case Event.MELEE:
                return f"fights a melee in {self.format_hex(first)}: {second} against {third}"
            case Event.MINES:
                return f"sets off the {format_member(Fortification(second)).lower()} in {self.format_hex(first)} (J)"
            case Event.ARTILLERY:
                impact = "off the map" if fourth == OFF_MAP else f"in {self.format_hex(fourth)}"
                aim = f"{format_dice(second, '×')} is {'accurate' if third else 'wide'}"
                return f"calls artillery on {self.format_hex(first)}: {aim}, and it lands {impact}"
        return None

    def describe_placement(
        self, event: Event, actor: tuple[int, int], first: int, second: int, third: int, fourth: int
    ) -> str | None:
        match event:
            case Event.SET_UP:
                self.paths[actor].append(first)
                hidden = ", hidden" + (f" here or in {self.format_hex(third)} (D)" if third != NO_HEX else " (D)")
                return (
                    f"sets up in {self.format_hex(first)}" + ", hull down (C.1)" * (fourth & 1) + hidden * (fourth >> 1)
                )
            case Event.ENTER:
                self.carriers.pop(actor, None)
                self.paths[actor].append(first)
                return f"enters in {self.format_hex(first)}"
            case Event.REVEAL:
                self.paths[actor] = [first]
                return f"is revealed in {self.format_hex(first)} (D)"
            case Event.UNLOAD:
                self.carriers.pop(actor, None)
                self.paths[actor].append(first)
                return f"gets off in {self.format_hex(first)} (G)"
            case Event.LOAD:
                self.carriers[actor] = first
                return f"rides with {self.format_actor((actor[0], first))} (G)"
            case Event.DECOY:
                return f"is not under the Hidden marker in {self.format_hex(first)}, which comes off (D)"
            case Event.FORTIFICATION:
                return f"places {format_member(Fortification(first)).lower()} in {self.format_hex(second)}"
            case Event.CARRY:
                return f"takes the {self.names[first]}"
            case Event.STAIRS:
                return f"goes {'up to' if first else 'down from'} the second floor (F.8)"
            case Event.GAP:
                return f"breaks the hedgerow on the {DIRECTIONS[second]} side of {self.format_hex(first)} (F.4)"
            case Event.CONTROL:
                return f"takes the objective in {self.format_hex(first)}"
            case Event.EXIT:
                return f"exits for {first} VP (Q.2)"
        return None

    def describe_card_effect(
        self, event: Event, actor: tuple[int, int], first: int, second: int, third: int, fourth: int
    ) -> str | None:
        match event:
            case Event.FATE_EVENT if first == FateEvent.NONE:
                return "draws a card that has no event"
            case Event.FATE_EVENT:
                name = (
                    "KIA"
                    if first == FateEvent.KIA
                    else format_member(FateEvent(first)).replace(" And ", " & ").replace(" Of ", " of ")
                )
                wind = f", toward {DIRECTIONS[get_wind_direction(second)]}" if first == FateEvent.BREEZE else ""
                return f"draws the event {name} ({EVENT_RULES[FateEvent(first)]}){wind}"
            case Event.RANDOM_HEX:
                return f"draws the random hex {self.format_hex(first)}"
            case Event.SMOKE:
                return f"{f'places smoke {second}' if second else 'removes the smoke'} in {self.format_hex(first)}"
            case Event.BLAZE:
                return f"places a blaze in {self.format_hex(first)}"
            case Event.GAIN_VP:
                return f"gains {first} VP"
            case Event.BECOME_TEAM:
                return f"is replaced by the {self.names[first]}"
            case Event.SURRENDER_LEVEL:
                return f"raises its surrender level to {first}"
            case Event.COMMISSAR_ROLL:
                return f"rolls {get_dice_sum(first)} against morale {second}"
            case Event.SUPPORT_ROLL:
                return f"rolls {get_dice_sum(first)} on its support table"
            case Event.SMOKE_ROUND:
                result = "hits" if third else "misses"
                return f"fires smoke at {self.format_hex(first)}: {format_dice(second, '×')} {result} (O20.2.1)"
            case Event.SPRAY:
                return f"also attacks {self.format_hex(self.get_hex((1 - actor[0], first)))}"
        return None

    def describe_roll(
        self, event: Event, actor: tuple[int, int], first: int, second: int, third: int, fourth: int
    ) -> str:
        match event:
            case Event.REROLL:
                return f"gives up the Initiative card to roll {format_dice(first)} again"
            case Event.TIME:
                return f"reshuffles, and time advances to {first}" + f": the sudden-death roll is {second}" * (
                    second > 0
                )
            case Event.REPAIR:
                return f"{'mends' if first == RepairResult.FIXED else 'loses'} its broken {format_weapon(second)} (H.3)"
            case Event.BOG:
                return f"rolls {format_dice(first)} against bog {third}: {'bogged' if second else 'clear'} (F.3)"
            case Event.SPOT:
                result = "spotted" if fourth else "nothing"
                return f"rolls {second} against {third} to spot {self.format_hex(first)}: {result} (D.3)"
            case Event.RALLY:
                result = "rallies" if is_rally_successful(get_dice_sum(first), second) else "stays broken"
                return f"rolls {format_dice(first)} against morale {second}: {result}"
            case Event.ROUT:
                return f"meets a Rout roll of {format_dice(first)} with morale {second}"
        return f"has its radio {('mended', 'broken', 'eliminated (O17)')[first]}"
