"""The units that the report uses as its examples: the Tiger and the Sherman, or a roster's closest equivalents."""

from contextlib import suppress

from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.games.afv.units import Unit


def choose_example_target(roster: Roster[Unit]) -> Unit:
    """Return the Tiger, or else the vehicle with the highest morale."""
    vehicles = [unit for unit in roster if unit.is_vehicle]
    if not vehicles:
        raise UserError("The roster has no vehicle to fire at.")
    return _find_named_unit(roster, vehicles, "Tiger I", "Tiger") or max(vehicles, key=lambda unit: unit.morale or 0)


def choose_example_attacker(roster: Roster[Unit]) -> Unit:
    """Return the Sherman, or else a unit of median firepower: if possible a tank other than the target."""
    armed = [unit for unit in roster if unit.firepower and unit.range]
    if not armed:
        raise UserError("No unit in the roster has a firepower and a range.")
    target = choose_example_target(roster)
    tanks = [unit for unit in armed if unit.is_vehicle and unit != target] or armed
    by_firepower = sorted(tanks, key=lambda unit: unit.firepower or 0)
    return _find_named_unit(roster, tanks, "M4 Sherman", "Sherman") or by_firepower[(len(tanks) - 1) // 2]


def list_example_names(roster: Roster[Unit]) -> list[str]:
    """Return the distinct names of the example target and attacker, or no names if the roster lacks either."""
    try:
        return list(dict.fromkeys([choose_example_target(roster).name, choose_example_attacker(roster).name]))
    except UserError:
        return []


def _find_named_unit(roster: Roster[Unit], candidates: list[Unit], *names: str) -> Unit | None:
    for name in names:
        with suppress(UserError):
            if (unit := roster.find(name)) in candidates:
                return unit
    return None
