"""Who is winning."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy


@battle_function
def get_vp_lead(game: GameState, side: Side) -> int:
    return side.vp - get_enemy(game, side).vp


@battle_function
def get_leading_side(game: GameState) -> int:
    """The holder of the Initiative card wins a tie."""
    lead = get_vp_lead(game, game.sides[0])
    return game.initiative if lead == 0 else int(lead < 0)


@battle_function
def must_surrender(side: Side) -> bool:
    return (side.casualties >= side.conditions.surrender) | (side.remaining_count == 0)
