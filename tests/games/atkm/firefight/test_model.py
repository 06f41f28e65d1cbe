from functools import cache
from itertools import combinations

import pandas as pd
import pytest

import simcc
from tests.support.atkm import oracle

RESULTS = ["a_wins", "b_wins", "draw"]


def sample_firefight(a, b, trials=20_000, **parameters):
    return simcc.odds("atkm.firefight", a=a, b=b, trials=trials, **parameters)


def solve_one_on_one(start, list_attack_outcomes, turns, cards):
    """Return the exact result of a fight between two units.

    `list_attack_outcomes(side, health, hit_on)` returns (probability, target's new health, is suppressed) triples. A
    health of 0 means destroyed.
    """

    @cache
    def solve_turn(health, turns):
        if not turns:
            return 0, 0
        branches = [solve_card(health, (0, 0), (a, b), (26, 26), turns) for a in range(1, 7) for b in range(1, 7)]
        return tuple(sum(wins) / 36 for wins in zip(*branches, strict=True))

    def replace_side(pair, side, value):
        return (pair[0], value) if side else (value, pair[1])

    @cache
    def solve_card(health, used, chips, deck, turns):
        if 0 in health:
            return health[1] == 0, health[0] == 0
        if sum(deck) == 52 - cards:
            return solve_turn(health, turns - 1)
        branches = []
        for side in (0, 1):
            share, remaining_deck = deck[side] / sum(deck), replace_side(deck, side, deck[side] - 1)
            if used[side] == 3 or (used[side] and not chips[side]):
                branches.append((share, solve_card(health, used, chips, remaining_deck, turns)))
                continue
            activations_after, chips_after = (
                replace_side(used, side, used[side] + 1),
                replace_side(chips, side, chips[side] - bool(used[side])),
            )
            for probability, left, is_suppressed in list_attack_outcomes(side, health, 4 + used[side]):
                after = replace_side(activations_after, 1 - side, 3) if is_suppressed else activations_after
                branches.append(
                    (
                        share * probability,
                        solve_card(replace_side(health, 1 - side, left), after, chips_after, remaining_deck, turns),
                    )
                )
        return tuple(sum(probability * wins[side] for probability, wins in branches) for side in (0, 1))

    a, b = solve_turn(start, turns)
    return pd.DataFrame([[a, b, 1 - a - b]], columns=RESULTS)


def test_two_teams_match_exact_solution(assert_agrees):
    @cache
    def list_attack_outcomes(side, figures, hit_on):
        firing = 6 if side else 6 + max(figures[0] - 2, 0)  # an LMG team against riflemen with an LMG
        left = figures[1 - side]
        losses = oracle.roll_losses(firing, left + (0 if side else 3), left, hit_on)
        return [(float(losses.probability(count)), left - count, False) for count in losses]

    sampled = sample_firefight("fire team", "lmg team", 200_000, b_cover=3, turns=2, cards=5)
    assert_agrees(sampled, solve_one_on_one((6, 2), list_attack_outcomes, 2, 5), RESULTS)


def test_two_tanks_match_exact_solution(assert_agrees):
    @cache
    def list_attack_outcomes(side, health, hit_on):  # health 2 has a gun, and 1 has none
        firing, saving, toughness = (12, 4, 1) if side else (8, 3, 3)
        net = oracle.roll_net_hits(firing * (health[side] == 2), saving, hit_on)
        branches = []
        for hits in net:
            probability, dice = float(net.probability(hits)), hits * (hits > toughness)
            clear, no_gun_hit, not_suppressed, alive = (
                (1 / 6) ** dice,
                (3 / 6) ** dice,
                (2 / 6) ** dice,
                (4 / 6) ** dice,
            )
            branches += [
                (probability * clear, health[1 - side], False),
                (probability * (no_gun_hit - clear), health[1 - side], True),
                (probability * (not_suppressed - clear), 1, False),
                (probability * (alive - no_gun_hit - not_suppressed + clear), 1, True),
                (probability * (1 - alive), 0, False),
            ]
        return branches

    tanks = ("light tank with medium gun", "medium tank with heavy gun")
    assert_agrees(
        sample_firefight(*tanks, 200_000, b_facing="rear", turns=2, cards=6),
        solve_one_on_one((2, 2), list_attack_outcomes, 2, 6),
        RESULTS,
    )


def test_equal_forces_have_equal_win_rates():
    force = "2x medium tank + fire team + bazooka team"
    row = sample_firefight(force, force).iloc[0]
    assert row.a_wins == pytest.approx(row.b_wins, abs=0.025)


@pytest.mark.parametrize("side", ["a", "b"])
def test_result_is_independent_of_typed_unit_order(side):
    def sample_force(units):
        forces = dict.fromkeys("ab", "medium tank + fire team") | {side: " + ".join(units)}
        return sample_firefight(**forces, trials=200).drop(columns=["a", "b"])

    units = ["rifle team", "smg team", "heavy gun", "light tank", "medium tank with light gun"]
    for first, second in combinations(units, 2):
        pd.testing.assert_frame_equal(sample_force([first, second]), sample_force([second, first]))


def test_heaviest_unit_fires_first(assert_agrees):
    sampled = sample_firefight("light gun + heavy gun", "light tank", cards=1, turns=1)
    expected = oracle.compute_effect_probabilities(12, 4, 1)[-1] / 2  # the only card is a's half the time
    assert_agrees(sampled, pd.DataFrame({"a_wins": [expected]}), ["a_wins"])


def test_unit_fires_once_per_turn_without_chips(assert_agrees):
    sampled = sample_firefight(
        "heavy gun",
        "medium tank",
        turns=1,
        a_chip_dice=0,
        b_chip_dice=0,
        a_cover=3,
        distance=40,
        save_on=2,
        hit_on=6,
        medium_toughness=0,
        medium_saving_dice=0,
    )
    assert_agrees(sampled, pd.DataFrame({"a_wins": [oracle.compute_effect_probabilities(12, 0, 0, 6)[-1]]}), ["a_wins"])


def test_one_card_activates_every_tank_with_radios():
    frame = sample_firefight("3x heavy tank", "5x light tank", cards=1, turns=1, a_radios="false,true")
    single = oracle.compute_effect_probabilities(12, 4, 1)[-1] / 2
    assert list(frame.b_losses) == pytest.approx([single, 3 * single], rel=0.03)


def test_units_that_cannot_reach_or_harm_never_win():
    assert sample_firefight("smg team", "smg team", 100, distance=25).draw.item() == 1
    assert sample_firefight("3x mmg team", "light tank", 100).a_wins.item() == 0
    assert sample_firefight("bazooka team", "light tank", 500, distance="24,25").a_wins.gt(0).tolist() == [True, False]
