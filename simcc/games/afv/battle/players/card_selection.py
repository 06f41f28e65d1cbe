"""Which cards to play, keep and discard, and when to spend the Initiative card."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import get_worth, is_losing
from simcc.games.afv.battle.players.odds import classify_defense, compute_chance_above, get_target_class
from simcc.games.afv.battle.rules.queries.orders import count_order_cards
from simcc.games.afv.battle.rules.queries.victory import get_vp_lead
from simcc.games.afv.battle.state.card_fields import ACTION, ORDER, get_card_field, get_dice_sum, is_doubles
from simcc.games.afv.battle.state.game import MAX_HAND_SIZE, GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Action, Order
from simcc.games.afv.rules import MIN_DICE_SUM

DEFENDER_ACTIONS = sum(1 << action for action in Action if action.name.startswith(("HIDDEN", "BORE")))  # a bit mask
INFANTRY_ACTIONS = sum(
    1 << Action[name]
    for name in (
        "ASSAULT_FIRE",
        "CONCEALMENT",
        "DIG_IN",
        "HAND_GRENADES",
        "LIGHT_WOUNDS",
        "MARKSMANSHIP",
        "NO_QUARTER",
        "SMOKE_GRENADES",
        "SPRAY_FIRE",
    )
)
INDEX_RANGE = 8  # above any hand index
UNUSED_ORDER_RANK = MAX_HAND_SIZE  # puts an order that is never kept above every surplus copy


@battle_function
def initialize_card_memory(side: Side, player: Player) -> None:
    kept, weights = player.kept_counts, player.weights
    player.pass_count, player.min_order_value = 0, 0.0
    fire_count, recover_count = weights.kept_fire_cards, weights.kept_recover_cards
    if side.conditions.posture == Posture.ATTACK:
        fire_count, recover_count = weights.kept_attacker_fire_cards, weights.kept_attacker_recover_cards
    elif side.conditions.posture == Posture.DEFEND:
        fire_count, recover_count = weights.kept_defender_fire_cards, weights.kept_defender_recover_cards
    kept[Order.FIRE.value], kept[Order.MOVE.value] = fire_count, weights.kept_move_cards
    kept[Order.ADVANCE.value], kept[Order.RECOVER.value] = weights.kept_advance_cards, recover_count
    kept[Order.ROUT.value] = weights.kept_rout_cards
    if player.main_firepower:  # A.1: a vehicle fires with an Advance card too
        kept[Order.ADVANCE.value] = max(weights.kept_advance_cards, weights.kept_vehicle_advance_cards)


@battle_function
def choose_order_card(side: Side, order: Order) -> int:
    """The hand index of a card with `order`: if possible, one whose action the side cannot use."""
    chosen = NO_INDEX
    unusable = 1 << Action.COMMAND_CONFUSION.value | INFANTRY_ACTIONS * (side.has_unarmoured == 0)
    unusable |= DEFENDER_ACTIONS * (side.conditions.posture != Posture.DEFEND)
    for index in range(MAX_HAND_SIZE):  # a fixed count and no branches, since this runs for every order
        card = side.hand[index]
        is_preferred = (chosen == NO_INDEX) | (unusable >> get_card_field(card, ACTION) & 1 == 1)
        chosen += ((get_card_field(card, ORDER) == order) & is_preferred & (index < side.hand_count)) * (index - chosen)
    return chosen


@battle_function
def choose_to_play_action(action: Action, benefit: int) -> bool:
    """Every action is played at the first opportunity at which it has an effect."""
    return benefit > 0


@battle_function
def choose_to_conceal(game: GameState, player: Player, piece: Piece, defense: int, cover: int) -> bool:
    """A29: whether to play Concealment, which takes `cover` off the attack on `piece`."""
    margin = game.attack.total - defense  # a roll up to this fails
    chance_saved = compute_chance_above(margin - cover) - compute_chance_above(margin)
    loss = get_worth(player, piece) * (1.0 if piece.broken else player.weights.break_share)
    return cover > 0 and margin >= MIN_DICE_SUM and chance_saved * loss >= player.weights.min_concealment_value


@battle_function
def count_useful_cards(side: Side, player: Player) -> tuple[int, int]:
    """The Fire, Move and Advance cards in hand, and the others that one discard could replace."""
    useful = (
        count_order_cards(side, Order.FIRE)
        + count_order_cards(side, Order.MOVE)
        + count_order_cards(side, Order.ADVANCE)
    )
    kept_recover = min(count_order_cards(side, Order.RECOVER), player.kept_counts[Order.RECOVER.value])
    return useful, min(side.hand_count - useful - kept_recover, side.discard_limit)


@battle_function
def compute_min_order_value(game: GameState, player: Player) -> float:
    """The value that a turn's first order must exceed. It grows with the cards that a discard would draw instead."""
    side, weights = game.sides[player.side], player.weights
    if game.orders_given or side.conditions.discards_after_orders:
        return 0.0
    useful, useless = count_useful_cards(side, player)
    playable = min(useful, side.conditions.orders, side.remaining_count)
    extra_draws = max(0.0, useless - weights.playable_card_share * playable - weights.tolerated_useless_cards)
    lead_factor = 1.0 if is_losing(game, player) else weights.lead_refresh_factor
    return weights.refresh_value * player.factors.refresh * lead_factor * extra_draws


