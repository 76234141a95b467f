"""Flags, categories, ordered answers, dates and transactions all count."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastclust import adjusted_rand_score, segment
from fastclust.segmentation._reading.input import as_table
from fastclust.segmentation._reading.learning import ColumnOptions, learn_reading

from ..datasets import noise
from .tables import TRUTH, customers, purchases, told

pytestmark = pytest.mark.usefixtures("hasty")

DAYS = pd.Series(pd.to_datetime(["2024-01-02", "2024-02-15", "2023-12-31", None]))
AGES = [44, 0, 46, np.nan]


def read(cells, name="x", given=None):
    options = ColumnOptions(None, (), (), given and {name: given}, None, None, (), None, True)
    reading = learn_reading(as_table({name: cells}), options)
    return reading.reader.columns[0], reading.rows.values[0]


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, 0, None],
        [True, False, False, None],
        ["Y", "no", "N ", ""],
        ["TRUE", "0", "false", "n/a"],
        ["Ja", "Nein", "nein", None],
    ],
)
def test_yes_and_no_in_any_spelling(cells):
    column, values = read(cells)
    assert column.kind == "flag"
    assert_array_equal(values, [1, 0, 0, np.nan])


def test_a_blank_beside_ticks_means_no():
    assert_array_equal(read(["x", "", None, "X", ""])[1], [1, 0, 0, 1, 0])
    assert read(["X", "Y", "X"])[0].levels == ("X", "Y")


@pytest.mark.parametrize(
    "levels",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"],
        ["Not at all likely", "Not very likely", "Likely"],
        ["Never", "Sometimes", "Often", "Always"],
        ["none", "low", "medium", "high"],
        ["under 18", "18-24", "25-64", "65+"],
        ["<$9,000", "$9,000 - $20k", "$20k - $100k", "over $100k"],
        ["$100-500k", "$500k-1M", "$1M-5M", "over $1bn"],
        ["$500-1k", "$1k-5k", "$5-20k"],
        ["under 1 hour", "1 hour", "3 days", "2 weeks", "6-12 months", "1-2 years", "10+ years"],
        ["1 - poor", "2 - fair", "10 - superb"],
    ],
)
def test_answers_are_put_in_order(levels):
    column, values = read([*sorted(levels) * 3, "Don't know"])
    assert column.levels == tuple(levels)
    assert_array_equal(values, [*map(levels.index, sorted(levels) * 3), np.nan])


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.dt.date,
        DAYS.astype("timestamp[s][pyarrow]"),
        [20240102, 20240215, 20231231, None],
        *(
            DAYS.dt.strftime(style)
            for style in [
                "%Y-%m-%dT23:10:00Z",
                "%d.%m.%Y",
                "%m/%d/%y 1:05 PM",
                "%d %b %Y",
                "%B %d, %Y",
                "%a, %d %b %Y 09:30:00 GMT",
            ]
        ),
    ],
)
def test_a_date_is_its_age(cells):
    assert_array_equal(read(cells)[1], AGES)


@pytest.mark.parametrize("per_second", [1, 1000])
def test_unix_times_are_dates_if_they_are_so_named(per_second):
    times = ((DAYS - pd.Timestamp(0)).dt.total_seconds() + 80_000) * per_second
    for name in "created_at", "eventTime":
        assert_array_equal(read(times, name)[1], AGES)
    assert_array_equal(read(times, "x", "date")[1], AGES)
    assert read(times, "revenue")[0].kind == "number"
    assert read([45000, 45290], "run time")[0].kind == "number"


@pytest.mark.parametrize("never", ["9999-12-31", "1900-01-01 00:00:00", "0001-01-01"])
def test_a_placeholder_for_a_date_is_missing(never):
    table = pd.DataFrame({"end": [*DAYS[:3].astype(str), never], "x": [1, 9, 2, 8]})
    assert_array_equal(read(table["end"])[1], AGES)
    model = segment(table, 2)
    assert f"Read {never[:10]} in end as a missing value" in told(model, "types")
    assert model.assess(table).filled == {"end": 1}


def test_years_are_declared():
    assert "as years: born" in told(segment({"born": [1950, 1990, 1955, 1999]}), "types")


def test_accents_may_be_separate_characters():
    assert read(["Z\u00fcrich", "Zu\u0308rich", "Lyon", "Porto"] * 2)[1][:2].tolist() == [0, 0]


def test_types_override_each_guess():
    assert_array_equal(read(["01/02/2024", "01/03/2024"], given="dmy")[1], [29, 0])
    assert_array_equal(read(["01/02/2024", "01/03/2024"], given="mdy")[1], [1, 0])
    assert_array_equal(read([45000, 45007], given="date")[1], [7, 0])
    assert_array_equal(read([20240102, 20240215], given="number")[1], [20240102, 20240215])
    assert_array_equal(read(["b", "a", "c"], given=["c", "b", "a"])[1], [1, 2, 0])
    ordered = pd.Categorical(["b", "a", "c"], ["c", "b", "a"], ordered=True)
    assert_array_equal(read(ordered, given="ordered")[1], [1, 2, 0])
    assert read([3, 1, 3], "shop_id", "category")[0].levels == ("3", "1")
    assert "age" not in segment(customers(), types={"Age": "identifier"}).profile_.columns


def test_a_sentinel_is_missing_unless_it_is_called_a_number():
    cells = [31, -999, 45, 52, 38, 41, 47]
    assert np.isnan(read(cells)[1]).nonzero()[0].tolist() == [1]
    assert_array_equal(read(cells, given="number")[1], cells)
    assert np.isnan(read([*cells[2:], 9999, 9999])[1]).sum() == 2
    assert not np.isnan(read([99, 199, 999, 499, 999, 1200, 150])[1]).any()
    plans = [5, 9, 15, 99] * 2
    assert_array_equal(read(plans, "monthly price")[1], plans)
    assert_array_equal(read([f"${each}" for each in plans])[1], plans)


def test_a_rare_flag_and_many_levels_take_no_segment():
    rng = np.random.default_rng(0)
    flag, shop = rng.random(90) < 0.05, [f"shop {i}" for i in rng.integers(25, size=90)]
    for cells in flag.astype(int), np.where(flag, "yes", "no"), np.where(flag, "angry", "calm"):
        model = segment(customers().assign(complained=cells, shop=shop))
        assert model.profile_.columns[-2:] == ["complained", "shop"]
        assert_array_equal(model.labels_, TRUTH)


def test_categories_alone_can_make_the_segments():
    rng = np.random.default_rng(0)
    truth, table = np.arange(300) % 3, pd.DataFrame(noise(300, 2))
    for name in "abcd":
        kept = np.where(rng.random(300) < 0.9, truth, rng.integers(3, size=300))
        table[name] = np.array(["red", "green", "blue"])[kept]
    assert adjusted_rand_score(segment(table).labels_, truth) > 0.9


def test_codes_and_described_columns_are_profiled():
    table = customers().assign(region=1 + np.arange(90) % 3, churn=np.where(TRUTH, "No", "Yes"))
    model = segment(table, describe=["churn", "age"])
    profile = model.profile_
    assert (profile.columns, profile.described) == (
        ["town", "spend", "visits", "region"],
        ["churn", "age"],
    )
    assert_array_equal(model.predict(table.drop(columns=["churn", "age"])), model.labels_)
    for name in "region", "town":
        shares = pd.crosstab(model.labels_, table[name].astype(str), normalize="index")
        assert_allclose(pd.DataFrame(profile.mixes[name])[shares.columns], shares)
    assert "region: 3" in str(profile)
    assert profile.to_frame()["mean"]["churn"].tolist() == [1, 0, 0]


def test_a_second_name_for_each_customer_is_set_aside():
    table = purchases().assign(holder=lambda table: "Ms " + table["customer_id"], zip=[1, 2] * 150)
    table["region"] = np.array(["east", "north", "west"])[table["age"] % 3]
    model = segment(table, 2, by="customer_id")
    assert [*model.left_out_] == ["holder", "zip"]
    assert "Ms " not in str(model)
    advice = told(segment(table.rename(columns={"customer_id": "customer"}), 2), "by")
    assert "customer repeats" in advice
    assert "zip" not in advice


def test_transactions_are_rolled_up():
    table = purchases()
    assert "customer_id repeats" in told(segment(table, 2), "by")
    model = segment(table, 2, by="customer_id", as_of=datetime.date(2024, 1, 1))
    groups, rolled = table.groupby("customer_id", sort=False), model.rolled_up_
    expected = {
        "recency": (pd.Timestamp("2024") - groups["date"].max()).dt.days,
        "total amount": groups["amount"].sum(),
        "age": groups["age"].first(),
        "mean online": groups["online"].mean(),
        "frequency": groups.size(),
    }
    pd.testing.assert_frame_equal(rolled[list(expected)], pd.DataFrame(expected).astype(float))
    assert all(rolled["usual store"][who] in {*cells.mode()} for who, cells in groups["store"])
    assert adjusted_rand_score(model.labels_, groups.size()) == 1
    later = table.assign(date=table["date"] + pd.Timedelta(days=366))
    assert_array_equal(model.predict(later, as_of="2025-01-01"), model.labels_)
    assert model.assess(later).later == {"recency": 60}
    assert "as_of option" in str(model.assess(later))
    assert model.assess(later, as_of="2025-01-01").later == {}


def test_a_rare_flag_in_transactions_takes_no_segment():
    rng = np.random.default_rng(0)
    who = rng.integers(200, size=1600)
    table = {"who": who, "amount": rng.normal(30, 9, 1600), "returned": rng.random(1600) < 0.015}
    assert segment(table, 3, by="who").profile_.importance["mean returned"] < 0.1


def test_transactions_without_a_customer_are_counted():
    table = purchases()
    table.loc[:6, "customer_id"] = None
    said = told(segment(table, 2, by="customer_id"), "by")
    assert "Rolled 293 rows" in said
    assert "Left out 7 rows with no customer_id" in said
