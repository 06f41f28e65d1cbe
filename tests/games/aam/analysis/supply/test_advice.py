"""The search and its verdicts, on a formula in place of battles, so that the right answer is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from simcc.engine.errors import UserError
from simcc.games.aam.analysis.supply.advice import Advisor
from simcc.games.aam.analysis.supply.constraints import parse_constraints
from simcc.games.aam.analysis.supply.runner import POINT_KEYS, SupplyRunner
from simcc.games.aam.campaign.file_schemas import load_campaign
from simcc.games.aam.campaign.inputs.changes import parse_changes
from simcc.games.aam.campaign.model import CAMPAIGN, OPERATION
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import make_roster_loader

TRIALS = 2_000


@dataclass
class FormulaRunner(SupplyRunner):
    """The attacker's log-odds are linear in each term. `bias` is by operation, and novices add `novice_shift`."""

    bias: tuple = (0.0,)
    novice_shift: float = 0.0

    def play_trials(self, operation_count=None, /, **overrides):
        table = [overrides.get(name, points) for name, points in zip(POINT_KEYS, self.given.table, strict=True)]
        changes = parse_changes(overrides.get("changes"), 2) if self.is_campaign else [overrides]
        columns = {}
        for index, given in enumerate(self.given.operations):
            terms = given | changes[index]
            log_odds = self.bias[index] + self.novice_shift * ("novice" in overrides.values())
            log_odds += 0.05 * (table[terms["attacker_rank"]] - table[terms["defender_rank"]])
            log_odds += 0.04 * (terms["attacker_core_points"] - terms["defender_core_points"])
            log_odds -= 1.0 * (terms["attacker_needs"] - given["attacker_needs"])
            log_odds -= 0.1 * (terms["defender_options"] - given["defender_options"])
            side = self.model.sides[self.campaign.operations[index].attacker]
            name = f"operation_{index + 1}_{side}_wins" if self.is_campaign else f"{side}_wins"
            columns[name] = (np.arange(self.trial_count) + 0.5) / self.trial_count < expit(log_odds)
        return pd.DataFrame(columns)


def make_advisor(bias, target=0.5, hold=(), allow=(), novice_shift=0.0):
    """Barbarossa's ranks add 1 to `bias`, and those of the counterattack, which follows it in a campaign, add 0.5."""
    model = CAMPAIGN if len(bias) > 1 else OPERATION
    campaign, roster = model.load_file(model.parameters[0].default), make_roster_loader(model, None)
    runner = FormulaRunner(
        model, campaign, {"win_chance": 0.5}, roster, Sampler(), TRIALS, bias=bias, novice_shift=novice_shift
    )
    return Advisor(runner, parse_constraints(campaign, target, 0.03, hold, allow))


def get_recommendation(advisor):
    return advisor.runner.convert_to_settings(advisor.choices[advisor.recommended])


@pytest.mark.parametrize(
    ("bias", "options", "expected"),
    [
        (-1.0, {}, {}),
        (-0.5, {}, {"attacker_rank": 1}),
        (-0.5, {"hold": "Germany"}, {"defender_rank": 1}),
        (0.5, {"allow": "any_order"}, {"attacker_rank": 0, "defender_rank": 1}),
        (0.5, {}, {"attacker_rank": 1, "attacker_needs": 5, "defender_needs": 1}),
        (-1.4, {}, {"attacker_core_points": 85}),
        (-0.5, {"hold": "ranks,core_points"}, {"defender_options": 5}),
        (-2.0, {"hold": "ranks"}, {"attacker_needs": 3, "defender_needs": 3}),
        (-1.0, {"target": "62%"}, {"attacker_core_points": 87}),
    ],
)
def test_recommendation_is_the_smallest_allowed_change(bias, options, expected):
    advisor = make_advisor((bias,), **options)
    assert get_recommendation(advisor) == expected
    assert advisor.is_on_target(advisor.chances[advisor.recommended])


