import pytest

from simcc.engine.errors import UserError
from simcc.games.aam.campaign.file_schemas import OPERATION_DIRECTORY
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.units import load_roster
from tests.support.aam.force_fixtures import make_cells, make_unit


def test_barbarossa_offers_exactly_the_allowed_units():
    roster = load_roster()
    extra = {
        "Guards T-34/76": "USSR",
        "6 Pounder Anti-Tank Gun": "UK",
        "3-Inch Mortar": "UK",
        "Finnish Sniper": "Finland",
    }
    units = [
        *roster,
        *(roster.find("KV-1").model_copy(update={"name": n, "nation": nation}) for n, nation in extra.items()),
    ]
    builder = OPERATION.make_input_builder(make_cells(OPERATION, units))
    operation = builder.build_inputs().rows[0].operations[0]
    german, soviet = (
        set(builder.offer_table.labels[first:][:count])
        for first, count in zip(operation.first_offer, operation.offer_count, strict=True)
    )
    assert {"Romanian Infantry", "Tenacious Officer", "German infantry platoon"} < german
    assert {"7TP", "40mm Bofors L60", "2-Pounder Anti-Tank Gun", "6 Pounder Anti-Tank Gun", "KV-1"} < soviet
    assert not german & soviet
    other_fronts = {unit.name for unit in roster if unit.nation in ("Italy", "UK", "USA")} - soviet
    assert len(other_fronts) == 25
    left_out = {unit.name for unit in units} - german - soviet - other_fronts
    assert left_out == {"Tiger I", "T-34/76", "Guards T-34/76", "3-Inch Mortar", "Finnish Sniper"}


def prepare_operation(directory, year, units):
    text = (OPERATION_DIRECTORY / "counterattack.toml").read_text().replace(', "Romania", "Hungary"', "")
    (file := directory / "winter.toml").write_text(text.replace("year = 1941", f"year = {year}"))
    return OPERATION.prepare(make_cells(OPERATION, units, operation=str(file), defender_options=0))


@pytest.mark.parametrize(
    ("year", "expected"),
    [(1940, []), (1942, ["The list of units available to USSR ends in 1940"]), (1944, ["The roster ends in 1942"])],
)
def test_roster_that_ends_before_the_operation_gives_a_note(tmp_path, year, expected):
    units = [make_unit(f"Rifles {each}", nation="Germany", year=each) for each in (1940, 1942)]
    notes = prepare_operation(tmp_path, year, [*units, make_unit("Militia", nation="USSR", year=1940)]).notes
    assert [note.partition(",")[0] for note in notes if " ends in " in note] == expected


@pytest.mark.parametrize(
    ("stats", "cause"),
    [({"year": 1943}, "later than year = 1941"), ({"abilities": ["Commander Abilities 1"]}, "is a commander")],
)
def test_empty_catalog_names_its_cause(tmp_path, stats, cause):
    with pytest.raises(UserError, match=cause):
        prepare_operation(
            tmp_path, 1941, [make_unit("Rifles", nation="Germany"), make_unit("Militia", nation="USSR", **stats)]
        )


def list_soviet_offers(directory, units, header, faction_line="", **settings):
    text = (OPERATION_DIRECTORY / "counterattack.toml").read_text().replace(', "Romania", "Hungary"', "")
    (file := directory / "winter.toml").write_text(f"{header}\n{text}".replace("rank = 1", f"rank = 1\n{faction_line}"))
    units = [*units, make_unit("Rifles", nation="Germany", year=1941)]
    builder = OPERATION.make_input_builder(
        make_cells(OPERATION, units, operation=str(file), defender_options=0, **settings)
    )
    inputs = builder.build_inputs()
    return {unit.name for unit in builder.offer_table.list_offered_units(inputs.rows[0].operations[0], 0)}, inputs.notes


def test_earliest_year_leaves_out_older_units_unless_they_are_listed(tmp_path):
    units = [make_unit(f"Model {year}", nation="USSR", year=year) for year in range(1938, 1943)]
    names, _ = list_soviet_offers(tmp_path, units, "earliest_year = 1940", 'also = ["Model 1938"]')
    assert names == {"Model 1938", "Model 1940", "Model 1941"}
    with pytest.raises(UserError, match="older than earliest_year = 1941"):
        list_soviet_offers(tmp_path, units[:2], "earliest_year = 1941")
    with pytest.raises(UserError, match="1942 is after year = 1941"):
        list_soviet_offers(tmp_path, units, "earliest_year = 1942")


def test_modelled_only_leaves_out_units_with_unmodelled_abilities(tmp_path):
    units = [make_unit("Plain", nation="USSR"), make_unit("Seer", abilities=["Clairvoyance"], nation="USSR")]
    platoon = 'platoons = [{ name = "Pair", units = "Plain + Seer", cost = 5 }]'
    names, notes = list_soviet_offers(tmp_path, units, "modelled_only = true", platoon)
    assert names == {"Plain"}
    assert any("leaves out 1 of its 2 units" in note for note in notes)
    assert not any("Clairvoyance" in note for note in notes)
    assert list_soviet_offers(tmp_path, units, "modelled_only = true", modelled_only=False)[0] == {"Plain", "Seer"}
