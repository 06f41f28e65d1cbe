import pandas as pd

from simcc.show.tables import format_columns, format_percent, format_table


def test_small_probabilities_are_not_rounded_to_zero():
    assert [*map(format_percent, (0, 0.00043, 0.5, 0.99996, 1))] == ["0%", "0.043%", "50.0%", "99.9960%", "100%"]


def format_estimates(values, lows, highs, kind):
    frame = pd.DataFrame({"x": values, "x_low": lows, "x_high": highs})
    frame.attrs["outcomes"] = {"x": kind}
    return format_columns(frame)["x"]


def test_an_estimate_has_no_more_decimals_than_its_interval_supports():
    texts = format_estimates([0.999999999964, 3e-11, 3e-6], [0.971, 0, 2e-6], [1, 0.02, 9e-6], "flag")
    assert texts == ["100% (97.1 to 100)", "0% (0 to 2.0)", "0.0003% (0.0002 to 0.0009)"]


def test_an_unbounded_interval_ends_in_the_infinity_sign():
    assert format_estimates([3.0], [1.5], [float("inf")], "number") == ["3.00 (1.50 to ∞)"]


def test_newlines_and_tabs_in_a_cell_do_not_break_the_layout():
    lines = format_table(pd.DataFrame({"name": ["a\nb\tc"], "cost": [1]})).splitlines()
    assert lines == ["name   cost", "─────  ────", "a b c     1"]


def test_a_wide_table_is_split_to_fit_the_terminal_and_repeats_its_key(monkeypatch):
    frame = pd.DataFrame({"name": ["Tiger", "Sherman"], **{f"column_{n}": [1000 + n, 2000 + n] for n in range(12)}})
    monkeypatch.setenv("COLUMNS", "50")
    lines = format_table(frame).splitlines()
    assert max(map(len, lines)) <= 50
    assert [cell for line in lines if line.startswith("Sherman") for cell in line.split()[1:]] == [
        str(2000 + n) for n in range(12)
    ]


def test_only_a_sampled_table_explains_its_brackets():
    frame = pd.DataFrame({"x": [1.0], "x_low": [0.5], "x_high": [1.5]})
    assert format_table(frame).endswith("Brackets are 95% intervals.")
    assert "Brackets" not in format_table(frame[["x"]])
