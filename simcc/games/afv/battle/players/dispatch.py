"""Every choice that the rules ask of a player, and the only module of `players` that they import.

The functions defined here select between the heuristic and the random player. Both share the imported ones.
"""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.card_selection import (
    choose_order_card,
    choose_to_conceal,
    choose_to_play_action,
    is_losing_time_roll,
    select_worst_card,
    should_reroll_defense,
)
from simcc.games.afv.battle.players.deployment import (
    choose_decoy_hex,
    choose_entry_hex,
    choose_fortification_hex,
    choose_return_time,
    choose_setup_facing,
    choose_setup_hex,
    choose_weapon_bearer,
)
from simcc.games.afv.battle.players.event_choices import (
    choose_hex,
    choose_interrogation_discard,
    choose_spray_target,
    choose_to_fire_smoke_barrage,
    choose_unit,
)
from simcc.games.afv.battle.players.hex_scoring import find_best_route
from simcc.games.afv.battle.players.matchup_evaluation import initialize_player, register_piece
from simcc.games.afv.battle.players.move_selection import (
    choose_next_follower,
    choose_route,
    choose_to_exit,
    choose_to_go_upstairs,
    compute_fire_first_threshold,
    plan_follower_move,
    plan_move,
)
from simcc.games.afv.battle.players.order_selection import select_best_order
from simcc.games.afv.battle.players.path_planning import find_best_facing
from simcc.games.afv.battle.players.procurement import (
    choose_chit_to_reveal,
    choose_fortification_budget,
    choose_free_offer,
    choose_offer,
    choose_support_budget,
    choose_to_roll_for_radio,
)
from simcc.games.afv.battle.players.random_player import (
    draw_value,
    evaluate_random_attack,
    find_random_route,
    find_random_small_arms_target,
    plan_random_shots,
    select_random_discard,
    select_random_order,
)
from simcc.games.afv.battle.players.reactions import (
    choose_ambush_casualty,
    choose_evasion,
    choose_retreat,
    choose_sniper_target,
    choose_to_attack_in_hex,
    choose_to_deploy_from_wreck,
    choose_to_take_weapon,
    compute_card_cost,
    select_ambush_fire,
    select_opportunity_fire,
)
from simcc.games.afv.battle.players.shot_cache import (
    choose_marker,
    choose_ordnance_target,
    choose_reveal_facing,
    choose_to_reveal,
    estimate_shot_value,
    locate_unit,
)
from simcc.games.afv.battle.players.stack_selection import plan_stack
from simcc.games.afv.battle.players.target_selection import (
    evaluate_best_attack,
    find_small_arms_target,
    list_visible_enemies,
    plan_best_shots,
)
from simcc.games.afv.battle.players.transport import (
    choose_starting_rider,
    choose_to_board,
    choose_to_tow,
    choose_to_unload,
)
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import Piece
from simcc.games.afv.battle.state.player import NO_ORDER, Player
from simcc.games.afv.cards import Order

__all__ = [
    "choose_ambush_casualty",
    "choose_ambush_fire",
    "choose_chit_to_reveal",
    "choose_decoy_hex",
    "choose_discard",
    "choose_entry_hex",
    "choose_evasion",
    "choose_final_facing",
    "choose_fortification_budget",
    "choose_fortification_hex",
    "choose_free_offer",
    "choose_hex",
    "choose_interrogation_discard",
    "choose_marker",
    "choose_next_follower",
    "choose_offer",
    "choose_opportunity_fire",
    "choose_order",
    "choose_order_card",
    "choose_ordnance_target",
    "choose_retreat",
    "choose_return_time",
    "choose_reveal_facing",
    "choose_route",
    "choose_setup_facing",
    "choose_setup_hex",
    "choose_small_arms_target",
    "choose_sniper_target",
    "choose_spray_target",
    "choose_stack",
    "choose_starting_rider",
    "choose_support_budget",
    "choose_to_attack_in_hex",
    "choose_to_board",
    "choose_to_conceal",
    "choose_to_deploy_from_wreck",
    "choose_to_exit",
    "choose_to_fire",
    "choose_to_fire_en_route",
    "choose_to_fire_first",
    "choose_to_fire_smoke_barrage",
    "choose_to_go_upstairs",
    "choose_to_move_civilian",
    "choose_to_move_follower",
    "choose_to_play_action",
    "choose_to_reroll_defense",
    "choose_to_reroll_time",
    "choose_to_reveal",
    "choose_to_roll_for_radio",
    "choose_to_take_weapon",
    "choose_to_tow",
    "choose_to_unload",
    "choose_unit",
    "choose_weapon_bearer",
    "initialize_player",
    "register_piece",
]


@battle_function
def choose_order(game: GameState, tables: MapTables, player: Player) -> Any:
    """The `ORDER_CHOICE` for the next order of the turn."""
    if player.is_random:
        has_order = select_random_order(game, tables, player)
    else:
        has_order = select_best_order(game, tables, player)
    if not has_order:
        player.order_choice.order = NO_ORDER
    return player.order_choice


@battle_function
def choose_discard(game: GameState, player: Player, discard_count: int) -> int:
    """The hand index of the next card to discard, after `discard_count` others, or `NO_INDEX`."""
    if player.is_random:
        return select_random_discard(game, player, discard_count)
    return select_worst_card(game, player, discard_count)


