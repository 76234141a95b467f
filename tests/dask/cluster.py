"""Two worker processes on loopback, with a thread each."""

from contextlib import contextmanager

from distributed import Client, LocalCluster


@contextmanager
def two_workers(memory_limit):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host="127.0.0.1",
        dashboard_address=None,
        # With no dashboard the scheduler still answers health checks, by default on any interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        yield client
