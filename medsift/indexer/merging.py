"""Which files to rewrite as one, for segments and vectors alike."""

from collections.abc import Sequence

MOST_MASKED = 0.25


def plan_merges(
    sizes: Sequence[int], live_sizes: Sequence[int], largest: int, new: int = 0, most_masked: float = MOST_MASKED
) -> list[range]:
    """Runs of neighbouring files, given oldest first.

    The newest files absorb an older one that is at most twice their size. So sizes fall off geometrically, few
    files remain, and a document is rewritten only a logarithmic number of times. `new` is how much one run has added
    in all: beside that much work, absorbing a file of twice its size is cheap too.
    """
    plans, stop = [], len(sizes)
    while stop:
        start, total = stop - 1, live_sizes[stop - 1]
        while start and live_sizes[start - 1] <= 2 * max(total, new) and total + live_sizes[start - 1] <= largest:
            start -= 1
            total += live_sizes[start]
        if stop - start > 1 or total < (1 - most_masked) * sizes[start]:
            plans.append(range(start, stop))
        stop = start
    return plans
