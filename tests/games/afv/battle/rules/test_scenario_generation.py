"""The random scenario generator against figures from the published tables."""

from collections import Counter

import numpy as np
import pytest

import simcc
from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.rng import seed_stream
from simcc.games.afv.battle.inputs.formations import list_formations
from simcc.games.afv.battle.inputs.pairings import compute_published_weights
from simcc.games.afv.battle.inputs.unit_table import BASE_NAMES
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.battle.rules.scenario_generation import generate_plan
from simcc.games.afv.battle.state.input_records import PLAN, YEARS, Fortification, Posture
from simcc.games.afv.cards import DECK_NATIONS
from simcc.study.sweep import parse_grid
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import Position

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("wrapping_arithmetic")]


@compile_kernel
def run_generator(states, templates, a_defends, plans):
    battle = states[0]
    for trial in range(len(plans)):
        seed_stream(battle.game.scenario_rng, 1, trial, 0, 0)
        generate_plan(battle, templates[0], 0, a_defends, 0)
        plans[trial] = battle.generated_plan


def generate_plans(count, **settings):
    """The catalog, and `count` plans in which side a is the Axis."""
    settings = {"scenario": "random", **settings}
    inputs, position = BATTLE.prepare(parse_grid(BATTLE, settings, None)), Position(settings, 0)
    plans = np.zeros(count, PLAN)
    run_generator(position.states, inputs.tables["plans"], int(inputs.rows[0].a_role), plans)
    return position.battle.catalog, plans


def get_formation(role):
    return list_formations(DECK_NATIONS[role.conditions.nation])[role.formation]


def count_pairings(plans):
    return Counter(
        (*(DECK_NATIONS[role.conditions.nation] for role in plan.roles), YEARS[plan.special.year]) for plan in plans
    )


def test_nations_and_years_have_their_published_frequencies():
    assert compute_published_weights().sum() == 36**3
    counts = count_pairings(generate_plans(6_000)[1])
    # German on 2-9, 1942 on 7, and Russian on 2-8.
    assert counts["German", "Russian", 1942] / 6_000 == pytest.approx(30 * 6 * 26 / 36**3, abs=0.013)
    assert min(year for _, ally, year in counts if ally == "American") == 1943
    assert {ally for axis, ally, year in counts if (axis, year) == ("Italian", 1944)} == {"Russian"}


def test_every_plan_follows_the_procedure():
    catalog, plans = generate_plans(3_000, size="any")
    seen = set()
    for plan in plans:
        formations, postures = [*map(get_formation, plan.roles)], plan.roles["conditions"]["posture"].tolist()
        seen |= {(formation.nation, formation.name) for formation in formations}
        assert all(YEARS[plan.special.year] in formation.years for formation in formations)
        assert plan.special.sudden_death == sum(formation.orders for formation in formations)
        assert plan.first == plan.initiative == (formations[1].initiative > formations[0].initiative)
        assert formations[0].name != "Finnish" or formations[1].nation == "Russian"
        spent = []
        for role, formation in zip(plan.roles, formations, strict=True):
            items = catalog.nations[role.conditions.nation].support[role.support[: role.support_count]]
            spent.append(formation.vp + items["vp"].sum())
            assert not items["radio_firepower"].any()
            assert sum("Leader" in BASE_NAMES[unit] for unit in role.troops if unit >= 0) == formation.leader_count
            assert role.conditions.posture == Posture.DEFEND or not role.fortification_count
            assert role.conditions.posture == Posture.ATTACK or not role.conditions.artillery_firepower
        if spent[0] == spent[1]:
            assert postures == [Posture.RECON] * 2
            continue
        defender = plan.roles[int(spent[1] < spent[0])]
        assert (defender.conditions.posture, plan.roles[plan.first_setup].deck) == (Posture.DEFEND, defender.deck)
        assert defender.conditions.vp >= plan.roles[int(spent[1] > spent[0])].conditions.vp  # RS.9
    assert len(seen) == 54
    assert set(plans["roles"]["fortifications"][..., 0].flat) >= {Fortification.WIRE, Fortification.BUNKERS}
    assert set(plans["special"]["infantry_mines"]) == {6, 7, 8}
    assert np.mean(plans["edge"] >= 2) == pytest.approx(1 / 3, abs=0.03)


def test_leaders_are_rolled_with_the_modifiers_of_quality_and_year():
    _, plans = generate_plans(4_000, a_nation="German", b_nation="Russian", year=1941)
    leaders = {}
    for role in plans["roles"].flat:
        key = get_formation(role).nation, get_formation(role).quality
        leaders.setdefault(key, []).append(BASE_NAMES[role.troops[0]][-3:])
    assert len(leaders["German", "elite"]) / 4_000 == pytest.approx(15 / 36, abs=0.03)
    assert np.mean(np.array(leaders["German", "line"]) == "9-2") == pytest.approx(1 / 6, abs=0.03)
    assert set(leaders["Russian", "green"]) == {"6-1", "7-1", "8-1", "8-2"}


def test_the_cheaper_side_must_buy_support_and_may_become_the_attacker():
    _, plans = generate_plans(1_000, a_nation="German", b_nation="Russian", year=1943, b_weight_support_share=2)
    postures = Counter()
    for plan in plans:
        costs = [get_formation(role).vp for role in plan.roles]
        if costs[0] == costs[1]:
            assert not plan.roles["support_count"].any()
        else:
            cheaper = plan.roles[int(costs[1] < costs[0])]
            assert cheaper.support_count >= 1
            postures[cheaper.conditions.posture] += 1
    assert set(postures) == set(Posture)
    assert plans["roles"]["conditions"]["artillery_firepower"].any()


@pytest.mark.parametrize(("role", "expected"), [("first", Posture.ATTACK), ("second", Posture.DEFEND)])
def test_a_fixed_role_holds_for_generated_forces(role, expected):
    _, plans = generate_plans(200, a_nation="Italian", a_role=role, postures="attack")
    assert set(plans["roles"]["conditions"]["posture"][:, 0]) == {expected}


def test_purchases_decide_the_nations_and_the_first_year():
    assert set(count_pairings(generate_plans(300, a="Tiger II", b="T-34/76")[1])) == {
        ("German", "Russian", 1944),
        ("German", "Russian", 1945),
    }
    a, b = Position({"scenario": "random", "a": "Matilda", "b": "M13/40"}, 0, trial=1).game.sides
    assert [DECK_NATIONS[side.nation] for side in (a, b)] == ["British", "Italian"]


def test_every_pair_of_nations_plays_in_every_year():
    sweep = {"a_nation": "German,Italian", "b_nation": "American,British,French,Russian", "year": "1939:1945"}
    table = simcc.odds("afv.battle", scenario="random", size="any", **sweep, trials=48, jobs=1)
    assert (len(table), table.turn_limit_reached.max()) == (56, 0)
    assert any("never give" in note for note in table.attrs["notes"])
    with pytest.raises(simcc.UserError, match="allies"):
        simcc.odds("afv.battle", scenario="random", a_nation="French", b_nation="Russian")


def test_generated_battles_are_legal():
    validators = [*validate_battles(48, scenario="random", size="any")]
    assert any(validator.open_chits and not validator.secret_chits for validator in validators)
