"""Staffs the core's teams from one shared pool of threads."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from ._config import settings, thread_count
from ._core.team import Team
from ._progress import Bar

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


class teamwork:
    """A context manager that gives the team for a call of about `work` nanoseconds."""

    __slots__ = ("_bar", "_team")

    def __init__(self, work: float, *, silent: bool = False) -> None:
        progress = False if silent else settings().progress
        self._bar = Bar() if progress is True else None
        size = 1
        if work >= 2 * WORK_PER_THREAD:
            size = int(min(thread_count(), work / WORK_PER_THREAD))
        self._team = Team(size, progress if callable(progress) else self._bar)

    def __enter__(self) -> Team:
        if self._team.size > 1:
            try:
                _pool.staff(self._team)
            except BaseException:  # Ctrl-C, with some helpers already waiting
                self._team.dismiss()
                raise
        return self._team

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self._team.dismiss()
        if self._bar is not None:
            self._bar.close()
        elif error is None:
            self._team.finish()
