"""Loads the example service on loopback. Run it as: python -m benchmarks.service"""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import fastclust
from tests.datasets import blobs
from tests.embedding.server import serving

TOO_LONG = {"linkage": "average", "seconds": 0.1}
LOADS = [  # path, rows, other fields, clients, requests, expected status
    ("/predict", 10, {}, 1, 2000, 200),
    ("/predict", 10, {}, 8, 4000, 200),
    ("/cluster", 1000, {}, 1, 300, 200),
    ("/cluster", 1000, {}, 8, 1000, 200),
    ("/cluster", 20_000, {}, 2, 20, 200),
    ("/cluster", 50_000, TOO_LONG, 1, 20, 504),
]


def load(server, path, rows, fields, clients, requests, status):
    body = json.dumps({"points": blobs(rows, 10).round(3).tolist(), "n_clusters": 8, **fields})

    def latency(_):
        start = time.perf_counter()
        assert server.post(path, body)[0] == status
        return 1000 * (time.perf_counter() - start)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        median, tail = np.percentile(list(pool.map(latency, range(requests))), [50, 99])
    rate = requests / (time.perf_counter() - start)
    memory = max(worker.memory_info().rss for worker in server.master.children()) / 1e6
    cells = [f"`{path}`, {rows:,} rows", status, clients, f"{requests:,}", f"{rate:,.0f}"]
    print("|", *(f"{cell} |" for cell in cells), f"{median:.1f} | {tail:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    model = fastclust.KMeans(30, random_state=0).fit(blobs(10_000, 10))
    with tempfile.TemporaryDirectory() as folder, serving(model, Path(folder)) as server:
        print("| request | status | clients | requests | a second | median ms | 99% ms | MB |")
        print("|---" * 8 + "|")
        for row in LOADS:
            load(server, *row)
