"""Formatting a battle's event log as text, with the tracks and shots to plot."""

from collections.abc import Sequence
from typing import Any

from simcc.engine.battle.search import format_disagreement
from simcc.engine.board import DIRECTIONS, Board
from simcc.engine.model import Replay, Track
from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.players.candidates import CANDIDATES
from simcc.games.aam.battle.replay_frames import FrameTracker
from simcc.games.aam.battle.state.event_log import MAX_EVENTS, OBSTACLE_CAUSE, Event
from simcc.games.aam.battle.state.game import DRAW, NO_HEX, OBSTACLE_TYPES, Ending, Fate, Phase
from simcc.games.aam.rules import TERRAINS, Effect

ENDING_TEXTS = {
    Ending.OBJECTIVE: "it alone is on or next to the objective",
    Ending.POINTS: "it has more points left",
    Ending.WIPED_OUT: "the enemy has no units left on the map",
    Ending.CONCEDED: "the enemy concedes",
}
CAUSED_EVENT_TEXTS = {
    Event.RALLY: "is rallied by",
    Event.DISRUPT: "is disrupted at once by",
    Event.DESTROY: "is destroyed at once by",
}
EVENT_TEXTS = {
    Event.ENDURE: "survives by Endurance",
    Event.EXIT: "leaves by its own edge",
    Event.CAPTURE: "is captured",
}


