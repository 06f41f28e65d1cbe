import simcc


def test_models_lists_parameters_defaults_and_outcomes(cli):
    assert "afv.duel" in cli("models").stdout
    rows = simcc.models("afv.duel").set_index("name")
    assert rows.loc["rally_chance", ["role", "default"]].tolist() == ["ruling", "0.4"]
    assert rows.role["a_wins"] == "outcome"


def test_weights_are_rejected_for_a_model_without_players(cli):
    result = cli("models", "afv.shot", "--weights")
    assert result.exit_code == 2
    assert "no simulated players" in result.stderr
