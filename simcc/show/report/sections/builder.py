"""The list builder and the cost editor, whose script evaluates the exported win model."""

import uuid
from typing import Any

import numpy as np

from simcc.engine.battle.starting_vp import UNSPENT_VP, convert_points_to_vp
from simcc.engine.io.spreadsheets.writer import format_csv
from simcc.engine.stats.estimates import Interval
from simcc.show.report.parts import Context, Section, Widget
from simcc.show.report.shared_balance import (
    choose_featured_forces,
    compute_shared_balance,
    get_recommendation,
    has_battles,
    is_estimated,
)
from simcc.study.balance.recommendation import Recommendation
from simcc.study.prices.evenness import EVEN_MARGIN
from simcc.study.prices.legal_purchases import format_army_name
from simcc.study.prices.win_model import CONCAVE_COUNT

TITLE = "Try lists and costs"
ORDER = 6
supports_game = has_battles

MAX_POINTS_FACTOR = 2  # a list of more than so many times the largest budget gets no prediction


def build(context: Context) -> Section:
    result = compute_shared_balance(context)
    recommendation, budgets = get_recommendation(result), result.facts["budgets"]
    forces = choose_featured_forces(context, result)
    data = {
        "model": export_model(recommendation, budgets) | {"defaultLists": [[force] for force in forces]},
        "error": recommendation.model_error.scale(100),
        "played_share": Interval(*result.facts["even_shares"][result.facts["recommended"]]),
        "estimated": is_estimated(result),
    }
    return Section(parts=[Widget("builder.html", data)], notes=result.notes)


def export_model(recommendation: Recommendation, budgets: list[int]) -> dict[str, Any]:
    """Return the win model, the armies and the starting VP as JSON values. Units are indexed as in the model's pool."""
    runner, model, armies = recommendation.runner, recommendation.win_model, recommendation.armies
    slopes, counters, vp_logit, vp_slopes = model.coefficients
    units, max_points = [runner.roster.units[index] for index in model.pool], MAX_POINTS_FACTOR * max(budgets)
    unspent_vp = runner.settings.get(UNSPENT_VP.name, 0)
    return {
        "units": [
            {
                "name": unit.name,
                "nation": unit.nation or "",
                "cost": unit.cost,
                "startingVp": getattr(unit, "starting_vp", None) or 0,
                "weights": weights,
            }
            for unit, weights in zip(units, model.unit_weights.tolist(), strict=True)
        ],
        "concaveCount": CONCAVE_COUNT,
        "slopes": slopes.tolist(),
        "counters": counters.tolist(),
        "vpLogit": vp_logit,
        "vpSlopes": vp_slopes.tolist(),
        "vpByUnspentPoints": convert_points_to_vp(np.arange(max_points + 1), unspent_vp).tolist() * bool(unspent_vp),
        "modelError": recommendation.model_error.value,
        "evenMargin": EVEN_MARGIN,
        "budgets": budgets,
        "maxPoints": max_points,
        "maxPurchases": runner.model.max_purchases,
        "armies": [
            {
                "label": format_army_name(army.nation, army.year),
                "units": np.searchsorted(model.pool, army.sampler.available).tolist(),
                "maxCopies": army.sampler.max_copies or runner.model.max_purchases,
                "enemies": [index for index, other in enumerate(armies) if army.can_oppose(other)],
            }
            for army in armies
        ],
        "rosterParts": _split_roster_at_costs(recommendation),
    }


def _split_roster_at_costs(recommendation: Recommendation) -> list[str]:
    """Return the roster's CSV text around the cost of each unit of the pool, so that the script formats no CSV."""
    frame, placeholder = recommendation.runner.roster.to_frame(), uuid.uuid4().hex
    frame["cost"] = frame["cost"].astype(object).mask(frame.index.isin(recommendation.win_model.pool), placeholder)
    return format_csv(frame).split(placeholder)
