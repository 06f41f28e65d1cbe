"""The base game's random scenario generator, steps RS.1 to RS.16.

Its rolls are two fair dice, since a full Fate deck holds each pair equally often.
"""

from typing import Any

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import Stream, draw_integer
from simcc.games.afv.battle.players.dispatch import (
    choose_fortification_budget,
    choose_offer,
    choose_support_budget,
    choose_to_roll_for_radio,
)
from simcc.games.afv.battle.rules.support import add_offer, get_chosen_row, is_item_offered, is_radio
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.catalog import LEADER_COLUMN_COUNT, LINE
from simcc.games.afv.battle.state.input_records import MAX_SUPPORT, NATION_COUNT, UNSPECIFIED, YEAR_COUNT, Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, PieceKind
from simcc.games.afv.battle.state.player import Player

AXIS, ALLIES = range(2)  # roles
UNLIMITED_BUDGET = 1_000
MAX_ATTEMPTS = 10_000  # to draw the postures that the settings require
NORTH_EDGE = 2


@battle_function
def roll_dice_sum(rng: Stream, dice_count: int) -> int:
    total = dice_count
    for _ in range(dice_count):
        total += draw_integer(rng, 6)
    return total


@battle_function
def draw_nations_and_year(rng: Stream, plan: Any) -> None:
    """RS.2, as one draw from the joint distribution of its three rolls."""
    weights, total = plan.generator.pairing_weights, 0
    for weight in weights:
        total += i64(weight)
    index, remainder = 0, i64(draw_integer(rng, total))
    while remainder >= weights[index]:
        remainder -= i64(weights[index])
        index += 1
    plan.special.year = index % YEAR_COUNT
    plan.roles[AXIS].conditions.nation = index // YEAR_COUNT // NATION_COUNT
    plan.roles[ALLIES].conditions.nation = index // YEAR_COUNT % NATION_COUNT


@battle_function
def select_formation(battle: Battle, plan: Any, role_index: int, player: Player) -> None:
    """RS.3, RS.5: a quality that no order of battle fits is rolled again. The opponent receives the cost in VP."""
    role, enemy, offers, size = (
        plan.roles[role_index],
        plan.roles[1 - role_index],
        battle.offers,
        plan.generator.formation_size,
    )
    conditions, enemy_nation, offers.offer_count = role.conditions, enemy.conditions.nation, 0
    nation = battle.catalog.nations[conditions.nation]
    year = nation.table_years[plan.special.year]
    while not offers.offer_count:
        dice_sum, limits = roll_dice_sum(battle.game.scenario_rng, 2), nation.quality_rolls[enemy_nation, year]
        conditions.quality = int(dice_sum > limits[0]) + int(dice_sum > limits[1])
        for row in range(nation.formation_count):
            formation = nation.formations[row]
            is_available = formation.quality == conditions.quality and formation.years >> year & 1 == 1
            is_allowed = formation.only_enemy == UNSPECIFIED or formation.only_enemy == enemy_nation
            if is_available and is_allowed and (size == UNSPECIFIED or size == formation.formation_size):
                add_offer(offers, row, i64(formation.vp))
    role.formation = get_chosen_row(offers, choose_offer(player, offers, UNLIMITED_BUDGET, True))
    formation = nation.formations[role.formation]
    conditions.formation, conditions.orders = formation.number, formation.orders
    conditions.surrender, conditions.discards_after_orders = formation.surrender, formation.discards_after_orders
    role.deck = plan.generator.decks[conditions.nation]
    enemy.conditions.vp += formation.vp
    for index in range(formation.troop_count):
        role.troops[formation.leader_count + index] = formation.troops[index]


