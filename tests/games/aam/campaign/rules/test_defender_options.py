from itertools import product

import numpy as np
import pytest

import simcc
from simcc.engine.board import Terrain
from simcc.games.aam.battle.map_tables import EAST, WEST, compute_cover_mask, get_objective, load_maps
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.campaign.players.defender_options import score_battlefield
from simcc.games.aam.campaign.rules.defender_options import list_battlefields
from simcc.games.aam.cards import SOLDIER
from simcc.study.sweep import parse_grid


def test_each_defender_option_makes_only_legal_changes():
    boards = load_maps("all")
    weights = OPERATION.prepare(parse_grid(OPERATION, {})).rows[0].policies[1].weights
    plain = list_battlefields(boards, (), 2, weights)
    assert plain == list(product(boards, (WEST, EAST)))
    assert [board for board, _ in list_battlefields(boards, {"edge"}, 2, weights)] == list(boards)
    assert len({board for board, _ in list_battlefields(boards, {"map"}, 2, weights)}) == 1
    for option in ("objective", "tile", "rotate"):
        changed = list_battlefields(boards, {option}, 2, weights)
        assert sum(score_battlefield(*field, weights) for field in changed) > sum(
            score_battlefield(*field, weights) for field in plain
        )
        for (old, _), (new, _) in zip(plain, changed, strict=True):
            differs = np.flatnonzero((old.terrain != new.terrain) | (old.level != new.level))
            shift = old.grid.compute_distance(get_objective(old), get_objective(new))
            assert shift <= 2 * (option == "objective")
            assert not shift or compute_cover_mask(new, SOLDIER)[get_objective(new)]
            assert len(differs) <= {"objective": 0, "tile": 1, "rotate": 40}[option]
            assert option != "tile" or new.terrain[differs].tolist() == [Terrain.BUILDING]


@pytest.mark.slow
def test_the_options_help_the_defender_and_obstacles_are_free():
    even = {"attacker_rank": 1, "defender_rank": 1, "attacker_needs": 3, "defender_needs": 3}
    table = simcc.odds("aam.operation", even, defender_options=[0, 6], trials=2_000)
    assert table["attacker_wins_high"][1] < table["attacker_wins_low"][0]
    for limits, count in (({}, 3), ({"option_points": 20}, 5), ({"obstacle_cost": 6}, 1)):
        replay = simcc.replay("aam.operation", limits, defender_options=1)
        assert str(replay.battles[0]).count("An obstacle of USSR") == count
        assert "obstacle" not in str(replay)
