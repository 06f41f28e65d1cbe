"""Melee. The caller rolls its dice, since those of a melee that an event causes have no triggers."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.players.dispatch import choose_ambush_casualty
from simcc.games.afv.battle.rules.casualties import break_infantry, eliminate_piece, gain_vp
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.hand import offer_action
from simcc.games.afv.battle.rules.queries.weapons import (
    compute_melee_strength,
    is_in_melee,
)
from simcc.games.afv.battle.rules.victory import update_control
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import is_gun_crew
from simcc.games.afv.cards import DECK_NATIONS, Action

GERMAN, RUSSIAN = DECK_NATIONS.index("German"), DECK_NATIONS.index("Russian")
NO_QUARTER_VP = 2


@battle_function
def is_contested(game: GameState, hex: int) -> bool:
    return game.hex_states[hex].figures[0] > 0 and game.hex_states[hex].figures[1] > 0


@battle_function
def offer_melee_ambushes(battle: Battle, side: Side, hex: int) -> None:
    """Each Ambush card breaks one enemy unit, of its owner's choice."""
    enemy = get_enemy(battle.game, side)
    while is_contested(battle.game, hex) and offer_action(battle, side, Action.AMBUSH, 1):
        piece = get_chosen_piece(enemy, choose_ambush_casualty(enemy, hex))
        if not is_in_melee(piece, hex):
            raise IllegalChoiceError("The ambushed unit is not in the melee.")
        break_infantry(battle, piece)


@battle_function
def start_melee(battle: Battle, hex: int) -> bool:
    """Offer Ambush cards, the inactive side's first. Returns whether the dice are still needed."""
    game = battle.game
    for index in (1 - game.active_side, game.active_side):
        offer_melee_ambushes(battle, game.sides[index], hex)
    return is_contested(game, hex)


@battle_function
def apply_melee_rolls(battle: Battle, side: Side, hex: int, inactive_card: int, active_card: int) -> None:
    """The lower total is eliminated. A tie eliminates `side`, which entered, and an enemy with no bunker or pillbox."""
    game = battle.game
    if game.ending or not is_contested(game, hex):
        return
    enemy, state, is_active = get_enemy(game, side), game.hex_states[hex], side.side == game.active_side
    attack = compute_melee_strength(game, side, hex) + get_dice_sum(active_card if is_active else inactive_card)
    defense = compute_melee_strength(game, enemy, hex) + get_dice_sum(inactive_card if is_active else active_card)
    log_event(battle, Event.MELEE, side, hex, attack, defense)
    wins_tie = Fortification.PILLBOXES <= state.fortification <= Fortification.BUNKERS
    objective, state.objective = state.objective, 0  # control is not updated until all losses are removed
    for participant, has_lost in ((enemy, defense + wins_tie <= attack), (side, attack <= defense)):
        for piece in participant.pieces[: participant.piece_count]:
            if has_lost and is_in_melee(piece, hex):
                eliminate_piece(battle, piece)
    state.objective = objective
    update_control(battle, hex)


@battle_function
def offer_no_quarter(battle: Battle, hex: int) -> None:
    """A38: after a melee in `hex` that a Russian unit, or a German one against Russians, survives. Not for a gun."""
    game = battle.game
    for index in range(2):
        side = game.sides[index]
        if side.nation == RUSSIAN or (side.nation == GERMAN and get_enemy(game, side).nation == RUSSIAN):
            for piece in side.pieces[: side.piece_count]:
                if is_in_melee(piece, hex) and not (is_gun_crew(piece) or game.ending):
                    while offer_action(battle, side, Action.NO_QUARTER, NO_QUARTER_VP):
                        gain_vp(battle, side, NO_QUARTER_VP)
