"""A whole game, installed from a temporary distribution through the entry point group `simcc.games`."""

import json
import sys

import pytest

import simcc
from simcc.games import load_all_games
from simcc.study.execution import digests

DECLARATION = """
from pathlib import Path
from simcc.engine.game import Game

GAME = Game(
    name="joust",
    title="The Joust",
    models={"joust.pass": "joust.rules:PASS"},
    load_roster="joust.rules:load_roster",
    maps_directory=Path(__file__).parent / "maps",
    commands={"riders": "joust.presentation:list_riders"},
    sections={"skills": "joust.presentation"},
    plots={"skills": "joust.presentation:plot_skills"},
)
"""
RULES = """
from pathlib import Path
import numpy as np
from simcc.engine.model import Model, Outcome, OutcomeKind, PreparedInputs
from simcc.engine.parameters import UnitName
from simcc.engine.roster import BaseUnit, Roster, read_units


class Rider(BaseUnit):
    skill: int


def load_roster(path):
    table = read_units(path or Path(__file__).with_name("riders.csv"), Rider)
    return Roster(table.rows, table.notes)


class JoustModel(Model):
    def prepare(self, cells):
        variants, variant_index = cells.group_variants("rider")
        skills = [cells.roster().find(variant["rider"]).skill for variant in variants]
        return PreparedInputs(np.take(skills, variant_index), exact=True)

    def solve(self, inputs, threads=1):
        return inputs.rows[:, None] / 8

    def play(self, job):
        raise NotImplementedError


PASS = JoustModel(
    name="joust.pass",
    doc="Does the lance hit?",
    example="rider=Kay",
    parameters=(UnitName("rider", "The rider."),),
    outcomes=(Outcome("hit", "A d8 rolls the rider's skill or less.", OutcomeKind.FLAG),),
)
"""
PRESENTATION = """
from functools import partial
from pathlib import Path
import simcc
from simcc.show.report.parts import Plot, Section, Table, Verdict, Widget
from simcc.show.style import get_or_create_axes

TITLE, ORDER = "Skills", 1


def list_riders():
    print(*simcc.units("joust")["name"])


def plot_skills(frame, ax=None):
    ax = get_or_create_axes(ax)
    ax.bar(frame["name"], frame["skill"])
    return ax


def build(context):
    frame = context.roster.to_frame()
    best = frame["name"][frame["skill"].idxmax()]
    widget = Widget("banner.html", {"name": best}, Path(__file__).parent)
    parts = [Plot("Skills", partial(plot_skills, frame)), Table("skills", "Skills", frame), widget]
    return Section([Verdict(f"{best} rides best.")], parts)
"""
FILES = {
    "joust/__init__.py": DECLARATION,
    "joust/rules.py": RULES,
    "joust/presentation.py": PRESENTATION,
    "joust/banner.html": "<aside>{{ data.name }}</aside>",
    "joust/riders.csv": "name,cost,skill\nKay,1,2\nGawain,3,6\n",
    "joust/maps/tiltyard.toml": 'title = "The tiltyard"\nterrain = """\n. . .\n. . .\n"""\n',
    "joust-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: joust\nVersion: 1.0\n",
    "joust-1.0.dist-info/entry_points.txt": "[simcc.games]\njoust = joust:GAME\n",
}


@pytest.fixture
def install_game(tmp_path, monkeypatch):
    """Return a function that puts the distribution on `sys.path`, with `old` replaced by `new` in its files."""

    def install_files(old="", new=""):
        for name, text in FILES.items():
            path = tmp_path / "site-packages" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace(old, new))
        monkeypatch.syspath_prepend(tmp_path / "site-packages")
        load_all_games.cache_clear()

    yield install_files
    load_all_games.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] == "joust"]:
        del sys.modules[name]


@pytest.mark.parametrize("reference", ["joust:GAME", "joust"])
def test_an_installed_game_has_models_and_a_roster(cli, install_game, reference):
    install_game("joust:GAME", reference)
    assert "joust.pass" in cli("models").stdout
    assert "Gawain" in cli("units", "--game", "joust").stdout
    rows = json.loads(cli("odds", "joust.pass", "rider=kay,gawain", "--format", "json").stdout)
    assert rows == [{"rider": "Kay", "hit": 0.25}, {"rider": "Gawain", "hit": 0.75}]


def test_the_digest_of_an_installed_game_covers_its_parsed_data_files(install_game):
    def compute_game_digest(old, new):
        install_game(old, new)
        digests._parse_data_files.cache_clear()
        return digests.compute_rule_digests("joust.pass")["game"]

    original_digest = compute_game_digest("", "")
    assert compute_game_digest('title = "The tiltyard"', 'title = "The tiltyard"  # a comment') == original_digest
    assert compute_game_digest("Kay,1,2", "Kay,1,3") != original_digest


def test_an_installed_game_has_maps_commands_and_plots(cli, install_game):
    install_game()
    assert simcc.maps("joust")["map"].tolist() == ["tiltyard"]
    assert "The tiltyard" in cli("map", "tiltyard").stdout
    assert "riders" in cli("--help").stdout
    assert cli("riders").stdout == "Kay Gawain\n"
    frame = simcc.units("joust")
    frame.attrs["table"] = "skills"
    assert [bar.get_height() for bar in simcc.plot(frame).patches] == [2, 6]


def test_an_installed_game_has_a_report_on_the_users_roster(cli, install_game, tmp_path):
    install_game()
    (tmp_path / "mine.csv").write_text("name,cost,skill\n<Bors>,1,5\n")
    assert "<Bors> rides best." in cli("report", tmp_path / "mine.csv", "--game", "joust", "--out", tmp_path).stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The Joust" in page
    assert "<aside>&lt;Bors&gt;</aside>" in page
    assert "Combat Commander" not in page
    assert "picker" not in page


def test_another_games_section_does_not_receive_the_reports_roster(install_game, tmp_path):
    install_game()
    (tmp_path / "tanks.csv").write_text("name,morale\nTank,9\n")
    verdicts = simcc.report(tmp_path / "tanks.csv", tmp_path, only="skills,roster")
    assert verdicts["headline"].tolist() == ["Gawain rides best."]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("joust:GAME", "absent:GAME", "joust offers a game that does not load"),
        ("joust:GAME", "joust:Path", "neither a Game"),
        ('"joust.pass":', '"pass":', "start with 'joust.'"),
        ('name="joust",', 'name="Joust",', "must be lower-case"),
        ('"joust",\n    title="The Joust",\n    models={"joust.', '"afv", title="", models={"afv.', "name is in use"),
        ('"riders":', '"supply":', "aam and joust both declare 'supply'"),
        ('"riders":', '"odds":', "joust declares the command 'odds'"),
    ],
)
def test_an_invalid_game_is_named_and_built_in_odds_still_work(cli, install_game, old, new, message):
    install_game(old, new)
    with pytest.raises(simcc.UserError, match=message):
        cli("--help")
    assert cli("odds", "afv.bog", "bog=4").exit_code == 0
