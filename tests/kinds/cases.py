"""Data of each kind, and slow and obvious distances between its rows."""

import numpy as np
import pandas as pd
from scipy.spatial import distance
from scipy.stats import rankdata

from ..datasets import noise
from ..oracles import BOOLEAN


def bits(count, width, seed=0, share=0.3):
    return np.random.default_rng(seed).random((count, width)) < share


def with_gaps(X, share=0.1, seed=0):
    """The first three columns keep their values, so every distance is defined."""
    gaps = np.random.default_rng(seed).random(X.shape) < share
    gaps[:, :3] = False
    return np.where(gaps, np.nan, X)


def alleles(count, width, seed=0, kinds=5):
    return np.random.default_rng(seed).integers(kinds, size=(count, width))


def customers(count, seed=0):
    """A frame with each type of column, and gaps in all but the first."""
    rng = np.random.default_rng(seed)
    sizes = pd.CategoricalDtype(["small", "medium", "unsold", "large"], ordered=True)
    frame = pd.DataFrame(
        {
            "spend": rng.lognormal(size=count),
            "visits": pd.array(rng.integers(9, size=count), "Int64"),
            "member": pd.array(rng.random(count) < 0.4, "boolean"),
            "store": pd.Categorical(rng.choice([10, 20, 70], count)),
            "size": pd.Categorical(rng.choice(["small", "medium", "large"], count), dtype=sizes),
            "city": rng.choice(["Oslo", "Lima", "Pune", "007", "7"], count),
            "joined": pd.to_datetime(rng.integers(15_000, 19_000, count), unit="D"),
        }
    )
    return frame.mask((rng.random(frame.shape) < 0.15) & (frame.columns != "spend"))


def ranges(frame):
    """Those of the columns of `customers`, where the range of a label does not matter."""
    spans = [frame[name].max() - frame[name].min() for name in ["spend", "visits", "joined"]]
    return [spans[0], spans[1], 1, 1, 3, 1, spans[2].total_seconds()]


def data_for(metric, count, width=12):
    if metric == "gower":
        return customers(count)
    if metric in BOOLEAN:
        return bits(count, width)
    if metric == "nan_hamming":
        return with_gaps(alleles(count, width))
    X = noise(count, width)
    return {"jensenshannon": X.clip(0) + np.eye(1, width), "spearman": X.round(1)}.get(
        metric, with_gaps(X)
    )


def naive_gower(frame, w=None):
    total = weight = 0
    for j, (_, column) in enumerate(frame.items()):
        counts = np.outer(column.notna(), column.notna())
        if column.dtype.kind == "b":
            x = column.fillna(False).to_numpy(bool)
            term, counts = x[:, None] != x, counts & (x[:, None] | x)
        elif column.dtype.kind in "iufM" or getattr(column.dtype, "ordered", False):
            x = column.cat.codes if column.dtype == "category" else column
            x = x.where(column.notna())
            x = ((x - x.min()) / (x.max() - x.min())).to_numpy(float, na_value=0)
            term = np.abs(x[:, None] - x)
        else:
            x = pd.factorize(column)[0]
            term = x[:, None] != x
        counts = counts * (1 if w is None else w[j])
        total, weight = total + term * counts, weight + counts
    return total / weight


def naive_distances(X, metric, w=None):
    """The square matrix."""
    if metric == "gower":
        return naive_gower(X, w)
    if metric == "nan_correlation":
        return (1 - pd.DataFrame(X.T).corr().to_numpy()).clip(0) * (1 - np.eye(len(X)))
    if metric in ("nan_euclidean", "nan_hamming"):
        w, gaps = np.ones(X.shape[1]) if w is None else w, X[:, None] - X
        shared = ~np.isnan(gaps) @ w
        if metric == "nan_hamming":
            return (np.abs(gaps) > 0) @ w / shared
        return np.sqrt(np.nan_to_num(gaps) ** 2 @ w * w.sum() / shared)
    if metric == "spearman":
        X, metric = rankdata(X, axis=1), "correlation"
    if metric == "yule" and w is not None:
        metric = distance.yule  # SciPy 1.15's compiled form rounds the weighted counts down.
    condensed = distance.pdist(X, metric, **({} if w is None else {"w": w}))
    return distance.squareform(np.nan_to_num(condensed))  # SciPy has NaN for two empty rows.
