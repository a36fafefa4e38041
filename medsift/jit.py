"""How every hot loop is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

CORES: int = numba.config.NUMBA_DEFAULT_NUM_THREADS

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use and cached on disk; runs without the GIL, so that threads use every core."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For the innermost steps of kernels: a call would count references to every array that it is given."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered, which lets them vectorise."""
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
    return cast(Function, numba.njit(**options)(function))
