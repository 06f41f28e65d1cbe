import numpy as np
import pytest

import simcc
from simcc.games.afv.cards import Trigger, list_deck_nations, load_deck
from simcc.games.afv.roll_models.duel_rules import get_jam_bit
from tests.support.afv import oracle

RESULTS = ["a_wins", "b_wins", "draw"]


def run_duel(sweep=None, **parameters):
    return simcc.odds("afv.duel", {"a": "Tiger I", "b": "M4 Sherman", "distance": 6} | (sweep or {}) | parameters)


def test_markov_chain_matches_linear_solve():
    frame = run_duel({"Tiger I.morale": [7, 13]}, first="a,b,random", rally_chance=[0.4, 1], repair_chance=0.25)
    for (morale, rally), rows in frame.groupby(["Tiger I.morale", "rally_chance"]):
        a_first = oracle.solve_duel((13, 10), (morale, 10), 6, rally, 0.25)
        b_first = oracle.solve_duel((10, 13), (10, morale), 6, rally, 0.25)[::-1]
        assert rows[["a_wins", "b_wins"]].to_numpy() == pytest.approx(
            np.array([a_first, b_first, (a_first + b_first) / 2]), rel=1e-9
        )
    assert frame[RESULTS].sum(axis=1).tolist() == pytest.approx([1] * len(frame))


@pytest.mark.parametrize("unit", ["M4 Sherman", "PaK 40"])
def test_win_probabilities_are_independent_of_side_assignment(unit):
    forward = run_duel(a="Tiger I", b=unit, first="random,a,b", a_hull_down=True)
    swapped = run_duel(a=unit, b="Tiger I", first="random,b,a", b_hull_down=True)
    assert forward[RESULTS].to_numpy() == pytest.approx(swapped[["b_wins", "a_wins", "draw"]].to_numpy())


def test_sampled_duels_agree_with_exact(assert_agrees):
    sweep = {
        "a": "Tiger I",
        "b": "Tiger I,PaK 40",
        "distance": 4,
        "a_hull_down": "no,yes",
        "tie": "immobilize,base_game",
    }
    exact, sampled = simcc.odds("afv.duel", sweep), simcc.odds("afv.duel", sweep, trials=100_000)
    assert_agrees(sampled, exact, RESULTS)
    assert (abs(sampled["rounds"] - exact["rounds"]) < sampled.rounds_high - sampled.rounds_low).all()


@pytest.mark.parametrize("trials", [None, 100])
def test_unwinnable_duel_is_draw(trials):
    assert simcc.odds("afv.duel", a="Tiger I", b="KV-1", distance="30,999", trials=trials).draw.tolist() == [1, 1]
    invulnerable = {"Tiger I.morale": 99, "KV-1.morale": 99, "repair_chance": "0,1", "rally_chance": "0,1"}
    frame = simcc.odds("afv.duel", invulnerable, a="Tiger I", b="KV-1", distance=1, trials=trials)
    assert frame.draw.tolist() == pytest.approx([1] * 4)


def test_fixed_gun_cannot_return_fire_from_side():
    front, side = run_duel(b="StuG III", b_facing="front,side").b_wins
    assert front > 0 == side


def test_gun_has_no_rear_and_defends_with_crew_morale():
    frame = run_duel(b="PaK 40", crew_morale=[6, 9], b_facing="front,rear")
    assert frame.a_wins[0] == frame.a_wins[1] > frame.a_wins[2]


def test_italian_deck_jams_more_than_german_deck():
    german, italian = run_duel(a_deck="german,italian").itertuples()
    assert italian.a_wins_high < german.a_wins_low


def test_every_jammed_card_has_jam_bit():
    cards = [
        card for nation in list_deck_nations() for card in load_deck(nation).cards if card.trigger == Trigger.JAMMED
    ]
    assert {get_jam_bit(card.white, card.coloured) for card in cards} == {1, 2, 4}


def test_hand_weapons_are_rejected():
    with pytest.raises(simcc.UserError, match="needs a squad"):
        run_duel(b="Panzerfaust")


def test_a_unit_can_start_broken_suppressed_or_damaged():
    starts = {
        "broken": (True, False, "ready"),
        "suppressed": (False, True, "ready"),
        "damaged": (False, False, "broken"),
        "immobilized": (False, False, "ready"),
    }
    stats = {"Panther.firepower": 12, "Panther.morale": 9, "Firefly.firepower": 11, "Firefly.morale": 10}
    table = simcc.odds("afv.duel", stats, a="Panther", b="Firefly", distance=8, first="a", a_state=[*starts])
    for row, start in zip(table.itertuples(), starts.values(), strict=True):
        assert [row.a_wins, row.b_wins] == pytest.approx(oracle.solve_duel((12, 11), (9, 10), 8, 0.4, 0.25, start))
    swapped = simcc.odds("afv.duel", stats, b="Panther", a="Firefly", distance=8, first="b", b_state=[*starts])
    assert swapped.b_wins.tolist() == pytest.approx(table.a_wins.tolist())
