"""The sequence of a campaign, from the core forces to the last day."""

from typing import Any, NamedTuple

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_integer, seed_stream
from simcc.games.aam.battle.map_tables import MAX_OBSTACLES
from simcc.games.aam.battle.rules.deployment import reset_side
from simcc.games.aam.battle.rules.pieces import add_piece
from simcc.games.aam.battle.search import play_battle
from simcc.games.aam.battle.state.game import DRAW, UNDECIDED
from simcc.games.aam.campaign.players import dispatch
from simcc.games.aam.campaign.rules.experience import promote_members
from simcc.games.aam.campaign.rules.post_battle import apply_battle_results, offer_spoils, update_supply_rank
from simcc.games.aam.campaign.rules.queries.formulas import (
    compute_campaign_points,
    compute_replacement_points,
    determine_operation_winner,
    get_allotment,
    is_goal_reached,
)
from simcc.games.aam.campaign.rules.queries.roster import get_catalog, sum_roster_points
from simcc.games.aam.campaign.rules.roster import add_offer, remove_marked_members
from simcc.games.aam.campaign.rules.supply import retire_disallowed_units, spend_grant, spend_supply
from simcc.games.aam.campaign.state import CampaignEvent, CampaignTables, log_campaign_event

NEUTRAL_SIDE = 2  # the key of the stream that belongs to neither player
FIRST_PURPOSE = 1 << 20  # of the streams used between battles; those used in battles are lower


class Trial(NamedTuple):
    seed: int
    number: int


@battle_function
def play_campaign(campaign: Any, plan: Any, battles: Any, tables: CampaignTables, trial: Trial) -> None:
    """Play every operation, and fill `campaign.game.result`, which starts as zeros.

    `battles` holds one battle state that is reused, or one for each day if they are recorded.
    """
    score = campaign.game.result.score
    for player in range(2):
        army = campaign.game.armies[player]
        army.player = player
        army.member_count = army.last_id = army.pool = army.obstacle_count = 0
    for index in range(plan.operation_count):
        log_campaign_event(campaign.log, CampaignEvent.OPERATION, 0, index, 0, 0)
        campaign.game.operation_index, campaign.game.day = index, 0
        play_operation(campaign, plan, plan.operations[index], battles, tables, trial)
        campaign.game.result.operation_wins[index, campaign.game.result.winner] = 1
        log_campaign_event(campaign.log, CampaignEvent.SCORE, 0, score[0], score[1], 0)
        if is_goal_reached(score[0], score[1], plan.goal):
            break


@battle_function
def play_operation(
    campaign: Any, plan: Any, operation: Any, battles: Any, tables: CampaignTables, trial: Trial
) -> None:
    result, armies = campaign.game.result, campaign.game.armies
    seed_day_streams(campaign, trial)
    for player in range(2):
        armies[player].rank, armies[player].streak, armies[player].wins = operation.ranks[player], 0, 0
    dispatch.start_purchases(campaign, plan, tables, True)
    for player in range(2):
        build_roster(campaign, plan, operation, armies[player], tables)
    for day in range(operation.days):
        campaign.game.day = day
        battle = battles[result.days % len(battles)]
        winner = play_day(campaign, plan, operation, battle, tables, trial, day)
        record_day(result, battle.game, winner)
        if winner != DRAW:
            armies[winner].wins += 1
        result.winner = determine_operation_winner(operation, armies[0].wins, armies[1].wins, day + 1)
        if result.winner != UNDECIDED:
            break
        seed_day_streams(campaign, trial)
        if plan.supply_lines:
            for player in range(2):
                update_supply_rank(campaign, plan, armies[player], winner)
    for player in range(2):
        result.score[player] += compute_campaign_points(operation, player, armies[player].wins, result.winner)
    log_campaign_event(campaign.log, CampaignEvent.VICTORY, result.winner, armies[0].wins, armies[1].wins, 0)


@battle_function
def record_day(result: Any, battle_game: Any, winner: int) -> None:
    """Count a day, and note whether it was conceded before the first turn."""
    if result.days == 0:
        result.first_day_winner = winner
    result.days += 1
    is_first = not (result.first_battle_wins[0] or result.first_battle_wins[1] or result.first_battle_wins[DRAW])
    if battle_game.turn:
        result.first_battle_wins[winner] |= is_first
    elif winner != DRAW:
        result.early_wins[winner] += is_first
        result.conceded[1 - winner] += 1


