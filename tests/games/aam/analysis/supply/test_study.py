import json

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.games.aam.analysis.supply.effects import estimate_points
from simcc.games.aam.analysis.supply.study import TABLES, create_runner, resolve_trial_count, study_supply
from simcc.games.aam.campaign.model import OPERATION
from simcc.study.execution.sampling import Sampler

TRIALS = 80
ROSTER = """name,cost,nation,year,kind,speed,defense,soldier_short,soldier_medium,vehicle_short
Rifles,10,UK,1942,soldier,1,4,8,6,2
Grenadiers,10,Germany,{german_year},soldier,1,4,8,6,2
"""
OPERATION_FILE = """
title = "Landing"
year = {year}
days = 3
maps = ["steppe"]
attacker = {{ name = "Britain", nations = ["UK"], rank = 1 }}
defender = {{ name = "Germany", nations = ["Germany"], rank = 1 }}
"""


@pytest.fixture(scope="module")
def study_result():
    return study_supply(trials=TRIALS, target=0.8)


@pytest.mark.slow
def test_ranks_table_matches_odds_and_increases_with_rank(study_result):
    ranks = study_result.tables["ranks"]
    odds = simcc.odds("aam.operation", attacker_rank="0:2", defender_rank="0:2", trials=TRIALS)
    pd.testing.assert_frame_equal(ranks, odds[ranks.columns], check_dtype=False, atol=0.001)
    probabilities = ranks["attacker_wins"].to_numpy().reshape(3, 3)
    assert probabilities[2, 0] > probabilities[0, 2]


def test_default_trial_count_gives_two_percent_half_width():
    table = simcc.odds(
        "aam.operation", win_chance=0.5, attacker_needs=3, defender_needs=3, trials=resolve_trial_count(None, None)
    )
    assert (table["attacker_wins_high"] - table["attacker_wins_low"]).item() / 2 == pytest.approx(0.02, abs=1e-4)


@pytest.mark.slow
def test_days_and_accounts_match_replays():
    study_result = study_supply(trials=20, tables=["days", "accounts"])
    replays = [simcc.replay("aam.operation", trial=trial).lines for trial in range(20)]

    def parse_amounts(lines, prefix):
        return [int(line.partition(prefix)[2].split()[0]) for line in lines if prefix in line]

    fielded = pd.DataFrame(dict(enumerate(parse_amounts(lines, "USSR fields"))) for lines in replays)
    assert study_result.tables["days"]["defender_strength"].tolist() == pytest.approx(fielded.mean().tolist())
    assert study_result.tables["days"]["played"].tolist() == pytest.approx(fielded.notna().mean().tolist())
    lost = [sum(parse_amounts([line for line in lines if "Germany banks" in line], "and loses")) for lines in replays]
    assert study_result.tables["accounts"].set_index("account")["attacker"]["lost_to_bank"] == np.mean(lost) > 0


def test_accounts_distinguish_supply_limits():
    def list_active_limits(**limits):
        table = simcc.supply(table="accounts", trials=50, attacker_retiring="never", **limits).set_index("account")
        return (table["attacker"][["held_by_slots", "held_by_cap", "lost_to_bank"]] > 0).tolist()

    assert list_active_limits(slots=3, roster_cap=2_000) == [True, False, True]
    assert list_active_limits(slots=64, roster_cap=60, bank_limit=2_000) == [False, True, False]


def test_one_day_operation_is_decided_by_first_day():
    table = simcc.supply(table="first_day", trials=30, length=1, attacker_needs=1, defender_needs=1)
    assert (table["after_win"] == 1).all()
    assert (table["after_loss"] == 0).all()


def test_account_intervals_cover_rare_losses():
    runner = create_runner(OPERATION, {}, None, 200, Sampler())
    samples = 20 * (np.random.default_rng(1).random((400, 200)) < 0.005)  # over a third of the samples are all zero
    intervals = [estimate_points(runner, pd.Series(sample)) for sample in samples]
    assert np.mean([low <= 20 * 0.005 <= high for _, low, high in intervals]) >= 0.93


