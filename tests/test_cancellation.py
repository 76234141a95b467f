"""Long calls leave other threads running, and end part-way when told to.

How soon they end is measured in benchmarks/test_responsiveness.py.
"""

import _thread
import gc
import itertools
import math
import signal
import threading
import time
import traceback
import tracemalloc
from functools import partial

import pytest

import fastclust
from fastclust._utils import parallel, thresholds

from .datasets import blobs, noise
from .hierarchy.trees import ladder

# Each call spends seconds in the stage that is named, unless it is interrupted.
LONG_STAGES = {
    "lists": lambda: ("neighbours", fastclust.linkage, noise(100_000, 30), "average"),
    "tree": lambda: ("merging", fastclust.linkage, blobs(400_000, 6), "ward"),
    "last pass": lambda: ("distances", fastclust.linkage, blobs(200_000, 2), "average"),
    "spanning tree": lambda: ("neighbours", fastclust.linkage, noise(100_000, 40), "single"),
    "scans": lambda: ("merging", fastclust.linkage, noise(12_000, 300), "centroid"),
    "distances": lambda: (
        "distances",
        partial(fastclust.pdist, metric="minkowski", p=1.5),
        noise(6000, 500),
    ),
}


def passed_through(error, function):
    """Whether an exception came up through this function of the compiled core."""
    frames = traceback.extract_tb(error.__traceback__)
    return any(frame.name.endswith(function) for frame in frames)


@pytest.mark.parametrize("name", LONG_STAGES)
def test_another_thread_sees_a_stage_begin_and_its_ctrl_c_ends_it(name, monkeypatch):
    # Sorting the points has a brief stage of the same name, which could end before the signal.
    monkeypatch.setattr(thresholds, "SORTED_ROWS", math.inf)
    stage, function, *arguments = LONG_STAGES[name]()
    fractions, ended = {}, threading.Event()

    def interrupt_the_stage():
        """Each report is a new object, and any but a stage's first comes from inside a loop."""
        previous = 1
        while not ended.wait(0.005):
            latest = fractions.get(stage, 1)
            if latest is not previous and max(latest, previous) < 1:
                return _thread.interrupt_main()
            previous = latest

    watcher = threading.Thread(target=interrupt_the_stage)
    watcher.start()
    try:
        # A progress function in Python would notice the signal itself, on the core's behalf.
        with (
            fastclust.config(threads=2, progress=fractions.__setitem__),
            pytest.raises(KeyboardInterrupt) as caught,
        ):
            function(*arguments)
    finally:
        ended.set()
        watcher.join()
    assert passed_through(caught.value, "Team.report_progress")
    assert fractions[stage] < 1


OF_A_TREE = {
    "cophenet": lambda Z, X: fastclust.cophenet(Z),
    "cophenetic_correlation": fastclust.cophenetic_correlation,
    "divisive": lambda Z, X: fastclust.divisive(X),
    "inconsistent": lambda Z, X: fastclust.inconsistent(Z, len(Z)),
    "optimal_leaf_ordering": fastclust.optimal_leaf_ordering,
}


@pytest.mark.parametrize("name", OF_A_TREE)
def test_ctrl_c_is_seen_inside_the_core_when_no_progress_is_reported(name):
    count = {"cophenet": 16_000, "optimal_leaf_ordering": 8000}.get(name, 100_000)
    Z, X = ladder(count), noise(count, 2)

    def interrupt_after(delay):
        timer = threading.Timer(delay, _thread.interrupt_main)
        try:
            timer.start()
            with fastclust.config(threads=2):
                OF_A_TREE[name](Z, X)
            timer.join()
        except KeyboardInterrupt as interrupt:
            return passed_through(interrupt, "Team.report_progress")
        return False

    # An interrupt that comes before the core has started shows nothing, so later ones follow.
    assert any(interrupt_after(0.01 * 2**attempt) for attempt in range(10))


def test_the_gil_is_taken_for_reports_at_most_20_times_a_second():
    """Each report may have to wait for a busy thread. A slow machine only loosens the bound."""
    fractions = []
    start = time.perf_counter()
    with fastclust.config(progress=lambda stage, fraction: fractions.append(fraction)):
        fastclust.linkage(blobs(12_000, 20), "average")
    seconds = time.perf_counter() - start
    stages = fractions.count(1)
    assert 0 < len(fractions) <= 2 * stages + 20 * seconds


class Cancelled(Exception):
    pass


ONE_TILE = {
    "pdist": lambda X: fastclust.pdist(X, "minkowski", p=1.7),
    "cdist": lambda X: fastclust.cdist(X, X, "minkowski", p=1.7),
    "proximity_matrix": lambda X: fastclust.proximity_matrix(X, "minkowski", p=1.7),
    "linkage": lambda X: fastclust.linkage(X, "average", "canberra"),
}


@pytest.mark.parametrize("name", ONE_TILE)
def test_a_costly_tile_is_cancelled_part_way(name, monkeypatch):
    """The rows fill one tile. A team counts the distances of a tile before it computes them."""
    X, teams = noise(256, 1) + noise(1, 30_000), []
    monkeypatch.setattr(parallel._pool, "supply", teams.append)

    def cancel_once_the_tile_has_begun(stage, fraction):
        if teams[-1].distances:
            raise Cancelled

    with (
        fastclust.config(threads=1, progress=cancel_once_the_tile_has_begun),
        pytest.raises(Cancelled) as caught,
    ):
        ONE_TILE[name](X)
    assert passed_through(caught.value, "Source.tile")


@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
@pytest.mark.parametrize("width", [2, 40])
def test_cancelling_at_any_report_frees_the_memory(method, width):
    X = noise(4000, width)
    expected = fastclust.linkage(X, method)

    def cancelled_at(last):
        reports = itertools.count()

        def report(stage, fraction):
            if next(reports) == last:
                raise Cancelled

        try:
            with fastclust.config(progress=report):
                assert (fastclust.linkage(X, method) == expected).all()
        except Cancelled:
            return True
        return False

    gc.disable()  # nothing may wait for a collection
    tracemalloc.start()
    try:
        # A slow build makes many more reports, so the later ones are only sampled.
        places = itertools.chain(range(16), (16 << doubling for doubling in itertools.count()))
        cancellations = sum(1 for _ in itertools.takewhile(cancelled_at, places))
        assert cancellations >= 2
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
        gc.enable()


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A shell starts a background job with Ctrl-C ignored, so these tests set Python's handler."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
