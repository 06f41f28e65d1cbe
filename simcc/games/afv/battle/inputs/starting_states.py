"""Units that start a battle damaged, written in a force as `NAME (STATE)`."""

from collections.abc import Set

from simcc.engine.errors import UserError
from simcc.games.afv.battle.state.pieces import Piece, PieceKind, WeaponState, is_gun_crew, is_vehicle
from simcc.games.afv.rules import STARTING_STATES


def list_allowed_states(piece: Piece) -> list[str]:
    """A gun is broken or suppressed through its crew. Other weapons and civilian vehicles have no state."""
    if piece.civilian or (piece.kind == PieceKind.WEAPON and not is_gun_crew(piece)):
        return []
    is_allowed = {"immobilized": is_vehicle(piece), "damaged": piece.main.state or piece.mg.state}
    return [state for state in STARTING_STATES if is_allowed.get(state, True)]


def apply_starting_states(piece: Piece, states: Set[str], name: str) -> None:
    """`damaged` breaks the main gun, or else the machine gun (N)."""
    allowed_states = list_allowed_states(piece)
    if invalid_states := states - set(allowed_states):
        advice = f"choose from {', '.join(allowed_states)}" if allowed_states else "remove the state"
        raise UserError(f"{name} cannot start {min(invalid_states)}: {advice}.")
    for state in states - {"damaged"}:
        piece[state] = True
    if "damaged" in states:
        (piece.main if piece.main.state else piece.mg).state = WeaponState.BROKEN
