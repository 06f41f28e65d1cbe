"""Writing tuned values into a game's weights file, with its comments and layout kept."""

from collections.abc import Mapping

lazy import tomlkit

from simcc.engine.battle.weights import WeightSet


def format_weights_file(weights: WeightSet, presets: Mapping[str, Mapping[str, float]]) -> str:
    """Return the text of the file of `weights`, with the values of `presets` set. A new preset extends the default."""
    document = tomlkit.parse(weights.path.read_text(encoding="utf-8"))
    for name, values in presets.items():
        document["presets"].setdefault(name, {"base": weights.default_preset}).update(values)
    return tomlkit.dumps(document)
