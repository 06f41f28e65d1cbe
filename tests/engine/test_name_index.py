import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.errors import UserError
from simcc.engine.name_index import NameIndex

NAMES = ["Tiger I", "Tiger II", "Panzer III Ausf. J", "M4 Sherman", "T-34/76", "Gun + Crew", "Gun", "2x4 Truck", "=1+1"]
INDEX = NameIndex(NAMES, {})


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("tiger i", "Tiger I"),
        (" TIGER  II", "Tiger II"),
        ("tigerii", "Tiger II"),
        ("sherman", "M4 Sherman"),
        ("sherm", "M4 Sherman"),
        ("t34 76", "T-34/76"),
        ("t34", "T-34/76"),
        ("gun", "Gun"),
    ],
)
def test_partial_names_match_in_any_case_and_spacing(query, name):
    assert NAMES[INDEX.find_index(query)] == name


@pytest.mark.parametrize(
    ("query", "message"),
    [("tiger", "any of Tiger I, Tiger II"), ("Shreman", "M4 Sherman"), ("Panzer II", "Unknown"), ("", "Unknown")],
)
def test_ambiguous_or_unknown_name_is_rejected(query, message):
    with pytest.raises(UserError, match=message):
        INDEX.find_index(query)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("2x Tiger I + sherman", ["Tiger I", "Tiger I", "M4 Sherman"]),
        ("2 × gun+t34 x1", ["Gun", "Gun", "T-34/76"]),
        ("2x Gun + Crew + Gun", ["Gun + Crew", "Gun + Crew", "Gun"]),
        ("2x4 Truck + =1+1", ["2x4 Truck", "=1+1"]),
    ],
)
def test_force_is_parsed(text, names):
    assert [NAMES[index] for index in INDEX.parse_force(text)] == names


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not a force"), ("Gun +", "not a force"), ("0x Gun", "not a force"), ("999999999x Gun", "limit of 500")],
)
def test_invalid_force_is_rejected(text, message):
    with pytest.raises(UserError, match=message):
        INDEX.parse_force(text)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*NAMES, "+", " ", "x", "2", "٣"]) | st.text(max_size=3)).map("".join))
def test_any_text_gives_a_force_or_a_user_error(text):
    try:
        force = INDEX.parse_force(text)
    except UserError:
        return
    assert INDEX.parse_force(" + ".join(f"1x {NAMES[index]}" for index in force)) == force
