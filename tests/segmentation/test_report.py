"""The page of HTML."""

import base64
import re
from xml.etree import ElementTree

import pytest

from fastclust import segment
from fastclust.segmentation import report

from .tables import customers


def pictures(page):
    found = re.findall(r'base64,([^"]+)" alt="([^"]+)"', page)
    return {name: ElementTree.fromstring(base64.b64decode(data)) for data, name in found}


@pytest.mark.parametrize(
    ("method", "expected"),
    [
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
    page = report(segment(customers().drop(columns="visits").rename(columns=names)), "<b>")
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


@pytest.mark.parametrize("name", ["ann@example.org", "O'Neil, ann", '"O\'Neil" ann'])
def test_no_cell_of_text_is_shown(name):
    page = report(segment(customers().assign(who=[name] * 89 + ["7"])))
    assert "Set aside who: text, beside 1 number." in page
    assert "Set aside town: text." in page
