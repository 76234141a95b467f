"""Labels for a Dask array, from a model that was fitted anywhere."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._estimator import Estimator
from .._typing import Array
from ._blocks import Block, as_table, label_blocks
from ._kmeans import KMeans


def predict(model: Any, X: Any) -> da.Array:
    """The model's label for each row, as a lazy Dask array.

    Parameters
    ----------
    model : fitted estimator
        Any of fastclust's; or another library's, if it can be pickled and its `predict` gives
        whole numbers. It is copied, so a later fit changes nothing, and sent to each worker once.
    X : Dask array of shape (n, d)

    Examples
    --------
    >>> import fastclust
    >>> model = fastclust.DBSCAN(2, min_samples=2).fit([[0], [1], [6], [7]])
    >>> predict(model, da.from_array(np.array([[8], [2], [40]]), chunks=2)).compute()
    array([ 1,  0, -1])
    """
    table = as_table(X)
    if isinstance(model, KMeans):  # which holds the graph of its training data, and so stays here
        return model.predict(table).astype(np.intp)
    if not callable(getattr(model, "predict", None)):
        raise TypeError(f"model must have a predict method, and {type(model).__name__} has none")
    if isinstance(model, Estimator):  # an unfitted model or a wrong width is refused at once
        model._new_rows(np.empty((0, table.shape[1])))
    return label_blocks(partial(_predict, deepcopy(model)), table, np.intp)


def _predict(model: Any, block: Block) -> Array:
    return np.asarray(model.predict(block.rows)).astype(np.intp, casting="same_kind", copy=False)
