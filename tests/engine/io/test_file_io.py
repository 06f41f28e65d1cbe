from typing import Literal

import pytest
from pydantic import BaseModel

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import GuessedEncodingWarning, read_toml


class Side(BaseModel):
    posture: Literal["attacker", "defender"]
    hand_size: int = 5


class Plan(BaseModel):
    name: str
    sides: list[Side] = []
    sweep: dict[str, int] = {}


def test_keys_and_choices_match_in_any_case(tmp_path):
    text = 'Name = "Übung"\r\n[[Sides]]\r\nPOSTURE = "Defender"\r\nhand-size = 4\r\n[sweep]\r\n"Tiger I" = 1\r\n'
    (tmp_path / "plan.toml").write_text(text, encoding="utf-16", newline="")
    expected = Plan(name="Übung", sides=[Side(posture="defender", hand_size=4)], sweep={"Tiger I": 1})
    assert read_toml(tmp_path / "plan.toml", Plan) == expected


def test_all_errors_are_reported_together(tmp_path):
    (tmp_path / "plan.toml").write_text('nmae = "x"\n[[sides]]\nposture = "attacker"\nhand_size = "big"\n')
    with pytest.raises(UserError) as error:
        read_toml(tmp_path / "plan.toml", Plan)
    assert str(error.value).splitlines()[1:] == [
        "  top level: Unknown key 'nmae'. Did you mean name?",
        "  name: a value is needed.",
        "  sides #1.hand_size: expected a whole number, not 'big'.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\nname = x\n", "line 2.*\n  name = x$"), ('name = "C:\\Users"', "path with /"), ("a=" + "[" * 5000, "nested")],
    ids=["bare", "path", "deep"],
)
def test_invalid_toml_names_the_cause(tmp_path, text, cause):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_toml(tmp_path / "plan.toml", Plan)


def test_guessed_encoding_is_named(tmp_path):
    (tmp_path / "plan.toml").write_bytes('name = "Übung für Anfänger"'.encode("cp1252"))
    with pytest.warns(GuessedEncodingWarning, match="plan.toml: Read as Windows-1252"):
        assert read_toml(tmp_path / "plan.toml", Plan).name == "Übung für Anfänger"


def test_strings_are_composed_and_control_characters_are_replaced(tmp_path):
    (tmp_path / "plan.toml").write_text(r'name = "U\u0308\u001b[31m\u0007\u009b\uffff"' + '\nsweep = {"a\\r" = 1}')
    assert read_toml(tmp_path / "plan.toml", Plan) == Plan(name="Ü\ufffd[31m" + "\ufffd" * 3, sweep={"a\ufffd": 1})


def test_syntax_error_does_not_echo_control_characters(tmp_path):
    (tmp_path / "plan.toml").write_text('name = "\x1b[31m"')
    with pytest.raises(UserError, match="not valid TOML") as error:
        read_toml(tmp_path / "plan.toml", Plan)
    assert "\x1b" not in str(error.value)
