"""Loading the models of a user's Python file, for `--plugin` and `simcc.load_plugin`."""

import os
import warnings

from simcc.engine.errors import UserError
from simcc.engine.house_rules.declaration import collect_house_rules
from simcc.engine.model import Model
from simcc.engine.user_files import execute_file
from simcc.games import get_added_models


def load_plugin(path: str | os.PathLike[str]) -> list[Model]:
    """Execute a Python file and return the models that it declares, which can then be used by name.

    Args:
        path: A `.py` file with `@simcc.model` or `@simcc.game` functions. It can import the modules in its directory.
    """
    file_name, previous_models = str(path), get_added_models()
    with execute_file(path) as module:
        models = [model for key, model in get_added_models().items() if model is not previous_models.get(key)]
        for model in models:
            _ = model.digest  # resolves lazy imports while sibling modules are on `sys.path`
    models += [
        value for value in vars(module).values() if isinstance(value, Model) and value not in models and value.digest
    ]
    if collect_house_rules(module).replacements:
        warnings.warn(f"The house rules of {file_name} apply only where house_rules names that file.", stacklevel=2)
    elif not models:
        raise UserError(f"{file_name} declares no model: put @simcc.model(…) or @simcc.game above its function.")
    return models
