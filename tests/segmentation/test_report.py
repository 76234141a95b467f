"""The page of HTML."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from fastclust import segment
from fastclust.segmentation import report

from .tables import TRUTH, customers


def text_of(page):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.S).split())


def pictures(page):
    found = re.findall(r'base64,([^"]+)" alt="([^"]+)"', page)
    return {name: ElementTree.fromstring(base64.b64decode(data)) for data, name in found}


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("auto", ["Dendrogram", "Choice of k", "Scatter"]),
        ("ward", ["Dendrogram", "Choice of k", "Scatter"]),
        ("divisive", ["Dendrogram", "Scatter"]),
        ("kmeans", ["Choice of k", "Scatter"]),
        ("hdbscan", ["Scatter"]),
    ],
)
def test_each_method_has_its_pictures_and_nothing_is_fetched(method, expected):
    page = report(segment(customers(), method=method))
    assert list(pictures(page)) == expected
    assert "http" not in page.replace("http-equiv", "")


def test_text_stays_text():
    names = {"spend": "<script>alert(1)</script>", "age": "$\\x{$ 年齢\x07"}
    page = report(segment(customers()[list(names)].rename(columns=names)), "<b>")
    assert "<script" not in page
    assert "<b>" not in page
    assert "&lt;script&gt;" in page
    drawn = "".join(pictures(page)["Scatter"].itertext())
    assert "<script>alert(1)</script>" in drawn
    assert "$\\x{$ 年齢" in drawn


def test_many_segments_are_summarised():
    model = segment(customers(), 25)
    assert "15 smaller segments" in report(model)
    assert "15 smaller segments" in str(model)


@pytest.mark.parametrize(
    "cells", [["ann@example.org", "bo@example.org"] * 45, ["ann"] * 89 + ["7"]]
)
def test_no_cell_of_text_is_shown(cells):
    page = report(segment(customers().assign(who=cells)))
    assert "Set aside who" in page
    assert not re.search(r"\bann\b", text_of(page))


def test_the_page_opens_with_what_a_manager_needs():
    table = customers().assign(churn=TRUTH == 2, born=1950 + 20 * TRUTH + np.arange(90) % 9)
    model = segment(table.assign(click_rate=table["age"] / 100), describe=["churn"])
    text = text_of(report(model.rename({0: "Starters"})))
    order = ["Left out: customer_id", "Starters", "Rule:", "Profile", "overall", "Category mixes"]
    order += [
        "Described columns",
        "matter most",
        "2 segments",
        "(chosen)",
        "4 segments",
        "Appendix",
    ]
    assert re.search(".*".join(map(re.escape, order)), text)
    assert "churn: yes 0% 0% 100% 22%" in text
    assert re.search(r"born 195\d \(195\d\)", text)
    assert re.search(r"click_rate [\d.]+% ", text)


def test_the_page_opens_with_the_day_from_which_ages_count():
    model = segment({"born": ["1960-05-01", "1961-03-02", "1989-11-18", "1989-11-19"]}, 2)
    assert re.search("days before 1989-11-19.*Rule:", text_of(report(model)))


def test_shading_is_in_proportion_to_the_difference():
    model = segment(customers()[["spend", "age"]])
    shades = re.findall(r"rgb\([\d ]+/ ([\d.]+)\)", report(model))[:3]
    sizes = np.abs(model.profile_.contrasts[:, 0])
    assert np.array(shades, float) == pytest.approx(sizes * float(shades[0]) / sizes[0], abs=0.002)
    assert float(shades[0]) > 0.1


def test_levels_and_names_stay_text():
    table = customers().assign(kind=np.array(["<i>a", "<i>b", '"><i>c'])[TRUTH])
    page = report(segment(table).rename({0: "<i>VIP"}))
    assert "<i>" not in page
    assert "&lt;i&gt;VIP" in page
