"""Files that earlier releases wrote go on loading whole. Never write them again."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from fastclust import PackedBits, load, save
from fastclust.segmentation import report

from ..segmentation.tables import TRUTH, customers, purchases
from .models import new_rows, numbers

HERE = Path(__file__).parent


def survey():
    """A table with a column of each kind, a sentinel and a unit."""
    rows, table = np.arange(90), customers()
    return table.assign(
        spend="$" + table["spend"].astype(str),
        age=np.where(rows % 30, table["age"], -999),
        debt=np.exp(rows % 9),
        born=1950 + 20 * TRUTH + rows % 9,
        region=1 + rows % 4,
        member=np.where(TRUTH, "Y", "N"),
        opinion=np.array(["Disagree", "Neutral", "Agree"])[TRUTH],
        seen=(pd.Timestamp("2024") + pd.to_timedelta(99 * TRUTH + rows, "D")).strftime("%d/%m/%Y"),
    )


# These are the rows on which each model in the folder version2 was fitted.
FITTED = {
    **dict.fromkeys(["kmeans", "agglomerative", "dbscan", "hdbscan"], numbers),
    "segmentation": customers,
    "survey": survey,
    "transactions": purchases,
    "gower": lambda: customers().iloc[:, 1:],
    "sparse": lambda: sparse.csr_array(numbers()),
    "bits": lambda: PackedBits(np.packbits(np.eye(3, dtype=bool)[TRUTH], axis=1), 3),
}


def document_of(path):
    with np.load(path) as archive:
        arrays = {name: archive[name] for name in archive.files}
    return json.loads(arrays.pop("model.json"))["model"], arrays


def assert_holds(new, old):
    """A later release may add to a document, but must keep each of its values."""
    if isinstance(old, dict):
        for name in old:
            assert_holds(new[name], old[name])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


@pytest.mark.parametrize("name", [*FITTED, "features"])
def test_a_version_2_file_loses_nothing(name, tmp_path):
    path = HERE / f"version2/{name}.npz"
    save(load(path), tmp_path / "again.npz")
    (document, arrays), (new_document, new_arrays) = map(
        document_of, [path, tmp_path / "again.npz"]
    )
    assert_holds(new_document, document)
    for member, array in arrays.items():
        assert_array_equal(new_arrays[member], array, strict=True)


@pytest.mark.parametrize("name", FITTED)
def test_a_version_2_model_labels_its_own_rows(name):
    model = load(HERE / f"version2/{name}.npz")
    assert model.labels_.max() > 0
    assert_array_equal(model.predict(FITTED[name]()), model.labels_)


def test_a_version_2_segmentation_still_describes_itself():
    model = load(HERE / "version2/survey.npz")
    for output in str(model), report(model):
        for text in "Read -999 in age", "opinion: Agree", "days ago", "$1,5", "natural groups":
            assert text in output


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("version1/*.npz")))
def test_a_version_1_model_labels_new_rows(name):
    model = load(HERE / f"version1/{name}.npz")
    assert len({*model.labels_}) == len({*zip(model.labels_, TRUTH, strict=True)}) == 3
    assert_array_equal(model.predict(new_rows(name)), model.labels_)


def test_a_version_1_segmentation_keeps_its_names_and_makes_no_checks(tmp_path):
    old, new = load(HERE / "version1/segmentation.npz"), customers(1)
    save(old, tmp_path / "again.npz")
    new.loc[90] = new.sum(numeric_only=True)
    for model in old, load(tmp_path / "again.npz"):
        assert model.profile_.names[2] == "high visits"
        assert model.predict(new.assign(age=None)).min() == 0
        assert "high visits" in report(model)
