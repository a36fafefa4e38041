"""Who a request comes from. Sessions are kept in memory, so a restart ends them all."""

import hashlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from medsift.webui.throttle import Throttle
from medsift.webui.users import OWNER, User, Users

IDLE_SECONDS, LONGEST_SECONDS = 30 * 60, 12 * 60 * 60


@dataclass(slots=True)
class Session:
    user: User
    began: float
    used: float
    csrf: str = field(default_factory=secrets.token_urlsafe)


class Sessions:
    def __init__(self, users: Users, token: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.users, self._token, self._clock = users, _digest(token), clock
        self._open: dict[bytes, Session] = {}
        self._lock, self._token_lock = threading.Lock(), threading.Lock()
        self._by_name, self._by_address = Throttle(5, 300, clock), Throttle(30, 60, clock)
        self._token_guesses = Throttle(30, 60, clock)

    def by_password(self, name: str, password: str, address: str) -> User | None:
        self._by_address.attempt(address)
        self._by_name.attempt(name)
        if user := self.users.verified(name, password):
            self._by_address.succeeded(address)
            self._by_name.succeeded(name)
        return user

    def by_token(self, token: str, address: str) -> User | None:
        # In one step, or many clients with the right token would count as guesses while they were being checked.
        with self._token_lock:
            self._token_guesses.attempt(address)
            if not secrets.compare_digest(_digest(token), self._token):
                return None
            self._token_guesses.succeeded(address)
            return OWNER

    def begin(self, user: User) -> str:
        key, now = secrets.token_urlsafe(), self._clock()
        with self._lock:
            self._open = {digest: other for digest, other in self._open.items() if not _expired(other, now)}
            self._open[_digest(key)] = Session(user, now, now)
        return key

    def find(self, key: str) -> Session | None:
        session, now = self._open.get(_digest(key)), self._clock()
        if session is None or _expired(session, now):
            return None
        if session.user is not OWNER and not self.users.is_current(session.user):
            return None
        session.used = now
        return session

    def end(self, key: str) -> None:
        with self._lock:
            self._open.pop(_digest(key), None)


def _expired(session: Session, now: float) -> bool:
    return now - session.used > IDLE_SECONDS or now - session.began > LONGEST_SECONDS


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).digest()
