"""Times every public call beside its fastest peer, over a sample of sizes, types and machines.

    python -m benchmarks.sweep [minutes] [pattern, such as "KMeans.* 1000x"]

Each instruction set and thread count runs in a process of its own, with the peers held to the
same. Each finishes the cell that it is in when its time is up, which can take a minute. Cells show
on standard error as they come, and at the end all are printed, the worst first.

For linkage on tiny input, the goals are to be no slower than fastcluster at 100 rows, and 3 times
as fast at 1,000. There is no goal for fewer rows.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import time
import warnings

import numpy as np

from fastclust._core.kernels.dispatch import SUPPORTED

from .conftest import measure
from .contests import CONTESTS, OF_A_TREE, untuned

ROWS, COLUMNS = [100, 1000, 30_000, 300_000], [1, 3, 20, 100, 1000]
QUICK_WORK, MOST_WORK = 3e8, 6e10  # every quick cell runs, and a sample of the rest fills the time
MOST_VALUES = 4e7
MACHINES = list(itertools.product(SUPPORTED[-2:], [1, 2]))


def sample_cells(seed, seconds, pattern):
    rng, deadline = np.random.default_rng(seed), time.monotonic() + seconds
    cells = [
        (cost(n, d) > QUICK_WORK, rng.exponential() * cost(n, d) ** 0.5, name, n, d)
        for (name, (cost, _)), n, d in itertools.product(CONTESTS.items(), ROWS, COLUMNS)
        if re.search(pattern, f"{name} {n}x{d}") and not ("cosine" in name and d == 1)
        if d == 3 or name not in OF_A_TREE
        if cost(n, d) <= MOST_WORK and n * d <= MOST_VALUES
    ]
    for *_, name, n, d in sorted(cells):
        if time.monotonic() > deadline:
            break
        dtype = str(rng.choice(["float32", "float64"]))
        calls = CONTESTS[name][1](untuned(n, d, rng).astype(dtype))
        ours, *peers = (measure(call, 0.3 if n > 1000 else 0.03).seconds for call in calls)
        print(json.dumps([min(peers) / ours, name, n, d, dtype, ours]), flush=True)
        print(f"{min(peers) / ours:8.2f}x {name} {n} × {d}", file=sys.stderr)


def sweep(minutes, pattern):
    rows = []
    for seed, (instructions, threads) in enumerate(MACHINES):
        limits = dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], threads
        )
        limits |= {"PARLAY_NUM_THREADS": threads, "FASTCLUST_ISA": instructions}
        if instructions == "avx2":
            limits |= {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": "X86_V4"}
        job = json.dumps([seed, 60 * minutes / len(MACHINES), pattern])
        environment = {**os.environ, "SWEEP_JOB": job, **{k: str(v) for k, v in limits.items()}}
        output = subprocess.check_output([sys.executable, "-m", __spec__.name], env=environment)
        rows += [[*json.loads(line), instructions, threads] for line in output.splitlines()]
    for ratio, name, n, d, dtype, ours, instructions, threads in sorted(rows):
        machine = f"{instructions:6} {threads} threads"
        print(f"{ratio:8.2f}x {name:28}{n:8} × {d:<5}{dtype} {machine}{1e3 * ours:10.3f} ms")
    low, middle, high = np.quantile([row[0] for row in rows], [0.1, 0.5, 0.9])
    print(f"{len(rows)} cells; 10%, 50% and 90% points: {low:.1f}x, {middle:.1f}x, {high:.1f}x")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if "SWEEP_JOB" in os.environ:
        sample_cells(*json.loads(os.environ["SWEEP_JOB"]))
    else:
        sweep(float(sys.argv[1]) if sys.argv[1:] else 20, " ".join(sys.argv[2:]))