@battle_function
def play_day(
    campaign: Any, plan: Any, operation: Any, battle: Any, tables: CampaignTables, trial: Trial, day: int
) -> int:
    """Draw the battlefield, spend supply, play the battle and apply its results. Return the winner."""
    game, defender = campaign.game, 1 - operation.attacker
    battlefield_index = operation.first_battlefield + draw_integer(game.map_rng, operation.battlefield_count)
    battlefield = tables.battlefields[battlefield_index]
    log_campaign_event(campaign.log, CampaignEvent.DAY, defender, day, battlefield_index, 0)
    battle.game.rules = plan.rules
    dispatch.start_purchases(campaign, plan, tables, False)
    for player in range(2):
        army, edge = game.armies[player], battlefield.defender_edge ^ player ^ defender
        if day and plan.experience:
            promote_members(campaign, plan, army)
        catalog = get_catalog(tables, operation, player, 0)
        spend_supply(campaign, plan, army, catalog, get_allotment(plan, army, day))
        reset_side(battle.game.sides[player], player, edge, trial.seed, trial.number, game.result.days)
        add_army_to_battle(campaign, army, battle, day)
    for player in range(2):
        ranking = tables.rankings[plan.weights_index, player, battlefield_index, battle.game.sides[player].edge]
        dispatch.start_battle(campaign, plan, tables, battle, player, ranking, trial)
    if operation.has_free_obstacles:
        side = battle.game.sides[defender]
        free_count = min(plan.option_points // plan.obstacle_cost, plan.option_obstacles)
        side.obstacle_count = min(side.obstacle_count + free_count, MAX_OBSTACLES)
    winner = play_battle(battle, tables.hexes[battlefield.map_index], battlefield)
    log_campaign_event(campaign.log, CampaignEvent.RESULT, winner, battle.game.ending, battle.game.turn, 0)
    for player in range(2):
        apply_battle_results(campaign, plan, game.armies[player], battle.game.sides[player])
    if winner != DRAW and plan.spoils:
        remove_marked_members(game.armies[winner])
        offer_spoils(
            campaign, plan, game.armies[winner], game.armies[1 - winner], get_catalog(tables, operation, winner, 0)
        )
    for player in range(2):
        remove_marked_members(game.armies[player])
        log_campaign_event(campaign.log, CampaignEvent.DAY_END, player, sum_roster_points(game.armies[player]), 0, 0)
    return winner


@battle_function
def seed_day_streams(campaign: Any, trial: Trial) -> None:
    """Seed new streams for each day, so that the variants of a sweep keep common random numbers."""
    game = campaign.game
    purpose = FIRST_PURPOSE + 2 * game.result.days
    seed_stream(game.map_rng, trial.seed, trial.number, NEUTRAL_SIDE, purpose)
    for player in range(2):
        seed_stream(game.armies[player].dice_rng, trial.seed, trial.number, player, purpose)
        dispatch.start_day(campaign, player, trial, purpose + 1)


@battle_function
def build_roster(campaign: Any, plan: Any, operation: Any, army: Any, tables: CampaignTables) -> None:
    """Setup before the first operation, and Unit Replacements before each later one. Ruling: unspent points lapse."""
    player, is_first = army.player, campaign.game.result.days == 0
    catalog, core_size = get_catalog(tables, operation, player, 0), operation.core_size[player] * is_first
    retire_disallowed_units(campaign, plan, army, catalog)
    points = compute_replacement_points(sum_roster_points(army), operation.core_points[player])
    log_campaign_event(campaign.log, CampaignEvent.GRANT, player, points, not is_first, 0)
    for offer_index in range(len(catalog.offers), len(catalog.offers) + core_size):
        points -= add_offer(campaign, army, get_catalog(tables, operation, player, core_size), offer_index)
    if not core_size:
        points = spend_grant(campaign, plan, army, catalog, points)
    log_campaign_event(campaign.log, CampaignEvent.LAPSE, player, points, 0, 0)


@battle_function
def add_army_to_battle(campaign: Any, army: Any, battle: Any, day: int) -> None:
    battle.game.sides[army.player].obstacle_count = army.obstacle_count
    for index in range(army.member_count):
        member = army.members[index]
        add_piece(battle.game, army.player, member.card, member.damaged > 0)
        log_campaign_event(campaign.log, CampaignEvent.FIELD, army.player, member.id, member.damaged > 0, 0)
    points = campaign.game.result.strength[army.player, day] = sum_roster_points(army)
    log_campaign_event(campaign.log, CampaignEvent.STRENGTH, army.player, points, army.member_count, 0)
