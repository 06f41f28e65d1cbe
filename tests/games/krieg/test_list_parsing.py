import pytest
from hypothesis import given
from hypothesis import strategies as st

import simcc
from simcc.engine.parameters import Integer
from simcc.games.krieg.list_parsing import parse_integer_list
from simcc.games.krieg.track_files import parse_face


@pytest.mark.parametrize(("model", "name"), [("group", "drms"), ("recruitment", "drms"), ("strength", "pool")])
def test_comma_separated_list_is_rejected(model, name):
    with pytest.raises(simcc.UserError, match=f'"{name}=2x1 2 3"'):
        simcc.odds(f"krieg.{model}", {name: "2x1, 2, 3"})
    assert len(simcc.odds(f"krieg.{model}", {name: "2x1 2,1x3"})) == 2


@pytest.mark.slow
@given(st.text() | st.text("0123456789x×*+-−. Adelay"))
def test_arbitrary_text_is_parsed_or_rejected(text):
    try:
        numbers = parse_integer_list(text, Integer("drms", "", None, -10, 10), 24)
    except simcc.UserError:
        numbers = [0]
    assert 1 <= len(numbers) <= 24
    assert all(-10 <= number <= 10 for number in numbers)
    try:
        face = parse_face(text)
    except ValueError as error:
        face = None if "expected A" in str(error) else 100
    assert face is None or abs(face) < 100