@battle_function
def choose_to_reroll_time(game: GameState, player: Player, card: int) -> bool:
    """Whether to spend the Initiative card on a sudden-death roll."""
    return not player.is_random and is_losing_time_roll(game, player, card)


@battle_function
def choose_to_reroll_defense(
    game: GameState, tables: MapTables, player: Player, piece: Piece, strength: int, card: int
) -> bool:
    """Whether to spend the Initiative card on a defense roll."""
    return not player.is_random and should_reroll_defense(game, tables, player, piece, strength, card)


@battle_function
def choose_to_fire(game: GameState, tables: MapTables, player: Player, piece: Piece) -> bool:
    """Whether `piece` fires now. If so, `choose_ordnance_target` and `choose_small_arms_target` follow."""
    return estimate_own_shot_value(game, tables, player, piece) > 0


@battle_function
def choose_to_fire_first(game: GameState, tables: MapTables, player: Player, vehicle: Piece) -> bool:
    """A.1: whether a vehicle takes its free shot before its move, and not after it."""
    return estimate_own_shot_value(game, tables, player, vehicle) > compute_fire_first_threshold(
        tables, player, vehicle
    )


@battle_function
def choose_to_fire_en_route(game: GameState, tables: MapTables, player: Player, vehicle: Piece, end_hex: int) -> bool:
    """A.1: whether a vehicle takes its free shot from a hex on the way to `end_hex`."""
    is_better = player.gain[vehicle.hex] * player.weights.fire_first_share > player.gain[end_hex]
    return is_better and estimate_own_shot_value(game, tables, player, vehicle) > player.gain[end_hex]


@battle_function
def estimate_own_shot_value(game: GameState, tables: MapTables, player: Player, piece: Piece) -> float:
    if player.is_random:
        return estimate_shot_value(game, tables, player, piece, 0.0, plan_random_shots)
    return estimate_shot_value(game, tables, player, piece, 0.0, plan_best_shots)


@battle_function
def choose_small_arms_target(game: GameState, tables: MapTables, player: Player, piece: Piece, main_hex: int) -> int:
    """The number of an enemy piece, or `NO_INDEX`. `main_hex` is the target of a vehicle's main gun, or `NO_HEX`."""
    piece = locate_unit(player, piece)
    if player.is_random:
        return find_random_small_arms_target(game, tables, player, piece, main_hex)[0]
    return find_small_arms_target(
        game, tables, player, piece, list_visible_enemies(game, tables, player, piece), main_hex
    )[0]


@battle_function
def choose_opportunity_fire(
    game: GameState, tables: MapTables, player: Player, mover: Piece, order: Order
) -> tuple[int, int]:
    """The number of the piece that fires at `mover`, or `NO_INDEX`, and its attack type."""
    if player.is_random:
        return select_opportunity_fire(game, tables, player, mover, order, draw_value(player), evaluate_random_attack)
    return select_opportunity_fire(game, tables, player, mover, order, compute_card_cost(player), evaluate_best_attack)


@battle_function
def choose_ambush_fire(game: GameState, tables: MapTables, player: Player, target: Piece) -> tuple[int, int]:
    """I: the number of the vehicle that fires at `target` for an Ambush card, or `NO_INDEX`, and its attack type."""
    if player.is_random:
        return select_ambush_fire(game, tables, player, target, evaluate_random_attack)
    return select_ambush_fire(game, tables, player, target, evaluate_best_attack)


@battle_function
def choose_to_move_civilian(game: GameState, tables: MapTables, player: Player, car: Piece) -> bool:
    """E: whether a civilian vehicle takes its free move. It always does, since it can then deploy a Partisan unit."""
    if player.is_random:
        plan_move(game, tables, player, car, Order.MOVE, find_random_route)
    else:
        plan_move(game, tables, player, car, Order.MOVE, find_best_route)
    return True


@battle_function
def choose_to_move_follower(
    game: GameState, tables: MapTables, player: Player, piece: Piece, first: Piece, order: Order
) -> bool:
    """Whether a unit moves in the order that activated `first`."""
    if player.is_random:
        return plan_follower_move(game, tables, player, piece, first, order, find_random_route)
    return plan_follower_move(game, tables, player, piece, first, order, find_best_route)


@battle_function
def choose_stack(game: GameState, tables: MapTables, player: Player, piece: Piece) -> Any:
    """The `STACK_CHOICE` of the infantry unit that is about to Move. It may change the result of `choose_route`."""
    player.stack_choice.companion_count = 0
    if player.weights.moves_in_stacks and not game.sides[piece.side].conditions.exits:
        if player.is_random:
            plan_stack(game, tables, player, piece, find_random_route)
        else:
            plan_stack(game, tables, player, piece, find_best_route)
    return player.stack_choice


@battle_function
def choose_final_facing(game: GameState, tables: MapTables, player: Player, vehicle: Piece, points: int) -> int:
    """The facing in which a vehicle ends its move, with `points` left to turn with."""
    return vehicle.facing if player.is_random else find_best_facing(game, tables, player, vehicle, points)[0]
