"""After a battle: losses, spoils of war and supply lines."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import roll_d6
from simcc.games.aam.abilities import Ability, make_ability_mask
from simcc.games.aam.battle.state.game import DRAW, Fate
from simcc.games.aam.campaign.players import dispatch
from simcc.games.aam.campaign.rules.queries.formulas import extend_streak, shift_rank
from simcc.games.aam.campaign.rules.queries.roster import can_fit
from simcc.games.aam.campaign.rules.roster import add_member
from simcc.games.aam.campaign.state import NO_PLATOON, CampaignEvent, Catalog, log_campaign_event
from simcc.games.aam.cards import VEHICLE

SALVAGE_DAMAGE = 2  # a value of `damaged` that lasts one battle, regardless of `damage_lasts`
# Ruling: a captured unit loses these.
CREW_ABILITIES = make_ability_mask(
    Ability.CRACK_SHOT, Ability.SEASONED_CREW, Ability.VETERAN_CREW, Ability.VAST_EXPERIENCE
)


@battle_function
def apply_battle_results(campaign: Any, plan: Any, army: Any, side: Any) -> None:
    """Copy damage and experience from the battle's `side` to `army`, and mark the lost members for removal."""
    army.obstacle_count = 0
    for index in range(army.member_count):
        member = army.members[index]
        member.damaged = plan.damage_lasts and side.was_damaged[index] and member.damaged != SALVAGE_DAMAGE
        member.experience += plan.battle_xp + plan.kill_xp * side.kill_counts[index]
        if side.fates[index] != Fate.SURVIVED:
            member.removal = side.fates[index]
            campaign.game.result.surrendered[army.player] += member.card.cost * (member.removal == Fate.CAPTURED)
            log_campaign_event(campaign.log, CampaignEvent.LOSE, army.player, member.id, member.removal, 0)


@battle_function
def offer_spoils(campaign: Any, plan: Any, army: Any, loser: Any, catalog: Catalog) -> None:
    """Spoils of War: offer `army` each captured or salvaged unit of `loser` that fits, by descending cost."""
    for index in range(loser.member_count):
        spoil = loser.members[index]
        if not (spoil.removal and spoil.card.equipment):
            continue
        is_salvaged = spoil.removal == Fate.DESTROYED
        if is_salvaged and not (plan.salvage and roll_d6(army.dice_rng) >= plan.salvage_roll):
            continue
        is_kept = can_fit(plan, army, 1, spoil.card.cost) and dispatch.choose_spoil(campaign, army, spoil)
        log_campaign_event(campaign.log, CampaignEvent.SPOIL, army.player, spoil.card_index, is_salvaged, is_kept)
        if is_kept:
            member = army.members[add_member(campaign, army, catalog, spoil.card_index, NO_PLATOON)]
            member.card.abilities &= ~CREW_ABILITIES
            member.is_spoil = True
            member.damaged = SALVAGE_DAMAGE if is_salvaged and member.card.kind == VEHICLE else spoil.damaged
            campaign.game.result.spoils[army.player] += member.card.cost


@battle_function
def update_supply_rank(campaign: Any, plan: Any, army: Any, winner: int) -> None:
    army.streak = extend_streak(army.streak, 0 if winner == DRAW else 1 if winner == army.player else -1)
    rank = shift_rank(army.rank, army.streak, plan.streak)
    if rank != army.rank:
        log_campaign_event(campaign.log, CampaignEvent.RANK, army.player, rank, army.rank, 0)
    army.rank = rank
    if plan.streak_restarts and abs(army.streak) >= plan.streak:
        army.streak = 0
