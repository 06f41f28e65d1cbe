"""Disruption and destruction: at once, and in the casualty phase."""

from typing import Any

from simcc.engine.compilation.linking import inline_battle_function, noinline_battle_function
from simcc.engine.rng import roll_d6
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.rules.pieces import collect_abilities, rate_dice, remove_piece, update_cached_stats
from simcc.games.aam.battle.state.event_log import Event, log_piece_event
from simcc.games.aam.battle.state.game import NO_INDEX, Fate
from simcc.games.aam.cards import AIRCRAFT, LONG_RANGE, get_band
from simcc.games.aam.rules import Effect, apply_casualty_roll, apply_determination, needs_casualty_roll, resolve_effect

GREEN_ROLL = 4


@inline_battle_function
def roll_die(battle: Any, piece: Any) -> int:
    die = roll_d6(battle.game.sides[piece.side].dice_rng)
    log_piece_event(battle.log, Event.DIE, piece, die, 0)
    return die


@noinline_battle_function
def apply_improvisation(game: Any, side: Any, lost_piece: Any) -> None:
    """Give the printed dice of `lost_piece`, where they are more, to the pieces of `side` that improvise there."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.hex == lost_piece.hex and piece.on_ground and has_ability(piece.card, Ability.IMPROVISATION):
            for kind in range(AIRCRAFT):
                for distance in range(LONG_RANGE + 1):
                    dice = lost_piece.card.bands[kind, get_band(piece.card, kind, distance)]
                    piece.card.dice[kind, distance] = max(piece.card.dice[kind, distance], dice)
            piece.is_improvising = True
            rate_dice(game, piece)


@noinline_battle_function
def destroy_piece(game: Any, hexes: Any, piece: Any) -> None:
    """Remove a piece, and credit its last attacker."""
    if piece.last_attacker_id != NO_INDEX:
        game.sides[1 - piece.side].kill_counts[piece.last_attacker_id] += 1 + piece.passenger_count
    for side_index in range(2):
        if has_ability(game.sides[side_index], Ability.IMPROVISATION) and piece.card.kind != AIRCRAFT:
            apply_improvisation(game, game.sides[side_index], piece)
    game.sides[piece.side].has_lost_unit = True
    remove_piece(game, hexes, piece, Fate.DESTROYED)


@noinline_battle_function
def destroy_at_once(battle: Any, hexes: Any, piece: Any, attacker_id: int, cause: int) -> None:
    """Destroy a piece by the ability `cause`. Ruling: Endurance does not save it."""
    log_piece_event(battle.log, Event.DESTROY, piece, cause, 0)
    piece.last_attacker_id = attacker_id
    destroy_piece(battle.game, hexes, piece)
    collect_abilities(battle.game.sides[piece.side])


@noinline_battle_function
def disrupt_at_once(battle: Any, hexes: Any, piece: Any, attacker_id: int) -> None:
    if has_ability(piece.card, Ability.FANATIC):
        return
    if has_ability(piece.card, Ability.LACK_OF_DETERMINATION):
        destroy_at_once(battle, hexes, piece, attacker_id, Ability.LACK_OF_DETERMINATION.value)
    else:
        piece.disrupted = True
        update_cached_stats(battle.game, piece)


@noinline_battle_function
def rally_piece(battle: Any, piece: Any, cause: int) -> None:
    piece.disrupted = piece.stays_disrupted = False
    update_cached_stats(battle.game, piece)
    log_piece_event(battle.log, Event.RALLY, piece, cause, 0)


@inline_battle_function
def roll_effect(battle: Any, piece: Any) -> int:
    """Return the value of the Effect of this turn's hits, or DISRUPTED if the piece fails to recover."""
    card, effect = piece.card, resolve_effect(piece.hits, piece.card.kind, piece.damaged, piece.heavy_armor).value
    if needs_casualty_roll(effect, has_ability(card, Ability.ENDURANCE), card.fire_roll):
        effect = apply_casualty_roll(effect, roll_die(battle, piece), card.fire_roll)
        if effect == Effect.DISRUPTED.value:
            log_piece_event(battle.log, Event.ENDURE, piece, 0, 0)
    elif not piece.hits and (
        piece.stays_disrupted
        or has_ability(card, Ability.UNRELIABLE)
        or (has_ability(card, Ability.GREEN) and roll_die(battle, piece) < GREEN_ROLL)
    ):
        return Effect.DISRUPTED.value
    return apply_determination(
        effect, has_ability(card, Ability.FANATIC), has_ability(card, Ability.LACK_OF_DETERMINATION)
    )


@noinline_battle_function
def resolve_casualties(battle: Any, hexes: Any, side: Any) -> None:
    """Clear the previous turn's disruption from `side`, and apply this turn's hits."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.removed or not (piece.hits or piece.disrupted):
            continue
        effect = roll_effect(battle, piece)
        if effect != Effect.NO_EFFECT.value:
            log_piece_event(battle.log, Event.CASUALTY, piece, effect, piece.hits)
        if effect == Effect.DESTROYED.value:
            destroy_piece(battle.game, hexes, piece)
            continue
        if effect == Effect.DAMAGED.value:
            piece.damaged = side.was_damaged[piece.id] = True
        piece.heavy_armor = piece.heavy_armor and piece.hits < 2
        piece.disrupted = effect != Effect.NO_EFFECT.value and not has_ability(piece.card, Ability.FANATIC)
        piece.hits = piece.stays_disrupted = 0
        update_cached_stats(battle.game, piece)
