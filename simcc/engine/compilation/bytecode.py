"""The content of a code object, without its docstring, line numbers and local variable names."""

import dis
import inspect
from collections.abc import Iterator
from itertools import compress
from types import CodeType
from typing import Any, NamedTuple

EXTENDED_ARG, LOAD_ATTR, LOAD_GLOBAL, LOAD_NAME, STORE_NAME = (
    dis.opmap[name] for name in ("EXTENDED_ARG", "LOAD_ATTR", "LOAD_GLOBAL", "LOAD_NAME", "STORE_NAME")
)
CONSTANT_OPCODES = frozenset(dis.hasconst)


class CodeSummary(NamedTuple):
    structure: tuple[Any, ...]  # instructions, signature and names; its `repr` is the same in every process
    constants: list[Any]  # in order of use, including the code objects of nested functions
    global_paths: list[list[str]]  # each global that is read, followed by its chain of attribute names


def iterate_code_objects(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and the code objects of its generators and nested functions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iterate_code_objects(constant)


def summarize_code(code: CodeType) -> CodeSummary:
    """Decode `code` directly: `dis.get_instructions` would add a second to the start of a battle kernel."""
    opcodes, operands = bytearray(code.co_code[::2]), bytearray(code.co_code[1::2])
    constants: list[Any] = []
    global_paths = []
    path: list[str] = []
    extension = 0
    for index in compress(range(len(opcodes)), opcodes):  # opcode 0 is an inline cache entry
        opcode, operand = opcodes[index], operands[index] | extension
        extension = 0
        if opcode == EXTENDED_ARG:
            extension = operand << 8
        elif opcode == LOAD_ATTR:
            path.append(code.co_names[operand >> 1])
        elif opcode in (LOAD_GLOBAL, LOAD_NAME):
            path = [code.co_names[operand >> (opcode == LOAD_GLOBAL)]]
            global_paths.append(path)
        elif opcode == STORE_NAME and code.co_names[operand] in ("__firstlineno__", "__doc__"):
            if opcodes[index - 1] in CONSTANT_OPCODES:  # the body of a nested class stores both as attributes
                constants.pop()
            opcodes[index - 1] = operands[index - 1] = 0
        else:
            path = []
            if opcode in CONSTANT_OPCODES:
                constants.append(code.co_consts[operand])
                operands[index] = 0  # a docstring shifts the indices of the other constants
    structure = (
        bytes(opcodes),
        bytes(operands),
        code.co_exceptiontable,
        code.co_names,
        code.co_varnames[: code.co_argcount + code.co_kwonlyargcount],
        (code.co_argcount, code.co_posonlyargcount, code.co_flags & ~inspect.CO_HAS_DOCSTRING),
    )
    return CodeSummary(structure, constants, global_paths)
