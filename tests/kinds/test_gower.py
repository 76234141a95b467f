import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust

from .cases import customers, naive_gower


def gower(table, **options):
    return fastclust.pdist(table, "gower", **options)


def test_the_distances_are_daisys():
    """The expected values are from R's cluster::daisy 2.1.4."""
    frame = pd.DataFrame(
        {
            "age": [23, 35, None, 58],
            "member": [True, False, False, True],
            "city": ["Oslo", "Lima", "Oslo", None],
            "size": pd.Categorical([*"SMXS"], [*"SMLX"], ordered=True),
            "same": [1, 1, 1, 1],
        }
    )
    assert_allclose(
        gower(frame),
        [0.5352380952, 0.5000000000, 0.2500000000, 0.5555555556, 0.4976190476, 0.6666666667],
    )
    weighted = [0.3850340136, 0.7500000000, 0.4285714286, 0.3333333333, 0.5197278912, 0.7500000000]
    assert_allclose(gower(frame, w=[3, 1, 0, 2, 1], categorical=["member"]), weighted)


def test_every_kind_of_frame():
    frame = customers(40)
    arrow = pa.Table.from_pandas(frame)
    sizes = pl.Enum(frame["size"].cat.categories.tolist())
    polars = pl.from_arrow(arrow.drop(["store"])).cast({"size": pl.String}).cast({"size": sizes})
    assert_allclose(gower(arrow.to_batches()[0]), gower(frame))
    assert_allclose(gower(pa.concat_tables([arrow[:7], arrow[7:]])), gower(frame))
    assert_allclose(gower(polars), gower(frame.drop(columns="store")))
    plain = frame.drop(columns=["store", "size"])
    assert_allclose(gower(plain.astype(object).to_numpy()), gower(plain))


@pytest.mark.parametrize(
    "column",
    [
        [Decimal(1), Decimal(2), Decimal(5)],
        [datetime.date(2024, 1, day) for day in (1, 2, 5)],
        [datetime.timedelta(days) for days in (1, 2, 5)],
        pd.to_datetime([1, 2, 5], unit="h", utc=True).tz_convert("Asia/Tokyo"),
        pd.cut([1, 2, 5], range(6)),
    ],
)
def test_amounts_of_every_type(column):
    assert_allclose(gower(pd.DataFrame({"x": column})), [0.25, 1, 0.75])


def test_plain_rows():
    assert gower([[1, "a"], [3, "a"], [5, "b"]]).tolist() == [0.25, 1, 0.75]
    assert gower([[1, 1], [3, 1], [5, 7]], categorical=[0]).tolist() == [0.5, 1, 1]
    assert gower([[0.0], [1], [9]], ranges=[4]).tolist() == [0.25, 1, 1]
    assert gower([[False, None], [False, 1.0], [True, 2]]).tolist() == [0, 1, 1]


def test_options_reach_every_function():
    frame, options = customers(40), {"w": {"city": 4, "visits": 0}}
    square = naive_gower(frame, [1, 0, 1, 1, 1, 4, 1])
    for function in fastclust.linkage, fastclust.divisive:
        found = function(frame, metric="gower", metric_params=options)
        assert_allclose(found, function(square, metric="precomputed"))
    choice = fastclust.choose_k(frame, [4], "kmedoids", metric="gower", metric_params=options)
    score = fastclust.silhouette_score(square, choice.labels[4], metric="precomputed")
    assert choice.table["silhouette"] == pytest.approx(score)
    model = fastclust.KMedoids(4, metric="gower", metric_params=options, random_state=0).fit(frame)
    assert model.score(frame) == pytest.approx(-square[model.medoid_indices_].min(axis=0).sum())


def test_medoids_are_shown_as_they_were_given():
    frame = customers(30)
    model = fastclust.KMedoids(9, metric="gower", random_state=0).fit(frame)
    rows = frame.iloc[model.medoid_indices_].astype(object)
    assert_array_equal(model.cluster_centers_, rows.where(rows.notna(), None))


