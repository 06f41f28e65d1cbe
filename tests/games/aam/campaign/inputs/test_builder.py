import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.games.aam.campaign.file_schemas import OPERATION_DIRECTORY
from simcc.games.aam.campaign.model import CAMPAIGN
from simcc.study.sweep import parse_grid


def test_changes_override_parameters_which_override_files(tmp_path):
    text = (OPERATION_DIRECTORY / "counterattack.toml").read_text().replace("rank = 1", "rank = 1\ncore_points = 90")
    (tmp_path / "winter.toml").write_text(f"bank_limit = 5\n{text}")
    (file := tmp_path / "two.toml").write_text('operations = ["barbarossa", "winter.toml"]')

    def list_terms(**settings):
        operations = (
            CAMPAIGN.prepare(parse_grid(CAMPAIGN, {"campaign": file, "win_chance": 0.5} | settings)).rows[0].operations
        )
        return operations["bank_limit"][:2].tolist(), operations["core_points"][:2].tolist()

    assert list_terms() == ([25, 5], [[75, 75], [75, 90]])
    assert list_terms(bank_limit=9, replacement_points=60) == ([9, 9], [[75, 75], [60, 60]])
    changes = "2.bank_limit=1 + 2.defender_core_points=40"
    assert list_terms(bank_limit=9, changes=changes) == ([9, 1], [[75, 75], [40, 90]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"changes": "3.attacker_rank=1"}, "from 1 to 2"),
        ({"changes": "attacker_rank=1"}, "NUMBER.SETTING=VALUE"),
        ({"changes": "1.atacker_rank=1"}, "Did you mean attacker_rank"),
        ({"changes": "1.attacker_rank=3"}, "from 0 to 2"),
        ({"changes": "1.length=3+1.length=4"}, "given twice"),
        ({"axis_preferred_unit": "KV-1"}, "may not buy"),
    ],
)
def test_invalid_settings_are_rejected(settings, message):
    with pytest.raises(UserError, match=message):
        simcc.odds("aam.campaign", settings, trials=1)


def test_first_operation_of_a_campaign_matches_the_operation_alone():
    alone = simcc.odds("aam.operation", attacker_rank=1, trials=60)
    linked = simcc.odds("aam.campaign", changes="1.attacker_rank=1", accounts=True, trials=60)
    assert linked["operation_1_axis_wins"].item() == alone["attacker_wins"].item() > 0
    assert linked.filter(regex=r"operation_2_\w+_wins$|operation_2_draw$").sum(axis=None) == pytest.approx(1)


def test_preferred_unit_is_bought_first():
    lines = simcc.replay("aam.operation", defender_preferred_unit="T-26B").lines
    assert next(line for line in lines if "USSR buys" in line).strip().startswith("USSR buys 6x T-26B")