@battle_function
def roll_leaders(battle: Battle, role: Any, year: int) -> None:
    """RS.6: each column of the leader table is one counter, so a repeated result is rolled again."""
    nation = battle.catalog.nations[role.conditions.nation]
    modifier = i64(LINE - role.conditions.quality + nation.leader_modifiers[nation.table_years[year]])
    taken_columns = leader_count = 0
    for _ in range(MAX_ATTEMPTS):
        column = min(max(roll_dice_sum(battle.game.scenario_rng, 1) + modifier, 0), LEADER_COLUMN_COUNT - 1)
        lowest, highest = max(1 + modifier, 0), min(6 + modifier, LEADER_COLUMN_COUNT - 1)
        if leader_count > highest - lowest:  # a ruling: every reachable counter is taken, so the modifier is dropped
            modifier = 0
        elif not taken_columns >> column & 1:
            taken_columns |= 1 << column
            role.troops[leader_count] = nation.leaders[column]
            leader_count += 1
            if leader_count == nation.formations[role.formation].leader_count:
                return


@battle_function
def has_counters(catalog: Any, role: Any, row: int) -> bool:
    """Whether the box has the counters for the support item `row`, of which a leader is unique."""
    support = catalog.nations[role.conditions.nation].support
    for unit_id in (support[row].unit, support[row].weapon):
        if unit_id == NO_UNIT:
            continue
        used_count = 0
        for troop in role.troops:
            used_count += troop == unit_id
        for bought in role.support[: role.support_count]:
            used_count += support[bought].unit == unit_id or support[bought].weapon == unit_id
            if bought == row and catalog.units[unit_id].kind == PieceKind.LEADER:
                return False
        if used_count >= catalog.counter_counts[unit_id]:
            return False
    return True


@battle_function
def get_role_lead(plan: Any, role_index: int) -> int:
    return plan.roles[role_index].conditions.vp - plan.roles[1 - role_index].conditions.vp


@battle_function
def buy_support(battle: Battle, plan: Any, role_index: int, player: Player, buys_radio: bool) -> None:
    """RS.7: at least one item of a rolled column, if it has any. RS.11: or else exactly one of its radios."""
    catalog, offers, role = battle.catalog, battle.offers, plan.roles[role_index]
    nation, dice_sum = catalog.nations[role.conditions.nation], roll_dice_sum(battle.game.scenario_rng, 2)
    budget = UNLIMITED_BUDGET if buys_radio else choose_support_budget(player, get_role_lead(plan, role_index))
    for purchase in range(1 if buys_radio else MAX_SUPPORT):
        offers.offer_count = 0
        for row in range(nation.support_count):
            item = nation.support[row]
            if is_item_offered(nation, item, role.conditions, plan.special.year, dice_sum):
                if is_radio(item) == buys_radio and has_counters(catalog, role, row):
                    add_offer(offers, row, i64(item.vp))
        index = choose_offer(player, offers, budget, purchase == 0)
        if not offers.offer_count or (purchase > 0 and index == NO_INDEX):
            return
        row = get_chosen_row(offers, index)
        item = nation.support[row]
        budget -= item.vp
        plan.roles[1 - role_index].conditions.vp += item.vp
        if buys_radio:
            role.conditions.artillery_firepower, role.conditions.radio_smoke = item.radio_firepower, item.radio_smoke
        else:
            role.support[role.support_count] = row
            role.support_count += 1


