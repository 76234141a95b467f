"""Arrays and tables of every library: their names count, and their gaps cannot hide."""

import datetime
import pickle
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import fastclust

from .datasets import noise

FRAMES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
}
each_frame = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
each_estimator = pytest.mark.parametrize(
    "make",
    [
        lambda: fastclust.KMeans(2, random_state=0),
        lambda: fastclust.AgglomerativeClustering(2),
        lambda: fastclust.DBSCAN(2, min_samples=2),
        lambda: fastclust.HDBSCAN(2),
    ],
)
A, B = [0.0, 0.5, 1, 9, 9.5, 10], [9, 9, 10, 0, 1, 1]
LABELS = [0, 0, 0, 1, 1, 1]
CALLS = {
    "pdist": fastclust.pdist,
    "cdist": lambda X: fastclust.cdist(noise(2, 2), X),
    "linkage": fastclust.linkage,
    "divisive": fastclust.divisive,
    "fclusterdata": lambda X: fastclust.fclusterdata(X, 1),
    "KMeans": lambda X: fastclust.KMeans(2, random_state=0).fit_predict(X),
    "predict": lambda X: fastclust.KMeans(2, random_state=0).fit(noise(9, 2)).predict(X),
    "transform": lambda X: fastclust.KMeans(2, random_state=0).fit(noise(9, 2)).transform(X),
    "DBSCAN": lambda X: fastclust.DBSCAN().fit_predict(X),
    "HDBSCAN": lambda X: fastclust.HDBSCAN(2).fit(noise(9, 2)).predict(X),
    "k_distances": lambda X: fastclust.k_distances(X, 2),
    "silhouette": lambda X: fastclust.silhouette_score(X, LABELS),
    "davies_bouldin": lambda X: fastclust.davies_bouldin_score(X, LABELS),
    "choose_k": lambda X: fastclust.choose_k(X, [2]).table,
    "standardize": fastclust.standardize,
    "normalize": fastclust.normalize,
    "find_outliers": fastclust.find_outliers,
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@each_frame
@each_call
def test_frames_give_the_result_of_arrays(frame, call):
    assert_array_equal(call(frame({"a": A, "b": B})), call(np.column_stack([A, B])))


@each_frame
@each_call
@pytest.mark.parametrize("column", [B, [True] * 6])
def test_a_gap_is_named_by_its_row_and_column(frame, call, column):
    with pytest.raises(ValueError, match="at row 4, column 'income'"):
        call(frame({"a": A, "income": [*column[:4], None, column[5]]}))


@each_frame
@pytest.mark.parametrize(
    "value", [datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1), datetime.timedelta(1), "x"]
)
def test_other_types_are_named_by_their_column(frame, value):
    with pytest.raises((TypeError, ValueError), match="column 'when'"):
        fastclust.pdist(frame({"a": A, "when": [value] * 6}))


@each_frame
def test_a_constant_column_is_named(frame):
    with pytest.raises(ValueError, match="column 'flat' of X is constant"):
        fastclust.pdist(frame({"a": A, "flat": [1] * 6}), "seuclidean")


def with_cell(value):
    X = np.column_stack([A, B]).astype(object)
    X[4, 1] = value
    return X


MASKED = np.ma.masked_equal(np.column_stack([A, [9, 9, 10, 0, -1, 1]]), -1)
HIDDEN = {
    "datetime NaT": with_cell(np.datetime64("NaT", "s")),
    "timedelta NaT": with_cell(np.timedelta64("NaT", "s")),
    "pandas NaT": with_cell(pd.NaT),
    "NA": with_cell(pd.NA),
    "None": with_cell(None),
    "a date": with_cell(np.datetime64("2020-01-01")),
    "a complex number": with_cell(np.complex128(1j)),
    "a huge integer": with_cell(10**400),
    "a list with NaT": with_cell(np.datetime64("NaT", "s")).tolist(),
    "a masked array": MASKED,
    "a list of masked rows": list(MASKED),
    "a deque of masked rows": deque(MASKED),
    "nullable integers": pd.DataFrame(with_cell(pd.NA)).astype({0: float, 1: "Int64"}),
    "categories": pd.DataFrame(with_cell(None)).astype("category"),
    "integer categories": pd.DataFrame({0: range(6), 1: pd.Categorical([9, 9, 10, 0, None, 1])}),
}


@each_call
@pytest.mark.parametrize("kind", HIDDEN)
def test_no_container_hides_a_value(call, kind):
    with pytest.raises((TypeError, ValueError), match="at row 4, column 1"):
        call(HIDDEN[kind])


def test_a_dask_array_keeps_its_mask():
    da = pytest.importorskip("dask.array")
    with pytest.raises(ValueError, match="masked value at row 4, column 1"):
        fastclust.pdist(da.from_array(MASKED, chunks=2))


def test_a_lazy_frame_is_refused():
    with pytest.raises(TypeError, match="call its collect method"):
        fastclust.pdist(pl.LazyFrame({"a": A}))


def rows_given_to_a_metric(call, X):
    """Return the two rows of `X` as a callable metric receives them."""
    rows = []
    call(X, metric=lambda u, v: rows.extend([u.tolist(), v.tolist()]) or 1)
    return rows


each_taker_of_metrics = pytest.mark.parametrize("call", [fastclust.pdist, fastclust.linkage])


