"""Attacks and defensive fire."""

from typing import Any, NamedTuple

from simcc.engine.compilation.linking import inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import roll_d6
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.casualties import destroy_at_once, disrupt_at_once, roll_die
from simcc.games.aam.battle.rules.queries.combat import (
    can_fire_defensively,
    get_shot,
    get_splash_type,
    is_in_splash,
    is_legal_second_target,
)
from simcc.games.aam.battle.rules.queries.modifiers import ATTACK_COMMANDS, get_command
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.state.event_log import Event, log_attack, log_piece_event
from simcc.games.aam.battle.state.game import NO_INDEX
from simcc.games.aam.cards import AIRCRAFT, SOLDIER
from simcc.games.aam.facts import Fact
from simcc.games.aam.rules import (
    FLAMETHROWER_SIXES,
    FLAMMABLE_ROLL,
    MAX_HITS,
    NO_COVER,
    Effect,
    IllegalChoiceError,
    count_hits,
    count_hits_through_cover,
    get_success_multiplier,
    resolve_effect,
)
from simcc.games.aam.shots import Shot, is_flame_attack

OVERHEAT_ONES = 3


class Roll(NamedTuple):
    successes: int
    sixes: int


@inline_battle_function
def roll_attack(battle: Any, piece: Any, attack_type: int, shot: Shot) -> Roll:
    """Roll the dice, re-roll 1s, and then use the turn's re-roll. Ruling: that goes to the turn's first miss."""
    card, successes, sixes, ones = piece.card, 0, 0, 0
    for _ in range(shot.dice):
        die = roll_die(battle, piece)
        successes, sixes, ones = successes + (die >= shot.hit_on), sixes + (die == 6), ones + (die == 1)
    if (ones >= OVERHEAT_ONES and has_ability(card, Ability.OVERHEAT)) or (ones and attack_type == attack_types.RAPID):
        piece.is_jammed = True
    has_ammo = has_ability(battle.game.sides[piece.side], Ability.PLENTIFUL_AMMO) and card.kind != AIRCRAFT
    for _ in range(ones if has_ammo else min(ones, int(has_ability(card, Ability.GUARD_CREW)))):
        die = roll_die(battle, piece)
        successes, sixes = successes + (die >= shot.hit_on), sixes + (die == 6)
    may_reroll = piece.has_reroll and (attack_type != attack_types.DEFENSIVE or has_ability(card, Ability.LEAD_THE_WAY))
    if may_reroll and successes < shot.dice:
        die, piece.has_reroll = roll_die(battle, piece), False
        successes, sixes = successes + (die >= shot.hit_on), sixes + (die == 6)
    return Roll(successes + sixes * has_ability(card, Ability.VAST_EXPERIENCE), sixes)


@noinline_battle_function
def resolve_shot(battle: Any, hexes: Any, piece: Any, attack_type: int, target: Any, shot: Shot) -> None:
    """Roll an attack. Its hits are stored for the casualty phase; defensive fire and Headshot disrupt at once."""
    game, card, kind = battle.game, piece.card, target.card.kind
    is_defensive, distance = attack_type == attack_types.DEFENSIVE, get_distance(hexes, piece.hex, target.hex)
    only_disrupts, roll = (
        is_defensive or attack_type == attack_types.SNIPING,
        roll_attack(battle, piece, attack_type, shot),
    )
    successes = roll.successes * get_success_multiplier(card, kind)
    hits, cover_die = count_hits(successes, shot.one_hit, shot.two_hits, shot.three_hits), 0
    if hits and shot.cover_roll != NO_COVER:
        cover_die = roll_d6(game.sides[target.side].dice_rng)
        if cover_die >= shot.cover_roll:
            hits = 0 if is_defensive else count_hits_through_cover(hits, target.hits)
    hits = min(hits, 1) if only_disrupts else hits
    is_enemy = target.side != piece.side
    event = Event.DEFENSIVE_FIRE if is_defensive else Event.ATTACK if is_enemy else Event.FRIENDLY_FIRE
    log_attack(
        battle.log,
        event,
        piece,
        target,
        shot,
        (successes, cover_die if cover_die >= shot.cover_roll else -cover_die, hits),
    )
    game.shot_count += 1
    piece.attacked_ids |= to_int64(is_enemy) << target.id
    attacker_id = to_int64(piece.id) if is_enemy else NO_INDEX
    is_covering = has_ability(card, Ability.COVERING_FIRE) or (
        distance <= 1 and has_ability(card, Ability.LIMITED_COVERING_FIRE)
    )
    target.pinned |= kind == SOLDIER and is_covering
    if hits and only_disrupts:
        if not is_defensive:
            log_piece_event(battle.log, Event.DISRUPT, target, Ability.HEADSHOT.value, 0)
        disrupt_at_once(battle, hexes, target, attacker_id)
    elif hits:
        if resolve_effect(target.hits, kind, target.damaged, target.heavy_armor) != Effect.DESTROYED:
            target.last_attacker_id = attacker_id
        target.hits = min(target.hits + hits, MAX_HITS)
    if is_defensive or target.removed:  # Ruling: defensive fire sets nothing on fire.
        return
    if roll.sixes >= FLAMETHROWER_SIXES and is_flame_attack(card, kind, attack_type, distance):
        destroy_at_once(battle, hexes, target, attacker_id, Ability.FLAMETHROWER.value)
    elif has_ability(target.card, Ability.FLAMMABLE) and roll_die(battle, target) >= FLAMMABLE_ROLL:
        destroy_at_once(battle, hexes, target, attacker_id, Ability.FLAMMABLE.value)


