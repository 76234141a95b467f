"""How soon Ctrl-C ends a call, what a busy thread costs, and how long the import and exit take.

These figures are reported beside their targets and not asserted, since other load changes them.
"""

import signal
import threading
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

import fastclust
from tests.datasets import blobs, noise
from tests.embedding.calls import output_of
from tests.hierarchy.trees import ladder

from .conftest import measure

# Ctrl-C comes after each of these numbers of seconds, so that it meets several steps of a call.
DELAYS = [0.02, 0.1, 0.3, 0.7, 1.5, 3]
MINKOWSKI = {"metric": "minkowski", "p": 1.7}
WIDE = (1100, 30_000)


def on_noise(shape, function, *arguments, **options):
    return lambda: partial(function, noise(*shape), *arguments, **options)


def silhouette(X, **options):
    return fastclust.silhouette_score(X, np.arange(len(X)) % 5, **options)


def prediction(model, fitted_rows, shape=WIDE):
    def prepare():
        X = noise(*shape)
        return partial(model.fit(X[:fitted_rows]).predict, X)

    return prepare


# Each entry prepares its input, and returns the call to interrupt.
LONG_CALLS = {
    "average, 100,000 × 30": on_noise((100_000, 30), fastclust.linkage, "average"),
    "ward, 400,000 × 10": lambda: partial(fastclust.linkage, blobs(400_000, 10), "ward"),
    "average, 200,000 × 2": lambda: partial(fastclust.linkage, blobs(200_000, 2), "average"),
    "single, 100,000 × 40": on_noise((100_000, 40), fastclust.linkage, "single"),
    "centroid, 20,000 × 300": on_noise((20_000, 300), fastclust.linkage, "centroid"),
    "pdist, Minkowski, 6,000 × 500": on_noise((6000, 500), fastclust.pdist, **MINKOWSKI),
    "cophenet, 16,000": lambda: partial(fastclust.cophenet, ladder(16_000)),
    "cophenetic_correlation, 100,000 × 2": lambda: partial(
        fastclust.cophenetic_correlation, ladder(100_000), noise(100_000, 2)
    ),
    "divisive, 100,000 × 2": on_noise((100_000, 2), fastclust.divisive),
    "inconsistent, 100,000": lambda: partial(fastclust.inconsistent, ladder(100_000), 100_000),
    "optimal_leaf_ordering, 8,000 × 2": lambda: partial(
        fastclust.optimal_leaf_ordering, ladder(8000), noise(8000, 2)
    ),
}
COSTLY_PAIRS = {
    "pdist, Minkowski, 1,100 × 30,000": on_noise(WIDE, fastclust.pdist, **MINKOWSKI),
    "DBSCAN, Minkowski, 1,100 × 30,000": on_noise(WIDE, fastclust.DBSCAN(**MINKOWSKI).fit),
    "DBSCAN, braycurtis, 1,000,000 × 40": on_noise(
        (1_000_000, 40), fastclust.DBSCAN(metric="braycurtis").fit
    ),
    **{
        f"{method}, {metric}, 1,100 × 30,000": on_noise(WIDE, fastclust.linkage, method, metric)
        for method, metric in [
            ("average", "canberra"),
            ("single", "canberra"),
            ("ward", "euclidean"),
            ("centroid", "euclidean"),
        ]
    },
    "silhouette, Minkowski, 1,100 × 30,000": on_noise(WIDE, silhouette, **MINKOWSKI),
    "HDBSCAN, Minkowski, 1,100 × 30,000": on_noise(
        WIDE, fastclust.HDBSCAN(metric="minkowski", metric_params={"p": 1.7}).fit
    ),
    "DBSCAN.predict, Minkowski, 1,100 × 30,000": prediction(
        fastclust.DBSCAN(min_samples=1, **MINKOWSKI), 300
    ),
    "HDBSCAN.predict, canberra, 1,100 × 30,000": prediction(
        fastclust.HDBSCAN(metric="canberra"), 600
    ),
    "KMeans(500), 1,100 × 30,000": on_noise(WIDE, fastclust.KMeans(500, random_state=0).fit),
    "KMeans(500, init='random'), 1,100 × 30,000": on_noise(
        WIDE, fastclust.KMeans(500, init="random", random_state=0).fit
    ),
    "KMeans(1000).predict, 1,100 × 30,000": prediction(
        fastclust.KMeans(1000, init="random", n_init=1, max_iter=1, random_state=0), 1100
    ),
}


