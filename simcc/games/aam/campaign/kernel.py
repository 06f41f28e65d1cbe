"""The compiled entry point of `aam.operation` and `aam.campaign`."""

from typing import Any

from simcc.engine.compilation.jit import compile_kernel
from simcc.games.aam.battle.players.initialization import load_weights
from simcc.games.aam.battle.state.copying import load_rule_tables
from simcc.games.aam.campaign.players.forecast import forecast_operations
from simcc.games.aam.campaign.rules.sequence import Trial, play_campaign
from simcc.games.aam.campaign.state import CampaignTables


@compile_kernel
def play_campaigns(
    states: Any, battles: Any, plans: Any, tables: CampaignTables, seed: int, start: int, results: Any
) -> None:
    """Fill `results`, by cell and trial offset from `start`. `states[0]` and `battles` are reused for every trial."""
    campaign = states[0]
    for cell in range(len(plans)):
        plan = plans[cell]
        for battle in battles:
            load_rule_tables(battle.game, tables.rule_tables[plan.rules_index])
        for player in range(2):
            campaign.players[player].policy = plan.policies[player]
            forecast_operations(campaign.players[player], plan, tables, player)
            for battle in battles:
                load_weights(battle.players[player], tables.weights[plan.weights_index, player])
        for offset in range(results.shape[1]):
            campaign.game.result = results[cell, offset]
            play_campaign(campaign, plan, battles, tables, Trial(seed, start + offset))
            results[cell, offset] = campaign.game.result