@pytest.fixture
def model(tmp_path):
    """Each row is a cluster, so `score` is minus the distance to the nearest."""
    frame = pd.DataFrame(
        {
            "age": [20, 60],
            "store": pd.Categorical([7, 3]),
            "city": ["Oslo", "Lima"],
            "size": pd.Categorical([*"SL"], [*"SML"], ordered=True),
        }
    )
    fastclust.save(fastclust.KMedoids(2, metric="gower").fit(frame), tmp_path / "model.npz")
    return fastclust.load(tmp_path / "model.npz")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([60, 3, "Lima", "L"], 0),
        ([50, 3, "Pune", "M"], (0.25 + 0 + 1 + 0.5) / 4),
        ([500, 4, "Lima", None], 2 / 3),
        ([None, None, np.nan, "S"], 0),
    ],
)
def test_new_rows_are_matched_by_label_and_scaled_as_in_fit(model, row, expected):
    assert model.score([row]) == pytest.approx(-expected)
    frame = pd.DataFrame([row], columns=model.feature_names_in_)
    assert model.score(frame.astype({"city": "category"})) == pytest.approx(-expected)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["old", 3, "Lima", "L"], "column 0 of X holds categories, but .* holds numbers"),
        ([60, 3, 5, "L"], "column 2 of X holds numbers, but .* holds categories"),
        ([60, 3, "Lima", "XL"], "column 3 of X has 'XL', which has no place"),
    ],
)
def test_new_rows_of_other_types_are_refused(model, row, message):
    with pytest.raises(ValueError, match=message):
        model.predict([row])


@pytest.mark.parametrize(
    "coding", [[], [[None, "numbers"]] * 4, [[None, "categories", []]] * 4, 32]
)
def test_a_damaged_model_is_refused(model, coding, tmp_path):
    model._coding = coding
    fastclust.save(model, tmp_path / "damaged.npz")
    with pytest.raises(ValueError, match="inconsistent"):
        fastclust.load(tmp_path / "damaged.npz")


@pytest.mark.parametrize(
    ("column", "options", "error", "message"),
    [
        ([1, "n/a"], {}, ValueError, "column 'x' of X mixes values such as 1 and 'n/a'"),
        ([[1], [2]], {}, TypeError, "column 'x' of X must hold one"),
        ([1j, 2], {}, TypeError, "column 'x' of X must hold one"),
        ([1, np.inf], {}, ValueError, "inf at row 1, column 'x'"),
        ([-1e308, 1e308], {}, ValueError, "range of column 'x' of X overflows"),
        ([1, 2], {"w": {"y": 2}}, ValueError, "w names 'y', which is not a column"),
        ([1, 2], {"w": [1, 2]}, ValueError, "one value for each of the 1 columns"),
        ([1, 2], {"ranges": [-1]}, ValueError, "ranges must be finite and not negative"),
        ([1, 2], {"categorical": "x"}, TypeError, "a list of columns"),
        ([1, 2], {"categorical": [True]}, ValueError, "categorical names True"),
    ],
)
def test_bad_input_is_named(column, options, error, message):
    with pytest.raises(error, match=message):
        gower(pd.DataFrame({"x": column}), **options)


@pytest.mark.parametrize(
    "column",
    [
        pd.PeriodIndex(["2020-01-01", "2020-01-02", None, "2020-01-05"], freq="D"),
        [datetime.time(1), datetime.time(2), None, datetime.time(5)],
    ],
)
def test_periods_and_times_of_day_are_amounts(column):
    distances = fastclust.pdist(pd.DataFrame({"when": column, "same": 1}), "gower")
    assert_allclose(2 * distances[:3], [0.25, 0, 1])


def test_dates_in_whole_years():
    years = np.array([["2001"], ["2002"], ["2003"]], "datetime64[Y]")
    assert_allclose(fastclust.pdist(years, "gower"), [0.5, 1, 0.5])


@pytest.mark.parametrize(("ordered", "expected"), [(False, [1, 1, 1]), (True, [0.5, 1, 0.5])])
def test_arrow_dictionaries_in_pandas_are_categories(ordered, expected):
    codes = pa.DictionaryArray.from_arrays([0, 1, 2], [10, 20, 90], ordered=ordered)
    frame = pd.DataFrame({"store": pd.arrays.ArrowExtensionArray(codes)})
    assert_allclose(fastclust.pdist(frame, "gower"), expected)


def test_a_series_of_weights_is_matched_by_name():
    frame = pd.DataFrame({"a": [1, 1], "b": ["x", "y"]})
    assert fastclust.pdist(frame, "gower", w=pd.Series({"b": 3, "a": 1})) == [0.75]


@pytest.mark.parametrize("number", [1j, 10**400])
def test_a_number_beyond_float64_names_its_column(number):
    with pytest.raises(ValueError, match="column 1 of X has a number that float64 cannot hold"):
        fastclust.pdist([["a", number], ["b", 2]], "gower")


def test_codes_that_float64_would_confuse_are_refused():
    codes = pd.DataFrame({"id": [2**60, 2**60 + 1]})
    with pytest.raises(ValueError, match=r"column 'id' of X has codes of 2\*\*53 or more"):
        fastclust.pdist(codes, "gower", categorical=["id"])
    assert fastclust.pdist(codes.astype("category"), "gower", categorical=["id"]) == 1
