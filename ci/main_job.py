"""Clusters 20,000 points with an installed fastclust, and checks the answers. Needs only NumPy."""

import sys
import sysconfig
from pathlib import Path

import numpy as np

import fastclust

assert Path(fastclust.__file__).is_relative_to(sys.prefix), "this is not the installed package"
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert not sys._is_gil_enabled(), "an extension has turned the GIL back on"
fastclust.show_config()

groups = np.arange(20_000) % 4
X = 30 * np.eye(4)[groups] + np.random.default_rng(0).normal(size=(len(groups), 4))
labellings = {
    method: fastclust.fcluster(fastclust.linkage(X, method), 4, "maxclust")
    for method in ["single", "complete", "average", "weighted", "ward", "centroid", "median"]
}
for model in [fastclust.KMeans(4, random_state=0), fastclust.DBSCAN(3), fastclust.HDBSCAN(100)]:
    labellings[repr(model)] = model.fit_predict(X)
for name, labels in labellings.items():
    assert len(set(labels[:4])) == 4, f"{name} joined two groups"
    assert (labels == labels[groups]).all(), f"{name} split a group"
assert fastclust.silhouette_score(X, groups) > 0.9
print(f"{len(labellings)} methods found the four groups")