class ReplayFormatter:
    """Formats one battle. `forces` holds each side's unit names, by piece id."""

    def __init__(self, board: Board, side_names: Sequence[str], forces: Sequence[Sequence[str]]) -> None:
        self.board, self.side_names, self.forces, self.format_hex = board, side_names, forces, board.grid.format_hex
        self.labels = [
            [f"{name} [{side[0]}{piece_id}]" for piece_id, name in enumerate(force, 1)]
            for side, force in zip(("a", "b"), forces, strict=True)
        ]
        self.paths: list[list[list[int]]] = [[[] for _ in force] for force in forces]
        self.carrier_ids: dict[tuple[int, int], int] = {}
        self.lines: list[str] = []
        self.shots: list[tuple[int, int, int]] = []
        self.heading, self.has_started = "", False
        self.moving_piece: tuple[int, int] | None = None

    def format_replay(self, battle: Any) -> Replay:
        self.lines.append(
            f"Set-up on {self.board.title}, with the objective in {self.format_hex(battle.game.objective)}"
        )
        tracker = FrameTracker(self.lines, self.forces)
        for event, side, piece_id, *details in battle.log.rows[: battle.log.row_count].tolist():
            shot_count = len(self.shots)
            self.format_event(Event(event), side, piece_id, details)
            tracker.track_event(Event(event), side, piece_id, details)
            tracker.frame.shots += self.shots[shot_count:]
        tracks = tuple(
            Track(name, side, tuple(path), bool(battle.game.sides[side].fates[piece_id] == Fate.SURVIVED))
            for side in range(2)
            for piece_id, (name, path) in enumerate(zip(self.forces[side], self.paths[side], strict=True))
        )
        notes = (f"The record stops after {MAX_EVENTS:,} events.",) * bool(battle.log.row_count == MAX_EVENTS)
        return Replay(tuple(self.lines), self.board, tracks, tuple(self.shots), notes, frames=tuple(tracker.frames))

    def append_line(self, text: str) -> None:
        if self.heading:
            self.lines.append(f"  {self.heading}")
        self.lines.append(f"    {text}")
        self.heading, self.moving_piece = "", None

    def get_current_hex(self, side: int, piece_id: int) -> int:
        return self.paths[side][self.carrier_ids.get((side, piece_id), piece_id)][-1]

    def format_event(self, event: Event, side: int, piece_id: int, details: list[int]) -> None:
        first, second = details[:2]
        if event is Event.DIE:
            return
        if event is Event.INITIATIVE:
            self.lines.append(
                f"Turn {piece_id}: initiative {first} to {second}, and {self.side_names[side]} goes first"
            )
        elif event is Event.PHASE:
            self.has_started = True
            self.heading, self.moving_piece = f"{Phase(first).name.title()} phase of {self.side_names[side]}", None
        elif event is Event.OBSTACLE:
            name = OBSTACLE_TYPES[second].replace("_", " ").capitalize() if second else "An obstacle"
            self.append_line(f"{name} of {self.side_names[side]} is in {self.format_hex(first)}")
        elif event is Event.SEARCH:
            names = list(CANDIDATES)
            self.lines.append(f"  {format_disagreement(self.side_names[side], names[first], names[0], second)}")
        elif event is Event.WITHDRAW:
            self.lines.append(f"Beaten, {self.side_names[side]} pulls back")
        elif event is Event.END:
            result = "a draw" if side == DRAW else f"{self.side_names[side]} wins, as {ENDING_TEXTS[Ending(first)]}"
            self.lines.append(f"After turn {second}: {result}" if second else f"Before turn 1: {result}")
        elif event in (Event.STEP, Event.FACE):
            self.format_move(event, side, piece_id, first, second)
        else:
            self.append_line(
                f"{self.labels[side][piece_id]} {self.describe_piece_event(event, side, piece_id, details)}"
            )

    def format_move(self, event: Event, side: int, piece_id: int, hex_or_facing: int, falls_back: int) -> None:
        if self.moving_piece != (side, piece_id):
            self.append_line(
                f"{self.labels[side][piece_id]} in {self.format_hex(self.get_current_hex(side, piece_id))}"
            )
            self.moving_piece = side, piece_id
        if event is Event.FACE:
            self.lines[-1] += f" faces {DIRECTIONS[hex_or_facing]}"
        else:
            self.lines[-1] += f" {'falls back to' if falls_back else '→'} {self.format_hex(hex_or_facing)}"
            self.paths[side][piece_id].append(hex_or_facing)

    def describe_piece_event(self, event: Event, side: int, piece_id: int, details: list[int]) -> str:
        first, second = details[:2]
        if event in (Event.SET_UP, Event.FLY, Event.UNLOAD):
            if first == NO_HEX:
                return "waits off the map"
            self.paths[side][piece_id].append(first)
            self.carrier_ids.pop((side, piece_id), None)
            verb = {Event.SET_UP: "sets up", Event.FLY: "is placed", Event.UNLOAD: "gets off"}[event]
            verb = "enters" if event is Event.SET_UP and self.has_started else verb
            return f"{verb} in {self.format_hex(first)}" + ", damaged" * (second & 1) + ", disrupted" * (second >> 1)
        if event is Event.BOARD:
            self.carrier_ids[side, piece_id] = first
            return f"rides on {self.labels[side][first]}"
        if event is Event.STUCK:
            cause = "obstacle" if second == OBSTACLE_CAUSE else TERRAINS[second]
            return f"fails its roll to enter the {cause} in {self.format_hex(first)}"
        if event is Event.ABILITY:
            return f"uses {Ability(first).label}"
        if event in CAUSED_EVENT_TEXTS:
            return f"{CAUSED_EVENT_TEXTS[event]} {'mines' if first == OBSTACLE_CAUSE else Ability(first).label}"
        if event is Event.OVERRUN:
            return f"overruns {self.labels[1 - side][first]}, which is disrupted"
        if event is Event.CASUALTY:
            if not any(line.startswith("  Casualty") for line in self.lines[self.find_turn_start() :]):
                self.heading = "Casualty phase"
            return (
                f"is {Effect(first).name.lower()} by {second} hit{'s' * (second > 1)}" if second else "stays disrupted"
            )
        if event in EVENT_TEXTS:
            self.heading = self.heading if event is Event.EXIT else ""
            return EVENT_TEXTS[event]
        return self.describe_attack(event, side, piece_id, details)

    def find_turn_start(self) -> int:
        return next(index for index in reversed(range(len(self.lines))) if not self.lines[index].startswith(" "))

    def describe_attack(self, event: Event, side: int, piece_id: int, details: list[int]) -> str:
        target, dice, hit_on, successes, defense, cover, hits = details
        is_defensive, target_side = event is Event.DEFENSIVE_FIRE, side if event is Event.FRIENDLY_FIRE else 1 - side
        start, end = self.get_current_hex(side, piece_id), self.get_current_hex(target_side, target)
        self.shots.append((side, start, end))
        verb = "fires defensively at" if is_defensive else "attacks"
        roll_text = f"{dice} dice on {hit_on}+ score {successes} against defense {defense}"
        cover_text = f", cover roll {abs(cover)} {'passes' if cover > 0 else 'fails'}" if cover else ""
        result = "no hit" if not hits else "disrupted" if is_defensive else f"{hits} hit{'s' * (hits > 1)}"
        distance = self.board.grid.compute_distance(start, end)
        return f"{verb} {self.labels[target_side][target]} at range {distance}: {roll_text}{cover_text}: {result}"
