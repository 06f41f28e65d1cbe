"""An interactive plot of any model for a notebook, with a control for each parameter that was given one value."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Bbox

from simcc.engine.errors import UserError
from simcc.engine.model import Model
from simcc.engine.parameters import Choice, Flag, Integer, Number, Parameter, UnitName
from simcc.games import find_model
from simcc.plugins.model_spec import MAX_VALUE
from simcc.show.plots import get_question, plot
from simcc.show.style import get_figure, render_image
from simcc.study.execution.sampling import DEFAULT_SEED
from simcc.study.odds import odds
from simcc.study.sweep import RosterFile, RosterSource, build_grid, find_parameter, make_roster_loader, parse_sweep

try:
    import ipywidgets as widgets
except ImportError:
    raise UserError('Sliders need ipywidgets: pip install ".[notebooks]".') from None

DEFAULT_SLIDER_LIMIT = 20  # a stat may be 99, but a slider with that range is imprecise
SLIDER_LABEL_PIXELS, MIN_TRACK_PIXELS, PIXELS_PER_STEP = 230, 200, 6


def explore(
    model: str | Model,
    sweep: Mapping[str, Any] | None = None,
    /,
    *,
    outcomes: str | Sequence[str] | None = None,
    units: RosterFile = None,
    trials: int | None = None,
    seed: int = DEFAULT_SEED,
    **parameters: Any,
) -> Any:
    """Show the plot of `simcc.odds` as a widget. Swept parameters are plotted, and the others get controls.

    Args:
        model: A model, or its name.
        sweep: Parameters whose names are not Python identifiers, such as `"Tiger I.morale"`.
        outcomes: The outcomes to plot. By default, the main ones.
        units: A roster file, in place of the built-in roster.
        trials: The number of trials for each cell. By default, odds are exact where the model allows.
        seed: The random seed.
        **parameters: The model's parameters, as for `simcc.odds`.
    """
    resolved_model = find_model(model) if isinstance(model, str) else model
    roster = make_roster_loader(resolved_model, units)
    values = parse_sweep(resolved_model, {**(sweep or {}), **parameters}, roster)

    def is_valid(name: str, value: Any) -> bool:
        try:
            first_cell = {other: other_values[:1] for other, other_values in values.items()}
            resolved_model.prepare(build_grid(resolved_model, first_cell | {name: [value]}, roster))
        except UserError:
            return False
        return True

    controls = {
        name: _create_control(
            name, find_parameter(resolved_model, name, roster)[1], parameter_values[0], roster, partial(is_valid, name)
        )
        for name, parameter_values in values.items()
        if len(parameter_values) == 1
    }
    layout = StableLayout()

    def render_plot() -> bytes:
        selected_values = {name: [control.value] for name, control in controls.items()}
        frame = odds(resolved_model, values | selected_values, units=units, trials=trials, seed=seed)
        ax = plot(frame, outcomes)
        ax.set_title(get_question(resolved_model.name))  # the controls show the fixed parameters
        layout.update_axes(ax)
        return render_image(ax, "png")

    image = widgets.Image(value=render_plot(), format="png", layout={"max_width": "50rem"})
    error_label = widgets.Label()

    def update_plot(_: object) -> None:
        try:
            image.value, error_label.value = render_plot(), ""
        except UserError as error:
            error_label.value = str(error)
        image.layout.visibility = "hidden" if error_label.value else "visible"

    for control in controls.values():
        control.observe(update_plot, "value")
    return widgets.VBox([widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"}), error_label, image])


class StableLayout:
    """Keeps successive plots comparable: a chance runs from 0 to 100%, another scale only grows, and no axes move."""

    def __init__(self) -> None:
        self.positions: list[Bbox] = []
        self.limits: dict[str, tuple[float, float]] = {}

    def update_axes(self, ax: Axes) -> None:
        figure = get_figure(ax)
        if ax.images:
            image = ax.images[0]
            image.set_clim(self.update_limits("colour", image.colorbar and image.colorbar.ax.yaxis, image.get_clim()))
        else:
            ax.set_xlim(self.update_limits("x", ax.xaxis, ax.get_xlim()))
            ax.set_ylim(self.update_limits("y", ax.yaxis, ax.get_ylim()))
        if not self.positions:
            figure.draw_without_rendering()
            self.positions = [each.get_position(original=True) for each in figure.axes]
        figure.set_layout_engine("none")
        for each, position in zip(figure.axes, self.positions, strict=False):
            each.set_position(position)

    def update_limits(self, name: str, axis: Any, limits: tuple[float, float]) -> tuple[float, float]:
        if axis and isinstance(axis.get_major_formatter(), PercentFormatter):
            return 0, 1
        ends = (*limits, *self.limits.get(name, ()))
        self.limits[name] = (min(ends), max(ends)) if limits[0] <= limits[1] else (max(ends), min(ends))
        return self.limits[name]


def _compute_slider_range(parameter: Number, value: float) -> tuple[float, float]:
    """Where a user's model declares no range, a positive `value` is taken for a count or a chance."""
    low, limit = parameter.low, max(DEFAULT_SLIDER_LIMIT, 2 * abs(value))
    if low <= -MAX_VALUE:
        low = 0 if value > 0 else low
        if not isinstance(parameter, Integer):
            limit = 1 if abs(value) < 1 else 2 * abs(value)
    return max(low, -limit), min(parameter.high, limit)


def _create_control(
    name: str, parameter: Parameter, value: Any, roster: RosterSource, is_valid: Callable[[Any], bool]
) -> Any:
    """A menu offers the choices that are valid with the initial values of the other controls."""
    options = {"value": value, "description": name, "tooltip": parameter.doc, "style": {"description_width": "8rem"}}
    match parameter:
        case Flag():
            return widgets.Checkbox(**options)
        case Choice() | UnitName():
            choices = parameter.choices if isinstance(parameter, Choice) else sorted(unit.name for unit in roster())
            return widgets.Dropdown(options=[each for each in choices if each == value or is_valid(each)], **options)
        case Number():
            low, high = _compute_slider_range(parameter, value)
            step = 1 if isinstance(parameter, Integer) else 10 ** math.floor(math.log10((high - low or 1) / 20))
            width = SLIDER_LABEL_PIXELS + max(MIN_TRACK_PIXELS, PIXELS_PER_STEP * (high - low) / step)
            options |= {"continuous_update": False, "step": step, "layout": {"width": f"min({width:.0f}px, 100%)"}}
            if isinstance(parameter, Integer):
                return widgets.IntSlider(min=int(low), max=int(high), **options)
            return widgets.FloatSlider(min=low, max=high, **options)
    return widgets.Text(continuous_update=False, **options)
