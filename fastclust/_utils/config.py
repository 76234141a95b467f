"""Settings, local to the calling thread or task."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from .._core.kernels import dispatch
from .._version import __version__
from . import machine
from .threadpools import threadpool_limit
from .types import Progress
from .validation import as_count

DEFAULT_MEMORY_LIMIT = 2 << 30
# On a smaller machine the default is this share of its memory, which leaves room for the data.
MEMORY_SHARE = 1 / 4
# OpenMP too reads this only once. Starting a Dask cluster sets it to 1 in the calling process,
# which is meant for the workers.
OPENMP_THREADS = os.environ.get("OMP_NUM_THREADS", "")


class Settings(NamedTuple):
    threads: int | None = None
    memory_limit: int | None = None
    progress: bool | Progress = False


_DEFAULTS = Settings()
_settings: ContextVar[Settings] = ContextVar("fastclust", default=_DEFAULTS)
settings = _settings.get


@contextmanager
def config(
    *,
    threads: int | None = None,
    memory_limit: float | None = None,
    progress: bool | Progress | None = None,
) -> Iterator[None]:
    """Change settings for the calls inside a ``with`` block, in this thread or task only.

    An argument that is left out keeps its current value.

    Parameters
    ----------
    threads : int, optional
        The most threads that a call uses; results do not depend on it. The default is
        ``FASTCLUST_NUM_THREADS`` if set. Otherwise it is the least of the processors in the
        affinity mask, the container's CPU quota, ``OMP_NUM_THREADS`` at import, and any limit
        from ``threadpoolctl``. A call never uses more threads than there are processors.
    memory_limit : int, optional
        Bytes of working memory that a call may use beyond what is linear in the number of
        observations. The default is 2 GiB, or a quarter of the container's or machine's memory if
        that is less. A small limit costs time, never exactness.
    progress : bool or callable, optional
        True shows a tqdm bar on long calls, and needs the ``progress`` extra. A callable gets
        ``(stage, fraction)`` on the calling thread, and cancels the call by raising.

    Yields
    ------
    None
        The settings hold until the block ends.

    See Also
    --------
    show_config : Prints the current settings.

    Examples
    --------
    >>> import fastclust
    >>> with fastclust.config(threads=1, memory_limit=256 << 20):
    ...     fastclust.pdist([[0], [3]])
    array([3.])
    """
    new = settings()
    if threads is not None:
        new = new._replace(threads=as_count(threads, "threads"))
    if memory_limit is not None:
        new = new._replace(
            memory_limit=as_count(memory_limit, "memory_limit", least=0, most=np.inf)
        )
    if progress is not None:
        if not (isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be True, False or a callable, not {progress!r}")
        new = new._replace(progress=progress)
    token = _settings.set(new)
    try:
        yield
    finally:
        _settings.reset(token)


def jobs(n_jobs: int | None) -> AbstractContextManager[None]:
    """The threads for `n_jobs`. None and -1 are the default number, -2 is one fewer, and so on."""
    if n_jobs is None:
        return nullcontext()
    if isinstance(n_jobs, int | np.integer) and n_jobs < 0:
        return config(threads=max(thread_count() + 1 + int(n_jobs), 1))
    return config(threads=as_count(n_jobs, "n_jobs"))


def thread_count() -> int:
    if chosen := settings().threads:
        return chosen
    if own := os.environ.get("FASTCLUST_NUM_THREADS", "").strip():
        return as_count(int(own) if own.isdigit() else own, "FASTCLUST_NUM_THREADS")
    # OpenMP takes a list, with one count for each level of nesting.
    outermost = OPENMP_THREADS.split(",")[0].strip()
    most = int(min(machine.processors(), threadpool_limit()))
    return min(int(outermost) or most, most) if outermost.isdigit() else most


def memory_limit() -> int:
    """The bytes that a call may use beyond what is linear in the number of observations."""
    if (chosen := settings().memory_limit) is not None:
        return chosen
    return int(min(DEFAULT_MEMORY_LIMIT, MEMORY_SHARE * machine.unthrottled_memory()))


def show_config() -> None:
    """Print the versions, the instruction set in use and the current settings.

    Set ``FASTCLUST_ISA`` to ``baseline``, ``avx2`` or ``avx512`` before import to force a lower
    set. On Linux for Arm, ``baseline`` is the only set below ``dotprod``.

    See Also
    --------
    config : Changes the settings.

    Examples
    --------
    >>> with config(threads=1, memory_limit=1_000_000):
    ...     show_config()  # doctest: +ELLIPSIS
    fastclust ..., NumPy ...
    instruction set: ...
    threads: 1
    memory limit: 1,000,000 bytes
    """
    print(f"fastclust {__version__}, NumPy {np.__version__}")
    print(
        f"instruction set: {dispatch.INSTRUCTION_SET} (supported: {', '.join(dispatch.SUPPORTED)})"
    )
    print(f"threads: {thread_count()}")
    print(f"memory limit: {memory_limit():,} bytes")
