"""Staffs the core's teams from one shared pool of threads."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from queue import SimpleQueue

from ._config import settings, thread_count
from ._core.team import Team
from ._progress import Bar
from ._typing import Progress

WORK_PER_THREAD = 150_000  # nanoseconds: a few times what it costs to wake one


class _Pool:
    """Has as many threads as the largest single request, however many callers there are.

    They are daemons. An executor's are joined at exit, and so would wait out a daemon's call.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._size = 0

    def staff(self, team: Team) -> None:
        # No thread can start while the interpreter shuts down, or at the system's limit.
        with self._lock, suppress(RuntimeError):
            while self._size < team.size - 1:
                threading.Thread(target=self._work, name="fastclust", daemon=True).start()
                self._size += 1
        for worker in range(1, min(team.size, self._size + 1)):
            self._jobs.put(partial(team.serve, worker))  # returns at once if the call has ended

    def _work(self) -> None:
        while True:
            self._jobs.get()()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.reset)


def teamwork(work: float, *, silent: bool = False) -> AbstractContextManager[Team]:
    """The team for a call of about `work` nanoseconds."""
    progress = not silent and settings().progress
    if work < 2 * WORK_PER_THREAD and progress is False:
        return Team()
    return _staffed(work, progress)


@contextmanager
def _staffed(work: float, progress: bool | Progress) -> Iterator[Team]:
    size = max(int(min(thread_count(), work / WORK_PER_THREAD)), 1)
    given = progress if callable(progress) else None
    with (
        closing(Bar()) if progress is True else nullcontext(given) as report,
        Team(size, report) as team,
    ):
        _pool.staff(team)
        yield team