@battle_function
def should_discard_hand(game: GameState, player: Player) -> bool:
    """The novice's rule for a discard, which ignores what the orders are worth."""
    side, weights = game.sides[player.side], player.weights
    useful, useless = count_useful_cards(side, player)
    is_urgent = side.needs_recovery or get_enemy(game, side).needs_recovery or side.conditions.artillery_firepower
    return useless >= weights.clog_useless_cards and useful <= weights.clog_useful_cards and not is_urgent


@battle_function
def compute_surplus(game: GameState, player: Player, card: int, is_forcing_progress: bool) -> int:
    """Above 0 for a card to discard. Demolitions is kept while infantry might use it on a vehicle."""
    side, order = game.sides[player.side], get_card_field(card, ORDER)
    kept = player.kept_counts[order] - is_forcing_progress * (order <= Order.MOVE)
    can_demolish = (side.leader_count > 0) & (get_enemy(game, side).vehicle_count > 0)
    is_protected = can_demolish & (get_card_field(card, ACTION) == Action.DEMOLITIONS)
    return (side.orders_held[order] - kept + UNUSED_ORDER_RANK * (kept == 0)) * (1 - is_protected)


@battle_function
def select_worst_card(game: GameState, player: Player, discard_count: int) -> int:
    """Discard surplus cards, worst first, and at least one from a full hand.

    After `lull_turns` passes a winning side keeps fewer cards, so that its deck runs out and time advances.
    """
    side = game.sides[player.side]
    player.pass_count += discard_count == 0
    if discard_count == side.discard_limit or not side.hand_count:
        return NO_INDEX
    is_forcing_progress = player.pass_count >= player.weights.lull_turns and not is_losing(game, player)
    has_radio = side.conditions.artillery_firepower > 0
    player.kept_counts[Order.ARTILLERY_REQUEST.value] = player.weights.kept_artillery_cards * has_radio
    worst = -INDEX_RANGE * (MAX_HAND_SIZE + 1)
    for index in range(side.hand_count):  # a branch-free argmax: the index is the key's lowest digit
        worst = max(worst, INDEX_RANGE * compute_surplus(game, player, side.hand[index], is_forcing_progress) + index)
    return NO_INDEX if worst < INDEX_RANGE and side.hand_count < side.hand_limit else worst % INDEX_RANGE


@battle_function
def is_losing_time_roll(game: GameState, player: Player, card: int) -> bool:
    """Whether the sudden-death roll of `card` would end a game that the opponent leads."""
    side = game.sides[player.side]  # it holds the Initiative card, and so wins a tie
    return get_dice_sum(card) < game.time and get_vp_lead(game, side) + side.secret_lead < 0


@battle_function
def should_reroll_defense(
    game: GameState, tables: MapTables, player: Player, piece: Piece, strength: int, card: int
) -> bool:
    """Whether `card` eliminates a unit that `expected_reroll` would save."""
    target_class, attack = get_target_class(piece), game.attack.total
    defense = strength + get_dice_sum(card)
    if piece.bailed_out or not classify_defense(tables.rules, target_class, attack, defense, is_doubles(card))[0]:
        return False
    return not classify_defense(tables.rules, target_class, attack, strength + player.weights.expected_reroll, False)[0]
