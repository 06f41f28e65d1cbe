"""User-defined models, solved and sampled, compared with icepool."""

import math
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Literal

import icepool
import numpy as np
import pytest
from icepool import d, d6

import simcc
from simcc.dice import BestThree, Chance, Die, Highest, Lowest, Successes, Sum

RISK = Path(__file__).parents[2] / "examples" / "risk.py"
COMBAT_RESULTS = [["repulsed", "repulsed", "exchange"], ["exchange", "routed", "routed"]]
SHIFTS = {"open": 0, "woods": -1}
FATE = np.array([-1, 0, 1])


def assert_outcomes(model, expected, **parameters):
    exact, sampled = simcc.odds(model, **parameters).iloc[0], simcc.odds(model, trials=100_000, **parameters).iloc[0]
    for name, value in expected.items():
        assert exact[name] == pytest.approx(float(value), rel=1e-11)
        assert abs(sampled[name] - value) <= sampled[f"{name}_high"] - sampled[f"{name}_low"]  # four standard errors


def count_successes(dice, minimum):
    return dice @ (d6 >= minimum).if_else(1, 0)


def test_the_tutorial_gives_the_published_odds_of_risk():
    [risk] = simcc.load_plugin(RISK)
    assert_outcomes(risk, {"attacker_wins": 2890 / 7776, "split": 2611 / 7776, "defender_wins": 2275 / 7776})
    wins = simcc.odds("risk", attackers="1:3", defenders="1:2").attacker_wins
    assert list(wins) == pytest.approx([15 / 36, 55 / 216, 125 / 216, 295 / 1296, 855 / 1296, 2890 / 7776])


def test_dice_of_any_size_and_pools_sized_by_parameters():
    @simcc.model(chance="hit", mean=("margin", "stat"))
    def mixed(
        dice=2,
        bonus=-30,
        luck=0.25,
        *,
        best=Highest("dice", 20),
        worst=Lowest(lambda dice: dice + 1, 3),
        percent=Die(100),
        lucky=Chance("luck"),
    ):
        return lucky or percent <= 35, best + bonus, worst

    assert_outcomes(
        mixed, {"hit": 1 - 0.75 * 0.65, "margin": d(20).highest(3).mean() - 30, "stat": d(3).lowest(4).mean()}, dice=3
    )


def test_best_three_drops_the_lowest_of_four_dice():
    @simcc.model(mean="score")
    def ability(best=BestThree(4)):
        return sum(best)

    assert_outcomes(ability, {"score": d6.highest(4, 3).mean()})


def test_each_roll_sizes_the_next():
    @simcc.model(chance="slain", mean=("damage", "hits_scored"))
    def volley(
        attacks=30,
        save=5,
        hits=Successes("attacks", 3),
        wounds=Successes("hits", 4),
        failed=Successes(lambda wounds: wounds + 1, lambda save: 8 - save),
        damage=Sum("failed", 3),
    ):
        return damage >= 16, damage, hits

    damage = count_successes(count_successes(count_successes(12, 3), 4) + 1, 3) @ d(3)
    assert_outcomes(
        volley, {"slain": damage.probability(">=", 16), "damage": damage.mean(), "hits_scored": 8}, attacks=12
    )
    assert simcc.odds(volley, attacks=120, trials=1_000).hits_scored.item() == pytest.approx(80, abs=1)


def find_column(odds, terrain, cap=1):
    return min(max(math.floor(odds) - 1 + SHIFTS[terrain], 0), cap)


def test_labels_tables_and_helpers():
    @simcc.model(one_of=("repulsed", "exchange", "routed", "Never Seen"))
    def combat(odds: float, terrain=("open", "woods"), weather: Literal["dry", "mud"] = "dry", roll=Die(3)):
        if weather in {"mud"} and terrain in SHIFTS and SHIFTS.get(weather, 1):
            return "repulsed"
        return COMBAT_RESULTS[find_column(odds, terrain)][roll - 1]

    assert_outcomes(combat, {"repulsed": 0, "exchange": 1 / 3, "routed": 2 / 3, "never_seen": 0}, odds=2.5)
    assert_outcomes(combat, {"repulsed": 2 / 3, "routed": 0}, odds=2.5, terrain="woods")
    assert_outcomes(combat, {"repulsed": 1}, odds=9, weather="mud")


def test_lists_loops_and_arrays():
    doubled = 2

    @simcc.model(mean="middle")
    def median(first=Die(3), second=Die(3), third=Die(3)):
        faces = sorted([FATE[die - 1] * doubled for die in (first, second, third)])
        return abs(faces[1])

    assert_outcomes(median, {"middle": icepool.Die([-2, 0, 2]).middle(3).abs().mean()})


