"""D.3: spotting hidden units."""

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.hidden_units import apply_marker_choice, has_marker_in, resolve_found_marker
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_distance
from simcc.games.afv.battle.rules.queries.rolls import look_up_by_sight
from simcc.games.afv.battle.rules.triggers import roll_dice
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import get_enemy
from simcc.games.afv.battle.state.pieces import Piece, is_on_map
from simcc.games.afv.rules import is_spotting_successful


@battle_function
def roll_spotting(battle: Battle, tables: MapTables, finder: Piece) -> None:
    """D.3: a roll for each enemy marker in sight of the hex just entered. A unit's chosen marker is rolled for last."""
    game = battle.game
    side, enemy = game.sides[finder.side], get_enemy(game, finder)
    for piece in enemy.pieces[: enemy.piece_count]:
        apply_marker_choice(battle, piece)
        for hex in (piece.decoy, piece.hex):
            if not (has_marker_in(piece, hex) and is_on_map(finder)):
                continue
            hindrance = compute_hindrance(game, tables, finder.hex, hex)
            if hindrance != BLOCKED:
                roll, hider_roll = (
                    get_dice_sum(roll_dice(battle, tables, side)),
                    get_dice_sum(roll_dice(battle, tables, enemy)),
                )
                if not (has_marker_in(piece, hex) and is_on_map(finder)):
                    continue
                modifier = look_up_by_sight(
                    tables.rules.spotting_modifier, get_distance(tables, finder.hex, hex), hindrance
                )
                is_spotted = is_spotting_successful(roll, hider_roll, modifier)
                log_event(battle, Event.SPOT, finder, hex, roll, hider_roll, int(is_spotted))
                if is_spotted:
                    piece.spotted_order = enemy.spotted_order = game.order_id
                    resolve_found_marker(battle, tables, piece, hex, finder)
