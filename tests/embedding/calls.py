"""A call of each kind, large enough to want helpers; and a fresh interpreter to make them in."""

import hashlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import fastclust

from ..datasets import blobs

ROOT = Path(__file__).parents[2]
X, WIDE = blobs(2500, 3), blobs(1200, 40)
X.flags.writeable = WIDE.flags.writeable = False
with fastclust.config(threads=1):
    TREE = fastclust.linkage(X, "ward")
    MODELS = [
        model.fit(X[::2])
        for model in [
            fastclust.KMeans(40, random_state=0),
            fastclust.AgglomerativeClustering(5),
            fastclust.DBSCAN(0.8),
            fastclust.HDBSCAN(),
        ]
    ]

CALLS = {
    "pdist": lambda: fastclust.pdist(WIDE),
    "ward": lambda: fastclust.linkage(X, "ward"),
    "average": lambda: fastclust.linkage(WIDE, "average"),
    "single": lambda: fastclust.linkage(WIDE, "single"),
    "centroid": lambda: fastclust.linkage(WIDE, "centroid"),
    "cut": lambda: fastclust.cut_tree(TREE, [2, 30]),
    "cophenetic": lambda: fastclust.cophenetic_correlation(TREE, X),
    "k-means": lambda: fastclust.KMeans(40, random_state=0).fit(X).cluster_centers_,
    "DBSCAN": lambda: fastclust.DBSCAN(0.8).fit_predict(X),
    "HDBSCAN": lambda: fastclust.HDBSCAN().fit_predict(X),
    "silhouette": lambda: fastclust.silhouette_samples(X, np.arange(len(X)) % 7),
    "predict": lambda: [model.predict(X) for model in MODELS],
}


def answer(name, threads=3):
    """A digest of every bit of a call's result."""
    with fastclust.config(threads=threads):
        return hashlib.sha256(np.asarray(CALLS[name]()).tobytes()).hexdigest()


def output_of(script, *arguments, **environment):
    """Fails if the interpreter crashes, complains or hangs."""
    command = [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(script), *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.strip()
