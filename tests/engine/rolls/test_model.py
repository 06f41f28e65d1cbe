"""Minimal models that use every feature of `RollModel`, compared with icepool."""

from typing import Any, NamedTuple

import icepool
import numpy as np
import pytest

import simcc
from simcc.engine.compilation.jit import inlined
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameters import Integer, Number
from simcc.engine.rolls import (
    UNTIL_ABSORBED,
    Chance,
    Die,
    Highest,
    Lowest,
    Procedure,
    RollModel,
    Stage,
    Successes,
    Sum,
)
from simcc.games import add_model


class Pool(NamedTuple):
    dice: int
    sides: int
    chance: float
    table: Any


def build_model(name, *stages, states=201, read=lambda state: (state,), counts_rounds=False, **procedure):
    return RollModel(
        name=f"toy.{name}",
        doc="A toy.",
        example="",
        parameters=(Integer("dice", "", 30, 0, 999), Integer("sides", "", 6, 0, 9999), Number("chance", "", 0.5)),
        outcomes=(Outcome("value", "", OutcomeKind.NUMBER),),
        procedure=Procedure(**{"stats": Pool, "states": states, "start": 0, "stages": stages} | procedure),
        stats=lambda cells: (
            {name: cells.get_numeric_values(name) for name in Pool._fields[:3]} | {"table": [5, 0, 7]},
            (),
        ),
        read=read,
        counts_rounds=counts_rounds,
    )


@pytest.fixture(autouse=True)
def isolate_registry(monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})


@inlined
def get_roll(pool, state, roll):
    return roll


@inlined
def get_state(pool, state):
    return state


def assert_mean(model, expected, **parameters):
    add_model(model)
    assert simcc.odds(model, **parameters).value.item() == pytest.approx(float(expected), rel=1e-12)
    sampled = simcc.odds(model, trials=200_000, **parameters).iloc[0]
    assert abs(sampled.value - expected) <= sampled.value_high - sampled.value_low + 1e-12  # four standard errors


def test_one_stage_sizes_the_pool_of_the_next():
    model = build_model("two_stage", Stage(get_roll, (Successes("dice", 5),)), Stage(get_roll, (Sum(get_state),)))
    assert_mean(model, ((30 @ (icepool.d6 >= 5)) @ icepool.d6).mean())
    reaches_50 = build_model("two_stage", *model.procedure.stages, read=lambda state: (state >= 50,))
    assert_mean(reaches_50, ((30 @ (icepool.d6 >= 5)) @ icepool.d6).probability(">=", 50))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (Sum("dice", "sides"), lambda dice, die: dice * die.mean()),
        (Highest("dice", "sides"), lambda dice, die: sum(1 - (die < face).mean() ** dice for face in die)),
        (Lowest("dice", "sides"), lambda dice, die: sum((die >= face).mean() ** dice for face in die) if dice else 0),
        (Successes("dice", 3, "sides"), lambda dice, die: dice * (die >= 3).mean()),
    ],
)
def test_pools_of_any_size_and_dice_of_any_size(draw, expected):
    model = build_model("pool", Stage(get_roll, (draw,)), states=32_767)
    for dice, sides in [(0, 6), (1, 1), (3, 7), (2, 8), (2, 9), (200, 6), (3, 1000)]:
        assert_mean(model, expected(dice, icepool.d(sides)), dice=dice, sides=sides)


def test_more_combinations_than_one_block_holds():
    @inlined
    def get_median(pool, state, first, second, third):
        return first + second + third - min(first, second, third) - max(first, second, third)

    assert_mean(build_model("three", Stage(get_median, (Die(20), Die(20), Die(20)))), 10.5)


def test_a_chain_counts_its_rounds_and_reads_its_table():
    @inlined
    def advance_chain(pool, state, moves, roll):
        return 0 if moves and pool.table[roll - 1] == 0 else state

    stage = Stage(advance_chain, (Chance("chance"), Die(3)))
    model = build_model(
        "chain", stage, start=1, absorbing=1, rounds=UNTIL_ABSORBED, read=lambda state: (), counts_rounds=True
    )
    assert_mean(model, 12, chance=0.25)
    with pytest.raises(simcc.UserError, match="never end"):
        simcc.odds(model, chance=0)


@pytest.mark.parametrize("trials", [None, 1_000])
def test_results_and_pools_out_of_range_are_rejected(trials):
    model = build_model("faulty", Stage(get_roll, (Die("sides"),)), Stage(get_roll, (Highest(get_state),)), states=300)
    add_model(model)
    for sides, message in [(400, "outside the range"), (250, "0 to 200 dice"), (1001, "1 to 1,000")]:
        with pytest.raises(simcc.UserError, match=message):
            simcc.odds(model, sides=sides, trials=trials)


def test_interpreted_and_compiled_exact_odds_are_equal():
    model = build_model("sum", Stage(get_roll, (Highest("dice"),)))
    interpreted_mean = simcc.odds(model, dice=7).value.item()
    assert "_compiled_loops" not in vars(model)
    assert np.all(simcc.odds(model, dice=[7] * 20_000).value == interpreted_mean)
    assert "_compiled_loops" in vars(model)
