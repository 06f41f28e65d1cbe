from simcc.engine.roster import ESTIMATE_NOTICE
from simcc.games.afv.units import load_roster


def test_estimates_match_their_reference_values_and_are_marked():
    roster = load_roster()
    sherman, tiger = roster.find("sherman"), roster.find("tiger")
    assert (sherman.morale, sherman.firepower, sherman.range, sherman.cost) == (10, 10, 16, 5)
    assert (tiger.name, tiger.morale, tiger.cost, tiger.alliance) == ("Tiger I", 13, 6, "axis")
    assert (roster.find("Panzerfaust").firepower, roster.find("Molotov").firepower) == (12, 6)
    assert all(3 <= stat <= 16 for unit in roster for stat in (unit.morale, unit.firepower) if stat)
    assert all(unit.estimated for unit in roster)
    assert len({unit.nation for unit in roster} - {None}) == 6
    assert roster.list_notes([tiger]) == (ESTIMATE_NOTICE,)