def test_records_enums_any_and_all():
    @dataclass
    class Rules:
        critical: int

    rules, blow = Rules(6), IntEnum("Blow", "MISS HIT")

    @simcc.model(chance="fumble", mean="blow_struck")
    def strike(first=Die(), second=Die()):
        dice = (first, second)
        return all(die < 3 for die in dice), blow.HIT if any(die == rules.critical for die in dice) else blow.MISS

    assert_outcomes(strike, {"fumble": 1 / 9, "blow_struck": 1 + 11 / 36})


def test_the_largest_pool_and_the_largest_state():
    @simcc.model(mean="excess")
    def horde(total=Sum(200, 100)):
        return total - 10_000

    @simcc.model(one_of="over", mean="left", carry=("ours", "theirs"))
    def truce(ours=127, theirs=127, roll=Die()):
        return "over", ours + theirs, ours, theirs

    assert simcc.odds(horde).excess.item() == pytest.approx(100)
    assert simcc.odds(truce, trials=10).left.item() == 254


def test_a_modified_table_changes_the_digest_and_the_result(monkeypatch):
    @simcc.model(mean="total")
    def shifted(roll=Die(1)):
        return roll + SHIFTS["woods"]

    before = shifted.digest
    assert_outcomes(shifted, {"total": 0})
    monkeypatch.setitem(SHIFTS, "woods", 5)
    assert_outcomes(shifted, {"total": 6})
    assert shifted.digest != before
    assert shifted(roll=2) == 7


def test_a_large_exact_sweep_agrees():
    [risk] = simcc.load_plugin(RISK)
    frame = simcc.odds(risk, attackers="1:10", sides="2:20", defenders=1)
    expected = [
        (d(sides).highest(dice) > d(sides)).mean() for dice, sides in frame[["attackers", "sides"]].values.tolist()
    ]
    assert list(frame.attacker_wins) == pytest.approx([*map(float, expected)])


def test_carried_parameters_match_a_markov_chain():
    def resolve_throw(attackers, defenders):
        def compare_dice(red, white):
            wins = [one > other for one, other in zip(red[::-1], white[::-1], strict=False)]
            return attackers - wins.count(False), defenders - wins.count(True)

        if not (attackers and defenders):
            return attackers, defenders
        return icepool.map(compare_dice, d6.pool(min(attackers, 3)), d6.pool(min(defenders, 2)), star=False)

    [invasion] = simcc.load_plugin(RISK.with_name("invasion.py"))
    survivors = icepool.Die([(6, 4)]).map(resolve_throw, repeat=10, star=True).marginals[0]
    assert_outcomes(
        invasion, {"held": survivors.probability(0), "survivors": survivors.mean()}, attackers=6, defenders=4
    )
    assert_outcomes(invasion, {"rounds": 1 + 55 / 216}, attackers=1, defenders=2)
    ahead = [simcc.odds(invasion, attackers=size, defenders=size).conquered.item() > 0.5 for size in (4, 5)]
    assert ahead == [False, True]
    assert "trials" not in simcc.odds(invasion, attackers=33, defenders=34)
    assert simcc.odds(invasion, attackers=127, defenders=60, precision=0.05).conquered.item() > 0.99


def test_rounds_with_a_roll_that_sizes_another():
    @simcc.model(one_of="sunk", carry="hull")
    def siege(hull=3, hits=Successes(2, 5), damage=Sum("hits", 2)):
        return "sunk" if damage >= hull else "again", hull - damage

    blow, rounds = count_successes(2, 5) @ d(2), {}
    for hull in range(1, 6):
        remaining_rounds = sum(blow.probability(lost) * rounds[hull - lost] for lost in range(1, hull))
        rounds[hull] = (1 + remaining_rounds) / (1 - blow.probability(0))
    assert_outcomes(siege, {"rounds": rounds[5]}, hull=5)


def test_integers_beyond_64_bits_give_the_python_result():
    @simcc.model(one_of="over", mean="digit", carry="remaining")
    def residue(remaining=2, roll=Die(20), extra=Sum(lambda remaining: remaining**70 % 3, 1)):
        return "again" if remaining > 1 else "over", roll**20 % 7 + extra, remaining - 1

    assert_outcomes(residue, {"digit": sum(roll**20 % 7 for roll in range(1, 21)) / 20 + 1})


def test_the_digest_covers_a_model_that_is_called_as_a_helper():
    def build_outer_model(bonus):
        @simcc.model(mean="total")
        def inner(roll=Die()):
            return roll + bonus

        @simcc.model(mean="total")
        def outer(roll=Die()):
            return inner(roll)

        return outer

    assert build_outer_model(1).digest == build_outer_model(1).digest != build_outer_model(2).digest