def wait_after_ctrl_c(call, delay):
    """The seconds from a signal to the end of the call, or None if the call ended before it."""
    former = signal.signal(signal.SIGALRM, signal.default_int_handler)
    due = time.perf_counter() + delay
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        return time.perf_counter() - due
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, former)
    return None


@pytest.mark.parametrize("name", LONG_CALLS | COSTLY_PAIRS)
@pytest.mark.extended
def test_ctrl_c(report, name):
    call = (LONG_CALLS | COSTLY_PAIRS)[name]()
    waits = [wait for delay in DELAYS if (wait := wait_after_ctrl_c(call, delay)) is not None]
    assert waits, "the call ended before any signal came"
    report(f"Ctrl-C, worst of {len(waits)}: {name}", f"{max(waits):.3f} s", "0.2 s")


@contextmanager
def repeating_in_a_thread(action):
    def repeat():
        while not done.is_set():
            action()

    done, thread = threading.Event(), threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize(("method", "shape"), [("ward", (200_000, 5)), ("average", (20_000, 30))])
@pytest.mark.extended
def test_longest_pause_of_another_thread(report, method, shape):
    X, ticks = blobs(*shape), []

    def tick():
        ticks.append(time.perf_counter())
        time.sleep(0.01)

    with repeating_in_a_thread(tick):
        fastclust.linkage(X, method)
        tick()
    assert len(ticks) > 2, "the other thread never ran during the call"
    case = f"longest pause of another thread: {method}, {shape[0]:,} × {shape[1]}"
    report(case, f"{np.diff(ticks).max():.3f} s", "0.2 s")


BUSY_CALLS = {
    "k-means, 500,000 × 10, k=100": lambda: partial(
        fastclust.KMeans(100, random_state=0).fit_predict, blobs(500_000, 10)
    ),
    "average, 12,000 × 20": lambda: partial(fastclust.linkage, blobs(12_000, 20), "average"),
    "ward, 200,000 × 2": lambda: partial(fastclust.linkage, blobs(200_000, 2), "ward"),
    "ward, 1,000 × 10": lambda: partial(fastclust.linkage, blobs(1000, 10), "ward"),
}


@pytest.mark.parametrize("name", BUSY_CALLS)
def test_beside_a_busy_python_thread(report, name):
    call = BUSY_CALLS[name]()
    alone = measure(call)
    with repeating_in_a_thread(lambda: None):
        beside = measure(call)
    assert np.array_equal(beside.result, alone.result)
    figure = f"{beside}; {beside.seconds / alone.seconds:.1f} times as long as {alone}"
    report(f"beside a busy Python thread: {name}", figure, "3 times" * name.startswith("average"))


def test_import(report, tmp_path):
    """The first run compiles the sources, so the best of several counts."""
    script = """
        import time
        import numpy
        start = time.perf_counter()
        import fastclust
        print(time.perf_counter() - start)
    """
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    seconds = min(float(output_of(script, **cached)) for _ in range(10))
    report("import, after NumPy", f"{1000 * seconds:.1f} ms", "30 ms")


@pytest.mark.extended
def test_exit_during_a_call(report):
    script = """
        import threading, time
        import numpy as np
        import fastclust

        def cluster():
            X = np.random.default_rng(0).normal(size=(200_000, 30))
            with fastclust.config(progress=lambda stage, fraction: started.set()):
                fastclust.linkage(X, "average", "canberra")

        started = threading.Event()
        threading.Thread(target=cluster, daemon=True).start()
        started.wait()
        print(time.time())
    """
    last_line = float(output_of(script))
    report("exit while a daemon thread is in a call", f"{time.time() - last_line:.3f} s", "3 s")
