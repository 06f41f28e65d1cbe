"""What a player expects of an operation and of the day ahead, from what both sides can see."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import draw_integer
from simcc.games.aam.campaign.parameters import BANKING
from simcc.games.aam.campaign.player_memory import BY_CHANCE, NOT_ASSESSED
from simcc.games.aam.campaign.players.baskets import Budget, list_candidates, select_basket
from simcc.games.aam.campaign.players.firepower import clear_loss_cache
from simcc.games.aam.campaign.players.forces import add_in_proportion, add_offer_cards, clear_force, load_roster
from simcc.games.aam.campaign.players.outlook import (
    Standing,
    compute_bank_factor,
    compute_retreat_ratio,
    make_standing,
    tabulate_chances,
)
from simcc.games.aam.campaign.players.worth import REFERENCE_POINTS, predict_day_log_odds
from simcc.games.aam.campaign.rules.queries.formulas import compute_replacement_points, get_allotment, is_decisive_day
from simcc.games.aam.campaign.rules.queries.roster import get_catalog, sum_roster_points
from simcc.games.aam.campaign.state import NO_OFFER, CampaignTables, Catalog, Role

SEED_OFFER_COUNT = 8
FICTITIOUS_PLAY_ROUNDS = 10
CHANCE_BANKING, SAVE = BANKING.index("chance"), BANKING.index("save")


@battle_function
def forecast_operations(memory: Any, plan: Any, tables: CampaignTables, player: int) -> None:
    """Fill `memory.forecasts`, which depend on the cell alone."""
    memory.rule_tables = tables.rule_tables[plan.rules_index]
    clear_loss_cache(memory)
    for index in range(plan.operation_count):
        operation, forecast = plan.operations[index], memory.forecasts[index]
        for side in range(2):
            seed_purchases(forecast.purchases[side], get_catalog(tables, operation, player ^ side, 0))
        for round_index in range(2 * FICTITIOUS_PLAY_ROUNDS):
            side = round_index % 2
            points = operation.core_points[player ^ side] + plan.supply[operation.ranks[player ^ side]]
            load_purchases(memory, tables.cards, forecast, side)
            budget = Budget(points, to_int64(plan.roster_cap), to_int64(plan.slots), 0, 0.0)
            add_best_response(
                memory, get_catalog(tables, operation, player ^ side, 0), forecast.purchases[side], budget
            )
        load_purchases(memory, tables.cards, forecast, 0)
        forecast.day_bias = predict_day_log_odds(memory, tables.cards)
        tabulate_chances(memory.policy.weights, forecast, plan, operation, player)


@battle_function
def seed_purchases(purchases: Any, catalog: Catalog) -> None:
    """Start from one point each of up to SEED_OFFER_COUNT armed offers, evenly spaced in the catalog."""
    clear_force(purchases)
    next_index, stride = 0, -(-len(catalog.offers) // SEED_OFFER_COUNT)
    for index in range(len(catalog.offers)):
        if index >= next_index and catalog.offers[index].role != Role.UNARMED:
            add_offer_cards(purchases, catalog, index, 1 / catalog.offers[index].cost)
            next_index = index + stride


@battle_function
def load_purchases(memory: Any, cards: Any, forecast: Any, side: int) -> None:
    """Set `memory.own` to a force in the proportions that `side` buys, and `memory.enemy` to the other side's."""
    clear_force(memory.own)
    add_in_proportion(memory.own, cards, forecast.purchases[side], REFERENCE_POINTS)
    clear_force(memory.enemy)
    add_in_proportion(memory.enemy, cards, forecast.purchases[1 - side], REFERENCE_POINTS)


@battle_function
def add_best_response(memory: Any, catalog: Catalog, purchases: Any, budget: Budget) -> None:
    """One step of fictitious play: add the best basket against the mean of the enemy's earlier purchases."""
    list_candidates(memory, catalog, 0.0)
    basket = select_basket(memory, budget)
    if basket.first_offer != NO_OFFER:
        add_offer_cards(purchases, catalog, basket.first_offer, float(basket.first_count))
    if basket.second_count:
        add_offer_cards(purchases, catalog, basket.second_offer, float(basket.second_count))


@battle_function
def observe_enemy(memory: Any, game: Any, plan: Any, cards: Any, player: int, is_grant: bool) -> None:
    """Record the enemy's roster before either side buys, and decide what banked points are worth.

    `is_grant` is true before the core force or replacements are bought, and false before a day's supply is spent.
    """
    army, enemy, operation = game.armies[player], game.armies[1 - player], plan.operations[game.operation_index]
    load_roster(memory.seen_enemy, cards, enemy)
    enemy_points = sum_roster_points(enemy)
    budget = enemy.pool + get_allotment(plan, enemy, game.day)
    budget += is_grant * compute_replacement_points(enemy_points, operation.core_points[1 - player])
    memory.enemy_budget = float(min(budget, plan.roster_cap - enemy_points))
    memory.assessed_points = NOT_ASSESSED
    memory.last_old_id, memory.noise_key = army.last_id, draw_integer(memory.policy_rng, 1 << 31)
    memory.bank_factor = 1.0 * (memory.policy.banking == SAVE and not is_decisive_day(game, operation, player))
    if memory.policy.banking == CHANCE_BANKING and not is_grant and game.day + 1 < operation.days:
        strength = sum_roster_points(army) + army.pool + get_allotment(plan, army, game.day)
        memory.bank_factor = compute_bank_factor(
            memory.policy.weights,
            memory.forecasts[game.operation_index],
            make_standing(plan, operation, army.wins, float(strength)),
            make_standing(plan, operation, enemy.wins, float(enemy_points + budget)),
        )


@battle_function
def select_retreat_ratio(memory: Any, game: Any, plan: Any, cards: Any, player: int) -> float:
    """Return the share of the enemy's strength below which the player concedes: 0 on a decisive day."""
    army, enemy = game.armies[player], game.armies[1 - player]
    if is_decisive_day(game, plan.operations[game.operation_index], player):
        return 0.0
    if memory.policy.retreat != BY_CHANCE:
        return float(memory.policy.retreat)
    load_roster(memory.own, cards, army)
    load_roster(memory.enemy, cards, enemy)
    own_standing = Standing(army.wins, memory.own.points, float(army.pool))
    enemy_standing = Standing(enemy.wins, memory.enemy.points, float(enemy.pool))
    log_odds = predict_day_log_odds(memory, cards)
    return compute_retreat_ratio(
        memory.policy.weights, memory.forecasts[game.operation_index], own_standing, enemy_standing, log_odds
    )
