"""The helpers, modules and values that a user's function depends on."""

import dis
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from simcc.engine.compilation.bytecode import iterate_code_objects
from simcc.engine.compilation.code_digest import CodeGraph, get_global
from simcc.engine.source_errors import is_user_module, make_line_error

RANDOM_MODULES = {"random", "secrets", "numpy.random"}
RANDOM_METHODS = {"sample", "rvs"}  # of icepool, pandas and SciPy
# The registry of models, and the classes of models and rolls, whose code is part of the engine's digest.
OPAQUE_MODULES = ("simcc.games", "simcc.plugins.model", "simcc.plugins.rolls")


def build_code_graph(root: Any) -> CodeGraph:
    return CodeGraph(root, OPAQUE_MODULES)


def is_user_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and is_user_module(value.__module__)


def list_user_functions(root: Any) -> list[Any]:
    return [*filter(is_user_function, build_code_graph(root).definitions)]


def list_referenced_names(function: FunctionType) -> list[str]:
    """Return the global and attribute names in the code of `function`."""
    return [name for code in iterate_code_objects(function.__code__) for name in code.co_names]


def select_globals(namespace: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Return those of `names` that `namespace` defines, with lazy imports resolved."""
    return {name: get_global(namespace, name) for name in names if name in namespace}


def get_outer_values(function: FunctionType) -> dict[str, Any]:
    """Return the globals and closure variables that `function` refers to."""
    values = select_globals(function.__globals__, list_referenced_names(function))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable is not assigned yet
            values[name] = cell.cell_contents
    return values


def find_user_module_names(root: Any) -> set[str]:
    """Return the user's modules that define, or are read by, any function or class that `root` reaches."""
    module_names = set()
    for definition in build_code_graph(root).definitions:
        module_names.add(definition.__module__)
        if isinstance(definition, FunctionType) and is_user_function(definition):
            values = get_outer_values(definition).values()
            module_names |= _find_module_names(values, list_referenced_names(definition))
    return set(filter(is_user_module, module_names))


def _find_module_names(values: Iterable[Any], attribute_names: Sequence[str]) -> set[str]:
    module_names, queue = set(), [*values]
    for value in queue:
        if isinstance(value, ModuleType) and is_user_module(value.__name__) and value.__name__ not in module_names:
            module_names.add(value.__name__)
            queue += select_globals(vars(value), attribute_names).values()
    return module_names


def is_argument_used(function: FunctionType, argument: str) -> bool:
    opcodes = (*dis.haslocal, *dis.hasfree)
    operands = (instruction.argval for instruction in dis.get_instructions(function) if instruction.opcode in opcodes)
    return any(argument == names or (isinstance(names, tuple) and argument in names) for names in operands)


def is_random_source(value: Any) -> bool:
    owner = getattr(value, "__self__", value)  # random.randint is a method of a module-level generator
    module_name = (
        owner.__name__ if isinstance(owner, ModuleType) else str(getattr(owner, "__module__", type(owner).__module__))
    )
    return any(f"{module_name}.".startswith(f"{source}.") for source in RANDOM_MODULES)


def reject_impure_functions(root: Any) -> None:
    """Raise if a function generates random numbers or changes a global, since its odds would be wrong."""
    functions = list_user_functions(root)
    random_methods = RANDOM_METHODS - {function.__name__ for function in functions}
    for function in functions:
        outer_values = get_outer_values(function)
        for code in iterate_code_objects(function.__code__):
            for instruction in dis.get_instructions(code):
                line = (instruction.positions and instruction.positions.lineno) or code.co_firstlineno
                opname, name = instruction.opname, instruction.argval
                if opname == "STORE_GLOBAL":
                    raise make_line_error(code.co_filename, line, f"a model cannot change the global variable {name}.")
                loaded = outer_values.get(name) if opname in ("LOAD_GLOBAL", "LOAD_DEREF") else None
                if isinstance(loaded, Iterator):
                    message = f"a model cannot read the iterator {name}, since that changes it. Make it a list."
                    raise make_line_error(code.co_filename, line, message)
                is_imported = opname in ("LOAD_ATTR", "IMPORT_NAME", "IMPORT_FROM") and name in RANDOM_MODULES
                if is_random_source(loaded) or is_imported or (opname == "LOAD_ATTR" and name in random_methods):
                    message = "a model cannot generate its own random numbers. Add an argument such as roll=Die(6)."
                    raise make_line_error(code.co_filename, line, message)
