"""A property that is worked out once, for objects that serve one request.

Python 3.11's cached_property has one lock for all instances of a class, so that threads would search in turn.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:
        def __init__(self, make: Callable[[Any], Any]) -> None:
            self._make, self.__doc__ = make, make.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = vars(instance)[self._make.__name__] = self._make(instance)
            return value


__all__ = ["lazy"]