@pytest.mark.parametrize("bias", [-4.0, -0.3, 0.0, 3.0])
def test_default_search_keeps_the_table_and_the_order(bias):
    path, _ = make_advisor((bias,)).analyze_search_path()
    assert (path["attacker_rank"] > path["defender_rank"]).all()
    assert (path[list(POINT_KEYS)] == [15, 25, 35]).all(axis=None)


def test_rules_are_combined_if_none_is_enough_alone():
    advisor = make_advisor((-5.5,), hold="ranks")
    assert advisor.recommended == "change several rules"
    assert {"attacker_needs", "defender_needs"} < get_recommendation(advisor).keys()
    assert advisor.is_on_target(advisor.chances[advisor.recommended])


def test_small_combination_is_preferred_to_one_large_change():
    advisor = make_advisor((-2.24,), hold="ranks")  # 31 core points, or one win and 6 core points
    assert get_recommendation(advisor) == {"attacker_needs": 3, "defender_needs": 3, "attacker_core_points": 81}
    assert "change the core points" in advisor.choices


def test_unreachable_target_is_reported():
    _, verdicts = make_advisor((1.0,), hold="all").analyze_advice()
    assert verdicts[0].startswith("No allowed change was found that meets a target of 50%.")
    assert "Germany wins 88%" in verdicts[0]


def test_each_operation_meets_its_own_target():
    advisor = make_advisor((-0.5, 0.5), target={"counterattack": "82%"}, hold="table")
    assert get_recommendation(advisor) == {"changes": "1.attacker_rank=1+2.attacker_rank=2"}


def test_one_table_is_found_for_all_operations():
    """The targets need 10 points between ranks 0 and 2, and 4 between ranks 0 and 1."""
    advisor = make_advisor((-0.5, -0.2), hold="ranks")
    poor, good, excellent = advisor.choices["change the points"].table
    assert advisor.recommended == "change the points"
    assert (excellent - poor, good - poor) == pytest.approx((10, 4), abs=2)


def test_table_that_cannot_serve_all_operations_is_reported():
    advisor = make_advisor((-0.2, -1.5), hold="ranks")  # rank 1 would need more points than rank 2
    assert advisor.recommended == "change several rules"
    assert any(verdict.startswith("No table of points") for verdict in advisor.analyze_advice()[1])


@pytest.mark.parametrize(("novice_shift", "text"), [(0.0, "holds on a further seed"), (1.0, "does not hold")])
def test_verdict_says_whether_the_advice_holds_for_novices(novice_shift, text):
    table, verdicts = make_advisor((-0.5,), novice_shift=novice_shift).analyze_robustness()
    assert f"{text} with novice players:" in verdicts[1]
    assert table["on_target"].tolist() == [True, not novice_shift, not novice_shift]


@pytest.mark.parametrize(
    ("target", "expected"),
    [(0.6, (0.6, 0.6)), ("60%,0.4", (0.6, 0.4)), (["0.7", "2=0.3"], (0.7, 0.3)), ({"Barbarossa": 0.6}, (0.6, 0.5))],
)
def test_targets_are_parsed(target, expected):
    assert parse_constraints(load_campaign("east"), target, 0.03, (), ()).targets == expected


def test_held_side_is_found_in_either_role():
    constraints = parse_constraints(load_campaign("east"), 0.5, 0.03, "USSR, 2:bank limit", ())
    assert constraints.held == ({"defender_rank"}, {"attacker_rank", "bank_limit"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "0.5,0.5,0.5"}, "3 chances for 2 operations"),
        ({"target": "barbarosa=0.5"}, "Did you mean barbarossa"),
        ({"hold": "Japan"}, "Unknown value of hold"),
        ({"hold": "3:ranks"}, "Unknown operation"),
        ({"allow": "ranks"}, "Unknown value of allow"),
        ({"hold": "table", "allow": "table"}, "both hold and allow"),
    ],
)
def test_invalid_constraints_are_rejected(options, message):
    with pytest.raises(UserError, match=message):
        make_advisor((0.0, 0.0), **options)
