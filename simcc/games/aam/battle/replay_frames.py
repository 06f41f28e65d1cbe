"""Following a battle's event log, to show the table after each line of its replay."""

from collections.abc import Sequence
from dataclasses import replace

from simcc.engine.frames import NOT_SHOWN, FrameRecorder, PieceState, format_tag
from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.state.event_log import NO_FACING, Event
from simcc.games.aam.battle.state.game import OBSTACLE_TYPES
from simcc.games.aam.rules import Effect

ARRIVALS = (Event.SET_UP, Event.STEP, Event.FLY, Event.UNLOAD)  # the first detail is a hex


class FrameTracker(FrameRecorder):
    """`forces` holds each side's unit names, by piece id."""

    def __init__(self, lines: list[str], forces: Sequence[Sequence[str]]) -> None:
        super().__init__(lines)
        self.forces = forces
        self.hit_tags: set[str] = set()  # the pieces that stay disrupted after this turn's casualty phase
        self.flying_tags: set[str] = set()
        self.carrier_tags: dict[str, str] = {}
        self.faces: list[int] = []  # of the dice that the next event uses
        self.smoke_hexes: set[int] = set()

    def track_event(self, event: Event, side: int, piece_id: int, details: list[int]) -> None:
        if not self.pieces:
            for each_side, names in enumerate(self.forces):
                for index, name in enumerate(names):
                    self.set_piece(format_tag(each_side, index), PieceState(name, each_side))
        if event is Event.DIE:
            self.faces.append(details[0])
            return
        if event is Event.INITIATIVE:
            self.end_turn()
            self.update_panel({"Turn": str(piece_id)})
        elif event is Event.END:
            self.end_turn()
        elif event is Event.OBSTACLE:
            self.frame.markers[details[0], "fortification"] = (
                OBSTACLE_TYPES[details[1]].replace("_", " ") if details[1] else "obstacle"
            )
        elif event in (Event.ATTACK, Event.DEFENSIVE_FIRE, Event.FRIENDLY_FIRE):
            self.track_attack(event, format_tag(side ^ (event is not Event.FRIENDLY_FIRE), details[0]), details)
        elif event is Event.OVERRUN:
            self.set_condition(format_tag(1 - side, details[0]), "disrupted")
        elif (tag := format_tag(side, piece_id)) in self.pieces:
            self.track_piece_event(event, tag, *details[:3])
        self.faces = []

    def end_turn(self) -> None:
        for tag in self.pieces:
            self.set_condition(tag, "disrupted", tag in self.hit_tags)
        for tag in self.flying_tags:
            self.set_piece(tag, replace(self.pieces[tag], hex=NOT_SHOWN))
        for hex in self.smoke_hexes:
            self.frame.markers[hex, "smoke"] = ""
        self.hit_tags, self.flying_tags, self.smoke_hexes = set(), set(), set()

    def track_attack(self, event: Event, target_tag: str, details: list[int]) -> None:
        _, _, hit_on, _, _, cover_roll, hit_count = details[:7]
        self.frame.dice += [(str(face), "hit" if face >= hit_on else "miss") for face in self.faces]
        if cover_roll:
            self.frame.dice.append((str(abs(cover_roll)), "white"))
        if event is Event.DEFENSIVE_FIRE and hit_count:
            self.set_condition(target_tag, "disrupted")

    def track_piece_event(self, event: Event, tag: str, first: int, second: int, facing: int) -> None:
        piece = self.pieces[tag]
        if event in (Event.SET_UP, Event.STEP, Event.STUCK, Event.FACE) and facing != NO_FACING:
            self.set_piece(tag, piece := replace(piece, facing=facing))
        if event in ARRIVALS:
            self.set_piece(tag, replace(piece, hex=first))
            self.set_condition(tag, "riding", False)
            self.carrier_tags.pop(tag, None)
            self.flying_tags |= {tag} if event is Event.FLY else set()
            if event is Event.SET_UP:
                self.set_condition(tag, "damaged", bool(second & 1))
                self.set_condition(tag, "disrupted", bool(second & 2))
                self.hit_tags |= {tag} if second & 2 else set()
        elif event is Event.DISRUPT:
            self.set_condition(tag, "disrupted")
        elif event is Event.ABILITY and first == Ability.SMOKE_SCREEN:
            self.frame.markers[second, "smoke"] = "smoke"
            self.smoke_hexes.add(second)
        elif event is Event.ABILITY and first == Ability.DEMOLITIONS:
            self.frame.markers[second, "fortification"] = ""
        elif event is Event.BOARD:
            self.carrier_tags[tag] = format_tag(piece.side, first)
            self.set_piece(tag, replace(piece, hex=NOT_SHOWN))
            self.set_condition(tag, "riding")
        elif event is Event.RALLY:
            self.set_condition(tag, "disrupted", False)
        elif event is Event.EXIT:
            self.remove_with_passengers(tag, ("exited",), False)
        elif event is Event.CAPTURE:
            self.remove_with_passengers(tag, ("captured",), True)
        elif event is Event.DESTROY or (event is Event.CASUALTY and first == Effect.DESTROYED):
            self.remove_with_passengers(tag, (), True)
        elif event is Event.CASUALTY:
            self.hit_tags.add(tag)
            self.set_condition(tag, "disrupted")
            if first == Effect.DAMAGED:
                self.set_condition(tag, "damaged")

    def remove_with_passengers(self, tag: str, conditions: tuple[str, ...], is_lost: bool) -> None:
        for each in (tag, *(passenger for passenger, carrier in self.carrier_tags.items() if carrier == tag)):
            self.set_piece(each, replace(self.pieces[each], hex=NOT_SHOWN, conditions=conditions, is_lost=is_lost))
            self.hit_tags.discard(each)
