"""Asking for memory before it is read. A search waits on cache misses far longer than it computes."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from medsift.arrays import Array


def _typed(_: Any, array: Any, item: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        word, pointer = ir.IntType(32), cgutils.voidptr_t
        declared = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        for_reading, keep_in_every_cache, is_data = word(0), word(3), word(1)
        builder.call(
            cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0"),
            [builder.bitcast(address, pointer), for_reading, keep_in_every_cache, is_data],
        )
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


# For kernels only. The item is counted through the flattened array, and may lie outside it.
prefetch = cast(Callable[[Array, int], None], intrinsic(_typed))
