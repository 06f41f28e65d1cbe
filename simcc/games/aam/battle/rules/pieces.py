"""Adding, placing, updating and removing pieces."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.attack_types import NO_ATTACK
from simcc.games.aam.battle.map_tables import WEST
from simcc.games.aam.battle.rules.queries.pieces import encode_defense_profile, find_piece_index, is_at_objective
from simcc.games.aam.battle.state.game import (
    ARMORED,
    BRITTLE,
    FRAGILE,
    NO_HEX,
    NO_INDEX,
    STURDY,
    UNDISRUPTABLE,
    Fate,
)
from simcc.games.aam.cards import AIRCRAFT, NO_SIGHT, SOLDIER, VEHICLE
from simcc.games.aam.facts import STATE_FACTS, TERRAIN_FACTS, Fact
from simcc.games.aam.rules import compute_hit_on, has_attack_penalty
from simcc.games.aam.shots import MAX_ATTACK_DICE, get_defense, get_resolve

NORTH_EAST, SOUTH_WEST = 1, 4


@noinline_battle_function
def add_piece(game: Any, side_index: int, card: Any, damaged: bool) -> None:
    side = game.sides[side_index]
    piece_id = side.piece_count
    piece = side.pieces[piece_id]
    piece.card = card
    piece.card.abilities &= ~game.rules.disabled_abilities
    piece.side, piece.id, piece.hex, piece.carrier_id = side_index, piece_id, NO_HEX, NO_INDEX
    piece.facts = to_int64(card.facts) | Fact.HAS_VETERAN_CREW.value * has_ability(card, Ability.VETERAN_CREW)
    piece.disrupted = piece.stays_disrupted = piece.hits = piece.removed = piece.has_fired = piece.is_jammed = 0
    piece.on_ground = piece.is_attackable = piece.passenger_count = piece.is_on_platform = piece.is_improvising = 0
    piece.speed_bonus = piece.fixed_speed = piece.has_defensive_fire = piece.has_boarded = 0
    piece.damaged, piece.heavy_armor = damaged, has_ability(card, Ability.HEAVY_ARMOR) and card.kind == VEHICLE
    piece.has_special_attack, piece.has_smoke = (
        card.special_attack != NO_ATTACK,
        has_ability(card, Ability.SMOKE_SCREEN),
    )
    piece.facing = NORTH_EAST if side.edge == WEST else SOUTH_WEST
    reset_piece_for_turn(piece)
    update_cached_stats(game, piece)
    rate_dice(game, piece)
    side.fates[piece_id], side.kill_counts[piece_id], side.was_damaged[piece_id] = Fate.SURVIVED.value, 0, damaged
    side.has_aircraft |= card.kind == AIRCRAFT
    side.has_carriers |= card.capacity > 0
    side.piece_count += 1


@noinline_battle_function
def start_disrupted(game: Any, piece: Any) -> None:
    """Disrupt a piece for the first turn, as if it had taken a hit in the turn before."""
    piece.disrupted = True
    update_cached_stats(game, piece)


@inline_battle_function
def reset_piece_for_turn(piece: Any) -> None:
    piece.pinned = piece.attacked_ids = piece.has_moved[0] = piece.has_moved[1] = piece.has_moved[2] = 0
    piece.has_reroll = has_ability(piece.card, Ability.LEAD_THE_WAY) | has_ability(piece.card, Ability.HARDENED_VETERAN)
    piece.facts &= ~Fact.HAS_ATTACKED_THIS_TURN.value


@noinline_battle_function
def rate_dice(game: Any, piece: Any) -> None:
    """Fill `rated_dice`: the dice that, at the normal hit number, score as many successes as house rules give."""
    card, tables = piece.card, game.tables
    for kind in range(3):
        for distance in range(NO_SIGHT + 1):
            piece.rated_dice[kind, distance] = card.dice[kind, distance]
    for kind in range(3 if tables.changes_dice else 0):
        hit_on = compute_hit_on(card, False, kind, False)
        for distance in range(NO_SIGHT):
            if card.dice[kind, distance]:
                dice = tables.attack_dice[to_int64(card.dice[kind, distance]) - 1, distance, card.kind, kind]
                face_ratio = (7 - tables.hit_number[hit_on - 2, distance, card.kind, kind]) / (7 - hit_on)
                piece.rated_dice[kind, distance] = min(max(round(dice * face_ratio), dice > 0), MAX_ATTACK_DICE)


@inline_battle_function
def classify_durability(piece: Any) -> int:
    if piece.card.kind == VEHICLE:
        return ARMORED - piece.damaged if piece.heavy_armor else STURDY - piece.damaged  # type: ignore[no-any-return]
    if has_ability(piece.card, Ability.FANATIC):
        return UNDISRUPTABLE
    return BRITTLE if has_ability(piece.card, Ability.LACK_OF_DETERMINATION) else FRAGILE


@noinline_battle_function
def update_cached_stats(game: Any, piece: Any) -> None:
    """Recompute the fields that depend on `disrupted`, `damaged` and `heavy_armor`."""
    card, state_facts = (
        piece.card,
        Fact.DISRUPTED.value * (piece.disrupted != 0) | Fact.DAMAGED.value * (piece.damaged != 0),
    )
    piece.facts, piece.durability = piece.facts & ~STATE_FACTS | state_facts, classify_durability(piece)
    piece.hit_on = compute_hit_on(card, has_attack_penalty(card, piece.disrupted, piece.damaged), SOLDIER, False)
    for facing in range(2):
        used_facing = facing if card.kind == VEHICLE else 0
        piece.defense[facing] = defense = get_defense(game.tables, card, piece.facts, used_facing)
        piece.defense_profile[facing] = encode_defense_profile(piece, defense, get_resolve(card, used_facing))


@battle_function
def collect_abilities(side: Any) -> None:
    """Recompute the side's ability masks from the pieces that it has left."""
    side.abilities = side.high_abilities = 0
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if not piece.removed:
            side.abilities |= piece.card.abilities
            side.high_abilities |= piece.card.high_abilities


