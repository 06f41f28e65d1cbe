"""Logs as a group types them, with the built-in CC:AFV roster. No battle is played."""

import pandas as pd
import pytest

from simcc import UserError
from simcc.engine.roster import Roster
from simcc.games import find_game
from simcc.study.playtests.force_text import ForceParser
from simcc.study.playtests.log import read_log
from simcc.study.prices.request import find_battle_model
from tests.support.synthetic_game import SyntheticUnit

NAMES = ("Tiger I", "Tiger II", "M4 Sherman", "Sherman Firefly", "T-34/76", "17 pdr gun", "Sd.Kfz. 251, late", "M3")
ROSTER = Roster(SyntheticUnit(name=name, cost=1) for name in (*NAMES, "Cut and Thrust", "Mk X 2"))


def read_text(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return read_log(path, find_battle_model("afv"), find_game("afv").read_roster())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x Tiger I + Tiger II", {"Tiger I": 2, "Tiger II": 1}),
        ("4 M4 Shermans, and a Firefly.", {"M4 Sherman": 4, "Sherman Firefly": 1}),
        ("Two Fireflies & T-34 x3; tiger IIs (2)", {"Sherman Firefly": 2, "T-34/76": 3, "Tiger II": 2}),
        ("17 pdr\n2 17 pdr", {"17 pdr gun": 3}),
        ("2 Sd.Kfz. 251, late, 3 M3", {"Sd.Kfz. 251, late": 2, "M3": 3}),
        ("Cut and Thrust and Mk X 2", {"Cut and Thrust": 1, "Mk X 2": 1}),
        ("3 M3 / T-34/76", {"M3": 3, "T-34/76": 1}),
        ("None", {}),
    ],
)
def test_forces_are_read_in_plain_words(text, expected):
    assert {ROSTER.units[unit].name: count for unit, count in ForceParser(ROSTER).parse_force(text).items()} == expected


@pytest.mark.parametrize(
    ("winner", "score", "margin"),
    [
        *((text, 1, None) for text in ("A", "side a", "Axis", "The Germans won", "Drew", "Tigers", "1-0", "defender")),
        *((text, 0, None) for text in ("b", "Player 2", "Allied victory", "US", "sam (surrender)", "4 Shermans")),
        *((text, 0.5, None) for text in ("Draw", "tied", "½-½")),
        ("Germany by 7", 1, 7),
        ("B (+12 VP)", 0, 12),
        ("Sam, 15-9", 0, 6),
    ],
)
def test_a_winner_is_named_in_any_way(tmp_path, winner, score, margin):
    text = f'Player A,Force A,Player B,Force B,Attacker,Result\nDrew,Tiger I,Sam,4 Shermans,Sam,"{winner}"\n'
    [game], _ = read_text(tmp_path, text)
    assert (game.score, game.margin, dict(game.settings)) == (score, margin, {"a_role": "second"})
    assert [count for force in game.forces for _, count in force] == [1, 4]


def test_unused_entries_are_noted(tmp_path):
    games, notes = read_text(
        tmp_path,
        "Club night\n\nDate;Attacker;Defender;Map;Won by;VP margin\n"
        "3 May;Panther;2 Shermans;village;defenders;-4\n10 May;Panther;Firefly;;;\n17 May;Puma;Stuart;;a;close\n",
    )
    assert [(game.location, game.score, game.margin) for game in games] == [("row 4", 0, 4), ("row 6", 1, None)]
    assert dict(games[0].settings) == {"map": "village", "a_role": "first"}
    assert [note.partition(": ")[2] or note[-6:] for note in notes] == ["Ignored columns: 'Date'.", "row 5.", "row 6."]


def test_every_faulty_row_is_listed(tmp_path):
    rows = ["Tigre,Sherman,a,", "Panther,,a,", "Panther,Puma,German,", "Panther,Sherman,won,", "Puma,Stuart,a,2026"]
    with pytest.raises(UserError) as error:
        read_text(tmp_path, "\n".join(["a,b,winner,year", *rows]))
    expected = [
        "row 2: Unknown unit",
        "row 3: b is empty",
        "row 4: 'German' names neither",
        "row 5: 'won'",
        "row 6: year must be",
    ]
    assert all(text in str(error.value) for text in expected), error.value


def test_a_log_needs_its_columns():
    with pytest.raises(UserError, match="column titled winner"):
        read_log(pd.DataFrame({"a": ["Puma"], "b": ["Puma"]}), find_battle_model("afv"), ROSTER)


def test_a_log_cannot_run_a_file_of_house_rules(tmp_path):
    (tmp_path / "rules.py").write_text("raise SystemExit")
    with pytest.raises(UserError, match="row 2: A data file names"):
        read_text(tmp_path, "a,b,winner,House rules\nPuma,Stuart,a,rules.py")
