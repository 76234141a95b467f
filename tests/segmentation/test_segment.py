"""From a data frame to segments, and on to new rows."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.stats import zscore

from fastclust import segment

from ..datasets import noise, path
from .tables import TRUTH, customers, told

pytestmark = pytest.mark.usefixtures("hasty")

NUMBERS = ["spend", "visits", "age"]


@pytest.mark.parametrize(
    "method", ["auto", "ward", "average", "single", "divisive", "kmeans", "hdbscan"]
)
def test_finds_the_segments_and_numbers_them_by_size(method):
    table = customers()
    model = segment(table, method=method, min_share=0.2)
    assert_array_equal(model.labels_, TRUTH)
    assert_array_equal(model.predict(table), TRUTH)
    pd.testing.assert_frame_equal(table, customers())


def test_dbscan_labels_noise():
    table = customers()[NUMBERS]
    table.loc[0, NUMBERS] = 3000, 20, 45
    model = segment(table, method="dbscan", threshold=0.5)
    assert_array_equal(model.labels_, [-1, *TRUTH[1:]])
    assert model.profile_.unassigned == 1
    assert segment(table, method="dbscan").labels_[0] == -1


def test_the_tree_is_that_of_the_scaled_columns():
    table = customers()[NUMBERS]
    Z = hierarchy.linkage(zscore(table), "ward")
    assert_allclose(segment(table).linkage_matrix_[:, 2], Z[:, 2])
    assert segment(table, threshold=Z[-5:-3, 2].mean()).labels_.max() == 4


@pytest.mark.parametrize("k", [1, 2, 7, 90])
def test_a_fixed_k_and_its_cut_agree(k):
    model = segment(customers(), k)
    assert len(model.profile_.sizes) == k
    assert hierarchy.fcluster(model.linkage_matrix_, model.cut_, "distance").max() == k
    assert (np.diff(model.profile_.sizes) <= 0).all()


def test_the_profile_is_in_the_original_units_without_filled_values():
    table = customers()
    table.loc[3, "spend"] = np.nan
    model = segment(table, 3)
    frame, groups = model.profile_.to_frame(), table[NUMBERS].groupby(model.labels_)
    assert_allclose(frame["mean"][NUMBERS], groups.mean())
    assert_allclose(frame["median"][NUMBERS], groups.median())
    assert frame["size"].tolist() == [40, 30, 20]
    assert model.profile_.names[2] == "high visits"


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("StoreID", np.arange(90) % 7, "named like an identifier"),
        ("row", np.arange(90), "never repeat"),
        ("serial number", np.arange(90) ** 3, "never repeat"),
        ("InvoiceNo", 536365 + np.arange(90) // 3, "named like an identifier"),
        ("StockCode", ["85123A", 22752, 21730] * 30, "named like an identifier"),
        ("Sales rep", [f"Al {each}" for each in "ABCDEFGHIJ"] * 9, "text"),
        ("card", 10**11 + np.arange(90) ** 3, "never repeat"),
        ("area", [f"{i % 20:04}" for i in range(90)], "leading zeros"),
        ("shape", [b"\xff\x01"] * 90, "the same"),
        ("respondent", 61000 + np.arange(90) * 3, "never repeat"),
        ("ticket", 61000 + np.arange(90) * 7, "never repeat"),
        ("segment_2", TRUTH, "an earlier label"),
        ("score", [7, 9] + [None] * 88, "mostly empty (98%"),
        ("last name", ["Ash", "Birch", "Cole"] * 30, "text"),
        ("due", ["01/02/2024", "03/04/2024"] * 45, "the day or the month"),
        ("note", [f"note {i}" for i in range(89)] + ["7"], "beside 1 number"),
        ("year", 2020, "the same in every row"),
        ("blank", np.nan, "empty"),
    ],
)
def test_columns_that_are_set_aside(name, values, reason):
    model = segment(customers().assign(**{name: values}), 3)
    assert model.profile_.columns == ["town", *NUMBERS]
    assert reason in next(step.text for step in model.steps_ if f"aside {name}:" in step.text)


def test_the_choice_of_columns_can_be_overridden():
    table = customers().assign(paid=np.arange(90) ** 2)
    assert segment(table, exclude="Age").profile_.columns == ["town", "spend", "visits", "paid"]
    assert "paid" in segment(table, 2, exclude=None, describe=None).profile_.columns
    assert segment(table, columns=["customer_id"]).profile_.columns == ["customer_id"]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234.5", " 2e1 ", "\u22123"], {}, [1234.5, 20, -3]),
        (["1.234,5", "1\u00a0000", ",5"], {}, [1234.5, 1000, 0.5]),
        (["1,234", "12,34,567", "7"], {}, [1234, 1234567, 7]),
        (["1,234", "5", "7"], {"decimal": ","}, [1.234, 5, 7]),
        (["$1.50", "-$2", "7"], {}, [1.5, -2, 7]),
        (["12%", "5 %", "N/A", "1%"], {}, [12, 5, 1]),
        (["1", "soon", "2", "-999.0", "3"], {"missing": ["Soon", -999]}, [1, 2, 3]),
        ([1, -999, 2, 3], {"missing": [-999]}, [1, 2, 3]),
        (np.float32([1, -999.9, 2, 3]), {"missing": [-999.9]}, [1, 2, 3]),
        ([1, np.inf, 2, 3], {"missing": [np.inf]}, [1, 2, 3]),
        ([1.234, "1,5", Decimal("2.500")], {}, [1.234, 1.5, 2.5]),
    ],
)
def test_numbers_as_people_write_them(cells, options, expected):
    model = segment({"x": cells}, 3, **options)
    assert model.profile_.means.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "about 3", "4"], "column 'x' has 'about 3' in row 2"),
        (["1", "2", "unknown", "unknown", "unknown"], "'unknown' in row 2"),
        (["1,234", "5", "7"], "decimals or thousands"),
        (["1.5", "2.5", "3,5"], "'3,5' in row 2"),
        (["$1", "€2", "$3"], "one unit"),
        (["50%", "0.5", "10%"], "one unit"),
        ([1, np.inf, 3], "row 1, which is not finite"),
        (["a", "b", "c"], "no column to segment by.*x: text"),
        ([1, 2], "2 rows"),
    ],
)
def test_doubtful_cells_are_named(cells, message):
    with pytest.raises(ValueError, match=message):
        segment({"x": cells})


def test_fills():
    table = customers()
    table.loc[5, "age"] = np.nan
    assert f"age with its median, {table['age'].median():g}" in told(segment(table), "fill")
    assert f"its mean, {table['age'].mean():g}" in told(segment(table, fill="mean"), "fill")
    assert told(segment(table, fill=0), "fill") == "Filled 1 missing value in age with 0."
    with pytest.raises(ValueError, match="'age' has no value in row 5"):
        segment(table, fill="refuse")


def test_empty_rows_and_totals_get_no_segment():
    table = customers()
    table.loc[90] = ["", "Total", *table[NUMBERS].sum()]
    table.loc[91, "town"] = "Exported on Monday"
    model = segment(table)
    assert_array_equal(model.labels_, [*TRUTH, -1, -1])
    assert "row 90, the total" in told(model, "outliers")
    assert_array_equal(model.predict(table), model.labels_)


def test_only_heavy_skew_is_tamed_whatever_its_unit():
    X = noise(500, 3)
    table = pd.DataFrame({"long": np.exp(1.5 * X[:, 0]), "even": X[:, 1], "flag": X[:, 2] > 1.5})
    table = table.astype(float)
    table.loc[0, "even"] = 1e3
    model = segment(table, 4)
    assert "tail of long on" in told(model, "skew")
    assert_array_equal(segment(table * [1e6, 1, 1], 4).labels_, model.labels_)
    assert "tail of even on" in told(segment(table, skew=["even"]), "skew")
    assert told(segment(table, skew=False), "skew") == ""


def test_an_outlier_is_labelled_and_marked_but_claims_no_segment():
    table = customers()
    table.loc[0, "spend"] = 1e7
    model = segment(table, 3, skew=False)
    assert_array_equal(model.labels_, TRUTH)
    assert model.outliers_.nonzero()[0].tolist() == [0]
    assert model.profile_.outliers.tolist() == [0, 1, 0]
    assert segment(table, 4, skew=False, outliers=False).profile_.sizes[-1] == 1


def test_a_sampled_score_is_declared():
    assert "sample of 50 rows" in told(segment(customers(), sample_size=50), "k")


def test_predict_takes_raw_rows_and_matches_names():
    model, new = segment(customers()), customers(1)
    new.loc[0, "visits"] = np.nan
    new = new.iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    assert_array_equal(model.predict(new), TRUTH)
    assert model.predict(new[:1]).tolist() == [1]
    assert model.predict(new[:0]).shape == (0,)
    with pytest.raises(ValueError, match="needs a column 'age'"):
        model.predict(new.drop(columns="AGE"))


def test_after_decimal_commas_a_point_is_in_doubt():
    model = segment({"x": ["1,5", "2,5", "1.200", "1.300", "1.400"]})
    assert told(model, "decimal") == "Read commas as decimal marks."
    with pytest.raises(ValueError, match="decimals or thousands"):
        model.predict({"x": ["1.250"]})
    assert model.predict({"x": ["1.250"]}, decimal=",").tolist() == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2, "threshold": 1}, "not both"),
        ({"k": 0}, "k must be"),
        ({"k": 91}, "only 90 rows"),
        ({"k": 2, "method": "dbscan"}, "k does not apply"),
        ({"method": "dbscan", "threshold": 1e-9}, "only noise"),
        ({"method": "wart"}, "method must be one of"),
        ({"scale": "unit"}, "scale must be one of"),
        ({"fill": "mode"}, "fill"),
        ({"exclude": ["height"]}, "exclude option needs a column 'height'"),
        ({"types": {"town": "number"}}, "column 'town' has"),
        ({"types": {"town": "place"}}, "the type of 'town'"),
        ({"types": {"town": "ordered"}}, "order of column 'town' is unknown"),
        ({"types": {"town": "flag"}}, "a flag has 2"),
        ({"types": {"town": ["Lyon", "Porto"]}}, "'Zürich', which its type does not list"),
        ({"types": {"town": "date"}}, "which is not a date"),
        ({"describe": ["churn"]}, "describe option needs a column 'churn'"),
        ({"by": "town", "describe": ["town"]}, "both by and describe"),
        ({"types": {"town": "identifier"}, "describe": ["town"]}, "cannot be described"),
        ({"k": range(3, 3)}, "empty range"),
        ({"k": range(1, 4)}, "each k in a range"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        segment(customers(), **options)


def test_bad_tables_are_named():
    with pytest.raises(TypeError, match="must be a data frame"):
        segment("customers.csv")
    with pytest.raises(ValueError, match="more than one column named 'a'"):
        segment(pd.DataFrame(noise(5, 2), columns=["a", "a "]))
    with pytest.raises(ValueError, match="only peels off outliers"):
        segment(noise(500, 5), method="single")


def test_credit_cards_give_usable_segments(monkeypatch):
    monkeypatch.undo()  # This test is about the real defaults.
    model = segment(pd.read_csv(path("cc_general.csv")))
    assert len(model.profile_.columns) == 17
    assert len(model.profile_.sizes) > 1
    assert model.profile_.shares.min() > 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["auto", "ward", "kmeans", "divisive"])
def test_equal_rows_share_a_segment(method):
    table = {"x": [1, 1, 1, 5, 5, 5]}
    assert segment(table, method=method).labels_.tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match="k is 3, but only 2 rows to cluster are distinct"):
        segment(table, 3, method)


def test_three_rows_are_enough_even_if_one_is_far():
    assert segment({"x": [1, 2, 900]}, 2).labels_.tolist() == [0, 0, 1]


@pytest.mark.parametrize("method", ["ward", "average", "kmeans", "divisive"])
def test_a_splinter_that_is_not_found_beforehand_claims_no_segment(method):
    X = noise(400, 2) * [1, 0]
    X[:250, 0] += 12
    X[0, 1] = 500
    model = segment(X, method=method)
    assert_array_equal(model.labels_, np.arange(400) >= 250)
    assert_array_equal(model.predict(X), model.labels_)
    assert model.outliers_.nonzero()[0].tolist() == [0]
    assert "took 1 row for outliers" in told(model, "min_share")
    assert segment(X, 3, method).profile_.sizes[-1] == 1
