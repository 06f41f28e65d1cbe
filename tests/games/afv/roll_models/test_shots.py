from fractions import Fraction
from itertools import permutations

import pytest

import simcc
from tests.support.afv import oracle

RESULTS = ["no_effect", "immobilized", "broken", "wrecked", "gun_broken"]
SHOT = {"firepower": 12, "morale": 10, "distance": 8}


def to_tolerance(value):
    return pytest.approx(value, rel=1e-11, abs=1e-15)


def get_results(frame):
    return frame.iloc[0][RESULTS].to_dict()


@pytest.mark.parametrize(
    ("model", "parameters", "outcome", "exact"),
    [
        ("afv.targeting", {"distance": 9, "hindrance": 3}, "hit", 13 / 36),
        ("afv.defense", {"firepower": 10, "morale": 8}, "broken", 853 / 1296),
        ("afv.defense", {"firepower": 12, "morale": 13, "facing": "rear"}, "wrecked", 53 / 432),
        ("afv.defense", {"firepower": 12, "morale": 10, "hull_down": True, "state": "broken"}, "wrecked", 145 / 432),
        ("afv.shot", SHOT, "gun_broken", 335 / 5832),
        ("afv.kill", SHOT | {"shots": 3}, "wrecked", 6046303565 / 19591041024),
        ("afv.bog", {"bog": 4, "checks": 2}, "bogged", 11 / 36),
        ("afv.spotting", {"distance": 7, "hindrance": 2}, "spotted", 155 / 648),
    ],
)
def test_probabilities_match_exact_fractions(model, parameters, outcome, exact):
    assert simcc.odds(model, parameters)[outcome].item() == to_tolerance(exact)


