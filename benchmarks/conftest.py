"""Times a call beside its peers, checks its answer, and prints one table at the end."""

import re
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

SECONDS = 1.0  # each contender repeats for about this long, and its best time counts
WARM_BYTES = 5 << 30
ROWS = []


class Measured(NamedTuple):
    result: object
    seconds: float
    megabytes: float

    def __str__(self):
        size, unit = next(
            (self.seconds / scale, unit)
            for scale, unit in [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
            if self.seconds >= scale
        )
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes >= 1 else ""
        return f"{size:.3g} {unit}{memory}"


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def first_run(call, seconds):
    """One call, with the rise in peak resident memory that it causes. Linux only."""
    if seconds >= 1:  # a virtual machine is slow to hand out memory that it has not used lately
        np.ones(WARM_BYTES // 8)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident("VmRSS"), time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    return Measured(result, seconds, resident("VmHWM") - before)


def repeats(first, seconds):
    cold = first.seconds < max(seconds, 0.3) or (seconds < 1 and first.megabytes > 100)
    return min(max(int(seconds / first.seconds), 2 * cold), 2000)


def measure(call, seconds=SECONDS):
    first = first_run(call, seconds)
    best = first.seconds
    for _ in range(repeats(first, seconds)):
        start = time.perf_counter()
        call()
        best = min(best, time.perf_counter() - start)
    return first._replace(seconds=best)


@pytest.fixture
def compare(benchmark):
    """The ratio is to the fastest of `peers`; those in `also` are only shown.

    `check` gets our result and the first peer's. With `pass_seconds`, the time of one pass over all
    pairs, our time is given in passes in place of a ratio.
    """

    def run(case, ours, peers, check, target="", also=None, seconds=SECONDS, pass_seconds=0):
        mine = first_run(ours, seconds)
        if rounds := repeats(mine, seconds):
            benchmark.pedantic(ours, rounds=rounds)
            mine = mine._replace(seconds=min(mine.seconds, benchmark.stats["min"]))
        else:
            benchmark.pedantic(lambda: None)
        theirs = {name: measure(call, seconds) for name, call in peers.items()}
        check(mine.result, next((peer.result for peer in theirs.values()), None))
        fastest = min((peer.seconds for peer in theirs.values()), default=None)
        theirs |= {name: measure(call, seconds) for name, call in (also or {}).items()}
        ratio = f"{fastest / mine.seconds:,.1f}x" if fastest else ""
        others = "; ".join(f"{name} {peer}" for name, peer in theirs.items())
        if pass_seconds:
            ratio = f"{mine.seconds / pass_seconds:.2f} passes"
            others = f"one pass {Measured(None, pass_seconds, 0)}"
        ROWS.append(f"| {case} | {mine} | {others} | {ratio} | {target} |")

    return run


@pytest.fixture
def report():
    """Adds a figure that has a target but no peers to the table."""
    return lambda case, figure, target: ROWS.append(f"| {case} | {figure} | | | {target} |")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.addinivalue_line("markers", "extended: a case that a shorter run leaves out")
    config.option.benchmark_quiet = True  # the table below replaces the plugin's own


def pytest_terminal_summary(terminalreporter):
    for line in ["| case | fastclust | peers | ratio | target |", "|---" * 5 + "|", *ROWS]:
        terminalreporter.write_line(line)
