import pytest

import simcc
from simcc.games.afv.battle.inputs.unit_table import UnitTable
from simcc.games.afv.battle.state.pieces import WeaponState
from simcc.games.afv.units import load_roster
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import Position, list_pieces
from tests.support.spreadsheets import load_csv

DAMAGED_FORCE = (
    "Tiger I (broken) + Panther (Immobilised) (damaged) + PaK 40 (damaged) + German Rifle Squad (suppressed)"
)


def test_units_start_in_their_states():
    position = Position({"a": DAMAGED_FORCE, "b": "M4 Sherman"}, 0)
    pieces = {position.names[piece.unit_id]: piece for piece in list_pieces(position.game.sides[0])}
    assert {
        name: (piece.broken, piece.suppressed, piece.immobilized, piece.main.state == WeaponState.BROKEN)
        for name, piece in pieces.items()
    } == {
        "Tiger I (broken)": (1, 0, 0, 0),
        "Panther (damaged) (immobilized)": (0, 0, 1, 1),
        "German Weapon Team": (0, 0, 0, 1),
        "German Rifle Squad (suppressed)": (0, 1, 0, 0),
    }
    assert position.game.sides[0].needs_recovery


@pytest.mark.parametrize("scenario", ["attack", "random"])
def test_battles_with_damaged_units_are_legal(scenario):
    assert len([*validate_battles(8, a=DAMAGED_FORCE, b="2x Firefly (broken)", scenario=scenario)]) == 8


def test_a_cell_does_not_depend_on_the_states_that_other_cells_name():
    force = "Tiger I (broken) + Puma (damaged)"
    alone = simcc.odds("afv.battle", a=force, b="Firefly", trials=8)
    swept = simcc.odds("afv.battle", a=["Puma (damaged)", force], b="Firefly", trials=8)
    assert swept.loc[1, alone.columns].tolist() == alone.loc[0].tolist()


def test_brackets_that_end_a_name_are_not_a_state(tmp_path):
    table = UnitTable(load_csv(tmp_path, "name,morale\nTank (broken),5\nTank (76),9\n"))
    unit_ids = table.parse_force("Tank (broken) + tank (76) x2 (broken)")
    assert [piece.broken for piece in table.build_pieces(unit_ids, table.roster)] == [0, 1, 1]


@pytest.mark.parametrize(
    ("force", "message"),
    [("PaK 40 (immobilized)", "choose from broken, suppressed, damaged"), ("Panzerfaust (broken)", "remove the state")],
)
def test_a_state_that_a_unit_cannot_have_is_rejected(force, message):
    table = UnitTable(load_roster())
    with pytest.raises(simcc.UserError, match=message):
        table.build_pieces(table.parse_force(force), table.roster)
