import pytest

from simcc.engine.errors import UserError
from simcc.engine.io.text import decode_text


def format_roster(names):
    return "name,morale,firepower,range,movement,turret\n" + "".join(f"{name},10,10,16,8,Y\n" for name in names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Tiger", "КВ-1", "Ж", "Ace 👨‍🔧 ✅", "九七式中戦車", "Škoda", "é\x1b[31m"])
def test_unicode_is_decoded_without_a_note(name, encoding):
    assert decode_text(format_roster([name]).encode(encoding), "f") == (format_roster([name]), None)


@pytest.mark.parametrize(
    ("names", "encoding", "label"),
    [
        (["Königstiger"], "cp1252", "Windows-1252"),
        (["Sherman’s Jumbo", "Tiger – late"], "cp1252", "Windows-1252"),
        (["Tiger"] * 20_000 + ["Char B1 renforcé"], "cp1252", "Windows-1252"),
        (["Тяжёлый танк Гвардия", "Лёгкий танк"], "cp1251", "Windows-1251"),
        (["Т-34", "КВ-1", "БТ-7"], "cp1251", "Windows-1251"),
        (["Sturmgeschütz", "Véhicule blindé"], "mac-roman", "Mac Roman"),
    ],
)
def test_legacy_encoding_is_decoded_and_named(names, encoding, label):
    text, note = decode_text(format_roster(names).encode(encoding), "f")
    assert text == format_roster(names)
    assert label in note


@pytest.mark.parametrize("data", [b"\x89PNG\0\0", b"\xff\xfea\0b", b"name\0"])
def test_binary_data_is_rejected(data):
    with pytest.raises(UserError, match="not plain text"):
        decode_text(data, "f")
