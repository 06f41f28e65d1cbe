from collections import Counter

import numpy as np
import pytest

from simcc.engine.compilation.jit import compile_kernel
from simcc.games.afv.battle.rules.resampling import resample_hidden_state
from simcc.games.afv.battle.state.card_fields import ORDER, get_card_field
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import Status
from simcc.games.afv.cards import Order
from tests.support.afv.positions import LANDING, Position, create_rng, list_pieces

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")


@compile_kernel
def run_resampling(states, map_tables, observer, rng):
    resample_hidden_state(states[0].game, map_tables[0], observer, rng)


def describe_public_state(game):
    """What side a knows."""
    a, b = game.sides
    hidden = [piece for piece in list_pieces(b) if piece.status == Status.HIDDEN]
    fortifications = game.hex_states["fortification"]
    return (
        a.hand.tolist(),
        [(piece.hex, piece.decoy) for piece in list_pieces(a)],
        Counter([*b.hand[: b.hand_count], *b.cards[: b.draw_count]]),
        b.cards[b.draw_count : b.deck_count].tolist(),
        sorted(hex for piece in hidden for hex in (piece.hex, piece.decoy)),
        [piece.hex for piece in list_pieces(b) if piece.status != Status.HIDDEN],
        np.where(fortifications == Fortification.SECRET_MINES, 0, fortifications).tolist(),
        np.count_nonzero(fortifications == Fortification.SECRET_MINES),
    )


def describe_secrets(game):
    b = game.sides[1]
    return (
        tuple(sorted(b.hand[: b.hand_count])),
        tuple(piece.hex for piece in list_pieces(b)),
        tuple(np.flatnonzero(game.hex_states["fortification"] == Fortification.SECRET_MINES)),
        tuple(game.sides[0].dice_rng),
        tuple(b.dice_rng),
    )


def test_resampling_changes_every_secret_and_nothing_public():
    position, rng, samples = Position(LANDING, 0), create_rng(1), []
    expected, enemy = describe_public_state(position.game), position.game.sides[1]
    for _ in range(20):
        run_resampling(position.states, position.map_tables, 0, rng)
        assert describe_public_state(position.game) == expected
        orders = get_card_field(enemy.hand[: enemy.hand_count], ORDER)
        assert enemy.orders_held.tolist() == np.bincount(orders, minlength=len(Order)).tolist()
        samples.append(describe_secrets(position.game))
    assert all(len(set(values)) > 2 for values in zip(*samples, strict=True))