@noinline_battle_function
def resolve_splash(battle: Any, hexes: Any, piece: Any, command: int, splash_type: int, target: Any, hex: int) -> None:
    """Attack each other unit that a Blast or a Rocket Salvo at `target` in `hex` reaches."""
    for side_index in range(2):
        side = battle.game.sides[side_index]
        for index in range(side.piece_count):
            other = side.pieces[index]
            if is_in_splash(hexes, piece, splash_type, target, hex, other) and not piece.removed:
                shot = get_shot(battle.game, hexes, piece, command, splash_type, other)
                if shot.dice:
                    resolve_shot(battle, hexes, piece, splash_type, other, shot)


@noinline_battle_function
def offer_attack(
    battle: Any, hexes: Any, piece: Any, command: int, attack_type: int, first_index: int, may_move: bool
) -> int:
    """Resolve one attack if the player chooses a target, and return the target's index or NO_INDEX.

    `first_index` is the target of the piece's first attack in this phase, or NO_INDEX.
    """
    enemy = battle.game.sides[1 - piece.side]
    index = dispatch.choose_target(battle, hexes, piece, command, attack_type, first_index, may_move)
    if index == NO_INDEX:
        return NO_INDEX
    if not (0 <= index < enemy.piece_count and enemy.pieces[index].is_attackable):
        raise IllegalChoiceError("choose_target: the target is not on the map.")
    target = enemy.pieces[index]
    shot, hex = get_shot(battle.game, hexes, piece, command, attack_type, target), to_int64(target.hex)
    if not (shot.dice and is_legal_second_target(hexes, enemy, attack_type, first_index, index)):
        raise IllegalChoiceError("choose_target: the target is out of range, out of sight or outside the arc.")
    if attack_type != attack_types.NORMAL:
        log_piece_event(battle.log, Event.ABILITY, piece, attack_types.get_ability_value(piece.card, attack_type), hex)
    resolve_shot(battle, hexes, piece, attack_type, target, shot)
    splash_type = get_splash_type(piece.card, attack_type)
    if splash_type != attack_types.NO_ATTACK and target.card.kind != AIRCRAFT:
        resolve_splash(battle, hexes, piece, command, splash_type, target, hex)
    return index


@noinline_battle_function
def play_attacks(battle: Any, hexes: Any, piece: Any, command: int, is_banzai: bool, may_move: bool) -> bool:
    """Offer `piece` its first attack, or its special one, and then its second. Return whether it made any."""
    card = piece.card
    attack_type = attack_types.BANZAI if is_banzai else to_int64(card.first_attack)
    is_special = (
        piece.has_special_attack and not is_banzai and dispatch.choose_special_attack(battle, hexes, piece, command)
    )
    attack_type = to_int64(card.special_attack) if is_special else attack_type
    first_index = offer_attack(battle, hexes, piece, command, attack_type, NO_INDEX, may_move)
    has_attacked = first_index != NO_INDEX
    piece.has_special_attack &= not (is_special and has_attacked)
    second_type = (
        attack_types.BANZAI if is_banzai and card.second_attack == attack_types.NORMAL else to_int64(card.second_attack)
    )
    may_follow = has_attacked or attack_types.needs_no_first_attack(card)
    if second_type != attack_types.NO_ATTACK and may_follow and not piece.removed:
        index = offer_attack(battle, hexes, piece, command, second_type, first_index, may_move and not has_attacked)
        has_attacked |= index != NO_INDEX
    if has_attacked:
        finish_attacks(battle, hexes, piece)
    return has_attacked


@noinline_battle_function
def finish_attacks(battle: Any, hexes: Any, piece: Any) -> None:
    """Ruling: a piece's attacks of one phase are simultaneous, so that none changes the next."""
    piece.facts |= Fact.HAS_ATTACKED.value | Fact.HAS_ATTACKED_THIS_TURN.value
    if piece.is_jammed and not piece.removed:
        cause = Ability.OVERHEAT.value if has_ability(piece.card, Ability.OVERHEAT) else Ability.RAPID_FIRE.value
        log_piece_event(battle.log, Event.DISRUPT, piece, cause, 0)
        disrupt_at_once(battle, hexes, piece, NO_INDEX)
        piece.is_jammed, piece.stays_disrupted = False, piece.disrupted


@noinline_battle_function
def offer_defensive_fire(battle: Any, hexes: Any, piece: Any, mover: Any) -> None:
    """Let `piece`, which `mover` has provoked, fire if it can and its player chooses to: twice with Double Shot."""
    if mover.removed or not can_fire_defensively(piece):
        return
    command, has_fired = get_command(battle.game.sides[piece.side], hexes, piece, ATTACK_COMMANDS), False
    for _ in range(1 + has_ability(piece.card, Ability.DOUBLE_SHOT)):
        if not mover.removed and dispatch.choose_defensive_fire(battle, piece, mover):
            shot = get_shot(battle.game, hexes, piece, command, attack_types.DEFENSIVE, mover)
            if shot.dice:
                resolve_shot(battle, hexes, piece, attack_types.DEFENSIVE, mover, shot)
                has_fired = True
    if has_fired:
        piece.has_defensive_fire = has_ability(piece.card, Ability.SUPPRESSIVE_FIRE)
        finish_attacks(battle, hexes, piece)
