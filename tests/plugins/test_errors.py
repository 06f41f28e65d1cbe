"""Every error in a plugin is reported with its line."""

import pytest

HEADER = '@simcc.model(mean="total")\ndef mine(size=6, roll=Die("size")):\n'
GLOBALS = "import math\nHITS = {1: 0, 2: 0, 3: 0, 4: 1, 5: 1}\n"


def get_error_output(cli, file, *arguments):
    result = cli("odds", "--plugin", file, *arguments)
    assert result.exit_code == 2, result.output
    return result.stderr


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (HEADER + "    roll +\n", 5, "invalid syntax"),
        ("import nothing_like_it\n", 3, "No module named"),
        ("raise SystemExit\n", 3, "SystemExit"),
        ("@simcc.model\ndef mine(roll=Die()):\n    return roll\n", 3, "Name what the function returns"),
        (HEADER.replace('"size"', '"sise"') + "    return roll\n", 3, "Did you mean size"),
        (HEADER.replace("size=6", "size={}") + "    return roll\n", 3, "size must be a number"),
        (HEADER.replace("size=6", "size: range(1, 4) = 6") + "    return roll\n", 3, "from 1 to 3"),
        (HEADER.replace("size", "units") + "    return roll\n", 3, "units is already used"),
        (HEADER.replace('Die("size")', "3") + "    return roll\n", 3, "rolls no dice"),
        ("import random\n" + HEADER + "    return random.randint(1, 6)\n", 6, "own random numbers"),
        ("lazy from random import choice\n" + HEADER + "    return choice([1, 2])\n", 6, "own random numbers"),
        ("from random import choice\n" + HEADER + "    return choice([1, 2])\n", 6, "own random numbers"),
        ("import numpy as np\n" + HEADER + "    return np.random.randint(6)\n", 6, "own random numbers"),
        ("import numpy as np\nG = np.random.default_rng()\n" + HEADER + "    return G.integers(6)\n", 7, "own random"),
        ("from icepool import d6\n" + HEADER + "    return d6.sample()\n", 6, "own random numbers"),
        ("from scipy.stats import binom\n" + HEADER + "    return binom.rvs(5, 0.5)\n", 6, "own random numbers"),
        ("deck = iter(range(99))\n" + HEADER + "    return next(deck)\n", 6, "the iterator deck"),
        (HEADER.replace('"size"', "explode=True") + "    return roll\n", 3, "explode must list faces"),
        (HEADER.replace('Die("size"', "Faces(2, reroll=True") + "    return 1\n", 3, "reroll must list faces"),
        ("seen = []\n" + HEADER + "    seen.append(roll)\n    return len(seen)\n", 4, "cannot change a table"),
        (HEADER + "    global last\n    last = roll\n    return roll\n", 6, "global variable"),
    ],
)
def test_an_invalid_file_is_reported_at_its_line(cli, write_plugin, text, line, message):
    output = get_error_output(cli, write_plugin(text))
    assert f"mine.py, line {line}: " in output
    assert message in output


def test_a_lazy_import_that_fails_is_named(cli, write_plugin):
    assert "No module named 'absent'" in get_error_output(
        cli, write_plugin("lazy import absent\n" + HEADER + "    return absent.X\n")
    )


@pytest.mark.parametrize("options", [(), ("--trials", "1000")])
@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("    return 12 // (roll - 6)\n", 5, "ZeroDivisionError with size=6, roll=6"),
        ("    table = (1, 2, 3, 4, 5, 6)\n    return table[roll]\n", 6, "IndexError with size=6, roll=6"),
        ("    if roll == 6:\n        return 'x'\n    return roll\n", 6, "but got 'x' with size=6, roll=6"),
        ("    if roll == 6:\n        return math.nan\n    return roll\n", 6, "a finite number"),
        ('    if size > 5:\n        raise ValueError("too big")\n    return roll\n', 6, "too big"),
        ("    if roll != 6:\n        damage = 1\n    return damage\n", 7, "UnboundLocalError with size=6, roll=6"),
        ("    if roll != 6:\n        return 1\n", 5, "but got None with size=6, roll=6"),
        ("    return damage if roll == 6 else 0\n", 5, "NameError with size=6, roll=6"),
        ("    return int(math.sqrt(5 - roll))\n", 5, "ValueError with size=6, roll=6"),
        ("    return math.exp(120 * roll) > 1\n", 5, "OverflowError with size=6, roll=6"),
        ("    return int(math.inf - (math.inf if roll == 6 else 0) > 0 or int(math.nan))\n", 5, "ValueError"),
        ("    return [1, 2, 3, 4, 5][-roll]\n", 5, "IndexError with size=6, roll=6"),
        ("    return HITS[roll]\n", 5, "KeyError with size=6, roll=6"),
    ],
)
def test_an_error_on_some_rolls_is_reported_with_the_arguments(cli, write_plugin, options, body, line, message):
    output = get_error_output(cli, write_plugin(HEADER + body + GLOBALS), "size=2:6", *options)
    assert f"mine.py, line {line}: " in output
    assert message in output


def test_a_misspelt_label_is_reported(cli, write_plugin):
    file = write_plugin(
        '@simcc.model(one_of=("hit", "miss"))\ndef mine(roll=Die()):\n    return "hit" if roll > 1 else "mis"\n'
    )
    assert "line 5: expected one of ('hit', 'miss'), but got 'mis' with roll=1" in get_error_output(
        cli, file, "--trials", 10
    )


@pytest.mark.parametrize("options", [(), ("--trials", "1000")])
@pytest.mark.parametrize(
    ("result", "message"),
    [
        ('"again", left', "never end"),
        (
            '"over" if left == 0 else "again", left / roll',
            "line 5: expected one of ('over', 'again'), then the next left",
        ),
    ],
)
def test_errors_in_carried_rounds_are_reported(cli, write_plugin, options, result, message):
    file = write_plugin(
        f'@simcc.model(one_of="over", carry="left")\ndef mine(left=3, roll=Die()):\n    return {result}\n'
    )
    assert message in get_error_output(cli, file, *options)


@pytest.mark.parametrize("options", [(), ("--trials", "100000")])
def test_a_rare_error_among_millions_of_rolls_is_reported_with_its_dice(cli, write_plugin, options):
    file = write_plugin("""
        @simcc.model(chance="hit")
        def mine(first=Die(200), second=Die(200), third=Die(200)):
            if first + second + third < 580:
                bonus = 5
            return first + bonus > 100
    """)
    assert "line 7: UnboundLocalError with first=" in get_error_output(cli, file, *options)
