"""Draws time against the number of cities, beside the peers: python -m benchmarks.scaling"""

from functools import partial

import fastcluster
import matplotlib.pyplot as plt
from scipy.cluster import hierarchy

import fastclust
from tests.datasets import real

from .conftest import measure

COUNTS = [300, 1000, 3000, 10_000, 20_000, 50_000, 100_000, 234_908]


def draw():
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.6), sharey=True, layout="constrained")
    for panel, method in zip(panels, ["ward", "complete", "average"], strict=True):
        contenders = {
            "fastclust": (fastclust.linkage, COUNTS[-1]),
            "SciPy": (hierarchy.linkage, 20_000),
            "fastcluster": (fastcluster.linkage, 20_000),
        }
        if method == "ward":
            contenders["fastcluster"] = (fastcluster.linkage_vector, 50_000)
        for name, (linkage, most) in contenders.items():
            samples = [real("cities", count) for count in COUNTS if count <= most]
            patience = [1 if len(X) >= 10_000 and name != "fastclust" else 0.1 for X in samples]
            calls = [partial(linkage, X, method) for X in samples]
            seconds = [measured.seconds for measured in map(measure, calls, patience)]
            panel.loglog([len(X) for X in samples], seconds, "o-", label=name, markersize=4)
        panel.set(title=method, xlabel="cities")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("seconds")
    panels[0].legend()
    figure.savefig("docs/scaling.png", dpi=90)


if __name__ == "__main__":
    draw()
