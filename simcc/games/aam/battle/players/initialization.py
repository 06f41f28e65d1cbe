"""Filling a player's memory before a battle, and as each turn starts."""

from typing import Any

from simcc.engine.battle.weights import scale_weight
from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import seed_stream
from simcc.games.aam.abilities import MAX_DEFENSE
from simcc.games.aam.battle.players.evaluation import SUCCESS_SURVIVAL
from simcc.games.aam.battle.state.game import ARMORED, BRITTLE, FRAGILE, STURDY, UNDISRUPTABLE
from simcc.games.aam.battle.state.player_memory import DEFENSE_PROFILE_COUNT
from simcc.games.aam.cards import AIRCRAFT, SOLDIER, VEHICLE
from simcc.games.aam.rules import FOREST, NO_COVER, TERRAINS, compute_cover_roll
from simcc.games.aam.shots import MAX_ATTACK_DICE

# By hit_on, successes and dice: with dice last, the loop over them is vectorised.
SURVIVAL_BY_DICE = SUCCESS_SURVIVAL[:, 0].swapaxes(1, 2).copy()
TERRAIN_COUNT, TYPICAL_DISTANCE = len(TERRAINS), 2
# The die faces that pass the built-in cover roll, for which the weights soldier_cover and vehicle_cover hold.
COVER_FACES = tuple(NO_COVER - compute_cover_roll(kind, FOREST, TYPICAL_DISTANCE) for kind in (SOLDIER, VEHICLE))


@noinline_battle_function
def load_weights(memory: Any, weights: Any) -> None:
    """Store `weights` in `memory`. `prepare_player` then updates the tables that are derived from them."""
    memory.weights = weights
    memory.value_factor[0], memory.value_factor[1] = 1.0, weights.damaged_value
    loss = memory.loss_by_hits
    new_losses = 1.0, weights.disrupted_loss, weights.vehicle_disrupted_loss, weights.vehicle_damaged_loss
    # The loss tables take longer to build than a small battle takes to play, so they are kept while still valid.
    if (loss[FRAGILE, 2], loss[FRAGILE, 1], loss[STURDY, 1], loss[STURDY, 2]) != new_losses:
        for durability in range(loss.shape[0]):
            for hits in range(1, loss.shape[1]):
                loss[durability, hits] = 1.0
        loss[FRAGILE, 2], loss[FRAGILE, 1], loss[STURDY, 1], loss[STURDY, 2] = new_losses
        loss[ARMORED, 1], loss[ARMORED, 3] = loss[STURDY, 1], loss[STURDY, 2]
        loss[ARMORED, 2] = (loss[STURDY, 1] + loss[STURDY, 2]) / 2  # it is disrupted, and its armor is used up
        loss[UNDISRUPTABLE, 1], loss[BRITTLE, 1] = loss[FRAGILE, 1] / 2, 1.0  # a first hit still helps a second
        memory.rules_checksum = 0


@noinline_battle_function
def tabulate_expected_loss(memory: Any, tables: Any) -> None:
    """Fill `memory.expected_loss`. Any `resolve` above 1 is approximated as 2."""
    for profile in range(DEFENSE_PROFILE_COUNT):
        flags, defense = divmod(profile, MAX_DEFENSE + 1)  # the inverse of encode_defense_profile
        loss, needed = memory.loss_by_hits[flags >> 1], tables.successes_needed[max(defense - 1, 0), flags & 1]
        first_loss, second_loss, third_loss = loss[1], loss[2] - loss[1], loss[3] - loss[2]
        for hit_on in range(2, 7):
            survival = SURVIVAL_BY_DICE[hit_on]
            first, second, third = survival[needed[0]], survival[needed[1]], survival[needed[2]]
            for dice in range(MAX_ATTACK_DICE + 1):
                memory.expected_loss[hit_on, profile, dice] = (
                    first[dice] * first_loss + second[dice] * second_loss + third[dice] * third_loss
                )


@battle_function
def tabulate_exposure(memory: Any, tables: Any) -> None:
    for terrain in range(TERRAIN_COUNT):
        memory.exposure[AIRCRAFT, terrain] = 1.0
        for kind in range(AIRCRAFT):
            weight = memory.weights.soldier_cover if kind == SOLDIER else memory.weights.vehicle_cover
            face_ratio = (NO_COVER - tables.cover_roll[kind, terrain, TYPICAL_DISTANCE]) / COVER_FACES[kind]
            memory.exposure[kind, terrain] = max(1 - weight * face_ratio, 0.0)


@noinline_battle_function
def prepare_player(game: Any, memory: Any, side_index: int) -> None:
    """Bring the tables up to date, and adapt the weights to the turn and to the lead in points."""
    if memory.rules_checksum != game.tables.checksum:
        memory.rules_checksum = game.tables.checksum
        tabulate_expected_loss(memory, game.tables)
    tabulate_exposure(memory, game.tables)
    weights, side, enemy = memory.weights, game.sides[side_index], game.sides[1 - side_index]
    lead = (side.points - enemy.points) / max(side.points + enemy.points, 1)
    memory.is_endgame = game.turn >= game.rules.objective_turn - weights.endgame_lead_turns
    if memory.is_endgame:
        # With the objective contested, the points rule wins for the leader, and the other side has to attack.
        memory.caution = scale_weight(
            weights.caution * weights.endgame_caution, weights.endgame_caution_per_lead * lead
        )
        memory.attraction = scale_weight(weights.endgame_attraction, weights.endgame_attraction_per_lead * lead)
        memory.holder_bonus = weights.holder_priority / max(enemy.objective_holder_count, 1)
    else:
        memory.caution = scale_weight(weights.caution, weights.caution_per_lead * lead)
        memory.attraction, memory.holder_bonus = weights.objective_attraction, 0.0


@battle_function
def reset_player(memory: Any, ranking: Any, side_index: int, seed: int, trial: int, day: int) -> None:
    """Store the deployment `ranking` of a new battle, and seed the player's stream apart from its side's dice."""
    memory.ranking = ranking
    seed_stream(memory.policy_rng, seed, trial, side_index, 2 * day + 1)
