"""Staffs the core's teams from one shared pool of threads."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING

from ._config import settings, thread_count
from ._core.team import Team
from ._progress import Bar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

WORK_PER_THREAD = 150_000  # nanoseconds: a few times what it costs to wake one


class _Pool:
    """Has as many threads as the largest single request, however many callers there are."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._executor: ThreadPoolExecutor | None = None
        self._size = 0

    def staff(self, team: Team) -> list[Future[None]]:
        helpers: list[Future[None]] = []
        try:
            with self._lock:
                if self._executor is None or self._size < team.size - 1:
                    from concurrent.futures import ThreadPoolExecutor

                    # The threads of the executor that this replaces end once it is collected.
                    self._executor = ThreadPoolExecutor(team.size - 1, "fastclust")
                    self._size = team.size - 1
                for worker in range(1, team.size):
                    helpers.append(self._executor.submit(team.serve, worker))
        except RuntimeError:  # the interpreter is shutting down, or no thread can start
            pass
        return helpers


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.reset)


class teamwork:
    """A context manager that gives the team for a call of about `work` nanoseconds."""

    __slots__ = ("_bar", "_helpers", "_team")

    def __init__(self, work: float, *, silent: bool = False) -> None:
        progress = False if silent else settings().progress
        self._bar = Bar() if progress is True else None
        size = 1
        if work >= 2 * WORK_PER_THREAD:
            size = int(min(thread_count(), work / WORK_PER_THREAD))
        self._team = Team(size, progress if callable(progress) else self._bar)
        self._helpers: list[Future[None]] = []

    def __enter__(self) -> Team:
        if self._team.size > 1:
            try:
                self._helpers = _pool.staff(self._team)
            except BaseException:  # Ctrl-C, with some helpers already waiting
                self._team.dismiss()
                raise
        return self._team

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self._team.dismiss()
        for helper in self._helpers:
            helper.cancel()
        if self._bar is not None:
            self._bar.close()
        elif error is None:
            self._team.finish()
