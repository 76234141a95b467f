"""Callers in other threads, tasks and processes get the serial answers."""

import asyncio
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from ..marks import linux_only
from .calls import CALLS, answer, output_of


@pytest.fixture(scope="module")
def serial():
    return [answer(name, threads=1) for name in CALLS]


def test_threads_share_input_and_models(serial):
    with ThreadPoolExecutor(8) as callers:
        answers = list(callers.map(answer, [name for name in CALLS for _ in range(8)]))
    assert answers == [digest for digest in serial for _ in range(8)]


def test_callers_share_one_set_of_helpers():
    script = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        from tests.embedding.calls import CALLS, answer
        from fastclust._utils import parallel

        parallel.processors = lambda: 3

        def helpers_after(name):
            answer(name, threads=3)
            return {thread for thread in threading.enumerate() if "fastclust" in thread.name}

        with ThreadPoolExecutor(16) as callers:
            print(len(set().union(*callers.map(helpers_after, [*CALLS] * 4))))
    """
    assert output_of(script, FASTCLUST_NUM_THREADS="3") == "2"


def test_asyncio(serial):
    async def gather():
        return await asyncio.gather(*(asyncio.to_thread(answer, name) for name in CALLS))

    assert asyncio.run(gather()) == serial


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=linux_only), "spawn"])
def test_multiprocessing(serial, method):
    answer("average")  # the parent has helpers, which a forked child lacks
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(answer, CALLS).get(timeout=120) == serial


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(serial, backend):
    with joblib.parallel_config(backend, n_jobs=2):
        assert joblib.Parallel(timeout=120)(map(joblib.delayed(answer), CALLS)) == serial


@linux_only
def test_forking_while_other_threads_are_in_calls():
    script = """
        import os, signal, threading, warnings
        from tests.embedding.calls import answer

        warnings.filterwarnings("ignore", ".*use of fork")
        expected, done = answer("average"), threading.Event()

        def keep_calling():
            while not done.is_set():
                answer("ward")

        threading.Thread(target=keep_calling).start()
        statuses = set()
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                right = answer("average") == expected
                os._exit(0 if right and threading.active_count() > 1 else 1)
            statuses.add(os.waitpid(child, 0)[1])
        done.set()
        print(statuses)
    """
    assert output_of(script) == "{0}"


@pytest.mark.parametrize(
    "late",
    ["threading.Thread(target=lambda: (main.join(), report())).start()", "atexit.register(report)"],
    ids=["thread", "atexit"],
)
@pytest.mark.parametrize("early", ["", "answer('ward')"], ids=["no pool", "pool"])
def test_a_call_after_the_main_thread_has_ended(early, late):
    script = f"""
        import atexit, threading
        from tests.embedding.calls import answer

        main, report = threading.main_thread(), lambda: print(answer("average"))
        {early}
        {late}
    """
    assert output_of(script) == answer("average")


@pytest.mark.parametrize("daemon", [False, True], ids=["idle", "a daemon thread is in a long call"])
def test_the_interpreter_exits_without_waiting_for_helpers(daemon):
    script = f"""
        import threading
        import numpy as np
        import fastclust

        def report(stage, fraction):
            started.set()
            if fraction > 0.5 and {daemon}:
                print("the call went on", flush=True)

        def score(count):
            X = np.random.default_rng(0).normal(size=(count, 30))
            with fastclust.config(threads=3, progress=report):
                fastclust.silhouette_score(X, np.arange(count) % 2, metric="canberra")

        started = threading.Event()
        if {daemon}:
            threading.Thread(target=score, args=[200_000], daemon=True).start()  # for minutes
        else:
            score(2000)
        started.wait()
        print("exiting")
    """
    assert output_of(script) == "exiting"
