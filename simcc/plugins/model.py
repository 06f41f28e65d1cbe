"""`simcc.model`, and the model class that it creates."""

import pickle
import shlex
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
lazy import cloudpickle

from simcc.engine.errors import UserError
from simcc.engine.model import Distribution, Job, Model, PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import normalize_identifier
from simcc.engine.source_errors import make_function_error
from simcc.games import add_model, list_game_names
from simcc.plugins.dependencies import build_code_graph, find_user_module_names, select_globals
from simcc.plugins.evaluator import Evaluator
from simcc.plugins.model_spec import ModelSpec, Names, read_model_spec
from simcc.plugins.roll_function import RollFunction

TRIALS_PER_JOB, CHAIN_TRIALS_PER_JOB = 2**22, 2**19
DEFAULT_TRIALS, DEFAULT_CHAIN_TRIALS = 1_000_000, 100_000

_build_lock = threading.RLock()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class UserModel(Model):
    """Calling it calls the function. Its tables are built on first use, and again if `digest` has changed."""

    spec: ModelSpec
    outcome_dtype: type[Any] = np.float64
    digest: str = field(default=cast(str, property(lambda self: self._compute_digest())), init=False)
    _pickles: dict[str, bytes] = field(default_factory=dict)  # by digest
    _evaluators: dict[str, Evaluator] = field(default_factory=dict)  # by digest

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.spec.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<simcc model {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with _build_lock:
            if (digest := self.digest) not in self._pickles:
                self._pickles[digest] = serialize_spec(self.spec)
            return deserialize_model, (self._pickles[digest],)

    @property
    def __wrapped__(self) -> FunctionType:
        """The function, which is what the digest of a model that calls this one covers."""
        return self.spec.function

    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        rows = np.zeros((len(cells), max(len(self.parameters), 1)))
        for index, parameter in enumerate(self.parameters):
            rows[:, index] = cells.get_numeric_values(parameter.name)
        return PreparedInputs(rows, exact=True)

    def accumulate_moments(self, job: Job) -> NDArray[Any]:
        return self._run_evaluator(lambda evaluator: evaluator.accumulate_moments(job))

    def play(self, job: Job) -> NDArray[Any]:
        return self._run_evaluator(lambda evaluator: evaluator.play(job))

    def solve(self, setup: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        return self._run_evaluator(lambda evaluator: evaluator.solve(evaluator.decode_rows(setup.rows)))

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        return self._run_evaluator(lambda each: each.solve_distributions(each.decode_rows(setup.rows), outcome, given))

    def list_sampling_reasons(self, setup: PreparedInputs) -> list[str]:
        return self._run_evaluator(lambda evaluator: evaluator.list_reasons(evaluator.decode_rows(setup.rows)))

    def _compute_digest(self) -> str:
        spec = self.spec
        domains = [(parameter.name, parameter.expects) for parameter in spec.parameters.values()]
        content = spec.name, spec.labels, spec.chances, spec.means, spec.carried, domains, spec.function
        return build_code_graph(content).digest

    def _run_evaluator[T](self, run: Callable[[Evaluator], T]) -> T:
        with _build_lock:
            if (digest := self.digest) not in self._evaluators:
                self._evaluators.clear()
                self._evaluators[digest] = Evaluator(self.spec)
            evaluator = self._evaluators[digest]
        result = run(evaluator)
        if self.digest != digest:
            message = "a model cannot change a table that is defined outside it."
            raise make_function_error(self.spec.function.__code__, message)
        return result


def create_model(spec: ModelSpec) -> UserModel:
    parameters = tuple(spec.parameters.values())
    example = shlex.join(f"{each.name}={1 if each.default is None else each.default}".lower() for each in parameters)
    return UserModel(
        name=spec.name,
        doc=spec.doc,
        example=example,
        parameters=parameters,
        outcomes=spec.outcomes,
        spec=spec,
        default_trials=DEFAULT_CHAIN_TRIALS if spec.carried else DEFAULT_TRIALS,
        trials_per_job=CHAIN_TRIALS_PER_JOB if spec.carried else TRIALS_PER_JOB,
    )


def serialize_spec(spec: ModelSpec) -> bytes:
    """Pickle the function and the user's other modules by value, for a worker that has no copy of their files."""
    module_names = find_user_module_names(spec.function) - cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registrations:
        for module in (sys.modules[name] for name in module_names if name in sys.modules):
            select_globals(vars(module), [*vars(module)])  # resolves lazy imports, which cannot be pickled
            cloudpickle.register_pickle_by_value(module)
            registrations.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(spec))


@lru_cache(maxsize=16)
def deserialize_model(serialized_spec: bytes) -> UserModel:
    """Cached, so that a worker tabulates a model once for all of its jobs."""
    return create_model(pickle.loads(serialized_spec))


def model(
    function: Any = None,
    /,
    *,
    one_of: Names = (),
    chance: Names = (),
    mean: Names = (),
    carry: Names = (),
    name: str | None = None,
) -> Callable[[Any], UserModel]:
    """Declare a Python function as a model, for `simcc.odds` and all that builds on it.

    An argument whose default comes from `simcc.dice` is a roll, and any other is a parameter. The function returns
    its outcomes in the order `one_of`, `chance`, `mean`, `carry`: as a tuple, if there are several.

        @simcc.model(chance="hit")
        def shot(armour=7, roll=Sum(2, 6)):
            return roll > armour

    Args:
        function: The decorated function.
        one_of: Labels of mutually exclusive outcomes. The function returns one of them.
        chance: Names of outcomes for which the function returns True or False.
        mean: Names of outcomes for which the function returns a number.
        carry: Parameters that change from round to round. The function returns their next values, and the
            label "again" to play another round.
        name: The model's name. The default is the function's name.
    """

    def decorate_function(function: Any) -> UserModel:
        if not isinstance(function, FunctionType):
            raise UserError('simcc.model decorates a def, and takes its outcomes by name: @simcc.model(chance="hit").')
        model_name = normalize_identifier(name or function.__name__)
        try:
            if not model_name or model_name.partition(".")[0] in list_game_names():
                raise UserError(f"A model cannot be called {model_name!r}: simcc has {', '.join(list_game_names())}.")
            spec = read_model_spec(function, model_name, one_of, chance, mean, carry)
        except UserError as error:
            raise make_function_error(function.__code__, str(error)) from None
        RollFunction(function)  # validates the names in each roll
        user_model = create_model(spec)
        add_model(user_model)
        return user_model

    return decorate_function if function is None else decorate_function(function)
