"""One open view of the index for each role or study, swapped for a fresh one when the index changes."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from medsift.api.index import Index
from medsift.api.values import Study
from medsift.webui.users import OWNER, Role, User

_WATCH_SECONDS, _ERASURE_SECONDS, _IDLE_SECONDS = 0.25, 1, 15 * 60

_log = logging.getLogger(__name__)

Rights = tuple[Role, Study | None]


@dataclass(slots=True)
class _View:
    index: Index
    holders: int = 1  # the table of views, and each request that is reading it
    opened: float = field(default_factory=time.monotonic)
    used: float = field(default_factory=time.monotonic)


class Views:
    """An open view holds a read transaction, which keeps erased text on disk. So a thread watches for new commits
    even when no request comes, and an old view closes as its last request ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._current = {(OWNER.role, OWNER.study): self._open((OWNER.role, OWNER.study))}
        self._lock, self._opening, self._closed = threading.Lock(), threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="medsift-views", daemon=True)
        self._watcher.start()

    @contextmanager
    def of(self, user: User) -> Iterator[Index]:
        rights = user.role, user.study
        while (view := self._hold(rights)) is None:
            with self._opening:
                if rights not in self._current:
                    self._swap(rights, self._open(rights))
        try:
            yield view.index
        finally:
            self._release(view)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        for rights in list(self._current):
            self._swap(rights, None)

    def _open(self, rights: Rights) -> _View:
        role, study = rights
        index = Index.open(self.folder, study=study) if role == "notes" else Index.open(self.folder, ["article"])
        try:
            index.warm()
        except BaseException:
            index.close()
            raise
        return _View(index)

    def _hold(self, rights: Rights) -> _View | None:
        with self._lock:
            if view := self._current.get(rights):
                view.holders += 1
                view.used = time.monotonic()
            return view

    def _release(self, view: _View) -> None:
        with self._lock:
            view.holders -= 1
            if not view.holders:
                view.index.close()

    def _swap(self, rights: Rights, fresh: _View | None) -> None:
        with self._lock:
            old = self._current.pop(rights, None)
            if fresh:
                self._current[rights] = fresh
        if old:
            self._release(old)

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            for rights in list(self._current):
                try:
                    self._keep_fresh(rights)
                except Exception:
                    # The old view may hold erased patients, so it goes all the same. The next request tries again.
                    _log.exception("the index could not be opened again")
                    self._swap(rights, None)

    def _keep_fresh(self, rights: Rights) -> None:
        view, now = self._current[rights], time.monotonic()
        # An erasure ends by emptying SQLite's log, and even a view of its last commit is in the way of that.
        in_the_way = now - view.opened > _ERASURE_SECONDS and view.index.delays_erasure
        if rights[1] and now - view.used > _IDLE_SECONDS:
            self._swap(rights, None)
        elif in_the_way or view.index.is_stale:
            fresh = self._open(rights)
            fresh.used = view.used
            self._swap(rights, fresh)
