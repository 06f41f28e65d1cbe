"""Following a battle's event log, to show the table after each line of its replay."""

from dataclasses import replace

from simcc.engine.frames import NOT_SHOWN, FrameRecorder, PieceState, format_tag
from simcc.games.afv.battle.state.card_fields import COLOURED, ORDER, WHITE, get_card_field, get_dice_sum
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import NO_INDEX, WeaponKind
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import RepairResult, is_rally_successful

# Each of these maps an event to the index of a detail.
HEX_DETAILS = dict.fromkeys(
    (Event.SET_UP, Event.ENTER, Event.REVEAL, Event.UNLOAD, Event.STEP, Event.RETREAT, Event.BAIL_OUT), 0
)
FACING_DETAILS = {Event.FACE: 0, Event.SET_UP: 1, Event.REVEAL: 1, Event.ENTER: 1, Event.RETREAT: 1}
LEAD_DETAILS = {Event.TURN: 2, Event.END: 1, Event.CONTROL: 1, Event.CHIT: 2}
ROLL_DETAILS = {
    **dict.fromkeys((Event.BOG, Event.RALLY, Event.ROUT, Event.COMMISSAR_ROLL, Event.SUPPORT_ROLL, Event.REROLL), 0),
    **dict.fromkeys((Event.ATTACK, Event.DEFEND, Event.ARTILLERY, Event.SMOKE_ROUND), 1),
    Event.AIM: 2,
}
VP_SIGNS = {Event.GAIN_VP: 1, Event.EXIT: 1, Event.ELIMINATE: -1, Event.PENALTY: 1}  # for the actor's lead
CONDITION_CHANGES = {
    Event.BREAK: ("broken", True),
    Event.BAIL_OUT: ("broken", True),
    Event.UNBREAK: ("broken", False),
    Event.SUPPRESS: ("suppressed", True),
    Event.IMMOBILIZE: ("immobilized", True),
    Event.VETERAN: ("veteran", True),
    Event.REVEAL: ("hidden", False),
    Event.LOAD: ("riding", True),
    Event.UNLOAD: ("riding", False),
}
DEPARTURES = {Event.ELIMINATE: (), Event.EXIT: ("exited",), Event.WITHDRAW: ("withdrawn",), Event.REVIVE: ()}


class FrameTracker(FrameRecorder):
    """`vehicle_tags` are the pieces that have a facing."""

    def __init__(self, lines: list[str], vehicle_tags: set[str]) -> None:
        super().__init__(lines)
        self.vehicle_tags, self.lead = vehicle_tags, 0
        self.lead_per_time = 0  # the log has no event for the VP that a defender gains as time advances

    def track_event(self, event: Event, side: int, number: int, details: list[int], name: str) -> None:
        """`name` is that of the piece `number`, unless the actor is a side."""
        if event in ROLL_DETAILS and (card := details[ROLL_DETAILS[event]]) != NO_INDEX:
            white, coloured = (str(get_card_field(card, die)) for die in (WHITE, COLOURED))
            self.frame.dice += [(white, "white"), (coloured, "coloured")]
        if event in VP_SIGNS:
            self.lead += VP_SIGNS[event] * details[0] * (1 - 2 * side)
        self.lead = details[LEAD_DETAILS[event]] if event in LEAD_DETAILS else self.lead
        if event is Event.TURN:
            self.update_panel({"Turn": str(details[0]), "Time": str(details[1])})
        elif event is Event.SIDE:
            self.lead_per_time += (details[0] == Posture.DEFEND) * (1 - 2 * side)
        elif event is Event.TIME:
            self.lead += self.lead_per_time
            self.update_panel({"Time": str(details[0])})
        if event is Event.ORDER and get_card_field(details[0], ORDER) == Order.RECOVER:
            for tag in [tag for tag, piece in self.pieces.items() if piece.side == side]:
                self.set_condition(tag, "suppressed", False)
        self.track_markers(event, side, *details[:3])
        if number != NO_INDEX:
            self.track_position(event, format_tag(side, number), PieceState(name, side), details)
            self.track_conditions(event, format_tag(side, number), *details)

    def track_position(self, event: Event, tag: str, new_piece: PieceState, details: list[int]) -> None:
        piece = replace(self.pieces.get(tag, new_piece), name=new_piece.name)
        if event in HEX_DETAILS:
            lost_conditions = {"hull down", "upstairs", *["riding", "exited"] * (event is Event.ENTER)}
            conditions = tuple(condition for condition in piece.conditions if condition not in lost_conditions)
            is_moved = event is not Event.REVEAL
            piece = replace(piece, hex=details[0], conditions=conditions if is_moved else piece.conditions)
        elif event in DEPARTURES:
            piece = replace(piece, hex=NOT_SHOWN, conditions=DEPARTURES[event], is_lost=event is Event.ELIMINATE)
        elif event is Event.LOAD:
            piece = replace(piece, hex=NOT_SHOWN)
        if event in FACING_DETAILS and tag in self.vehicle_tags:
            piece = replace(piece, facing=details[FACING_DETAILS[event]])
        self.set_piece(tag, piece)

    def track_conditions(self, event: Event, tag: str, first: int, second: int, third: int, fourth: int) -> None:
        match event:
            case _ if event in CONDITION_CHANGES:
                self.set_condition(tag, *CONDITION_CHANGES[event])
            case Event.SET_UP:
                self.set_condition(tag, "hull down", bool(fourth & 1))
                self.set_condition(tag, "hidden", bool(fourth >> 1))
            case Event.BREACH if second == Fortification.NONE:
                self.set_condition(tag, "hull down", False)
            case Event.RALLY:
                self.set_condition(tag, "broken", not is_rally_successful(get_dice_sum(first), second))
            case Event.BOG:
                self.set_condition(tag, "bogged", bool(second))
            case Event.STAIRS:
                self.set_condition(tag, "upstairs", bool(first))
            case Event.JAM | Event.REPAIR:
                kind, result = (first, None) if event is Event.JAM else (second, first)
                weapon = "machine gun" if kind == WeaponKind.MACHINE_GUN else "weapon"
                self.set_condition(tag, f"{weapon} broken", result is None)
                self.set_condition(tag, f"{weapon} lost", result == RepairResult.LOST)

    def track_markers(self, event: Event, side: int, first: int, second: int, third: int) -> None:
        markers = self.frame.markers
        match event:
            case Event.FORTIFICATION:
                markers[second, "fortification"] = Fortification(first).name.lower().replace("_", " ")
            case Event.BREACH if second != Fortification.NONE:
                markers[first, "fortification"] = ""
            case Event.SMOKE:
                markers[first, "smoke"] = f"smoke {second}" if second else ""
            case Event.WRECK:
                markers |= {(first, "wreck"): "wreck", (second, "smoke"): f"smoke {third}"}
            case Event.BLAZE | Event.RUBBLE:
                markers[first, event.name.lower()] = event.name.lower()
            case Event.CONTROL:
                markers[first, "control"] = "ab"[side]
