"""One attack, from its validation to Jammed!"""

from enum import IntEnum

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_spray_target, choose_to_conceal
from simcc.games.afv.battle.rules.board_state import add_rubble
from simcc.games.afv.battle.rules.defense import compute_attack_cover, compute_defense, roll_defense
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.fate_deck import draw_card
from simcc.games.afv.battle.rules.fire_groups import build_fire_group, damage_sustained_weapon, jam_fired_weapons
from simcc.games.afv.battle.rules.hand import offer_action, play_action_card
from simcc.games.afv.battle.rules.hidden_units import reveal_voluntarily
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_distance
from simcc.games.afv.battle.rules.queries.orders import count_action_cards
from simcc.games.afv.battle.rules.queries.rolls import get_attack_total, is_hit
from simcc.games.afv.battle.rules.queries.weapons import (
    ORDNANCE,
    can_spray,
    compute_group_firepower,
    compute_ordnance_firepower,
    get_height_bonus,
    is_in_firing_arc,
)
from simcc.games.afv.battle.rules.triggers import resolve_trigger
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import TRIGGER, get_card_field, get_dice_product, get_dice_sum, is_doubles
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import (
    NO_INDEX,
    Piece,
    WeaponKind,
    WeaponState,
    is_gun_crew,
    is_in_hex,
    is_on_map,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.cards import Action, Trigger
from simcc.games.afv.rules import FRONT, is_fortification_destroyed

ACTION_BONUS = 2
BORE_SIGHTING_MIN_FIREPOWER = 5


class FireTrigger(IntEnum):
    ORDER = 0
    OPPORTUNITY = 1  # the target is moving
    AMBUSH = 2  # I: the target has no cover


@battle_function
def offer_attack_actions(battle: Battle, side: Side, action: Action, is_allowed: bool) -> int:
    """Offer each card in hand for `action`, and return the total bonus."""
    bonus = 0
    while is_allowed and count_action_cards(side, action) and offer_action(battle, side, action, ACTION_BONUS):
        bonus += ACTION_BONUS
    return bonus


@battle_function
def collect_action_bonus(
    battle: Battle, piece: Piece, weapon_firepower: int, distance: int, occasion: FireTrigger
) -> int:
    """Offer the attack actions that have no side effect. `distance` is that of the nearest firing piece."""
    side, is_small_arms = battle.game.sides[piece.side], piece.last_shot == battle.game.shot_count
    can_bore_sight = side.conditions.posture == Posture.DEFEND and weapon_firepower >= BORE_SIGHTING_MIN_FIREPOWER
    can_throw = distance == 1 and not is_vehicle(piece) and (is_small_arms or not is_gun_crew(piece))
    return (
        offer_attack_actions(battle, side, Action.CROSSFIRE, occasion == FireTrigger.OPPORTUNITY)
        + offer_attack_actions(battle, side, Action.BORE_SIGHTING, can_bore_sight)
        + offer_attack_actions(battle, side, Action.HAND_GRENADES, can_throw)
        + offer_attack_actions(battle, side, Action.MARKSMANSHIP, is_small_arms and is_squad_or_team(piece))
    )


@battle_function
def offer_spray_fire(battle: Battle, tables: MapTables, target: Piece, hindrance: int) -> int:
    """A40: the number of an enemy in a second hex that the attack strikes, or `NO_INDEX`."""
    game = battle.game
    side, enemy = get_enemy(game, target), game.sides[target.side]
    if not count_action_cards(side, Action.SPRAY_FIRE) or is_vehicle(target):
        return NO_INDEX
    number = choose_spray_target(game, tables, battle.players[side.side], target, hindrance)
    if number != NO_INDEX:
        if not can_spray(game, tables, target, get_chosen_piece(enemy, number), hindrance):
            raise IllegalChoiceError("The fire group cannot spray the second hex (A40).")
        play_action_card(battle, side, Action.SPRAY_FIRE)
        log_event(battle, Event.SPRAY, side, number)
    return number


@battle_function
def resolve_infantry_defenses(battle: Battle, tables: MapTables, target: Piece, hex: int, upstairs: int) -> bool:
    """The side of `target` defends with its infantry on that floor of `hex`. Returns whether any unit was harmed."""
    game, attack = battle.game, battle.game.attack
    side, is_moving, is_effective = game.sides[target.side], attack.moving, False
    for piece in side.pieces[: side.piece_count]:
        if is_in_hex(piece, hex) and piece.upstairs == upstairs and not (is_vehicle(piece) or game.ending):
            while count_action_cards(side, Action.CONCEALMENT):
                cover = compute_attack_cover(game, tables, piece)
                defense = compute_defense(game, tables, piece, i64(FRONT))
                if not choose_to_conceal(game, battle.players[side.side], piece, defense, cover):
                    break
                play_action_card(battle, side, Action.CONCEALMENT)
                attack.total -= cover
            was_broken = piece.broken
            attack.moving = is_moving and (piece.number == target.number or piece.stack_step_count > 0)
            roll_defense(battle, tables, piece, hex)
            is_effective |= piece.broken > was_broken or not is_on_map(piece)
    attack.moving = False
    return is_effective


@battle_function
def remove_hull_down(battle: Battle, piece: Piece) -> None:
    """C.1."""
    piece.hull_down = False
    battle.game.board_version += 1
    log_event(battle, Event.BREACH, piece, piece.hex, Fortification.NONE.value)


@battle_function
def create_rubble(battle: Battle, tables: MapTables, piece: Piece, hex: int, upstairs: int) -> None:
    """F.2, F.8: the main gun of `piece` has harmed infantry in a building."""
    game = battle.game
    add_rubble(game, tables, hex)
    log_event(battle, Event.RUBBLE, piece, hex, i64(upstairs))
    if upstairs:
        game.hex_states[hex].collapsed = True
        for index in range(2):
            for occupant in game.sides[index].pieces[: game.sides[index].piece_count]:
                occupant.upstairs &= occupant.hex != hex


@battle_function
def roll_targeting(battle: Battle, tables: MapTables, piece: Piece, target: Piece, hindrance: int) -> int:
    """H.1: the firepower with which the main weapon hits, or 0. K: even a miss spends a one-use anti-tank weapon."""
    game, weapon = battle.game, piece.main
    firepower = compute_ordnance_firepower(game, tables, piece, target)
    if not firepower:
        raise IllegalChoiceError("The main weapon is not ready, is out of range, or cannot harm the target.")
    card = NO_INDEX
    if weapon.kind == WeaponKind.PLACED:
        log_event(battle, Event.AIM, piece, target.number, hindrance, NO_INDEX, i64(weapon.kind))
        firepower = max(0, firepower - hindrance)
    else:
        card = draw_card(game.sides[piece.side])
        log_event(battle, Event.AIM, piece, target.number, hindrance, card, i64(weapon.kind))
        firepower *= is_hit(tables, get_dice_product(card), get_distance(tables, piece.hex, target.hex), hindrance)
    if weapon.one_use and (firepower or weapon.kind != WeaponKind.CHARGE):
        weapon.state = WeaponState.ABSENT
        game.board_version += 1
    if card != NO_INDEX:
        resolve_trigger(battle, tables, game.sides[piece.side], card)
    return firepower


@battle_function
def validate_line_of_fire(battle: Battle, tables: MapTables, piece: Piece, target: Piece) -> int:
    """Reveal `piece` if it is hidden, check its arc and line of sight, and return the hindrance."""
    if not is_on_map(target):
        raise IllegalChoiceError("The target is hidden or not on the map.")
    reveal_voluntarily(battle, tables, piece, target.hex)
    if not is_in_firing_arc(battle.game, tables, piece, target):
        raise IllegalChoiceError("The target is outside the vehicle's front arc (B.2).")
    hindrance = compute_hindrance(battle.game, tables, piece.hex, target.hex)
    if hindrance == BLOCKED:
        raise IllegalChoiceError("There is no line of sight to the target.")
    return hindrance


@battle_function
def resolve_attack(
    battle: Battle, tables: MapTables, piece: Piece, attack_type: int, target: Piece, occasion: FireTrigger
) -> None:
    """Validate and resolve an attack whose `attack_type` is ORDNANCE or SMALL_ARMS."""
    game, is_ordnance = battle.game, attack_type == ORDNANCE
    side, attack, hex, upstairs = game.sides[piece.side], game.attack, target.hex, target.upstairs
    hindrance = validate_line_of_fire(battle, tables, piece, target)
    game.shot_count += 1
    firer_hex, from_above, second_number = piece.hex, piece.upstairs, NO_INDEX
    is_mortar, distance = is_ordnance and piece.main.kind == WeaponKind.MORTAR, get_distance(tables, piece.hex, hex)
    if is_ordnance:
        weapon_firepower, can_sustain = i64(piece.main.firepower), is_mortar
        strength = roll_targeting(battle, tables, piece, target, hindrance)
    else:
        best, size, weapon_firepower, distance = build_fire_group(game, tables, piece, target, hindrance)
        strength = compute_group_firepower(best, size, hindrance, get_height_bonus(tables, piece, target))
        if not strength:
            raise IllegalChoiceError("The small arms are out of range, or have no firepower against the target.")
        can_sustain = weapon_firepower > 0
        log_event(battle, Event.FIRE, piece, target.number, hindrance, size)
        second_number = offer_spray_fire(battle, tables, target, hindrance)
    if not strength or game.ending:
        return
    second = game.sides[target.side].pieces[max(second_number, 0)]
    second_hex, second_upstairs = second.hex, second.upstairs
    sustained_bonus = offer_attack_actions(battle, side, Action.SUSTAINED_FIRE, can_sustain)
    strength += sustained_bonus + collect_action_bonus(battle, piece, weapon_firepower, distance, occasion)
    card = draw_card(side)
    total = get_attack_total(tables.rules, strength, get_dice_sum(card))
    log_event(battle, Event.ATTACK, piece, strength, card, total)
    resolve_trigger(battle, tables, side, card)
    attack.side, attack.purchase = side.side, piece.main.purchase if is_ordnance else piece.purchase
    attack.hex, attack.total, attack.from_above, attack.is_plunging = firer_hex, total, from_above, is_mortar
    attack.moving = occasion == FireTrigger.OPPORTUNITY
    attack.ignores_cover = occasion == FireTrigger.AMBUSH or (is_ordnance and piece.main.flame != 0)
    if is_vehicle(target):
        roll_defense(battle, tables, target, hex)
    elif resolve_infantry_defenses(battle, tables, target, hex, upstairs) and is_ordnance and is_vehicle(piece):
        if tables.hex_terrain[hex].building and (game.special.rubble or upstairs):
            create_rubble(battle, tables, piece, hex, upstairs)
    if second_number != NO_INDEX:
        attack.total = total
        resolve_infantry_defenses(battle, tables, second, second_hex, second_upstairs)
    attack.side = NO_INDEX
    if (
        is_ordnance
        and target.hull_down
        and not is_mortar
        and is_fortification_destroyed(get_dice_sum(card), weapon_firepower)
    ):
        remove_hull_down(battle, target)
    if get_card_field(card, TRIGGER) == Trigger.JAMMED:
        jam_fired_weapons(battle, piece, attack_type)
    for _ in range(sustained_bonus // ACTION_BONUS if is_doubles(card) else 0):
        damage_sustained_weapon(battle, piece, attack_type)
    check_surrender(battle)
