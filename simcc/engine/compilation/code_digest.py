"""Digests of the code and the values that an object can reach, as they are in this process's memory.

No source file is read, so a digest describes the code that runs, even if its file has since been edited.
"""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import builtin_registry

from simcc.engine.compilation.bytecode import iterate_code_objects, summarize_code

# Functions and classes of these packages are identified by name. All other code is traversed.
LIBRARIES = sys.stdlib_module_names | {
    *("numba", "llvmlite", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "cloudpickle", "icepool"),
    *("pydantic", "pydantic_core", "annotated_types", "chardet", "python_calamine", "xlsxwriter"),
}
PRIMITIVE_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes, range})
INSTALLATION_DIRECTORY = Path(__file__).parents[3]
# The globals of these modules record what this process has compiled, which does not affect a result.
STATEFUL_MODULES = (__name__, f"{__spec__.parent}.cache")
MISSING = "<missing>"

type Definition = FunctionType | type


class DefinitionDigest(NamedTuple):
    """One function or class. `digest` covers its code and values, but not the definitions in `references`."""

    digest: bytes
    references: list[Definition]


def is_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in LIBRARIES


def get_global(namespace: dict[str, Any], name: str) -> Any:
    """Return a module's global or `MISSING`. A lazy import is resolved, as it would be on first use."""
    if isinstance(namespace.get(name), LazyImportType):
        namespace[name] = namespace[name].resolve()
    return namespace.get(name, MISSING)


class CodeGraph:
    """The functions and classes that `root` reaches through globals, closures, defaults, attributes and overloads.

    Definitions in `opaque_modules` are identified by name and not traversed.
    """

    def __init__(self, root: Any, opaque_modules: Collection[str] = ()) -> None:
        self._opaque_modules = {*opaque_modules, *STATEFUL_MODULES}
        self._overloads = _index_overloads(len(builtin_registry.globals))
        self._root = _Encoder().encode_value(root)
        self.definitions: dict[Definition, DefinitionDigest] = {}
        queue = [*self._root.references]
        for definition in queue:
            if definition not in self.definitions:
                self.definitions[definition] = _Encoder().encode_value(self._list_parts(definition))
                queue += self.definitions[definition].references

    @cached_property
    def digest(self) -> str:
        indices = {definition: index for index, definition in enumerate(self.definitions)}
        nodes = (self._root, *self.definitions.values())
        edges = [(node.digest, [indices[reference] for reference in node.references]) for node in nodes]
        return hashlib.sha256(repr(edges).encode()).hexdigest()[:32]

    def _list_parts(self, definition: Definition) -> list[Any]:
        if definition.__module__ in self._opaque_modules:
            return [definition.__name__]
        if isinstance(definition, type):
            return _list_class_parts(definition)
        return [*_list_function_parts(definition), self._overloads.get(definition)]


def compute_code_digest(root: Any) -> str:
    """Return a digest that changes with any code or value that `root` reaches, but not with comments or docstrings."""
    return CodeGraph(root).digest


@lru_cache(maxsize=1)  # the registry only grows, so its length identifies its content
def _index_overloads(entry_count: int) -> Mapping[FunctionType, list[Any]]:
    """Map each Python function to the implementations and compiler options that are registered for it."""
    overloads = defaultdict(list)
    for function, function_type in builtin_registry.globals[:entry_count]:
        if isinstance(function, FunctionType) and not is_library(function.__module__):
            for template in getattr(function_type, "templates", ()):
                overloads[function].append(
                    [getattr(template, name, None) for name in ("_overload_func", "_jit_options")]
                )
    return overloads


def _list_function_parts(function: FunctionType) -> list[Any]:
    global_values = {}
    for code in iterate_code_objects(function.__code__):
        for name, *attributes in summarize_code(code).global_paths:
            value = get_global(function.__globals__, name)
            while attributes and isinstance(value, ModuleType) and not is_library(value.__name__):
                name += f".{attributes[0]}"
                value = getattr(value, attributes.pop(0), MISSING)
            global_values[name] = Path(value) if name == "__file__" else value
    return [
        function.__name__,
        function.__code__,
        global_values,
        [_read_cell(cell) for cell in function.__closure__ or ()],
        function.__defaults__,
        function.__kwdefaults__,
        vars(function),
    ]


