"""What a player thinks a unit is worth, and how it thinks the game stands. Values are on the scale of VP."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.rules.queries.victory import get_vp_lead
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import Piece, Status, counts_for_surrender, is_vehicle
from simcc.games.afv.battle.state.player import Player

TIE_BREAK_VP = 0.5  # the Initiative card wins a tie


@battle_function
def get_worth(player: Player, piece: Piece) -> float:
    return player.worth[piece.side, piece.number]


@battle_function
def compute_worth(player: Player, piece: Piece) -> float:
    """Its VP, a step toward surrender, and its firepower."""
    weights = player.weights
    if is_vehicle(piece):
        worth = piece.vp + weights.vehicle_worth + weights.main_gun_worth * piece.main.firepower
        return worth + weights.machine_gun_worth * piece.mg.firepower
    firepower = piece.firepower + piece.main.firepower + piece.mg.firepower
    return (
        piece.vp
        + weights.infantry_worth
        + weights.command_worth * piece.command
        + weights.infantry_firepower_worth * firepower
    )


@battle_function
def update_surrender_bonuses(game: GameState, player: Player) -> None:
    """Share `surrender_worth` among the casualties that each side can still take."""
    player.casualty_count = game.sides[0].casualties + game.sides[1].casualties
    for index in range(2):
        side = game.sides[index]
        count = max(1, min(side.conditions.surrender - side.casualties, side.remaining_count))
        change = player.weights.surrender_worth / count - player.surrender_bonuses[index]
        if change:
            player.surrender_bonuses[index] = player.weights.surrender_worth / count
            for piece in side.pieces[: side.piece_count]:
                player.worth[index, piece.number] += change * counts_for_surrender(piece)


@battle_function
def compute_elapsed_share(game: GameState) -> float:
    """From 0 at the start of the Time track to 1 at sudden death."""
    return min(1.0, game.time / game.special.sudden_death)


@battle_function
def compute_deficit(game: GameState, player: Player) -> float:
    """The VP by which the side will lose if only time passes, for which a defender scores."""
    side, enemy = game.sides[player.side], get_enemy(game, player)
    time_left = max(1, max(game.special.sudden_death, player.weights.expected_end_time) - game.time)
    loss_rate = int(enemy.conditions.posture == Posture.DEFEND) - int(side.conditions.posture == Posture.DEFEND)
    return (
        time_left * loss_rate
        - get_vp_lead(game, side)
        - side.secret_lead
        + (TIE_BREAK_VP if game.initiative != side.side else -TIE_BREAK_VP)
    )


@battle_function
def is_losing(game: GameState, player: Player) -> bool:
    return compute_deficit(game, player) > 0


@battle_function
def compute_urgency(game: GameState, player: Player) -> float:
    """From 0 for a side that is winning, to 1 for one that is far behind or nearly out of time."""
    deficit = compute_deficit(game, player)
    if deficit <= 0:
        return 0.0
    return min(1.0, game.time / game.special.sudden_death + deficit / player.weights.urgent_deficit)


@battle_function
def compute_caution(game: GameState, player: Player, piece: Piece) -> float:
    """The weight of expected loss against expected gain, for `piece`."""
    weights, urgency = player.weights, compute_urgency(game, player)
    discount = weights.urgency_discount * urgency - weights.lead_caution_bonus * (urgency == 0)
    caution = weights.caution * player.factors.caution * (1.0 if is_vehicle(piece) else weights.infantry_caution_share)
    caution /= 1 + weights.stalemate_discount * player.pass_count * (urgency > 0)
    return caution * (player.units[piece.number].risk_weight - discount)


@battle_function
def compute_reveal_cost(game: GameState, player: Player, piece: Piece) -> float:
    """D: what a hidden unit gives up by firing. It waits in ambush for a shot that is worth more."""
    if piece.status != Status.HIDDEN:
        return 0.0
    return player.weights.reveal_cost * player.units[piece.number].risk_weight * (1 - compute_urgency(game, player))


@battle_function
def get_hold_fire_value(player: Player) -> float:
    return player.weights.hold_fire_value * player.factors.hold_fire


@battle_function
def is_outmatched(player: Player, piece: Piece) -> bool:
    """An outmatched vehicle sets up out of sight, and does not seek the enemy."""
    return player.units[piece.number].risk_weight >= player.weights.outmatched_risk_weight
