from itertools import combinations
from statistics import mean

import pytest

import simcc


def test_strengths_are_drawn_without_replacement():
    for row in simcc.odds("krieg.strength", pool="0 3x1 2 2 5", drawn="1:7", at_least="0,3,12,13,99").itertuples():
        totals = [sum(corps) for corps in combinations([0, 1, 1, 1, 2, 2, 5], row.drawn)]
        assert [row.reaches, row.strength] == pytest.approx([mean(t >= row.at_least for t in totals), mean(totals)])


def test_sampled_result_is_independent_of_pool_order():
    frame = simcc.odds("krieg.strength", pool="5 1 2 1,1 1 2 5", drawn=2, at_least=4, trials=500)
    assert frame.strength[0] == frame.strength[1]


def test_pool_file_is_filtered_by_faction(tmp_path):
    sheet = tmp_path / "pool.csv"
    sheet.write_text("Unit,Faction,Strength,Count\nA,Communist,1,3\nB,communist.,5,\nC,Nationalist,3,1\n")
    assert list(simcc.odds("krieg.strength", pool=sheet, faction="communist,nationalist").strength) == [2, 3]
    for parameters, message in [
        ({}, "several factions"),
        ({"faction": "comunist"}, "Did you mean"),
        ({"faction": "Nationalist", "drawn": 2}, "more than the 1 corps"),
    ]:
        with pytest.raises(simcc.UserError, match=message):
            simcc.odds("krieg.strength", parameters, pool=sheet)
