"""Copying a game record, and resampling its hidden part."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.rng import draw_integer, seed_stream
from simcc.games.aam.battle.map_tables import MAX_UNITS


@noinline_battle_function
def copy_game(source: Any, target: Any) -> None:
    """Copy game record `source` to `target`, skipping unused piece slots and hexes."""
    target.rules, target.hex_count, target.deployment_depth = source.rules, source.hex_count, source.deployment_depth
    target.objective, target.turn = source.objective, source.turn
    target.shot_count, target.ending = source.shot_count, source.ending
    target.phase, target.first_side, target.smoke_count = source.phase, source.first_side, source.smoke_count
    target.leader, target.lead_turn = source.leader, source.lead_turn
    target.lead_change_count = source.lead_change_count
    load_rule_tables(target, source.tables)
    copy_prefix(source.smoke_hexes, target.smoke_hexes, source.smoke_count)
    copy_prefix(source.vehicle_counts, target.vehicle_counts, source.hex_count)
    copy_prefix(source.has_obstacle, target.has_obstacle, source.hex_count)
    for side_index in range(2):
        copy_side(source.sides[side_index], target.sides[side_index], source.hex_count)


@noinline_battle_function
def load_rule_tables(game: Any, tables: Any) -> None:
    """Copy the RULE_TABLES record `tables` to `game`, unless it has them: they are larger than the rest of a game."""
    if game.tables.checksum != tables.checksum:
        game.tables = tables


@battle_function
def copy_side(source: Any, target: Any, hex_count: int) -> None:
    target.piece_count, target.abilities, target.edge = source.piece_count, source.abilities, source.edge
    target.obstacle_count, target.is_withdrawing = source.obstacle_count, source.is_withdrawing
    target.objective_holder_count, target.has_aircraft = source.objective_holder_count, source.has_aircraft
    target.high_abilities, target.modified_stats = source.high_abilities, source.modified_stats
    target.points, target.aura_count, target.has_carriers = source.points, source.aura_count, source.has_carriers
    target.has_lost_unit, target.had_lost_unit = source.has_lost_unit, source.had_lost_unit
    copy_prefix(source.auras, target.auras, source.aura_count)
    copy_prefix(source.pieces, target.pieces, source.piece_count)
    copy_prefix(source.dice_rng, target.dice_rng, len(source.dice_rng))
    copy_prefix(source.fates, target.fates, MAX_UNITS)
    copy_prefix(source.kill_counts, target.kill_counts, MAX_UNITS)
    copy_prefix(source.was_damaged, target.was_damaged, MAX_UNITS)
    copy_prefix(source.stack_sizes, target.stack_sizes, hex_count)


@battle_function
def copy_memory(source: Any, target: Any) -> None:
    """Copy the part of a player's record that changes during a battle, other than its scratch space."""
    copy_prefix(source.policy_rng, target.policy_rng, len(source.policy_rng))
    target.withdrawal_turns_left, target.is_endgame = source.withdrawal_turns_left, source.is_endgame
    target.caution, target.attraction, target.holder_bonus = source.caution, source.attraction, source.holder_bonus


@inline_battle_function
def copy_prefix(source: Any, target: Any, count: int) -> None:
    """Copy element by element, because Numba's slice assignment needs the allocator."""
    for index in range(count):
        target[index] = source[index]


@noinline_battle_function
def resample_hidden_state(game: Any, policy_rng: Any) -> None:
    """Reseed both sides' dice from a player's `policy_rng`. Future dice are all that this game hides from a side."""
    seed = draw_integer(policy_rng, 1 << 31)
    for side_index in range(2):
        seed_stream(game.sides[side_index].dice_rng, seed, 0, side_index, 0)
