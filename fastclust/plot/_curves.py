"""The curves from which k and eps are read."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._typing import Metric
from .._validation import as_choice
from ..density._eps import eps_at_knee, k_distances
from ._canvas import axes_to_draw_on

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from ..selection import KChoice

SCORES = {
    "silhouette": "mean silhouette (higher is better)",
    "calinski_harabasz": "Calinski-Harabasz (higher is better)",
    "davies_bouldin": "Davies-Bouldin (lower is better)",
}
MOST_POINTS = 2000  # of a k-distance curve; it is smooth, so more would not show


def elbow(choice: KChoice, *, ax: Axes | None = None) -> Axes:
    """Draw the inertia for each k of a `choose_k` result, and mark the elbow."""
    return _against_k(choice, "inertia", "inertia", choice.elbow, "elbow", ax)


def scores(choice: KChoice, score: str = "silhouette", *, ax: Axes | None = None) -> Axes:
    """Draw "silhouette", "calinski_harabasz" or "davies_bouldin" for each k of a `choose_k` result.

    The recommended k is marked. A hollow point is a k that only peels off outliers.
    """
    title = SCORES[as_choice(score, "score", SCORES)]
    return _against_k(choice, score, title, choice.best_k, "recommended", ax)


def _against_k(
    choice: KChoice, column: str, title: str, pick: int | None, name: str, ax: Axes | None
) -> Axes:
    ax = axes_to_draw_on(ax)
    ks, values, peeling = choice.table["k"], choice.table[column], ~choice.table["eligible"]
    ax.plot(ks, values, "o-", color="C0")
    if peeling.any():
        label = "only peels off outliers"
        ax.plot(ks[peeling], values[peeling], "o", color="C0", markerfacecolor="w", label=label)
    if pick is not None:
        ax.axvline(pick, color="C3", linestyle="--", label=f"{name}: k = {pick}")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="number of clusters, k", ylabel=title)
    ax.legend()
    return ax


def k_distance(
    X: ArrayLike,
    min_samples: int = 5,
    *,
    metric: Metric = "euclidean",
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw the sorted `k_distances`, with the radius that `suggest_eps` reads from them."""
    curve = np.sort(k_distances(X, min_samples, metric=metric, **options))
    eps, ax = eps_at_knee(curve), axes_to_draw_on(ax)
    shown = np.linspace(0, len(curve) - 1, min(len(curve), MOST_POINTS)).round().astype(int)
    ax.plot(shown, curve[shown], color="C0")
    ax.axhline(eps, color="C3", linestyle="--", label=f"suggested eps = {eps:.3g}")
    ax.set_ylim(0, min(1.05 * curve[-1], 5 * eps))  # an outlier would flatten the knee
    ax.set(xlabel="rows, from dense to sparse", ylabel=f"distance to neighbour {min_samples}")
    ax.legend()
    return ax
