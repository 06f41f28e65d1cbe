"""Unit Experience: the abilities that units earn."""

from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import roll_d6
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.campaign.state import CampaignEvent, log_campaign_event
from simcc.games.aam.cards import tabulate_dice

INITIATIVE = Ability.COMMANDER_ABILITIES  # in ABILITY_TABLES it means +1 to the initiative bonus
NO_ABILITY = 0
# By die face. The rows are for Soldiers, Vehicles, Aircraft and commanders.
ABILITY_TABLES = np.array(
    [
        [Ability[name] for name in faces.split()]
        for faces in (
            "COVERING_FIRE ENDURANCE LEAD_THE_WAY STEELY_RESOLVE VAST_EXPERIENCE CRACK_SHOT",
            "BATTLEFIELD_AWARENESS AWARENESS OVERRUN SEASONED_CREW VETERAN_CREW CRACK_SHOT",
            "AGILITY AGILITY STEADY_FIRING STEADY_FIRING ACE ACE",
            "PINPOINTER IMPROVED_ACCURACY TENACITY PREPARED_DEFENSE COMMANDER_ABILITIES EXERT_WILL",
        )
    ]
)
COMMANDER_ROW = 3
EARNED_RESOLVE = 2


@inline_battle_function
def can_earn(card: Any, ability: int) -> bool:
    return bool(ability == INITIATIVE or not card.abilities >> ability & 1)


@battle_function
def roll_ability(card: Any, dice_rng: Any) -> int:
    """Add an ability from its table to `card`, re-rolling any that it has. Return it, or NO_ABILITY if none is left."""
    table, available_count = (
        ABILITY_TABLES[COMMANDER_ROW if has_ability(card, Ability.COMMANDER_ABILITIES) else card.kind],
        0,
    )
    for ability in table:
        available_count += can_earn(card, ability)
    if not available_count:
        return NO_ABILITY
    ability = table[roll_d6(dice_rng) - 1]
    while not can_earn(card, ability):
        ability = table[roll_d6(dice_rng) - 1]
    card.abilities |= 1 << ability
    card.initiative += ability == INITIATIVE
    if ability == Ability.STEELY_RESOLVE:
        card.resolve = max(card.resolve, EARNED_RESOLVE)
    tabulate_dice(card)
    return int(ability)


@battle_function
def promote_members(campaign: Any, plan: Any, army: Any) -> None:
    """Roll an ability for each experience threshold that a member has newly reached."""
    thresholds = plan.thresholds
    for index in range(army.member_count):
        member = army.members[index]
        while member.threshold_count < len(thresholds) and member.experience >= thresholds[member.threshold_count]:
            member.threshold_count += 1
            ability = roll_ability(member.card, army.dice_rng)
            if ability != NO_ABILITY:
                campaign.game.result.abilities[army.player] += 1
                log_campaign_event(campaign.log, CampaignEvent.EARN, army.player, member.id, ability, member.experience)
