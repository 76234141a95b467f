"""Long calls leave other threads running, and end promptly when told to."""

import _thread
import gc
import itertools
import threading
import time
import tracemalloc

import pytest

import fastclust

from .datasets import blobs, noise

LONG_CALLS = {
    "lists": lambda: (fastclust.linkage, noise(100_000, 30), "average"),
    "tree": lambda: (fastclust.linkage, blobs(400_000, 10), "ward"),
    "last pass": lambda: (fastclust.linkage, blobs(200_000, 2), "average"),
    "spanning tree": lambda: (fastclust.linkage, noise(100_000, 40), "single"),
    "scans": lambda: (fastclust.linkage, noise(20_000, 300), "centroid"),
    "distances": lambda: (lambda X: fastclust.pdist(X, "minkowski", p=1.5), noise(6000, 500)),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_ends_a_call_while_other_threads_keep_running(name):
    function, *arguments = LONG_CALLS[name]()
    ticks = []

    def tick_then_interrupt():
        for _ in range(40):
            time.sleep(0.01)
            ticks.append(time.perf_counter())
        _thread.interrupt_main()

    ticker = threading.Thread(target=tick_then_interrupt)
    ticker.start()
    with pytest.raises(KeyboardInterrupt):
        function(*arguments)
    assert time.perf_counter() - ticks[-1] < 0.2
    assert max(b - a for a, b in itertools.pairwise(ticks)) < 0.2
    ticker.join()


class Cancelled(Exception):
    pass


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
        cancellations = sum(1 for _ in itertools.takewhile(cancelled_at, itertools.count()))
        assert cancellations >= 2
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
        gc.enable()
