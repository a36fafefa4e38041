"""A limit on failed attempts to sign in."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from werkzeug.exceptions import TooManyRequests


class Throttle:
    """An attempt counts from its start, and is taken back if it succeeds, so guessing in parallel gains nothing."""

    def __init__(self, most: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._seconds, self._clock = most, seconds, clock
        self._attempts: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def attempt(self, key: str) -> None:
        with self._lock:
            now = self._clock()
            while self._attempts and self._attempts[0][0] <= now - self._seconds:
                self._attempts.popleft()
            times = [at for at, other in self._attempts if other == key]
            if len(times) >= self._most:
                wait = math.ceil(times[0] + self._seconds - now)
                raise TooManyRequests(f"Too many failed attempts. Try again in {wait} seconds.", retry_after=wait)
            self._attempts.append((now, key))

    def succeeded(self, key: str) -> None:
        with self._lock:
            if own := [attempt for attempt in self._attempts if attempt[1] == key]:
                self._attempts.remove(own[-1])
