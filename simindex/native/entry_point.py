"""The function by which Python calls a kernel. numba's own would need its runtime in every process."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

_NUMBER_FORMATS = {
    types.int64: ("L", ir.IntType(64)),
    types.float64: ("d", ir.DoubleType()),
    types.boolean: ("p", ir.IntType(32)),
}


def entry_module(compiled: Any, symbol: str) -> Any:
    """`symbol` takes a tuple of arguments, runs the kernel without the GIL, and returns its result as an object."""
    context = compiled.target_context
    module, pointer = context.create_module(symbol), context.get_value_type(types.pyobject)
    function = ir.Function(module, ir.FunctionType(pointer, [pointer]), symbol)
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)
    kinds = compiled.signature.args

    slots = _parse_arguments(python, function.args[0], kinds)
    values = [_value_in(python, slot, kind) for slot, kind in zip(slots, kinds, strict=True)]
    thread = python.save_thread()
    status, result = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, values)
    python.restore_thread(thread)
    for slot, kind in zip(slots, kinds, strict=True):
        if isinstance(kind, types.Array):
            _call(python, "PyBuffer_Release", ir.VoidType(), slot)
    with builder.if_then(status.is_error, likely=False):
        python.err_set_string("PyExc_RuntimeError", f"{symbol} failed")
        builder.ret(python.get_null_object())
    builder.ret(_object_of(python, result, compiled.signature.return_type))
    return module


def _parse_arguments(python: Any, arguments: Any, kinds: Any) -> list[Any]:
    """A slot with each one's number or buffer. Python refuses an array with gaps, and a read-only one for writing."""
    formats, slots = "", []
    for kind in kinds:
        if isinstance(kind, types.Array):
            format, slot_type = "w*" if kind.mutable else "y*", python.py_buffer_t
        else:
            format, slot_type = _NUMBER_FORMATS[kind]
        formats += format
        slots.append(cgutils.alloca_once(python.builder, slot_type))
    parsed = python.parse_tuple(arguments, python.context.insert_const_string(python.module, formats), *slots)
    with python.builder.if_then(cgutils.is_null(python.builder, parsed)):
        python.builder.ret(python.get_null_object())
    return slots


def _value_in(python: Any, slot: Any, kind: Any) -> Any:
    context, builder = python.context, python.builder
    if kind == types.boolean:
        return cgutils.is_not_null(builder, builder.load(slot))
    if not isinstance(kind, types.Array):
        return builder.load(slot)
    head = ir.LiteralStructType([cgutils.voidptr_t, python.pyobj, python.py_ssize_t])  # of a Py_buffer
    address, _, size = cgutils.unpack_tuple(builder, builder.load(builder.bitcast(slot, head.as_pointer())), 3)
    number = context.get_data_type(kind.dtype)
    width = python.py_ssize_t(context.get_abi_sizeof(number))
    array, data = context.make_array(kind)(context, builder), builder.bitcast(address, number.as_pointer())
    shape = [builder.udiv(size, width)]
    context.populate_array(array, data=data, shape=shape, strides=[width], itemsize=width, meminfo=None)
    return array._getvalue()


def _object_of(python: Any, result: Any, kind: Any) -> Any:
    if kind == types.none:
        return _call(python, "Py_BuildValue", python.pyobj, python.context.insert_const_string(python.module, ""))
    return python.from_native_value(kind, result)


def _call(python: Any, name: str, returns: Any, argument: Any) -> Any:
    function = cgutils.get_or_insert_function(python.module, ir.FunctionType(returns, [argument.type]), name)
    return python.builder.call(function, [argument])
