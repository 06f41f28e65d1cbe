"""Victory conditions, withdrawal and concession."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.pieces import remove_piece
from simcc.games.aam.battle.rules.queries.pieces import is_capturable
from simcc.games.aam.battle.state.event_log import Event, log_event, log_piece_event
from simcc.games.aam.battle.state.game import DRAW, UNDECIDED, Ending, Fate, Stance
from simcc.games.aam.rules import IllegalChoiceError


@battle_function
def determine_winner(game: Any) -> tuple[int, Ending]:
    """Return the winner (or DRAW or UNDECIDED) and the ending."""
    points_0, points_1 = game.sides[0].points, game.sides[1].points
    holds_0, holds_1 = game.sides[0].objective_holder_count > 0, game.sides[1].objective_holder_count > 0
    if points_0 == 0 or points_1 == 0:
        return (DRAW if points_0 == points_1 else int(points_0 == 0)), Ending.WIPED_OUT
    if game.turn >= game.rules.objective_turn and holds_0 != holds_1:
        return int(holds_1), Ending.OBJECTIVE
    if game.turn >= game.rules.points_turn and points_0 != points_1:
        return int(points_1 > points_0), Ending.POINTS
    return (DRAW if game.turn >= game.rules.turn_limit else UNDECIDED), Ending.TURN_LIMIT


@battle_function
def update_leader(game: Any, winner: int) -> None:
    """Track which side has more points left. A tie keeps the leader, and the winner leads at the end."""
    margin = game.sides[1].points - game.sides[0].points
    leader = winner if winner < DRAW else int(margin > 0) if margin else game.leader
    if leader != game.leader:
        game.lead_change_count += game.leader != UNDECIDED
        game.leader, game.lead_turn = leader, game.turn
    if winner == DRAW:
        game.lead_turn = game.turn


@battle_function
def offer_concession(battle: Any, hexes: Any, side_index: int) -> bool:
    """Apply the stance that a side chooses. Return whether it concedes; its capturable pieces are then captured."""
    side, stance = battle.game.sides[side_index], dispatch.choose_stance(battle, hexes, side_index)
    side.is_withdrawing = stance == Stance.WITHDRAW
    if stance == Stance.WITHDRAW:
        log_event(battle.log, Event.WITHDRAW, side_index, 0, 0, 0)
    elif stance == Stance.CONCEDE:
        for index in range(side.piece_count):
            piece = side.pieces[index]
            if is_capturable(battle.game, hexes, piece):
                log_piece_event(battle.log, Event.CAPTURE, piece, 0, 0)
                remove_piece(battle.game, hexes, piece, Fate.CAPTURED)
    elif stance != Stance.FIGHT:
        raise IllegalChoiceError("choose_stance: the value is not a Stance.")
    return stance == Stance.CONCEDE
