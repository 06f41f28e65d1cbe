from itertools import permutations

import pytest

import simcc
from tests.support.afv import oracle


def to_tolerance(value):
    return pytest.approx(value, rel=1e-11, abs=1e-15)


def test_checks_match_oracle_at_parameter_limits():
    sweep = {"distance": [*range(38), 999], "hindrance": [0, 1, 3, 10, 99]}
    for row in simcc.odds("afv.targeting", sweep).itertuples():
        assert row.hit == to_tolerance(oracle.compute_hit_probability(row.distance, row.hindrance))
    for row in simcc.odds("afv.spotting", sweep).itertuples():
        assert row.spotted == to_tolerance(oracle.compute_spotting_probability(row.distance, row.hindrance))
    for row in simcc.odds("afv.bog", bog=[*range(14), 99], checks=[0, 1, 2, 7, 1000]).itertuples():
        assert row.bogged == to_tolerance(oracle.compute_bog_probability(row.bog, row.checks))


def test_deck_is_drawn_without_replacement(assert_agrees):
    deck = [sum(dice) for dice in 2 * oracle.FACES]
    frame = simcc.odds("afv.bog", bog=[2, 4], checks=[2, 71], deck="german", trials=1_000_000)
    two_cards = [sum(min(cards) <= bog for cards in permutations(deck, 2)) / (72 * 71) for bog in (2, 4)]
    assert_agrees(frame, frame.assign(bogged=[two_cards[0], 1, two_cards[1], 1]), ["bogged"])