@each_taker_of_metrics
@pytest.mark.parametrize("other", [[5, 6], ["x", "y"]])
@pytest.mark.parametrize(
    ("frame", "column"),
    [
        (pd.DataFrame, pd.Categorical([1, None])),
        (pd.DataFrame, pd.array([1, None])),
        (pl.DataFrame, [1, None]),
        (pa.table, pa.array([1, None]).dictionary_encode()),
    ],
)
def test_a_callable_metric_sees_the_gaps(call, other, frame, column):
    first, second = rows_given_to_a_metric(call, frame({"a": column, "b": other}))
    assert first == [1, other[0]]
    assert pd.isna(second[0])


@each_taker_of_metrics
@each_frame
@pytest.mark.parametrize("cells", [["007", "7"], [datetime.date(2020, 1, day) for day in (1, 2)]])
def test_a_callable_metric_sees_text_and_dates_unchanged(call, frame, cells):
    rows = rows_given_to_a_metric(call, frame({"a": cells, "b": [5, 6]}))
    assert rows == [[cells[0], 5], [cells[1], 6]]


def test_predict_gives_a_callable_metric_the_text_that_fit_did():
    model = fastclust.DBSCAN(min_samples=1, metric=lambda u, v: float(u[0] != v[0]))
    assert model.fit([["x"], ["007"], ["7"]]).predict([["007"], ["7"]]).tolist() == [1, 2]


def test_dictionary_encoded_gaps():
    column = pa.array([1, 2, 1, 2, None, 1]).dictionary_encode()
    with pytest.raises(ValueError, match="at row 4, column 'code'"):
        fastclust.pdist(pa.table({"a": A, "code": column}))
    with pytest.raises(ValueError, match="for row 4"):
        fastclust.silhouette_score(noise(6, 2), pa.chunked_array([column]))


@pytest.mark.parametrize(
    "call",
    [
        fastclust.squareform,
        fastclust.linkage,
        lambda values: fastclust.linkage(noise(6, 2), sample_weight=values),
        lambda values: fastclust.silhouette_score(noise(6, 2), values),
        lambda values: fastclust.calinski_harabasz_score(noise(6, 2), values),
        lambda values: fastclust.pdist(values.reshape(3, 2), lambda u, v: 1),
        lambda values: fastclust.cut_tree(fastclust.linkage(noise(6, 2)), values),
    ],
)
def test_other_arguments_keep_their_masks(call):
    with pytest.raises(ValueError, match="masked value"):
        call(np.ma.masked_equal([1, 1, 2, 2, 3, 1], 3))


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "a", "b", "b", None, "a"],
        ["a", "a", "b", "b", np.nan, "a"],
        pd.Series(["a", "a", "b", "b", None, "a"], dtype="string"),
        pd.Series([1, 1, 2, 2, None, 1], dtype="Int64"),
        pl.Series([True, True, False, False, None, True]),
        pa.array([1, 1, 2, 2, None, 1]),
        np.array([1, 1, 2, 2, "NaT", 1], "datetime64[D]"),
    ],
)
def test_a_missing_label_is_named(labels):
    with pytest.raises(ValueError, match=r"labels has .* for row 4"):
        fastclust.silhouette_score(noise(6, 2), labels)


@each_estimator
@each_frame
@pytest.mark.parametrize("other", FRAMES.values(), ids=FRAMES)
def test_predict_checks_the_columns(make, frame, other):
    model = make().fit(frame({"a": A, "b": B}))
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert_array_equal(model.predict(other({"a": A, "b": B})), model.labels_)
    with pytest.raises(ValueError, match="another order"):
        model.predict(other({"b": B, "a": A}))
    with pytest.raises(ValueError, match=r"lacks \['b'\] and adds \['c'\]"):
        model.predict(other({"a": A, "c": B}))


@each_estimator
@pytest.mark.parametrize("names", [["a", 0], [2019, 2020], [0, 1], [("x", 1), ("x", 2)]])
def test_names_that_are_not_text_keep_their_order_too(make, names, tmp_path):
    X = pd.DataFrame(np.column_stack([A, B]), columns=names)
    fastclust.save(fitted := make().fit(X), tmp_path / "model.npz")
    for model in fitted, fastclust.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(fitted)):
        assert not hasattr(model, "feature_names_in_")
        assert_array_equal(model.predict(X), model.labels_)
        with pytest.raises(ValueError, match="another order"):
            model.predict(X.iloc[:, ::-1])


@each_frame
def test_text_names_must_match_even_if_they_spell_numbers(frame):
    model = fastclust.KMeans(2).fit(frame({"2019": A, "2020": B}))
    with pytest.raises(ValueError, match=r"lacks \['2019'\] and adds \['2021'\]"):
        model.predict(frame({"2020": A, "2021": B}))


def test_columns_that_are_only_numbered_go_by_position():
    named, numbered = pd.DataFrame({"a": A, "b": B}), pd.DataFrame(np.column_stack([A, B]))
    for fitted, new in (named, numbered), (numbered, named):
        model = fastclust.KMeans(2, random_state=0).fit(fitted)
        assert_array_equal(model.predict(new), model.labels_)


@each_frame
def test_two_tables_in_one_call_must_agree(frame):
    X, swapped = frame({"a": A, "b": B}), frame({"b": B[:2], "a": A[:2]})
    with pytest.raises(ValueError, match="XB must have the columns of XA"):
        fastclust.cdist(X, swapped)
    with pytest.raises(ValueError, match="init must have the columns of X"):
        fastclust.KMeans(2, init=swapped).fit(X)
