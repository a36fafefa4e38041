"""Terms as 64-bit keys, which mean the same in every segment and need no shared dictionary."""

import numpy as np

from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.forms import stems


def term_keys(forms: list[str]) -> Array:
    """The key of each folded word's stem."""
    return string_keys(stems(forms))


def string_keys(strings: list[str]) -> Array:
    """Among ten million distinct strings, the odds that any two share a key are one in 370,000."""
    keys = np.empty(len(strings), np.int64)
    _hash("\0".join(strings).encode(), keys)
    return keys


@kernel
def _hash(joined: bytes, signed: Array) -> None:
    # FNV-1a.
    keys = signed.view(np.uint64)
    keys[:] = np.uint64(0xCBF29CE484222325)
    string = 0
    for byte in joined:
        if byte == 0:
            string += 1
        else:
            keys[string] = (keys[string] ^ np.uint64(byte)) * np.uint64(0x100000001B3)
