"""How the functions that only kernels call are compiled."""

from typing import cast

from numba.extending import register_jitable

from medsift.jit import Function


def step(function: Function) -> Function:
    """Compiled into the kernel that calls it, which shortens the first run. It may not allocate an array."""
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))
