"""The frames follow the event log alone, so the game record is an independent check of them."""

import numpy as np
import pytest

from simcc.engine.frames import format_tag
from simcc.engine.model import Job
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.study.sweep import parse_grid


@pytest.mark.slow
def test_the_last_frame_is_the_final_game_record():
    cells = parse_grid(BATTLE, {"a": "Tiger I + Panzer IV Ausf. E + 4x Mauser", "b": "2x T-34 + KV-1 + 4x PPSh"})
    for trial in range(24):
        states, replay = np.zeros(1, BATTLE_STATE), BATTLE.replay(cells, 1, trial)
        BATTLE.play_with_state(Job(BATTLE.name, BATTLE.prepare(cells), 1, trial, trial + 1), states)
        pieces = {tag: piece for frame in replay.frames for tag, piece in frame.pieces.items()}
        assert [not piece.is_lost for piece in pieces.values()] == [track.survived for track in replay.tracks]
        assert sum(len(frame.shots) for frame in replay.frames) == states[0].game.shot_count
        for side in states[0].game.sides:
            for piece in side.pieces[: side.piece_count]:
                shown = pieces[format_tag(piece.side, piece.id)]
                assert ("damaged" in shown.conditions, "disrupted" in shown.conditions) == (
                    piece.damaged,
                    piece.disrupted,
                )
                if "riding" not in shown.conditions:
                    assert shown.hex == piece.hex
                if shown.name in ("Tiger I", "T-34/76", "KV-1"):
                    assert shown.facing == piece.facing
