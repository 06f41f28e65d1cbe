"""In the synthetic game, n copies of value v score logistic(beta · log((base + n·v) / (base + V))) against value V."""

import pytest

from simcc.study.execution.sampling import Sampler
from simcc.study.prices.exchange_rate import estimate_exchange_rate
from simcc.study.prices.request import build_variants
from tests.support.synthetic_game import GAME, SyntheticUnit, build_roster


def estimate_rate(unit, reference="Medium", extra=(), **settings):
    [(_, runner)] = build_variants(GAME, build_roster(*extra), settings, Sampler())
    return estimate_exchange_rate(runner, runner.roster.find_index(unit), runner.roster.find_index(reference), 110_000)


def list_even_counts(table):
    return table["count"][table["even"]].tolist()


def test_two_units_of_half_the_value_are_even():
    table, sentence = estimate_rate("Heavy")
    assert list_even_counts(table) == [2]
    assert sentence.startswith("In played battles, one Heavy is even with 2 Mediums, which score 50% (")
    assert "but 3 score 83%" in sentence or "but 3 score 84%" in sentence
    assert '`simcc battle "2x Medium" "Heavy"`' in sentence
    assert table["count"].max() == 3


def test_the_weaker_unit_is_the_one_that_is_multiplied():
    table, sentence = estimate_rate("Scout", beta=3)
    assert (set(table["b"]), list_even_counts(table)) == ({"Medium"}, [3])
    assert "one Medium is even with 3x Scout" in sentence


def test_both_ends_of_the_even_range_are_found_between_the_counts_first_played():
    table, sentence = estimate_rate("Giant", extra=[SyntheticUnit(name="Giant", armour=120, gun=10, cost=9)], beta=3.5)
    assert list_even_counts(table) == [11, 12, 13]
    assert "even with 11 Mediums" in sentence
    assert "any number up to 13, but 14 score" in sentence


def test_a_plateau_is_stated_after_the_smallest_even_count():
    _, sentence = estimate_rate("Giant", extra=[SyntheticUnit(name="Giant", armour=120, gun=10, cost=9)], beta=0.2)
    assert "even with 2 Mediums" in sentence
    assert "any number up to 20, since the score reaches a plateau: 20 score 5" in sentence


def test_a_score_that_jumps_over_the_even_range_has_no_even_count():
    table, sentence = estimate_rate("Assault", beta=8)
    assert not table["even"].any()
    assert "no number of Medium is even with one Assault: 1 scores " in sentence


@pytest.mark.parametrize(("value", "has_plateau"), [(0, True), (0.4, False)])
def test_a_unit_that_never_catches_up_has_no_even_count(value, has_plateau):
    toy = SyntheticUnit(name="Toy", armour=int(20 * value), cost=1)
    table, sentence = estimate_rate("Toy", "Heavy", extra=[toy], base=1)
    assert not table["even"].any()
    assert "no number of Toy up to 20 is even with one Heavy" in sentence
    assert ("plateau" in sentence) == has_plateau
