"""Runs the sweep, and prints the cells in which the lead is smallest.

    python -m benchmarks.sweep [pattern, such as "KMeans.*wordnet"]

A cell is one call on one input of one size. For each call and size, inputs are drawn until the
peers' estimated time reaches a budget, so every run has the same cells. With a pattern, all the
cells that match it run. Cells show on standard error as they come.
"""

import re
import sys
import time
import warnings
import zlib
from typing import NamedTuple

import numpy as np

from . import dense, kinds
from .inputs import INPUTS

CONTESTS = dense.CONTESTS + kinds.CONTESTS
ROWS = [1000, 5000, 30_000, 200_000]
BUDGET_SECONDS = 2.0  # This is for one call at one size. One input runs even if it takes longer,
MOST_SECONDS = 20.0  # but not if it takes longer than this.
GOAL, CLOSE = 2.0, 2.5
REST_SECONDS = 0.15


class Timed(NamedTuple):
    ratio: float
    call: str
    data: str
    rows: int
    seconds: float

    def __str__(self):
        cell = f"{self.call:36}{self.data:14}{self.rows:8}"
        return f"{self.ratio:8.2f}x {cell}{1e3 * self.seconds:10.3f} ms"


def cells(pattern):
    """Yields each cell as its input, its number of rows and its contest."""
    for contest in CONTESTS:
        rng = np.random.default_rng(zlib.crc32(contest.name.encode()))
        for rows in ROWS:
            spent = 0.0
            for name in rng.permutation(list(INPUTS)):
                data = INPUTS[name]
                seconds = contest.cost(rows, data.width)
                if data.kind not in contest.kinds or rows > data.rows or seconds > MOST_SECONDS:
                    continue
                if pattern:
                    wanted = re.search(pattern, f"{contest.name} {name} {rows}")
                else:
                    wanted = not spent or spent + seconds <= BUDGET_SECONDS
                if wanted:
                    spent += seconds
                    yield name, rows, contest


def best_time(call, hopeless=np.inf):
    """The least of a few runs. A call that is far too slow to matter runs only once."""
    times = []
    while not times or (sum(times) < 0.02 or (len(times) < 3 and min(times) < min(hopeless, 1))):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def rested_time(call):
    time.sleep(REST_SECONDS)
    return best_time(call)


def time_cell(name, rows, contest):
    """A cell that falls short is timed again, since the peers leave threads spinning."""
    ours, *peers = contest.calls(INPUTS[name].sample(rows))
    seconds = best_time(ours, 0.1)
    fastest = min(best_time(peer, 10 * seconds) for peer in peers)
    if fastest < CLOSE * seconds:
        seconds = min(seconds, rested_time(ours))
        fastest = min(fastest, *map(rested_time, peers))
    return Timed(fastest / seconds, contest.name, name, rows, seconds)


def sweep(pattern):
    results = []
    for cell in sorted(cells(pattern), key=lambda cell: (cell[1], cell[0])):
        results.append(time_cell(*cell))
        print(results[-1], file=sys.stderr)
    print(*sorted(result for result in results if result.ratio < GOAL), sep="\n")
    print("\n| rows | cells | median ratio | under 2x | under 1x |\n|---|---|---|---|---|")
    for rows in sorted({result.rows for result in results}):
        ratios = np.array([result.ratio for result in results if result.rows == rows])
        counts = f"{(ratios < GOAL).sum()} | {(ratios < 1).sum()}"
        print(f"| {rows:,} | {len(ratios)} | {np.median(ratios):.1f}x | {counts} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sweep(" ".join(sys.argv[1:]))
