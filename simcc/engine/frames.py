"""The frames of a replay: what each line of its text changes on the table. A viewer applies them in order."""

from dataclasses import dataclass, field, replace
from typing import Literal

NOT_SHOWN = -1  # the hex of a piece that is off the map, and the facing of one that has none

type Die = tuple[str, Literal["white", "coloured", "hit", "miss"]]  # its text and its style
type Line = tuple[int, int, int]  # side, from hex, to hex


@dataclass(frozen=True)
class PieceState:
    name: str
    side: int
    hex: int = NOT_SHOWN
    facing: int = NOT_SHOWN
    conditions: tuple[str, ...] = ()  # such as "broken"
    is_lost: bool = False


@dataclass
class Frame:
    pieces: dict[str, PieceState] = field(default_factory=dict)  # by tag, such as "a1"
    markers: dict[tuple[int, str], str] = field(default_factory=dict)  # labels by hex and kind; "" removes one
    panel: dict[str, str] = field(default_factory=dict)  # texts by heading, such as "Turn"
    moves: list[Line] = field(default_factory=list)
    shots: list[Line] = field(default_factory=list)
    dice: list[Die] = field(default_factory=list)


def format_tag(side: int, index: int) -> str:
    return f"{'ab'[side]}{index + 1}"


class FrameRecorder:
    """Records changes in the frame of the last of `lines`, a list that a formatter is appending to."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.frames: list[Frame] = []
        self.pieces: dict[str, PieceState] = {}
        self.panel: dict[str, str] = {}

    @property
    def frame(self) -> Frame:
        self.frames += [Frame() for _ in range(len(self.lines) - len(self.frames))]
        return self.frames[-1]

    def update_panel(self, texts: dict[str, str]) -> None:
        self.frame.panel |= {heading: text for heading, text in texts.items() if self.panel.get(heading) != text}
        self.panel |= texts

    def set_piece(self, tag: str, state: PieceState) -> None:
        if (previous := self.pieces.get(tag)) != state:
            if previous and previous.hex != state.hex and NOT_SHOWN not in (previous.hex, state.hex):
                self.frame.moves.append((state.side, previous.hex, state.hex))
            self.pieces[tag] = self.frame.pieces[tag] = state

    def set_condition(self, tag: str, condition: str, is_set: bool = True) -> None:
        state = self.pieces[tag]
        conditions = {*state.conditions, condition} if is_set else {*state.conditions} - {condition}
        self.set_piece(tag, replace(state, conditions=tuple(sorted(conditions))))
