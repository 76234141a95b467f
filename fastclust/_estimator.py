"""What scikit-learn expects of an estimator, without importing it."""

from __future__ import annotations

import inspect
import sys
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ._routing import MetadataRouting
from ._typing import Array
from ._validation import as_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

E = TypeVar("E", bound="Estimator")


class NotFittedError(ValueError, AttributeError):
    """Raised in place of scikit-learn's error of this name where that is not in use."""


class Estimator(MetadataRouting):
    """Parameters are stored as given and checked by `fit`, whose results end in an underscore."""

    labels_: Array
    n_features_in_: int
    feature_names_in_: Array

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self: E, **params: Any) -> E:
        known = self._defaults()
        for name in params:
            if name not in known:
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        changed = (f"{k}={shown[k]}" for k, v in self._defaults().items() if shown[k] != repr(v))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        precomputed = getattr(self, "metric", None) == "precomputed"
        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            input_tags=InputTags(pairwise=precomputed, positive_only=precomputed),
        )

    def fit(self: E, X: ArrayLike, y: object = None) -> E:
        raise NotImplementedError

    def fit_predict(self, X: ArrayLike, y: object = None, **fit_params: Any) -> Array:
        """Fit, and return `labels_`."""
        return self.fit(X, y, **fit_params).labels_

    def _remember_columns(self, X: object, width: int) -> None:
        self.n_features_in_ = width
        vars(self).pop("feature_names_in_", None)
        if (names := column_names(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _require_fitted(self) -> None:
        if not hasattr(self, "labels_"):
            # Whoever catches scikit-learn's error has imported it.
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _new_rows(self, X: ArrayLike) -> Array:
        """Rows with the columns that `fit` saw. Their values are not checked."""
        self._require_fitted()
        names = column_names(X)
        if names is not None and hasattr(self, "feature_names_in_"):
            _require_same_columns(names, self.feature_names_in_.tolist())
        rows = as_rows(X, "X")
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return rows


def column_names(table: object) -> list[str] | None:
    names = list(getattr(table, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def _require_same_columns(given: list[str], fitted: list[str]) -> None:
    if given == fitted:
        return
    missing, unseen = sorted({*fitted} - {*given}), sorted({*given} - {*fitted})
    faults = [f"{kind} {names}" for kind, names in [("lacks", missing), ("adds", unseen)] if names]
    fault = " and ".join(faults) or f"has them in another order than {fitted}"
    raise ValueError(f"X must have the columns that fit saw, but it {fault}")
