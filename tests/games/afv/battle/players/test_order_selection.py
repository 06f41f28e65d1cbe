"""Set positions in which the default player avoids a blunder of the novice."""

import pytest

from simcc.games.afv.battle.players import dispatch
from simcc.games.afv.battle.players.influence_maps import compute_influence_maps
from simcc.games.afv.battle.players.odds import compute_chance_above
from simcc.games.afv.battle.rules.casualties import mark_needs_recovery, remove_from_play
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Status
from simcc.games.afv.battle.state.player import NO_ORDER, WEIGHTS
from simcc.games.afv.cards import Order
from tests.support.afv.positions import list_pieces
from tests.support.afv.scripted_game import N


def keep_pieces(game, *kept):
    keys = {(piece.side, piece.number) for piece in kept}
    for side in (game.a, game.b):
        for piece in list_pieces(side):
            if (piece.side, piece.number) not in keys:
                remove_from_play(game.battle, piece, Status.LEFT)


def load_player(game, tactics, **changes):
    """The player of side a, with a preset's weights and a fresh memory."""
    player = game.battle.players[0]
    for name, value in (WEIGHTS.presets[tactics] | changes).items():
        player.weights[name] = value
    dispatch.initialize_player(game.game, player)
    game.a.discard_limit = 6
    return player


def choose_order(game, tactics, *hand, **changes):
    """The order and the number of its unit."""
    game.deal_cards(game.a, *hand)
    choice = dispatch.choose_order(game.game, game.tables, load_player(game, tactics, **changes))
    return choice.order, choice.number


def list_route_hexes(game, piece):
    route, hexes = game.battle.players[0].route, [piece.hex]
    for direction in route.directions[: route.step_count]:
        hexes.append(game.tables.hex_terrain[hexes[-1]].neighbour[direction])
    return [game.grid.format_hex(int(hex)) for hex in hexes[1:]]


def break_piece(game, piece):
    piece.broken = True
    mark_needs_recovery(game.game, piece)


def test_the_chance_of_a_roll_matches_a_count_of_the_dice():
    sums = [white + coloured for white in range(1, 7) for coloured in range(1, 7)]
    for total in range(-2, 15):
        assert compute_chance_above(total) == pytest.approx(sum(each > total for each in sums) / 36)


def test_a_dead_hand_is_discarded_instead_of_a_long_odds_rout(game):
    keep_pieces(game, game.tank, game.enemy_tank)
    game.move_to(game.enemy_tank, "D5")
    break_piece(game, game.enemy_tank)
    assert choose_order(game, "novice", Order.ROUT)[0] == Order.ROUT
    assert choose_order(game, "balanced", Order.ROUT)[0] == NO_ORDER


def test_a_spare_order_replaces_a_rout_card(game):
    keep_pieces(game, game.tank, game.enemy_tank)
    game.enemy_tank.immobilized, game.game.orders_given = True, 1
    assert choose_order(game, "balanced", Order.ROUT)[0] == NO_ORDER
    break_piece(game, game.enemy_tank)
    assert choose_order(game, "novice", Order.ROUT)[0] == NO_ORDER
    assert choose_order(game, "balanced", Order.ROUT)[0] == Order.ROUT


def test_the_nearest_tank_goes_behind_an_immobilized_heavy_tank(game):
    keep_pieces(game, game.tank, game.stug, game.enemy_tank)
    heavy = game.enemy_tank
    heavy.morale, heavy.facing_morale, heavy.immobilized = 18, (18, 9, 18), True
    game.move_to(heavy, "L6")
    game.move_to(game.tank, "A1")
    game.move_to(game.stug, "J6")
    game.stug.turret, game.game.orders_given = True, 1
    assert choose_order(game, "balanced", Order.MOVE) == (Order.MOVE, game.stug.number)
    assert list_route_hexes(game, game.stug)[-1] in {"K7", "K8", "L7", "L8", "M7"}


def test_the_last_move_card_takes_an_objective_that_decides_the_game(create_game):
    game = create_game('objectives = ["N2"]')
    keep_pieces(game, game.tank, game.stug, game.enemy_tank)
    game.game.special.vehicles_take_objectives, game.game.time, game.game.orders_given = True, 20, 1
    game.game.objective_owners[0], game.b.vp = 1, game.a.vp + 3
    game.move_to(game.stug, "N1")
    game.move_to(game.tank, "D3")
    game.move_to(game.enemy_tank, "A10")
    game.enemy_tank.facing = N
    assert choose_order(game, "novice", Order.MOVE) == (Order.MOVE, game.tank.number)
    assert choose_order(game, "balanced", Order.MOVE) == (Order.MOVE, game.stug.number)
    assert "N2" in list_route_hexes(game, game.stug)


def test_a_hidden_gun_waits_for_a_good_shot(game):
    keep_pieces(game, game.gun, game.enemy_tank)
    game.gun.status, game.game.orders_given, game.a.vp = Status.HIDDEN, 1, 9
    game.move_to(game.enemy_tank, "O10")
    hand = [Order.FIRE] * 3
    assert choose_order(game, "novice", *hand)[0] == Order.FIRE
    assert choose_order(game, "balanced", *hand, reveal_cost=2)[0] == NO_ORDER
    game.move_to(game.enemy_tank, "B2")
    assert choose_order(game, "balanced", *hand, reveal_cost=2)[0] == Order.FIRE


def test_a_machine_gun_does_not_risk_the_main_gun_on_a_crew(game):
    keep_pieces(game, game.tank, game.enemy_squad)
    game.move_to(game.enemy_squad, "G3")

    def choose_target(tactics):
        return dispatch.choose_small_arms_target(game.game, game.tables, load_player(game, tactics), game.tank, NO_HEX)

    game.enemy_squad.morale = 5
    assert choose_target("balanced") == game.enemy_squad.number
    game.enemy_squad.bailed_out = True
    assert choose_target("novice") == game.enemy_squad.number
    assert choose_target("balanced") == NO_INDEX


@pytest.mark.parametrize(("margin", "expected"), [(1, False), (2, False), (8, True), (20, False)])
def test_concealment_is_kept_unless_it_may_change_the_result(game, margin, expected):
    game.game.attack.total, game.squad.broken = 7 + margin, True
    arguments = game.squad, 7, 3
    assert dispatch.choose_to_conceal(game.game, load_player(game, "balanced"), *arguments) == expected
    assert dispatch.choose_to_conceal(game.game, load_player(game, "novice"), *arguments) == (margin >= 2)


def test_only_an_enemy_that_can_still_react_threatens_a_route(game):
    keep_pieces(game, game.tank, game.enemy_tank)
    player = load_player(game, "balanced")
    compute_influence_maps(game.game, game.tables, player, game.tank, Order.MOVE)
    assert player.reaction_share == pytest.approx(1, abs=1e-3)
    game.enemy_tank.activation_turn = game.game.turn
    compute_influence_maps(game.game, game.tables, player, game.tank, Order.MOVE)
    assert player.reaction_share == 0
