import asyncio
import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

import fastclust
from fastclust._core.kernels import dispatch
from fastclust._utils import machine, progress
from fastclust._utils.config import jobs, memory_limit, settings, thread_count

from .datasets import noise
from .embedding.calls import output_of


@pytest.fixture(autouse=True)
def _no_thread_limits(monkeypatch):
    monkeypatch.delenv("FASTCLUST_NUM_THREADS", raising=False)
    monkeypatch.setattr("fastclust._utils.config.OPENMP_THREADS", "")
    monkeypatch.setattr("fastclust._utils.config.threadpool_limit", lambda: math.inf)


def test_settings_nest_and_are_restored():
    with fastclust.config(threads=3, memory_limit=1e6):
        with pytest.raises(KeyError), fastclust.config(threads=5):  # noqa: PT012
            assert (thread_count(), settings().memory_limit) == (5, 1_000_000)
            raise KeyError
        assert thread_count() == 3
    assert settings().memory_limit is None


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 4), (-1, 4), (-2, 3), (-9, 1), (6, 6)])
def test_negative_jobs_count_back_from_the_default(n_jobs, threads):
    with fastclust.config(threads=4), jobs(n_jobs):
        assert thread_count() == threads


def test_threadpoolctl_limits_the_default():
    script = """
        import fastclust
        from fastclust._utils import config, machine
        from threadpoolctl import threadpool_limits

        def count(*arguments):
            with threadpool_limits(*arguments):
                return config.thread_count()

        machine.processors = lambda: 8
        print(count(1), count(3), end=" ")  # Only BLAS is loaded so far.
        import sklearn.cluster
        with threadpool_limits(9):
            print(count(1), count(2, "openmp"), count(1, "blas"), end=" ")
        with fastclust.config(threads=5):
            print(count(1))
    """
    if not any(pool["user_api"] == "blas" for pool in threadpool_info()):
        pytest.skip("threadpoolctl does not know this BLAS")
    assert output_of(script) == "1 3 1 2 8 5"


def test_settings_are_local_to_a_thread():
    with ThreadPoolExecutor(1) as other:
        usual = other.submit(thread_count).result()  # a thread may inherit settings as it starts
        with fastclust.config(threads=99):
            assert other.submit(thread_count).result() == usual != 99


def test_settings_are_local_to_a_task():
    async def task(threads):
        with fastclust.config(threads=threads):
            await asyncio.sleep(0)
            return thread_count()

    async def both():
        return await asyncio.gather(task(3), task(5))

    assert asyncio.run(both()) == [3, 5]


@pytest.mark.parametrize(
    ("name", "value"),
    [("threads", 0), ("threads", 1.5), ("threads", "2"), ("memory_limit", -1), ("progress", 1)],
)
def test_bad_settings(name, value):
    with pytest.raises((TypeError, ValueError), match=name), fastclust.config(**{name: value}):
        pass


@pytest.mark.parametrize(
    ("own", "openmp", "expected"),
    [("", "", 8), ("", "3,2", 3), ("", "64", 8), ("", "0", 8), ("", "x", 8), ("12", "3", 12)],
)
def test_thread_variables(monkeypatch, own, openmp, expected):
    monkeypatch.setattr(machine, "processors", lambda: 8)
    monkeypatch.setenv("FASTCLUST_NUM_THREADS", own)
    monkeypatch.setattr("fastclust._utils.config.OPENMP_THREADS", openmp)
    assert thread_count() == expected


def test_openmps_variable_counts_only_at_import():
    """Starting a Dask cluster sets it to 1 for the rest of the program."""
    script = """
        import os
        from fastclust._utils import config, machine
        machine.processors = lambda: 8
        os.environ["OMP_NUM_THREADS"] = "1"
        print(config.thread_count())
    """
    assert int(output_of(script, OMP_NUM_THREADS="3", FASTCLUST_NUM_THREADS="")) == 3


@pytest.mark.parametrize(
    ("memberships", "files", "processors"),
    [
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_affinity_and_container_quotas(monkeypatch, container, memberships, files, processors):
    container(memberships, files)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
    assert machine.processors() == processors


MIB = 1 << 20
V1_UNLIMITED = 2**63 - 4096


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no control groups")
@pytest.mark.parametrize(
    ("memberships", "files", "mebibytes"),
    [
        ("0::/", {"memory.max": 200 * MIB}, 50),
        ("0::/", {"memory.max": "max", "memory.high": 400 * MIB}, 100),
        ("0::/", {"memory.max": 800 * MIB, "memory.high": 400 * MIB}, 100),
        ("0::/", {"memory.max": 200 * MIB, "memory.high": 400 * MIB}, 50),
        ("0::/a/b", {"a/memory.max": 200 * MIB, "a/b/memory.max": "max"}, 50),
        ("0::/a/b", {"a/memory.high": 800 * MIB, "a/b/memory.high": 400 * MIB}, 100),
        ("0::/a", {"other/memory.max": 200 * MIB}, 2048),
        ("0::/", {"memory.max": 4096 * MIB}, 1024),
        ("0::/", {"memory.max": 16_384 * MIB}, 2048),
        ("0::/", {"memory.max": "max", "memory.high": "max"}, 2048),
        ("4:memory:/x\n3:cpu:/", {"memory/x/memory.limit_in_bytes": 200 * MIB}, 50),
        ("4:memory:/x", {"memory/memory.limit_in_bytes": 200 * MIB}, 50),
        ("4:memory:/", {"memory/memory.limit_in_bytes": V1_UNLIMITED}, 2048),
    ],
)
def test_the_default_memory_limit_is_a_quarter_of_the_containers(
    monkeypatch, container, memberships, files, mebibytes
):
    container(memberships, files)
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 16 * MIB, "SC_PAGE_SIZE": 4096}.get)
    assert memory_limit() == mebibytes * MIB
    with fastclust.config(memory_limit=3000 * MIB):
        assert memory_limit() == 3000 * MIB


@pytest.mark.parametrize("name", [*dispatch.KNOWN, "sse9"])
def test_the_instruction_set_can_be_lowered(name):
    command = [sys.executable, "-c", "import fastclust; fastclust.show_config()"]
    environment = {**os.environ, "FASTCLUST_ISA": name}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if name == "sse9":
        assert "FASTCLUST_ISA must be one of" in done.stderr
    elif name in dispatch.SUPPORTED:
        assert f"instruction set: {name} " in done.stdout
    else:  # A set that this processor lacks is only a ceiling.
        expected = "baseline" if name == "dotprod" else dispatch.SUPPORTED[-1]
        assert f"instruction set: {expected} " in done.stdout


def test_progress_is_reported_on_the_calling_thread():
    reports = []

    def report(stage, fraction):
        reports.append((stage, fraction, threading.get_ident()))

    with fastclust.config(progress=report):
        fastclust.linkage(noise(6000, 30), "average")
    stages, fractions, threads = zip(*reports, strict=True)
    assert set(stages) == {"neighbours", "distances", "merging"}
    assert (min(fractions), max(fractions), fractions[-1]) == (0, 1, 1)
    assert set(threads) == {threading.get_ident()}


def test_the_bar_shows_on_long_calls_only(monkeypatch, capsys):
    with fastclust.config(progress=True):
        fastclust.linkage(noise(10, 2))
        assert capsys.readouterr().err == ""
        monkeypatch.setattr(progress, "DELAY", 0.001)
        fastclust.linkage(noise(15_000, 64), "average")
    assert "%|" in capsys.readouterr().err
