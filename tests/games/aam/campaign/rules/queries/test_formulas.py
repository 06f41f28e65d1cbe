from simcc.games.aam.campaign.rules.queries import formulas


def test_formulas_match_the_examples_in_the_rule_text():
    assert formulas.compute_refund(19, 2, 5, 50) == 4  # 9.5 × 2/5 is 3.8
    assert formulas.compute_refund(12, 2, 5, 50) == 3
    assert formulas.compute_refund(7, 1, 1, 50) == 4
    assert formulas.compute_replacement_points(33, 75) == 42
    assert formulas.compute_replacement_points(80, 75) == 0
