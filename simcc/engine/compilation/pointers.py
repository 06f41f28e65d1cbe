"""Intrinsics that read through raw pointers and call a C function by address. None of them checks bounds."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

FLOAT_POINTER, INT16_POINTER = types.CPointer(types.float64), types.CPointer(types.int16)
RULE_LOOP_SIGNATURE = types.void(FLOAT_POINTER, INT16_POINTER, INT16_POINTER, types.int64)  # row, states, rolls, size


def make_tuple_reader(tuple_class: type, get_field_types: Callable[[type], Mapping[str, type]]) -> Any:
    """Return an intrinsic that loads a NamedTuple from consecutive floats.

    A field of type `float` stays a float, a nested NamedTuple is loaded in place, a `list` is a pointer to the
    remaining floats, and any other field is converted to 16 bits.
    """

    def get_numba_type(field_type: type) -> Any:
        if not hasattr(field_type, "_fields"):
            return {float: types.float64, list: FLOAT_POINTER}.get(field_type, types.int16)
        return types.BaseTuple.from_types([*map(get_numba_type, get_field_types(field_type).values())], field_type)

    tuple_type = get_numba_type(tuple_class)

    def read_tuple(typing_context: Any, pointer: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            offsets = count()

            def load_field(field_type: Any) -> Any:
                if isinstance(field_type, types.BaseTuple):
                    return context.make_tuple(builder, field_type, [*map(load_field, field_type)])
                address = builder.gep(arguments[0], [ir.IntType(64)(next(offsets))])
                if field_type == FLOAT_POINTER:
                    return address
                return context.cast(builder, builder.load(address), types.float64, field_type)

            return load_field(signature.return_type)

        return tuple_type(pointer), generate_code

    return intrinsic(read_tuple)


def make_column_reader(row_count: int, row_length: int) -> Any:
    """Return an intrinsic `(pointer, index)` that loads column `index` of a C-ordered int16 matrix as a tuple."""

    def read_column(typing_context: Any, pointer: Any, index: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            start = builder.gep(arguments[0], [arguments[1]], inbounds=True)
            offsets = [ir.IntType(64)(row * row_length) for row in range(row_count)]
            values = [builder.load(builder.gep(start, [offset], inbounds=True)) for offset in offsets]
            return context.make_tuple(builder, signature.return_type, values)

        return types.Tuple([types.int16] * row_count)(pointer, index), generate_code

    return intrinsic(read_column)


@intrinsic  # type: ignore[untyped-decorator]
def call_address(typing_context: Any, address: Any, row: Any, states: Any, rolls: Any, size: Any) -> Any:
    """Call the function of `RULE_LOOP_SIGNATURE` at `address`. An array is passed as a pointer to its data."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = [
            context.make_array(value_type)(context, builder, value).data
            if isinstance(value_type, types.Array)
            else value
            for value_type, value in zip(signature.args[1:], arguments[1:], strict=True)
        ]
        function_type = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), values)

    return types.void(types.int64, row, states, rolls, types.int64), generate_code
