"""Starting a battle: roles, edges, objectives, decks and set-up."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import draw_integer, seed_stream
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import initialize_player
from simcc.games.afv.battle.rules.deployment import (
    add_fortification,
    deploy_fortification,
    deploy_named_pieces,
    deploy_side,
)
from simcc.games.afv.battle.rules.fate_deck import refill_hand
from simcc.games.afv.battle.rules.force_setup import create_force, shuffle_purchases
from simcc.games.afv.battle.rules.objectives import draw_objective_chit, place_chit
from simcc.games.afv.battle.rules.scenario_generation import generate_plan
from simcc.games.afv.battle.rules.victory import assign_objective
from simcc.games.afv.battle.simd import i64, pad_length
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import HAND_SIZES, GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import (
    CHIT_COUNT,
    OPEN_CHIT,
    SECRET_CHIT,
    TRIAL_CYCLE,
    UNDRAWN_CHIT,
    UNSPECIFIED,
    Posture,
)
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, WeaponState
from simcc.games.afv.rules import FRONT, REAR, SIDE, adjust_facing_morale

DICE_STREAM, POLICY_STREAM, SCENARIO_STREAM, PURCHASE_STREAM, GENERATOR_STREAM = range(5)
SETUP_DEPTHS = ((2, 4, 8), (3, 6, 12))  # by posture, for a short map and for a long one
LONG_MAP_HEXES = 15  # between the two edges


@battle_function
def reset_game(game: GameState, tables: MapTables) -> None:
    for hex in range(tables.hex_count):
        game.hex_states[hex] = game.empty_hex_state
    game.obstructions.hindrance[: pad_length(game.obstruction_count)] = 0
    game.header_words[:] = 0
    game.attack.side = NO_INDEX


@battle_function
def draw_objectives(battle: Battle, tables: MapTables, at_random: bool) -> None:
    """The map's own objectives or, if `at_random`, as many of its landmarks."""
    game = battle.game
    for index in range(tables.landmark_count):
        remaining = tables.objective_count - game.objective_count
        if remaining and (not at_random or draw_integer(game.scenario_rng, tables.landmark_count - index) < remaining):
            hex, objective = tables.landmarks[index], game.objective_count
            game.objectives[objective], game.objective_owners[objective] = hex, NO_INDEX
            game.objective_values[OPEN_CHIT, objective] = game.special.objective_vp
            game.objective_count = game.hex_states[hex].objective = objective + 1
            log_event(battle, Event.OBJECTIVE, game.sides[0], hex)


@battle_function
def reset_side(side: Side, index: int, role: Any, deck: Any, catalog: Any) -> None:
    """A full deck, an empty hand and no pieces."""
    side.header_words[:] = 0
    side.side, side.number = index, NO_INDEX
    side.conditions, side.crew_id, side.vp = role.conditions, deck.crew, role.conditions.vp
    side.american = deck.american
    side.discard_limit = 1 if role.conditions.discards_after_orders else deck.discard_limit
    conditions = side.conditions
    if conditions.nation == UNSPECIFIED:
        conditions.nation = max(deck.nation, 0)  # German, if the deck names no nation
    side.team_id = catalog.nations[conditions.nation].teams[conditions.quality]
    side.nation, side.radio_smoke = deck.nation, conditions.radio_smoke
    side.hand_limit = HAND_SIZES[role.conditions.posture]
    for card_index in range(deck.card_count):
        side.cards[card_index] = deck.cards[card_index]
    side.draw_count = side.deck_count = deck.card_count


@battle_function
def get_default_depth(tables: MapTables, side: Side) -> int:
    length = tables.columns if side.edge < 2 else tables.rows
    return SETUP_DEPTHS[int(length >= LONG_MAP_HEXES)][side.conditions.posture]


@battle_function
def set_up_chits(battle: Battle, plan: Any, a_role: int) -> None:
    """The chits that the scenario names, and then those that it draws."""
    sides = battle.game.sides
    for chit in range(CHIT_COUNT):
        state = plan.chit_states[chit]
        if state != UNDRAWN_CHIT:
            place_chit(battle, sides[state % 2 ^ a_role], chit, state >= SECRET_CHIT)
    for state in range(OPEN_CHIT, SECRET_CHIT + 2):
        for _ in range(plan.chit_draw_counts[state]):
            draw_objective_chit(battle, sides[state % 2 ^ a_role], state >= SECRET_CHIT)


@battle_function
def assign_starting_objectives(battle: Battle, side: Side, role: Any) -> None:
    """Those that the scenario lists or, if it lists none, all of them for a sole defender."""
    game = battle.game
    is_sole_defender = (
        side.conditions.posture == Posture.DEFEND and get_enemy(game, side).conditions.posture != Posture.DEFEND
    )
    for objective in range(game.objective_count):
        if is_sole_defender if role.objectives == UNSPECIFIED else role.objectives >> objective & 1 == 1:
            assign_objective(battle, objective, side)


