"""The matchups whose real results would say most about a unit, made from the forces that the group has played."""

from collections.abc import Iterator, Sequence

from simcc.study.playtests.log import Force, LoggedGame
from simcc.study.playtests.simulation import Matchup, Simulation, Simulator

MAX_BASE_GAME_COUNT = 3  # for each unit
SCREENING_BATTLES = 200
SCALES = (
    (1, 1),
    (1, 0.5),
    (1, 1.5),
    (1, 2),
    (1, 3),
    (2, 1),
    (3, 1),
    (3, 0.5),
)  # of the unit's copies, and of the enemy


def find_next_matchup(
    simulator: Simulator, games: Sequence[LoggedGame], unit: int, battles: int
) -> tuple[Matchup, Simulation]:
    """Return the candidate with the most information on `unit`, and fresh battles of it.

    That is the result's variance, which favours even games, times the difference in the unit's share of each side.
    """
    candidates = [
        matchup for matchup in dict.fromkeys(_iterate_candidates(games, unit)) if simulator.is_playable(matchup)
    ]
    screened = simulator.play_matchups(candidates, SCREENING_BATTLES, "Choosing the next games")

    def compute_information(matchup: Matchup) -> float:
        units = simulator.roster.units
        a_share, b_share = (
            dict(force).get(unit, 0) * units[unit].cost / max(sum(count * units[each].cost for each, count in force), 1)
            for force in matchup[0]
        )
        return float(screened[matchup].scores.var() * abs(a_share - b_share))

    best = max(candidates, key=compute_information)
    return best, simulator.play_matchups([best], battles, "Playing the next games")[best]


def _iterate_candidates(games: Sequence[LoggedGame], unit: int) -> Iterator[Matchup]:
    """Yield recent games where one side has more of `unit`, and each with that unit alone against a scaled enemy."""
    relevant = [game for game in reversed(games) if len({dict(force).get(unit, 0) for force in game.forces}) == 2]
    for forces, settings in [*dict.fromkeys((game.forces, game.settings) for game in relevant)][:MAX_BASE_GAME_COUNT]:
        yield forces, settings
        side = int(dict(forces[1]).get(unit, 0) > dict(forces[0]).get(unit, 0))
        for factor, scale in SCALES:
            alone = ((unit, factor * dict(forces[side])[unit]),)
            if enemy := _scale_force(forces[1 - side], scale, unit):
                yield ((enemy, alone) if side else (alone, enemy)), settings


def _scale_force(force: Force, scale: float, excluded_unit: int) -> Force:
    counts = ((unit, int(count * scale + 0.5)) for unit, count in force if unit != excluded_unit)
    return tuple((unit, count) for unit, count in counts if count)