def _read_cell(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the variable is not assigned yet
        return MISSING


def _list_class_parts(cls: type) -> list[Any]:
    attributes = {name: value for name, value in vars(cls).items() if _is_declared_attribute(name, value)}
    members = {name: member.value for name, member in cls.__members__.items()} if issubclass(cls, Enum) else None
    return [cls.__name__, cls.__bases__, attributes, members]


def _is_declared_attribute(name: str, value: Any) -> bool:
    """Exclude what Python and libraries add to a class: its docstring, line number, annotations and caches."""
    if name.startswith("__"):
        return isinstance(value, FunctionType) and not name.startswith("__annotate")
    is_enum_internal = name.startswith("_") and name.endswith("_")
    is_field_accessor = type(value).__name__ in ("_tuplegetter", "member_descriptor")
    return not (is_enum_internal or is_field_accessor or name in ("_abc_impl", "pass_id"))


class _Encoder:
    """Serialises a value to tokens. A function or class becomes a placeholder and an entry in `references`."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.references: list[Definition] = []
        self.ancestor_ids: list[int] = []

    def encode_value(self, value: Any) -> DefinitionDigest:
        self._add_value(value)
        return DefinitionDigest(hashlib.sha256("\n".join(self.tokens).encode()).digest(), self.references)

    def _add_value(self, value: Any) -> None:
        if type(value) in PRIMITIVE_TYPES:
            self.tokens.append(repr(value))
        elif isinstance(value, FunctionType | type):
            if is_library(value.__module__):
                self.tokens.append(f"{value.__module__}.{value.__qualname__}")
                self._add_value(vars(value).get("__wrapped__") if isinstance(value, FunctionType) else None)
            else:
                self.tokens.append("definition")
                self.references.append(value)
        elif id(value) in self.ancestor_ids:
            self.tokens.append(f"cycle {self.ancestor_ids.index(id(value))}")
        else:
            self.ancestor_ids.append(id(value))
            self._add_value(Path if isinstance(value, Path) else type(value))  # not PosixPath or WindowsPath
            for part in _list_value_parts(value):
                self._add_value(part)
            self.tokens.append("end")
            self.ancestor_ids.pop()


def _list_value_parts(value: Any) -> Iterable[Any]:
    """Return the parts that determine `value`, in an order that is the same in every process."""
    match value:
        case Enum():
            return [value.name, value.value]
        case tuple() | list():
            return value
        case dict() | frozendict() | MappingProxyType():
            return [getattr(value, "default_factory", None), *(part for item in [*value.items()] for part in item)]
        case set() | frozenset():
            return sorted(value, key=lambda item: _Encoder().encode_value(item).digest)
        case CodeType():
            summary = summarize_code(value)
            return [repr(summary.structure), *summary.constants]
        case ModuleType() if is_library(value.__name__):
            return [value.__name__]
        case ModuleType():  # used as a value, so any of its globals may be read
            return [{name: get_global(vars(value), name) for name in [*vars(value)] if not name.startswith("__")}]
        case Path() if value.is_relative_to(INSTALLATION_DIRECTORY):  # the same wherever the package is installed
            return [value.relative_to(INSTALLATION_DIRECTORY).parts]
        case np.dtype():
            return [repr(value)]
        case np.ndarray() | np.generic():
            return [value.dtype, value.shape, *_list_array_parts(np.asarray(value))]
        case types.Type():
            return [value.name, value.key]
        case ir.Type() | ir.Constant():  # their state includes cached text
            return [str(value)]
        case Dispatcher():
            return [value.py_func, value.targetoptions, value.locals]
        case property():
            return [value.fget, value.fset]
        case cached_property():
            return [value.func]
        case _ if callable(value) and hasattr(value, "__wrapped__") and not hasattr(value, "__self__"):
            return [value.__wrapped__]
        case classmethod():
            return [value.__func__]
        case _ if any(cls.__module__.startswith("icepool.") for cls in type(value).__mro__):  # without its caches
            state = getattr(value, "__dict__", None) or {"state": _reduce_object(value)}
            return [item for item in state.items() if not isinstance(getattr(type(value), item[0], 0), cached_property)]
        case _ if is_dataclass(value):  # without the results of its cached properties
            return [
                getattr(value, field.name, MISSING) for field in fields(value) if not _is_doc_field(value, field.name)
            ]
    return _reduce_object(value)


def _is_doc_field(instance: Any, name: str) -> bool:
    """Whether a field is the help text of a model, parameter or outcome, which counts as a docstring."""
    return name == "doc" and any(cls.__module__.startswith("simcc.") for cls in type(instance).__mro__)


def _list_array_parts(array: np.ndarray[Any, Any]) -> list[Any]:
    if array.dtype.names:  # field by field, since the padding of a record is uninitialised
        return [array[name] for name in array.dtype.names]
    return [array.tolist() if array.dtype.hasobject else hashlib.sha256(array.tobytes()).digest()]


def _reduce_object(value: Any) -> list[Any]:
    """Return the state that pickle would store. An object that has none, such as a lock, is identified by its type."""
    try:
        state = value.__reduce_ex__(4)
    except TypeError:
        return []
    if isinstance(state, str):
        return [getattr(value, "__module__", None), state]
    return [*state[:3], *(list(items or ()) for items in state[3:5])]