@battle_function
def set_facing_morale(game: GameState, tables: MapTables, vehicle: Piece) -> None:
    for facing in (FRONT, REAR, SIDE):
        roster_morale = i64(vehicle.facing_morale[0, facing])
        offset = game.rulings.side_morale_offset * (facing == SIDE) + game.rulings.rear_morale_offset * (facing == REAR)
        for broken in range(2):
            morale = i64(vehicle.broken_morale if broken else vehicle.morale)
            rule_morale = i64(tables.rules.defense_morale[morale, facing])
            vehicle.facing_morale[broken, facing] = adjust_facing_morale(
                rule_morale, roster_morale, offset, morale, i64(vehicle.morale)
            )


@battle_function
def record_starting_states(battle: Battle, side: Side) -> None:
    for piece in side.pieces[: side.piece_count]:
        side.needs_recovery |= piece.broken | piece.suppressed
        if battle.log.is_recording:
            if piece.broken:
                log_event(battle, Event.BREAK, piece)
            if piece.suppressed:
                log_event(battle, Event.SUPPRESS, piece)
            if piece.immobilized:
                log_event(battle, Event.IMMOBILIZE, piece)
            for weapon in (piece.main, piece.mg):
                if weapon.state == WeaponState.BROKEN:
                    log_event(battle, Event.JAM, piece, i64(weapon.kind))


@noinline_battle_function
def set_up_sides(battle: Battle, tables: MapTables, rankings: Any, plan: Any, a_role: int) -> None:
    """Units in named hexes, then the other units, then the fortifications that have no named hex."""
    game, first = battle.game, plan.first_setup ^ a_role
    for index in range(2):
        initialize_player(game, battle.players[index])
        assign_starting_objectives(battle, game.sides[index], plan.roles[index ^ a_role])
    for index in (first, 1 - first):
        deploy_named_pieces(battle, tables, rankings[index][0], game.sides[index])
    for index in (first, 1 - first):
        deploy_side(battle, tables, rankings[index][0], game.sides[index])
    for index in (first, 1 - first):
        side, role = game.sides[index], plan.roles[index ^ a_role]
        for entry in role.fortifications[: role.fortification_count]:
            if entry[1] == NO_HEX:
                deploy_fortification(battle, tables, rankings[index][0], side, entry[0])
        record_starting_states(battle, side)
        refill_hand(battle, tables, side)


@noinline_battle_function
def initialize_battle(
    battle: Battle,
    tables: MapTables,
    rankings: Any,
    matchup: Any,
    plans: Any,
    decks: Any,
    units: Any,
    seed: int,
    trial: int,
) -> None:
    """The trials of a cycle share their plan and objectives. `rankings` is passed on to each side's player."""
    game = battle.game
    reset_game(game, tables)
    seed_stream(game.scenario_rng, seed, trial // TRIAL_CYCLE, 0, SCENARIO_STREAM)
    plan = plans[matchup.first_plan + draw_integer(game.scenario_rng, matchup.plan_count)]
    a_role = matchup.a_role if matchup.a_role != UNSPECIFIED else trial % 2
    if plan.is_generated:
        a_role = plan.generator.axis_side if plan.generator.axis_side != UNSPECIFIED else trial % 2
        for index in range(2):
            seed_stream(battle.players[index ^ a_role].policy_rng, seed, trial // TRIAL_CYCLE, index, GENERATOR_STREAM)
        generate_plan(battle, plan, a_role, matchup.a_role, trial // 2 % 2)
        plan = battle.generated_plan
    game.rulings, game.special, game.time = matchup.rulings, plan.special, plan.special.start_time
    first_edge = plan.edge if plan.edge != UNSPECIFIED else trial // 2 % 2
    game.active_side, game.initiative = plan.first ^ a_role, plan.initiative ^ a_role
    for index in range(2):
        side, role = game.sides[index], plan.roles[index ^ a_role]
        deck = decks[role.deck if matchup.decks[index] == UNSPECIFIED else matchup.decks[index]]
        reset_side(side, index, role, deck, battle.catalog)
        side.edge = first_edge ^ index ^ a_role
        side.conditions.depth = side.conditions.depth or get_default_depth(tables, side)
        seed_stream(side.dice_rng, seed, trial, index, PURCHASE_STREAM)
        shuffle_purchases(side, matchup.forces[index])
        seed_stream(side.dice_rng, seed, trial, index, DICE_STREAM)
        seed_stream(battle.players[index].policy_rng, seed, trial, index, POLICY_STREAM)
        log_event(battle, Event.SIDE, side, side.conditions.posture, side.edge)
        if plan.is_generated:
            log_event(
                battle, Event.FORMATION, side, i64(side.conditions.nation), role.formation, i64(game.special.year)
            )
        create_force(battle, side, units, role, matchup.forces[index])
        for number in side.vehicles[: side.vehicle_count]:
            set_facing_morale(game, tables, side.pieces[number])
        for entry in role.fortifications[: role.fortification_count]:
            if entry[1] != NO_HEX:
                add_fortification(battle, tables, side, entry[0], entry[1])
    game.sides[0].vp += matchup.a_vp
    draw_objectives(battle, tables, plan.draws_objectives)
    set_up_chits(battle, plan, a_role)
    set_up_sides(battle, tables, rankings, plan, a_role)
