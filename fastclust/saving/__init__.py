"""Fitted models as files of arrays and JSON. Loading one runs no code from it."""

from __future__ import annotations

import io
from typing import Any

from .._utils.atomic_write import PathName, replacing
from .._utils.estimator import Estimator
from ..segmentation import Segmentation

__all__ = ["load", "save"]


def save(model: Estimator | Segmentation, path: PathName) -> None:
    """Write a fitted model to one file, which replaces `path` only once it is complete.

    Every model but `KMeans` and `FeatureAgglomeration` holds rows that it was fitted on, so guard
    the file like the data.

    Parameters
    ----------
    model : Segmentation or estimator
        The result of `segment`, or a fitted estimator of `fastclust`, such as `KMeans`.
    path : str or path
        The file to write. No suffix is added; the usual one is ``.npz``. A file that is replaced
        keeps its owner, group and mode, where the system allows.

    Raises
    ------
    TypeError
        If a parameter is not plain data, as a callable or a random generator is not.

    See Also
    --------
    load : Reads the model back.

    Examples
    --------
    >>> import tempfile
    >>> from fastclust import KMeans
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(KMeans(2, init=[[0], [30]]).fit([[10], [7], [28]]), f"{folder}/model.npz")
    ...     load(f"{folder}/model.npz").predict([[25]]).tolist()
    [1]
    """
    from ._archive import write_archive
    from ._encoding import encode
    from ._schema import MODELS

    if type(model) not in MODELS:
        kinds = ", ".join(kind.__name__ for kind in MODELS)
        given = f"{type(model).__module__}.{type(model).__name__}"  # scikit-learn has these too.
        raise TypeError(f"model must be one of fastclust's {kinds}, not {given}")
    if isinstance(model, Estimator):
        model._require_fitted()
    document, arrays = encode(model)
    with replacing(path) as file:
        write_archive(file, document, arrays)


def load(path: PathName) -> Any:
    """Read a model that `save` wrote, and check that its parts agree.

    Parameters
    ----------
    path : str or path
        The file to read.

    Returns
    -------
    Segmentation or estimator
        The model, ready to predict.

    Raises
    ------
    ValueError
        If the file is truncated, inconsistent, of a newer format, or not a model.

    See Also
    --------
    save : Writes a model.

    Examples
    --------
    >>> import tempfile
    >>> from fastclust import segment
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(segment({"marks": [10, 7, 28, 20, 35]}), f"{folder}/model.npz")
    ...     load(f"{folder}/model.npz")
    <Segmentation of 5 rows into 2 segments>
    """
    from ._archive import read_archive
    from ._encoding import decode

    with open(path, "rb") as file:
        try:
            # A ZIP archive is read from its end, which a pipe does not allow.
            return decode(*read_archive(file if file.seekable() else io.BytesIO(file.read())))
        except ValueError as error:
            raise ValueError(f"cannot load {path}: {error}") from error
