"""The exact expected loss from a hit, computed from the rules over every pair of rolls."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import ROLL_COUNT
from simcc.games.afv.battle.map_tables.rule_tables import decode_rules
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.rules.queries.rolls import Rules, get_attack_total, get_defense_result
from simcc.games.afv.battle.state.pieces import Piece, is_vehicle
from simcc.games.afv.battle.state.player import PLAYER, STRENGTH_COUNT, TARGET_CLASS_COUNT, Player
from simcc.games.afv.rules import (
    InfantryResult,
    VehicleResult,
    resolve_infantry_defense_roll,
)

UNBROKEN_VEHICLE, BROKEN_VEHICLE, UNBROKEN_INFANTRY, BROKEN_INFANTRY, CIVILIAN = range(TARGET_CLASS_COUNT)


@battle_function
def get_target_class(piece: Piece) -> int:
    return CIVILIAN if piece.civilian else (UNBROKEN_VEHICLE if is_vehicle(piece) else UNBROKEN_INFANTRY) + piece.broken


@battle_function
def classify_defense(
    rules: Rules, target_class: int, attack: int, defense: int, doubles: bool
) -> tuple[bool, bool, bool]:
    """Whether these totals eliminate the target, break it, or tie."""
    if target_class in (UNBROKEN_INFANTRY, BROKEN_INFANTRY):
        harm = resolve_infantry_defense_roll(attack, defense, target_class == BROKEN_INFANTRY, False)
        return harm == InfantryResult.ELIMINATED, harm == InfantryResult.BROKEN, harm == InfantryResult.SUPPRESSED
    is_broken = target_class == BROKEN_VEHICLE
    result = get_defense_result(rules, attack, defense, doubles, is_broken, target_class == CIVILIAN)
    breaks = (result == VehicleResult.BROKEN or result == VehicleResult.GUN_BROKEN) and not is_broken
    return result == VehicleResult.WRECKED, breaks, result == VehicleResult.IMMOBILIZED


@compile_kernel
def fill_loss_table(table: Any, rule_tables: Any, break_share: float, tie_share: float) -> None:
    rules = rule_tables[0]
    for target_class, attack, defense in np.ndindex(table.shape):
        for attack_roll in range(2, 13):
            attack_total = get_attack_total(rules, attack, attack_roll)
            for defense_roll in range(2, 13):
                probability = (6 - abs(attack_roll - 7)) * (6 - abs(defense_roll - 7)) / ROLL_COUNT**2
                total = defense + defense_roll
                eliminated, broken, tied = classify_defense(rules, target_class, attack_total, total, False)
                loss = eliminated + break_share * broken + tie_share * tied
                if rules.has_defense_results and defense_roll % 2 == 0:  # only a house rule's loss depends on doubles
                    eliminated, broken, tied = classify_defense(rules, target_class, attack_total, total, True)
                    loss += (eliminated + break_share * broken + tie_share * tied - loss) / (6 - abs(defense_roll - 7))
                table[target_class, attack, defense] += probability * loss


@lru_cache(maxsize=64)
def build_loss_table(break_share: float, tie_share: float, rule_bytes: bytes) -> NDArray[np.float32]:
    table = np.zeros(PLAYER["loss_table"].shape, np.float32)
    fill_loss_table(table, decode_rules(rule_bytes), break_share, tie_share)
    return table


@inline_battle_function
def get_loss_share(player: Player, target_class: int, attack: int, defense: int) -> float:
    """The share of its worth that a hit removes from a target on average, for these strengths before the dice."""
    attack, defense = min(max(attack, 0), STRENGTH_COUNT - 1), min(max(defense, 0), STRENGTH_COUNT - 1)
    return player.loss_table[target_class, attack, defense]


@inline_battle_function
def compute_expected_loss(player: Player, target: Piece, attack: int, defense: int) -> float:
    return get_loss_share(player, get_target_class(target), attack, defense) * get_worth(player, target)


@battle_function
def compute_chance_above(total: int) -> float:
    """The chance that two dice sum to more than `total`."""
    margin = min(max(total, 1), 12)
    count = (12 - margin) * (13 - margin) // 2 if margin >= 6 else ROLL_COUNT - margin * (margin - 1) // 2
    return count * (1 / ROLL_COUNT)
