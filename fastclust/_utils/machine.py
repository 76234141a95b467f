"""The processors and memory that this process may use, container limits included."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import cache

CGROUPS = "/sys/fs/cgroup"
MEMBERSHIPS = "/proc/self/cgroup"


def _words(path: str) -> list[str]:
    try:
        with open(path) as file:
            return file.read().split()
    except OSError:
        return []


def _limits(controller: str, unified: str, *legacy: str) -> Iterator[list[int]]:
    """The numbers in a limit's files, for each control group that holds this process and sets it.

    Version 2 keeps them in the file `unified`; version 1 in the `legacy` files of a controller.
    """
    for membership in _words(MEMBERSHIPS):
        _, controllers, path = [*membership.split(":", 2), "", ""][:3]
        if controllers and controller not in controllers.split(","):
            continue
        root, names = (f"{CGROUPS}/{controller}", legacy) if controllers else (CGROUPS, [unified])
        parts = path.rstrip("/").split("/")
        for depth in range(1, len(parts) + 1):
            folder = root + "/".join(parts[:depth])
            words = [word for name in names for word in _words(f"{folder}/{name}")]
            if words and all(word.isdigit() for word in words):  # Unlimited is "max" or -1.
                yield [int(word) for word in words]


@cache
def _cpu_quotas() -> list[int]:
    limits = _limits("cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(quota / period) for quota, period in limits]


def processors() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *_cpu_quotas()])


@cache
def memory() -> float:
    """The bytes that this process can hold. Infinite on Windows, which never overcommits."""
    if not hasattr(os, "sysconf"):
        return math.inf
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = _limits("memory", "memory.max", "memory.limit_in_bytes")
    return min([physical, *(limit for (limit,) in limits)])


@cache
def unthrottled_memory() -> float:
    """The bytes that the process can use before the system slows it down or ends it."""
    return min([memory(), *(limit for (limit,) in _limits("memory", "memory.high"))])


def require_memory(size: int, what: str) -> None:
    """Refuse, before allocating, `size` bytes that could never fit."""
    if size > memory():
        raise MemoryError(
            f"{what} needs {size / 1e9:,.1f} GB, and this process can use {memory() / 1e9:,.1f} GB"
        )