def test_shots_match_oracle_at_parameter_limits():
    frame = simcc.odds(
        "afv.shot",
        firepower=[0, 1, 6, 11, 16, 99],
        morale=[1, 2, 7, 13, 99],
        distance=[0, 8, 35, 36, 999],
        facing="front,side,rear",
        hull_down="no,yes",
        state="fresh,broken",
        target_type="afv,civilian",
    )
    for row in frame.itertuples():
        morale = (row.morale // 2 if row.facing == "rear" else row.morale) + 3 * row.hull_down
        hit = oracle.compute_hit_probability(row.distance)
        defense = oracle.compute_defense_probabilities(
            row.firepower, morale, row.state == "broken", row.target_type == "civilian"
        )
        expected = [1 - hit, *(hit * defense[name] for name in RESULTS)]
        assert [row.miss, *(getattr(row, name) for name in RESULTS)] == to_tolerance(expected)


@pytest.mark.parametrize(
    ("parameters", "strength", "morale"),
    [
        ({"height": "above"}, 13, 11),
        ({"height": "below", "attacker_suppressed": True}, 10, 11),
        ({"attacker_veteran": True, "target_suppressed": True}, 13, 10),
        ({"facing": "rear", "target_veteran": True, "hull_down": True, "hull_down_cover": 5}, 12, 5 + 1 + 5),
        ({"second_floor": True}, 12, 5),
        ({"weapon": "mine", "hull_down": True, "height": "above", "facing": "rear"}, 12, 11),
        ({"weapon": "hidden_mine"}, 12, 5),
        ({"weapon": "mine", "firepower": None}, 8, 11),
        ({"weapon": "mine", "firepower": None, "mine_firepower": 6}, 6, 11),
        ({"weapon": "bomb"}, 12, 5),
        ({"weapon": "strafing", "attacker_veteran": True}, 12, 11),
        ({"weapon": "artillery", "hull_down": True}, 12, 14),
        ({"weapon": "mortar", "target_type": "unarmoured"}, 12, 11),
        ({"state": "broken", "broken_morale": 9, "broken_morale_offset": -4, "facing": "rear"}, 12, 4),
        ({"state": "broken", "broken_morale_offset": -4}, 12, 7),
        ({"broken_morale": 3, "target_moving": True}, 12, 11),
    ],
)
def test_modifiers_change_strength_and_morale(parameters, strength, morale):
    frame = simcc.odds("afv.defense", {"firepower": 12, "morale": 11} | parameters)
    assert get_results(frame) == to_tolerance(
        oracle.compute_defense_probabilities(strength, morale, parameters.get("state") == "broken")
    )


@pytest.mark.parametrize("weapon", ["mortar", "small_arms"])
def test_mortars_and_small_arms_never_harm_afv(weapon):
    frame = simcc.odds("afv.shot", firepower=99, morale=1, distance=3, weapon=weapon)
    assert frame.no_effect.item() == to_tolerance(1)
    assert "cannot attack an AFV" in frame.attrs["notes"][0]


def test_hindrance_reduces_small_arms_firepower_until_shot_is_impossible():
    frame = simcc.odds(
        "afv.shot", firepower=4, morale=5, distance=6, hindrance=[3, 4], weapon="small_arms", target_type="civilian"
    )
    assert get_results(frame) == to_tolerance(oracle.compute_defense_probabilities(1, 5, civilian=True))
    assert frame.miss.tolist() == to_tolerance([0, 1])


def test_range_depends_on_attacker_condition():
    frame = simcc.odds(
        "afv.shot", SHOT | {"range": 7}, attacker_veteran=[False, True], attacker_suppressed=[False, True]
    )
    assert frame.miss.tolist() == to_tolerance([1, 1, 1 - oracle.compute_hit_probability(8), 1])


def test_artillery_drift_probability_depends_on_accuracy():
    on_target = oracle.compute_hit_probability(8) / 2 + (1 - oracle.compute_hit_probability(8)) / 6
    assert simcc.odds("afv.shot", SHOT, weapon="artillery").miss.item() == to_tolerance(1 - on_target)
    wrecked = simcc.odds("afv.kill", SHOT, weapon="artillery").wrecked.item()
    assert wrecked == to_tolerance(on_target * oracle.compute_defense_probabilities(12, 10)["wrecked"])


def test_base_game_tie_breaks_moving_vehicle():
    baseline = oracle.compute_defense_probabilities(12, 10)
    frame = simcc.odds("afv.defense", firepower=12, morale=10, tie="base_game", target_moving=True)
    assert get_results(frame) == to_tolerance(
        baseline | {"immobilized": 0, "broken": baseline["broken"] + baseline["immobilized"]}
    )


def test_kills_match_oracle():
    frame = simcc.odds(
        "afv.kill",
        firepower=12,
        morale=[8, 13],
        distance=5,
        shots=[0, 1, 4],
        rally_chance=[0, 0.5],
        hull_down=[False, True],
        broken_morale_offset=[0, -2],
        tie="immobilize,base_game",
    )
    for row in frame.itertuples():
        settings = (
            Fraction(row.rally_chance),
            3 * row.hull_down,
            row.morale + row.broken_morale_offset,
            row.tie == "base_game",
        )
        assert row.wrecked == to_tolerance(oracle.compute_kill_probability(12, row.morale, 5, row.shots, *settings))


def test_named_units_supply_stats_and_estimate_note():
    named = simcc.odds(
        "afv.shot", {"Tiger I.morale": "12:13"}, attacker="sherman", target="TIGER  i", distance=[0, 16, 17]
    )
    raw = simcc.odds("afv.shot", firepower=10, morale="12:13", distance=[17, 16, 17], range=16)
    assert named[["miss", *RESULTS]].equals(raw[["miss", *RESULTS]])
    assert set(named.target) == {"Tiger I"}
    assert "estimates" in named.attrs["notes"][0]
    assert raw.attrs["notes"] == []


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"attacker": "Tiger I", "target": "PaK 40"}, "only vehicles"),
        ({"morale": 10}, "Give firepower"),
        ({"firepower": 10, "target": "Panther", "Tiger I.morale": 12}, "would change nothing"),
    ],
)
def test_impossible_shots_are_rejected(parameters, message):
    with pytest.raises(simcc.UserError, match=message):
        simcc.odds("afv.shot", parameters, distance=4)


@pytest.mark.parametrize(
    ("model", "sweep"),
    [
        ("afv.targeting", {"distance": "0:36"}),
        ("afv.spotting", {"distance": "0:17"}),
        ("afv.bog", {"bog": "1:12", "checks": "0,1,5"}),
        ("afv.defense", {"firepower": "0,12,99", "morale": "1,10,99", "state": "fresh,broken"}),
        ("afv.shot", SHOT | {"weapon": "gun,artillery,mine", "facing": "front,rear"}),
        ("afv.kill", SHOT | {"shots": "1,5", "rally_chance": "0,0.4", "hull_down": "no,yes"}),
    ],
)
def test_sampled_odds_agree_with_exact(model, sweep, assert_agrees):
    exact = simcc.odds(model, sweep)
    assert_agrees(simcc.odds(model, sweep, trials=3_000_000), exact, list(exact.attrs["outcomes"]))


def test_targeting_card_is_removed_from_attacker_deck(assert_agrees):
    broken = 0
    for aim, attack in permutations(2 * oracle.FACES, 2):
        if aim[0] * aim[1] > 30:
            broken += sum(
                probability for total, probability in oracle.TOTALS.items() if 19 + total < 10 + sum(attack)
            ) / (72 * 71)
    frame = simcc.odds("afv.shot", firepower=10, morale=19, distance=30, deck="russian", trials=4_000_000)
    assert_agrees(frame, frame.assign(broken=float(broken)), ["broken"])
    assert (
        frame.broken_high.item()
        < oracle.compute_hit_probability(30) * oracle.compute_defense_probabilities(10, 19)["broken"]
    )
