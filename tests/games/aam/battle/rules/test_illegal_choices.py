"""A test player replaces one `choose_*` function, and the rules must reject its choice."""

import pytest

from simcc.engine.model import Job
from simcc.games.aam.battle.map_tables import AIR, GROUND
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.state.game import NO_HEX, NO_INDEX
from simcc.games.aam.cards import NO_SIGHT
from simcc.games.aam.rules import IllegalChoiceError
from simcc.study.sweep import parse_grid
from tests.support.aam.force_fixtures import write_map
from tests.support.aam.interpreted import SEED, interpret_battle


def find_hex(battle, predicate, default=NO_HEX):
    return next((hex for hex in range(battle.game.hex_count) if predicate(hex)), default)


def choose_hex_beyond_speed(battle, hexes, piece, speed, _):
    return find_hex(battle, lambda hex: hexes[piece.hex].range[AIR, hex] == speed + 2)


def choose_full_hex(battle, hexes, piece, speed, _):
    """Move every piece towards the objective, ignoring the stacking limit."""
    return (
        hexes[piece.hex].neighbour[hexes[piece.hex].first_step[0, battle.game.objective]]
        if piece.hex != battle.game.objective
        else piece.hex
    )


def make_target_chooser(is_illegal):
    def choose_target(battle, hexes, piece, *_):
        target, origin = battle.game.sides[1 - piece.side].pieces[0], hexes[piece.hex]
        return 0 if piece.side == 0 and is_illegal(origin, piece, target) else NO_INDEX

    return choose_target


def is_out_of_range(origin, piece, target):
    return 2 < origin.range[GROUND, target.hex] < NO_SIGHT


def is_out_of_sight(origin, piece, target):
    return origin.range[GROUND, target.hex] == NO_SIGHT and origin.range[AIR, target.hex] <= 8


def is_outside_arc(origin, piece, target):
    return origin.range[GROUND, target.hex] <= 8 and not origin.front_facings[target.hex] >> piece.facing & 1


# By test id: the replaced function, the test player's version of it, and the battle's settings.
ILLEGAL_CHOICES = {
    "deploy_off_map": ("choose_deployment_hex", lambda *_: -1, {}),
    "deploy_outside_area": ("choose_deployment_hex", lambda battle, *_: battle.game.objective, {}),
    "deploy_in_full_hex": ("choose_deployment_hex", lambda _, __, piece: 149 * int(piece.side), {"a": "4x Mauser"}),
    "deploy_two_vehicles": ("choose_deployment_hex", lambda _, __, piece: 149 * int(piece.side), {"a": "2x KV-1"}),
    "board_gun": ("choose_passenger", lambda *_: 1, {"a": "T-34 + PaK 38"}),
    "board_vehicle": ("choose_passenger", lambda *_: 0, {"a": "T-34 + Mosin"}),
    "board_twice": ("choose_passenger", lambda *_: 2, {"a": "2x T-34 + Mosin"}),
    "board_missing_piece": ("choose_passenger", lambda *_: 5, {"a": "T-34 + Mosin"}),
    "obstacle_in_enemy_area": ("choose_obstacle_hex", lambda *_: 149, {"a_obstacles": 1}),
    "obstacle_off_map": ("choose_obstacle_hex", lambda *_: 150, {"a_obstacles": 1}),
    "unknown_stance": ("choose_stance", lambda *_: 3, {}),
    "move_beyond_speed": ("choose_destination", choose_hex_beyond_speed, {}),
    "move_off_map": ("choose_destination", lambda *_: 150, {}),
    "move_into_full_hex": ("choose_destination", choose_full_hex, {"a": "6x PPSh", "b": "PaK 38"}),
    "unknown_facing": ("choose_facing", lambda *_: 6, {}),
    "fly_off_map": ("choose_aircraft_hex", lambda *_: 150, {"a": "MiG-1"}),
    "fly_to_aircraft": ("choose_aircraft_hex", lambda *_: 0, {"a": "2x MiG-1"}),
    "attack_missing_piece": ("choose_target", lambda *_: 1, {}),
    "attack_piece_off_map": (
        "choose_target",
        lambda *_: 0,
        {"a": "Tiger I", "b": "MiG-1", "b_weight_air_caution": 1000},
    ),
    "attack_out_of_range": (
        "choose_target",
        make_target_chooser(is_out_of_range),
        {"a": "PPSh", "b": "PaK 38", "map": "steppe"},
    ),
    "attack_out_of_sight": (
        "choose_target",
        make_target_chooser(is_out_of_sight),
        {"map": "forest", "a_tactics": "random"},
    ),
    "attack_outside_arc": (
        "choose_target",
        make_target_chooser(is_outside_arc),
        {"a": "StuG", "a_tactics": "random", "map": "steppe"},
    ),
}


@pytest.mark.parametrize("case", ILLEGAL_CHOICES)
def test_illegal_choice_is_rejected(case, monkeypatch):
    function_name, choose, settings = ILLEGAL_CHOICES[case]
    monkeypatch.setattr(dispatch, function_name, choose)
    with pytest.raises(IllegalChoiceError, match=function_name):
        [interpret_battle(trial, **{"a": "Panzer IV Ausf. E", "b": "BT-7"} | settings) for trial in range(4)]


def test_vehicle_may_not_deploy_in_marsh(monkeypatch, tmp_path):
    monkeypatch.setattr(dispatch, "choose_deployment_hex", lambda *_: 0)
    with pytest.raises(IllegalChoiceError, match="choose_deployment_hex"):
        interpret_battle(a="Tiger I", b="MiG-1", map=write_map(tmp_path, 4, 2, "m"))


def test_overrun_of_a_unit_in_another_hex_is_rejected(monkeypatch, tmp_path):
    def choose_enemy_hex(battle, hexes, piece, *_):
        return battle.game.sides[1].pieces[1].hex if piece.side == 0 else piece.hex

    monkeypatch.setattr(dispatch, "choose_deployment_hex", lambda _, __, piece: 2 + int(piece.id) if piece.side else 0)
    monkeypatch.setattr(dispatch, "choose_destination", choose_enemy_hex)
    monkeypatch.setattr(dispatch, "choose_defensive_fire", lambda *_: False)
    monkeypatch.setattr(dispatch, "choose_overrun_target", lambda *_: 0)
    with pytest.raises(IllegalChoiceError, match="choose_overrun_target"):
        interpret_battle(a="Tiger I", b="BT-7 + Mosin", map=write_map(tmp_path, 4, 1))


def test_compiled_kernel_rejects_an_illegal_choice():
    inputs = BATTLE.prepare(parse_grid(BATTLE, {"a": "Tiger I", "b": "BT-7", "a_obstacles": 1}))
    inputs.tables["rankings"]["obstacle_hexes"] = 149
    with pytest.raises(IllegalChoiceError, match="choose_obstacle_hex"):
        BATTLE.play(Job(BATTLE.name, inputs, SEED, 0, 1))
