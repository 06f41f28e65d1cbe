import numpy as np
import pytest

from simcc.engine.battle.armies import ARMIES, encode_army
from simcc.engine.battle.model import NO_UNIT
from simcc.games.afv.battle.state.input_records import YEARS
from simcc.games.afv.cards import DECK_NATIONS
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.request import build_variants, find_battle_model


@pytest.mark.parametrize(("year", "expected"), [(1941, 1941), (1960, None), (None, None)])
def test_year_reaches_a_battle_that_can_play_it(year, expected):
    [(_, runner)] = build_variants(find_battle_model("afv"), None, {"troops": "own"}, Sampler(), year)
    assert runner.settings["year"] == expected


def test_each_row_is_generated_for_its_armies_nations_and_year():
    model = find_battle_model("afv")
    [(_, runner)] = build_variants(model, None, {"troops": "own"}, Sampler())
    armies = [(("Italian", 1940), ("British", 1940)), (("Russian", 1944), ("German", 1944))]
    codes, empty = np.array([[encode_army(*army) for army in pair] for pair in armies]), np.full((2, 1), NO_UNIT)
    inputs = model.matchups(runner.roster, empty, empty, np.zeros(2, int), {**runner.settings, ARMIES: codes})
    generators = inputs.tables["plans"][inputs.rows["first_plan"]]["generator"]
    weights = generators["pairing_weights"].reshape(2, len(DECK_NATIONS), len(DECK_NATIONS), len(YEARS))
    drawn = [(DECK_NATIONS[axis], DECK_NATIONS[ally], YEARS[year]) for _, axis, ally, year in np.argwhere(weights)]
    assert drawn == [("Italian", "British", 1940), ("German", "Russian", 1944)]
    assert generators["axis_side"].tolist() == [0, 1]
    assert model.has_national_troops(runner.settings)
    assert not model.has_national_troops({**runner.settings, "troops": "same"})
