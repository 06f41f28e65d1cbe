import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.games.aam.house_rules import HOUSE_RULES
from tests.support.aam.force_fixtures import GERMAN, SOVIET

EFFECTS = ["no_effect", "disrupted", "damaged", "destroyed"]
# By rule: a replacement, and the raw parameters of the same attack by the Tiger I on the T-34 at 3 hexes in a town.
RULES = {
    "aam.attack_dice": (lambda dice, distance: dice - distance, {"dice": 12}),
    "aam.hit_number": (lambda hit_on, target: hit_on + (target == "vehicle"), {"hit_on": 5}),
    "aam.defense": (lambda default, facing: default + (facing == "front"), {"defense": 6}),
    "aam.successes_needed": (lambda default, defense, hits: defense + 4 if hits == 2 else default, {"resolve": 4}),
    "aam.cover_roll": (lambda default, terrain: 7 if terrain == "town" else default, {"terrain": "clear"}),
}
ATTACK = {"attacker": "Tiger I", "target": "T-34", "distance": 3, "terrain": "town"}


def make_rule(name):
    return simcc.house_rule(name)(RULES[name][0])


def play_battles(**settings):
    return simcc.odds("aam.battle", a=GERMAN, b=SOVIET, trials=48, **settings)[["a_wins", "shots", "a_left", "b_left"]]


def test_restating_every_rule_changes_nothing():
    first, *others = (simcc.house_rule(each.name)(lambda default: default) for each in HOUSE_RULES.functions)
    assert play_battles(house_rules=sum(others, first)).equals(play_battles())


@pytest.mark.parametrize("name", RULES)
def test_a_rule_holds_in_exact_odds_and_battles(name):
    table = simcc.odds("aam.attack", house_rules=make_rule(name), **ATTACK)
    assert table[EFFECTS].equals(simcc.odds("aam.attack", **ATTACK | RULES[name][1])[EFFECTS])
    assert not table[EFFECTS].equals(simcc.odds("aam.attack", **ATTACK)[EFFECTS])
    assert f"for {name}" in " ".join(table.attrs["notes"])
    assert not play_battles(house_rules=make_rule(name)).equals(play_battles())


def test_rules_apply_to_raw_dice_and_defense():
    rules = make_rule("aam.attack_dice") + make_rule("aam.defense")
    table = simcc.odds("aam.attack", dice=[0, 60], defense=19, distance=3, house_rules=rules)
    assert table[EFFECTS].equals(simcc.odds("aam.attack", dice=[0, 57], defense=20)[EFFECTS])


def test_a_rule_holds_in_replays_and_operations():
    rule = simcc.house_rule("aam.hit_number")(lambda: 2)
    lines = simcc.replay("aam.battle", a=GERMAN, b=SOVIET, house_rules=rule).lines
    assert {line.partition(" dice on ")[2][:2] for line in lines} == {"", "2+"}
    changed, plain = (simcc.odds("aam.operation", trials=16, house_rules=each) for each in (rule, "none"))
    assert not changed.select_dtypes("number").equals(plain.select_dtypes("number"))
    assert "for aam.hit_number" in " ".join(changed.attrs["notes"])


def test_players_close_in_if_a_rule_allows_only_short_range():
    rule = simcc.house_rule("aam.attack_dice")(lambda dice, distance: dice * (distance <= 1))
    settings = {
        "a": "Tiger I",
        "b": "3x PaK 38",
        "map": "desert",
        "objective_turn": 50,
        "a_weight_objective_attraction": 0,
    }
    table = simcc.odds("aam.battle", house_rules=rule, trials=32, a_weight_caution=0, **settings)
    assert table["b_left"].item() < 20


def test_a_battle_starts_with_the_stated_states():
    lines = simcc.replay("aam.battle", a="KV-1 (damaged) (disrupted) + KV-1", b="Mauser (disrupted)").lines
    states = sorted(line.partition("sets up in ")[2].partition(",")[2] for line in lines[1:4])
    assert states == ["", " damaged, disrupted", " disrupted"]
    table = simcc.odds("aam.battle", a="2x T-34,2x T-34 (damaged)", b="2x T-34", trials=200)
    assert table["a_wins_high"][1] < table["a_wins_low"][0]


@pytest.mark.parametrize(
    ("force", "message"), [("Mauser (damaged)", "Only a Vehicle"), ("SS Haup (disrupted)", "Fanatic")]
)
def test_an_impossible_starting_state_is_rejected(force, message):
    with pytest.raises(UserError, match=message):
        simcc.odds("aam.battle", a=force, b="Mosin", trials=1)