@battle_function
def buy_fortifications(battle: Battle, plan: Any, role_index: int, player: Player) -> None:
    """RS.9: for no more than the VP lead, and with one mine firepower. A ruling: each purchase at most once."""
    purchases, offers, role = battle.catalog.fortification_purchases, battle.offers, plan.roles[role_index]
    budget, bought_rows, mine_firepower = choose_fortification_budget(player, get_role_lead(plan, role_index)), 0, 0
    while True:
        offers.offer_count = 0
        for row in range(len(purchases)):
            firepower = purchases[row].mine_firepower
            is_compatible = firepower == 0 or mine_firepower == 0 or firepower == mine_firepower
            if is_compatible and purchases[row].vp <= get_role_lead(plan, role_index) and not bought_rows >> row & 1:
                add_offer(offers, row, i64(purchases[row].vp))
        index = choose_offer(player, offers, budget, False)
        if index == NO_INDEX:
            return
        row = get_chosen_row(offers, index)
        purchase = purchases[row]
        budget, bought_rows = budget - purchase.vp, bought_rows | 1 << row
        plan.roles[1 - role_index].conditions.vp += purchase.vp
        if purchase.mine_firepower:
            mine_firepower = plan.special.infantry_mines = i64(purchase.mine_firepower)
        for fortification in purchase.pieces[: purchase.piece_count]:
            entry = role.fortifications[role.fortification_count]
            entry[0], entry[1] = fortification, NO_HEX
            role.fortification_count += 1


@battle_function
def find_leading_role(plan: Any) -> int:
    lead = get_role_lead(plan, AXIS)
    return NO_INDEX if lead == 0 else AXIS if lead > 0 else ALLIES


@battle_function
def draw_forces(battle: Battle, plan: Any, a_role: int) -> int:
    """RS.2 to RS.8. Returns the role that defends, or `NO_INDEX` if both recon."""
    draw_nations_and_year(battle.game.scenario_rng, plan)
    for role_index in range(2):
        select_formation(battle, plan, role_index, battle.players[role_index ^ a_role])
        roll_leaders(battle, plan.roles[role_index], plan.special.year)
    first_buyer = find_leading_role(plan)
    for offset in range(0 if first_buyer == NO_INDEX else 2):
        buyer = first_buyer ^ offset
        if find_leading_role(plan) == buyer:
            buy_support(battle, plan, buyer, battle.players[buyer ^ a_role], False)
    return NO_INDEX if plan.generator.postures == Posture.RECON else find_leading_role(plan)


@battle_function
def generate_plan(battle: Battle, template: Any, a_role: int, a_defends: int, edge_parity: int) -> None:
    """Fill `battle.generated_plan`, in which side a plays `a_role`.

    If there is a defender and `a_defends` is 0 or 1, the forces are drawn again until side a has that posture.
    """
    plan, defender = battle.generated_plan, NO_INDEX
    for _ in range(MAX_ATTEMPTS):
        battle.generated_plan = template
        defender = draw_forces(battle, plan, a_role)
        if defender == NO_INDEX:
            if plan.generator.postures != Posture.ATTACK:
                break
        elif a_defends == UNSPECIFIED or a_defends == int(defender == a_role):
            break
    axis, allies, nations = plan.roles[AXIS], plan.roles[ALLIES], battle.catalog.nations
    axis_initiative = nations[axis.conditions.nation].formations[axis.formation].initiative
    has_allied_initiative = nations[allies.conditions.nation].formations[allies.formation].initiative > axis_initiative
    plan.first = plan.initiative = plan.first_setup = ALLIES if has_allied_initiative else AXIS
    plan.special.sudden_death = plan.special.sudden_death or axis.conditions.orders + allies.conditions.orders
    plan.edge = NORTH_EDGE * (draw_integer(battle.game.scenario_rng, 3) == 0) + edge_parity  # RS.1
    if defender != NO_INDEX:
        attacker, conditions, plan.first_setup = 1 - defender, plan.roles[defender].conditions, defender
        conditions.posture, conditions.hidden, conditions.hull_down = Posture.DEFEND, True, True
        plan.roles[attacker].conditions.posture = Posture.ATTACK
        buy_fortifications(battle, plan, defender, battle.players[defender ^ a_role])
        if choose_to_roll_for_radio(battle.players[attacker ^ a_role]):
            buy_support(battle, plan, attacker, battle.players[attacker ^ a_role], True)
    for role_index in range(2 if template.roles[AXIS].conditions.orders else 0):  # the `orders` setting
        plan.roles[role_index].conditions.orders = template.roles[AXIS].conditions.orders
