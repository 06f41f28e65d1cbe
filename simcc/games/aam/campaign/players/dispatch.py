"""Every call from the campaign rules to a player: its choices, and the start of a day and of a battle."""

from collections.abc import Sequence
from typing import Any

from simcc.engine.board import Board
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import seed_stream
from simcc.games.aam.battle.players.initialization import reset_player
from simcc.games.aam.campaign.players import defender_options, forecast, spending
from simcc.games.aam.campaign.rules.queries.roster import count_affordable_obstacles
from simcc.games.aam.campaign.state import CampaignTables, Catalog, SupplyAction


@inline_battle_function
def start_day(campaign: Any, player: int, trial: Any, purpose: int) -> None:
    seed_stream(campaign.players[player].policy_rng, trial.seed, trial.number, player, purpose)


@battle_function
def start_purchases(campaign: Any, plan: Any, tables: CampaignTables, is_grant: bool) -> None:
    """Show each player the enemy's roster. Ruling: both then buy at once, so neither sees the other's purchases."""
    for player in range(2):
        forecast.observe_enemy(campaign.players[player], campaign.game, plan, tables.cards, player, is_grant)


@battle_function
def start_battle(
    campaign: Any, plan: Any, tables: CampaignTables, battle: Any, player: int, ranking: Any, trial: Any
) -> None:
    """Set up the battle player, with the retreat policy that its `choose_stance` uses."""
    memory, planner = battle.players[player], campaign.players[player]
    reset_player(memory, ranking, player, trial.seed, trial.number, campaign.game.result.days)
    memory.retreat_ratio = forecast.select_retreat_ratio(planner, campaign.game, plan, tables.cards, player)
    memory.withdrawal_turns_left = planner.policy.withdrawal


@battle_function
def choose_grant_purchase(campaign: Any, plan: Any, army: Any, catalog: Catalog, points: int) -> int:
    """Return the index of the next offer to buy with a grant of `points`, or NO_OFFER to stop."""
    return spending.select_grant_purchase(campaign.players[army.player], campaign.game, plan, army, catalog, points)


@inline_battle_function
def choose_obstacle_count(campaign: Any, plan: Any, army: Any) -> int:
    return int(min(campaign.players[army.player].policy.obstacles, count_affordable_obstacles(plan, army)))


@battle_function
def choose_supply_action(campaign: Any, plan: Any, army: Any, catalog: Catalog) -> tuple[SupplyAction, int]:
    """Return the next step in spending the pool, and its index. STOP banks the remainder."""
    return spending.select_supply_action(campaign.players[army.player], campaign.game, plan, army, catalog)


@inline_battle_function
def choose_spoil(campaign: Any, army: Any, spoil: Any) -> bool:
    """Return whether to keep a captured or salvaged unit that fits the roster."""
    return True


def choose_defender_options(option_order: str, count: int) -> frozenset[str]:
    return frozenset(defender_options.parse_option_order(option_order)[:count])


def choose_battlefields(candidates: Sequence[Sequence[tuple[Board, int]]], weights: Any) -> int:
    """Return the index of a candidate, which is a list of equally likely pairs of a map and the defender's edge."""
    return defender_options.select_battlefields(candidates, weights)
