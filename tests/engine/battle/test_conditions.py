from simcc.games import find_model
from simcc.study.sweep import parse_grid


def list_notes(model_name, **settings):
    model = find_model(model_name)
    return model.prepare(parse_grid(model, {"a": "Tiger I", "b": "Tiger I", **settings})).notes


def test_each_scenario_is_named_with_its_own_maps():
    notes = list_notes("afv.battle", scenario="meeting,crossroads", b_tactics="aggressive")
    assert "Scenario crossroads on village, with balanced and aggressive tactics." in notes
    assert any(note.startswith("Scenario meeting (no other troops) on bocage, farmland, ") for note in notes)


def test_the_hint_names_only_the_pricing_settings_that_differ():
    assert "other conditions (scenario=random troops=same): `simcc battle" in list_notes("afv.battle")[-1]
    assert "other conditions (troops=same)" in list_notes("afv.battle", scenario="random")[-1]
    assert "other conditions" not in list_notes("afv.battle", scenario="random", troops="same")[-1]


def test_miniatures_battles_name_their_maps_and_tactics():
    notes = list_notes("aam.battle", map="ridge,steppe")
    assert notes[0].startswith("Battles for the objective on ridge, steppe, with ")
    assert "`simcc battle A B --game aam`" in notes[-1]