@pytest.mark.slow
def test_intervals_have_positive_width_when_no_trial_differs():
    result = study_supply(trials=20, length=1, attacker_needs=1, defender_needs=1)
    assert (result.tables["policies"]["change"] == 0).any()
    for table in result.tables.values():
        for column in table.filter(like="_low"):
            assert not (table[column] >= table[column.replace("_low", "_high")]).any(), column


@pytest.mark.slow
@pytest.mark.parametrize(
    ("year", "german_year", "caveat"),
    [
        (1944, 1942, "The roster ends in 1942"),
        (1942, 1940, "available to Germany ends in 1940"),
        (1942, 1942, None),
    ],
)
def test_verdicts_state_that_roster_ends_before_operation(tmp_path, year, german_year, caveat):
    (roster := tmp_path / "units.csv").write_text(ROSTER.format(german_year=german_year))
    (operation := tmp_path / "landing.toml").write_text(OPERATION_FILE.format(year=year))
    result = study_supply(operation, units=roster, trials=20, tables=["ranks", "advice"])
    for table in ("ranks", "advice"):
        verdict = result.sentences[table][0]
        assert caveat in verdict if caveat else "ends in" not in verdict


@pytest.mark.slow
def test_advice_matches_direct_trials_of_its_settings(study_result):
    row = study_result.tables["advice"].iloc[-1]
    settings = dict(setting.split("=") for setting in row["settings"].split())
    direct = simcc.odds("aam.operation", settings, seed=77, trials=600).iloc[0]
    assert settings
    assert direct["attacker_wins_low"] < row["attacker_wins_high"]
    assert direct["attacker_wins_high"] > row["attacker_wins_low"]
    assert row["attacker_wins"] != simcc.odds("aam.operation", settings, trials=row["trials"])["attacker_wins"].item()


@pytest.mark.slow
def test_campaign_study_is_the_same_in_every_interface(cli, tmp_path):
    options = {"target": {"barbarossa": "30%"}, "hold": ["table", "wins_needed", "bank_limit", "defender_options"]}
    advice = simcc.supply("east", table="advice", trials=20, **options)
    assert advice["target"].tolist()[:2] == [0.3, 0.5]
    assert "novice players" in advice.attrs["verdicts"][-1]
    arguments = ("east", "--target", "barbarossa=30%", "--hold", ",".join(options["hold"]), "--trials", 20)
    assert advice.attrs["verdicts"][0] in " ".join(
        cli("supply", *arguments, "--plot", tmp_path / "east.png").stdout.split()
    )
    experiment = {"model": "aam.campaign", "trials": 20, "supply": options | {"tables": ["advice"]}}
    assert simcc.plot(simcc.run(experiment, tmp_path / "out")).has_data()
    assert pd.read_csv(tmp_path / "out" / "advice.csv")["attacker_wins"].tolist() == advice["attacker_wins"].tolist()


@pytest.mark.slow
def test_every_table_has_plot(study_result):
    for name in TABLES:
        assert simcc.plot(study_result.frame(name)).has_data()


@pytest.mark.slow
def test_one_sided_operation_produces_every_table(cli, tmp_path):
    settings = ("core_points=0", "poor_points=0", "good_points=0", "excellent_points=9", "supply_lines=false")
    result = cli("supply", *settings, "--trials", 20, "--plot", tmp_path / "supply.png")
    assert "Germany wins 100%" in result.stdout
    assert "nan" not in result.stdout
    assert (tmp_path / "supply.png").stat().st_size > 50_000


def test_json_output_contains_one_table(cli):
    rows = json.loads(cli("supply", "counterattack", "--trials", 20, "--format", "json").stdout)
    assert [(row["attacker_rank"], row["defender_rank"]) for row in rows] == [divmod(index, 3) for index in range(9)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["barbarosa"], "Did you mean barbarossa"),
        (["barbarossa", "counterattack"], "Give one operation"),
        (["win_chance=0.5"], "cannot be set"),
        (["slots=10:15"], "one value"),
        (["--target", "50"], "target must be"),
        (["--table", "rank"], "Did you mean ranks"),
        (["east", "--table", "days"], "for one operation"),
        (["east", "campaign=east"], "given twice"),
        (["--trials", "1e9"], "trials must be"),
    ],
)
def test_invalid_arguments_are_rejected(cli, arguments, message):
    result = cli("supply", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
