"""A long-lived process neither grows, nor dies when an allocation fails."""

import json

from ..marks import linux_only, unsanitized
from .calls import output_of

pytestmark = [linux_only, unsanitized]

PRELUDE = """
        import gc, itertools, json, re, resource
        import numpy as np
        import fastclust

        def status(field):
            with open("/proc/self/status") as file:
                return 1024 * int(re.search(field + r":\\s*(\\d+)", file.read())[1])

        def growth(calls, count):
            # A leak shows in every fifth of the calls; a table that Python enlarges, in one.
            gc.disable()  # nothing may wait for a collection
            sizes = [status("VmRSS")]
            for _ in range(5):
                for call in itertools.islice(itertools.cycle(calls), count // 5):
                    call()
                sizes.append(status("VmRSS"))
            return int(np.median(np.diff(sizes)))
"""


def test_memory_is_flat_over_100_000_small_calls():
    script = """
        X = np.random.default_rng(0).normal(size=(12, 3))
        Z, model = fastclust.linkage(X), fastclust.KMeans(2).fit(X)
        calls = [
            lambda: fastclust.pdist(X),
            lambda: fastclust.linkage(X, "single"),
            lambda: fastclust.linkage(X, "ward"),
            lambda: fastclust.fcluster(Z, 3, "maxclust"),
            lambda: fastclust.is_valid_linkage(Z[::-1]),
            lambda: fastclust.KMeans(2).fit(X),
            lambda: model.predict(X),
            lambda: fastclust.DBSCAN().fit(X),
            lambda: fastclust.HDBSCAN().fit(X),
            lambda: fastclust.silhouette_score(X, model.labels_),
        ]
        print(growth(calls, 100_000))
    """
    assert int(output_of(PRELUDE + script)) < 60_000  # 32 bytes lost by any one of the ten


def test_memory_is_flat_over_1000_cancelled_calls():
    script = """
        X = np.random.default_rng(0).normal(size=(1500, 8))

        def cancelled(last, function, *arguments):
            def call():
                reports = itertools.count()

                def report(stage, fraction):
                    if next(reports) == last:
                        raise TimeoutError

                try:
                    with fastclust.config(threads=2, progress=report):
                        function(X, *arguments)
                except TimeoutError:
                    return
                raise AssertionError("the call was not cancelled")

            return call

        jobs = [(fastclust.linkage, method) for method in ("single", "average", "ward")]
        jobs += [(fastclust.KMeans(20).fit,), (fastclust.HDBSCAN().fit,)]
        print(growth([cancelled(last, *job) for job in jobs for last in (0, 1)], 1000))
    """
    assert (
        int(output_of(PRELUDE + script)) < 1_000_000
    )  # the input alone, lost by one in ten, is 2 MB


def test_a_failed_allocation_is_a_memory_error_and_the_next_call_works():
    """The cap rises in small steps, so that each call fails at many different allocations."""
    script = """
        from tests.embedding.calls import CALLS, answer

        # NumPy itself does not survive the loss of a ufunc's iterator or buffer. So those are
        # kept small, and the heap is left with holes that hold them and nothing over a page.
        np.setbufsize(16)
        walls = [bytes(4000) for _ in range(2000)][::2]

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        failures = dict.fromkeys(CALLS, 0)
        for name in CALLS:
            expected = answer(name, threads=1)
            for room in itertools.chain([0], (int(20_000 * 1.3**i) for i in range(40))):
                resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + room, hard))
                try:
                    result = answer(name)
                    break
                except MemoryError:
                    failures[name] += 1
                finally:
                    resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
            assert result == expected == answer(name), name
        print(json.dumps(failures))
    """
    # Under these settings the C library maps each block anew, and so meets the cap.
    tight = {"MALLOC_MMAP_THRESHOLD_": "4096", "MALLOC_TOP_PAD_": "0", "MALLOC_ARENA_MAX": "1"}
    failures = json.loads(output_of(PRELUDE + script, **tight))
    assert sum(failures.values()) > 50, failures