@inline_battle_function
def count_occupant(game: Any, hexes: Any, piece: Any, change: int) -> None:
    side = game.sides[piece.side]
    side.stack_sizes[piece.hex] += change
    game.vehicle_counts[piece.hex] += change * piece.card.is_large
    side.objective_holder_count += change * is_at_objective(game, hexes, piece.hex)


@inline_battle_function
def set_hex(hexes: Any, piece: Any, hex: int) -> None:
    piece.hex, piece.facts = hex, piece.facts & ~TERRAIN_FACTS | hexes[hex].facts[piece.card.kind]


@inline_battle_function
def lift_piece(game: Any, hexes: Any, piece: Any) -> None:
    """Stop counting the piece as an occupant of its hex."""
    if piece.on_ground:
        count_occupant(game, hexes, piece, -1)
    piece.on_ground = piece.is_attackable = False


@noinline_battle_function
def place_piece(game: Any, hexes: Any, piece: Any, hex: int) -> None:
    """Put a Soldier or a Vehicle, with its passengers, on the ground in `hex`."""
    lift_piece(game, hexes, piece)
    set_hex(hexes, piece, hex)
    count_occupant(game, hexes, piece, 1)
    piece.on_ground = piece.is_attackable = True
    side = game.sides[piece.side]
    for index in range(side.piece_count if piece.passenger_count else 0):
        if side.pieces[index].carrier_id == piece.id:
            set_hex(hexes, side.pieces[index], hex)


@noinline_battle_function
def remove_piece(game: Any, hexes: Any, piece: Any, fate: Fate) -> None:
    """Remove a piece from play. Ruling: its passengers get the same `fate`."""
    side = game.sides[piece.side]
    lift_piece(game, hexes, piece)
    if piece.carrier_id != NO_INDEX:
        side.pieces[find_piece_index(side, piece.carrier_id)].passenger_count -= 1
    mark_removed(side, piece, fate)
    for index in range(side.piece_count if piece.passenger_count else 0):
        if side.pieces[index].carrier_id == piece.id:
            mark_removed(side, side.pieces[index], fate)


@inline_battle_function
def mark_removed(side: Any, piece: Any, fate: Fate) -> None:
    piece.removed, piece.is_attackable, piece.hex, piece.carrier_id = True, False, NO_HEX, NO_INDEX
    side.fates[piece.id] = fate.value
