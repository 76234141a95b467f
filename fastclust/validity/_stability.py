"""How well a clustering survives resampling of the rows."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.config import config, settings
from .._utils.containers import to_array
from .._utils.progress import reporter
from .._utils.sparse_table import as_csr, is_sparse
from .._utils.types import Array, Floats, Indices, Progress
from .._utils.validation import as_count, as_generator
from ..metrics._contingency import Contingency
from ..metrics._labels import Labelling, as_labelling

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Hennig's readings of a Jaccard similarity. A cluster is dissolved at or under the last.
STABLE, DOUBTFUL, DISSOLVED = 0.75, 0.6, 0.5
SEEDS = 2**32  # scikit-learn's estimators take seeds under this.


@dataclass(frozen=True)
class Stability:
    """The result of `stability`. Print it for a table of the clusters.

    Attributes
    ----------
    score : float
        The mean adjusted Rand index between `labels` and the clustering of a resample, in which
        noise counts as one group. It is NaN if every row is noise.
    scores : ndarray of shape (n_resamples,)
        That index for each resample.
    clusters, sizes : ndarray of shape (k,)
        The label of each cluster, in ascending order, and its number of rows. Noise, labelled -1,
        is no cluster.
    jaccard : ndarray of shape (k,)
        Each cluster's mean Jaccard similarity to its best match in a resample. From 0.75 it is
        stable, and under 0.6 it should not be trusted. It is NaN if no resample drew the cluster.
    dissolved : ndarray of shape (k,)
        The share of the resamples in which that similarity was 0.5 or less.
    labels : ndarray of shape (n,)
        The clustering that was judged.

    See Also
    --------
    stability : Returns this result.

    Examples
    --------
    >>> from fastclust import KMeans
    >>> result = stability(KMeans(2), [[x] for x in [*range(10), *range(90, 100)]])
    >>> result.score, result.sizes
    (1.0, array([10, 10]))
    """

    score: float
    scores: Floats = field(repr=False)
    clusters: Array
    sizes: Indices
    jaccard: Floats
    dissolved: Floats
    labels: Array = field(repr=False)

    def __str__(self) -> str:
        names = ["cluster", *map(str, self.clusters.tolist())]
        lines = ["      rows  Jaccard  dissolved"]
        for size, jaccard, dissolved in zip(self.sizes, self.jaccard, self.dissolved, strict=True):
            reading = "unstable" if jaccard < DOUBTFUL else "doubtful"
            reading = "stable" if jaccard >= STABLE else reading
            figures = f"{jaccard:9.2f}{dissolved:11.0%}  {reading}"
            lines.append(f"{size:10,}" + ("  in no resample" if np.isnan(jaccard) else figures))
        width = max(map(len, names))
        table = [name.rjust(width) + line for name, line in zip(names, lines, strict=True)]
        summary = f"Mean adjusted Rand index over {len(self.scores)} resamples: {self.score:.2f}."
        return "\n".join([*table, summary])


def stability(
    estimator: Any,
    X: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    n_resamples: int = 50,
    random_state: Any = 0,
) -> Stability:
    """Measure how well a clustering survives resampling, overall and for each cluster.

    The estimator is fitted to the distinct rows of each bootstrap sample, which are about 63% of
    the rows, and the result is compared with their labels in the clustering of all the rows
    (Hennig, 2007). Stable clusters need not be natural groups, since even noise can be divided in
    the same way each time.

    Parameters
    ----------
    estimator : estimator
        Any object with `fit_predict`, including scikit-learn's clusterers and pipelines. It is
        copied, and not changed.
    X : array_like of shape (n, d)
        The data, in any form that the estimator takes. Precomputed distances, and the estimator's
        `connectivity` matrix, are resampled in both their rows and their columns.
    labels : array_like of shape (n,), optional
        The clustering to judge, such as a fitted estimator's `labels_`. By default the copy is
        fitted to all of `X`.
    n_resamples : int
        The number of bootstrap samples.
    random_state : int, RandomState, Generator or None
        The source of the samples. It also seeds an estimator whose own `random_state` is None.

    Returns
    -------
    Stability
        The overall `score`, and the `jaccard` similarity of each cluster.

    See Also
    --------
    choose_k : Also compares the data with structureless data.
    adjusted_rand_score : The measure of agreement.

    Examples
    --------
    >>> from fastclust import AgglomerativeClustering
    >>> X = [[x] for x in [*range(30), *range(200, 220)]]
    >>> stability(AgglomerativeClustering(2), X).jaccard
    array([1., 1.])
    """
    if isinstance(estimator, type) or not hasattr(estimator, "fit_predict"):
        raise TypeError(f"estimator must be an object with fit_predict, not {estimator!r}")
    resamples, generator = as_count(n_resamples, "n_resamples"), as_generator(random_state)
    data = _indexable(X, "X")
    if len(data.shape) == 0 or (count := data.shape[0]) == 0:
        raise ValueError(f"X must be a table with at least one row, not of shape {data.shape}")
    model, params = _seeded_copy(estimator, generator)
    whole = as_labelling(model.fit_predict(data) if labels is None else labels, count)
    pairwise = any(_is_pairwise(name, value) for name, value in params.items())
    graphs = {
        name: _indexable(graph, name)
        for name, graph in params.items()
        if name.endswith("connectivity") and graph is not None and not callable(graph)
    }

    def cluster(rows: Indices) -> Any:
        for name, graph in graphs.items():
            model.set_params(**{name: _take(graph, rows, pairwise=True)})
        return model.fit_predict(_take(data, rows, pairwise=pairwise))

    samples = bootstrap_samples(count, resamples, generator)
    with reporter(settings().progress) as report, config(progress=False):
        return stability_of(whole, cluster, _reported(samples, resamples, report))


def _reported(samples: Iterable[Indices], total: int, report: Progress | None) -> Iterator[Indices]:
    """The same samples, with a report of the share that is done before each, and at the end."""
    for done, rows in enumerate(samples):
        if report is not None:
            report("resampling", done / total)
        yield rows
    if report is not None:
        report("resampling", 1.0)


def bootstrap_samples(count: int, resamples: int, generator: Any) -> Iterator[Indices]:
    """The distinct rows of each sample. Repeats would look to HDBSCAN like tiny dense clusters."""
    for _ in range(resamples):
        yield np.flatnonzero(np.bincount(generator.choice(count, count)))


def stability_of(
    whole: Labelling, cluster: Callable[[Indices], Any], samples: Iterable[Indices]
) -> Stability:
    """Compare `whole` with the labels that `cluster` gives to each sample of row numbers."""
    scores = []
    drawn, similarity, dissolved = np.zeros((3, len(whole.sizes)))
    for rows in samples:
        before = as_labelling(whole.codes, len(whole.codes), rows)
        table = Contingency.of(before, as_labelling(cluster(rows), len(rows)))
        jaccard = table.best_jaccard()
        scores.append(table.adjusted_rand())
        drawn[before.values] += 1
        similarity[before.values] += jaccard
        dissolved[before.values] += jaccard <= DISSOLVED
    drawn[drawn == 0] = np.nan
    real = ~whole.is_noise()
    return Stability(
        float(np.mean(scores)) if real.any() else np.nan,
        np.array(scores),
        whole.values[real],
        whole.sizes[real],
        (similarity / drawn)[real],
        (dissolved / drawn)[real],
        whole.values[whole.codes],
    )


def _seeded_copy(estimator: Any, generator: Any) -> tuple[Any, dict[str, Any]]:
    """A copy whose results are repeatable, and its parameters, including those of any steps."""
    model = copy.deepcopy(estimator)
    params = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in params.items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: np.random.RandomState(generator.choice(SEEDS))})
    return model, params


def _is_pairwise(name: str, value: Any) -> bool:
    is_precomputed = isinstance(value, str) and value.startswith("precomputed")
    return is_precomputed and name.endswith(("metric", "affinity"))


def _indexable(value: Any, name: str) -> Any:
    """A container from which `_take` can pick rows. An array or a data frame stays as it is."""
    if is_sparse(value):
        return as_csr(value, name)
    return value if hasattr(value, "shape") else to_array(value, name)


def _take(data: Any, rows: Indices, *, pairwise: bool) -> Any:
    """Some rows of a table, in the same kind of container; or those of a square matrix."""
    if pairwise:
        return data[rows][:, rows] if is_sparse(data) else np.asarray(data)[np.ix_(rows, rows)]
    if hasattr(data, "take") and not isinstance(data, np.ndarray):
        return data.take(rows)  # Indexing a pandas or Arrow table would pick columns.
    return data[rows]
