"""The frames follow the event log alone, so the game record is an independent check of them."""

import numpy as np
import pytest

from simcc.engine.frames import NOT_SHOWN, format_tag
from simcc.engine.model import Job
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.battle.state.battle import BATTLE_STATE
from simcc.games.afv.battle.state.pieces import PieceKind, Status
from simcc.study.sweep import parse_grid

CONDITIONS = ("broken", "suppressed", "immobilized", "bogged", "hull_down", "veteran")


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["meeting", "attack", "random"])
def test_the_last_frame_is_the_final_game_record(scenario):
    cells = parse_grid(BATTLE, {"a": "Tiger I + StuG III + PaK 40", "b": "3x M4 Sherman", "scenario": scenario})
    inputs = BATTLE.prepare(cells)
    for trial in range(16):
        states = np.zeros(1, BATTLE_STATE)
        BATTLE.play_in_state(states, Job(BATTLE.name, inputs, 1, trial, trial + 1))
        game, replay = states[0].game, BATTLE.replay(cells, 1, trial)
        assert len(replay.frames) == len(replay.lines)
        pieces = {tag: piece for frame in replay.frames for tag, piece in frame.pieces.items()}
        for side in game.sides:
            for piece in side.pieces[: side.piece_count]:
                shown = pieces[format_tag(side.side, piece.number)]
                assert shown.is_lost == (piece.status == Status.ELIMINATED)
                if piece.status == Status.ON_MAP:
                    assert shown.hex == piece.hex
                    assert shown.facing == (piece.facing if piece.kind == PieceKind.VEHICLE else NOT_SHOWN)
                    for name in CONDITIONS:
                        assert (name.replace("_", " ") in shown.conditions) == bool(piece[name]), (trial, shown, name)
                else:
                    assert (shown.hex == NOT_SHOWN) == (piece.status != Status.HIDDEN)
        markers = {key: label for frame in replay.frames for key, label in frame.markers.items()}
        smoke = {hex for (hex, kind), label in markers.items() if kind == "smoke" and label}
        assert smoke == set(np.flatnonzero(game.hex_states["smoke"][: replay.board.grid.size]))
        # Each turn restates the lead, so the VP shown just before it must already agree.
        panel_leads = [
            frame.panel.get("VP")
            for line, frame in zip(replay.lines, replay.frames, strict=True)
            if line.startswith("Turn ")
        ]
        assert not any(panel_leads[1:])
