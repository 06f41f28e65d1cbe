"""Whole games as text, so that a change of rule or tactics shows as a diff.

To record them again: python -m tests.games.afv.battle.test_replay_formatter
"""

import re
from pathlib import Path

import pytest

import simcc

GAMES = {
    "meeting": {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman", "map": "farmland"},
    "attack": {"a": "3x T-34/85", "b": "StuG III + PaK 40", "scenario": "attack", "map": "hills"},
    "crossroads": {"scenario": "crossroads"},
}


def get_recording_path(name):
    return Path(__file__).with_name("playthroughs") / f"{name}.txt"


def format_playthrough(name):
    return f"{simcc.replay('afv.battle', GAMES[name])}\n"


@pytest.mark.parametrize("name", GAMES)
def test_the_game_is_played_as_recorded(name):
    assert format_playthrough(name) == get_recording_path(name).read_text(encoding="utf-8")


def test_a_replay_gives_each_event_with_its_rule_number():
    text = "".join(str(simcc.replay("afv.battle", GAMES["crossroads"], trial=trial)) for trial in range(12))
    assert text.count("draws the event") == len(re.findall(r"draws the event [\w &]+ \(E\d\d\)", text)) > 50
    for expected in ("Battle Harden (E44)", "Breeze (E48), toward", "Interdiction (E60)", "Walking Wounded (E76)"):
        assert expected in text


def test_a_replay_is_the_trial_that_was_counted():
    replays = [simcc.replay("afv.battle", GAMES["meeting"], trial=trial) for trial in range(12)]
    table = simcc.odds("afv.battle", GAMES["meeting"], trials=12)
    assert sum(replay.lines[-1].startswith("a wins") for replay in replays) == round(12 * table.a_wins[0])
    assert sum(len(replay.shots) for replay in replays) == round(12 * table.shots[0])


if __name__ == "__main__":
    for name in GAMES:
        get_recording_path(name).write_text(format_playthrough(name), encoding="utf-8")
