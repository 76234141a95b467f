"""What is saved comes back, and a bad file is refused."""

import io
import json
import os
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

from fastclust import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, cdist, load, save, segment
from fastclust.segmentation import report

from ..segmentation.tables import customers
from .models import MODELS, numbers

HERE = Path(__file__).parent
VERSION_1 = HERE / "version1"
FILES = [*sorted(path.stem for path in VERSION_1.glob("*.npz")), "version2/segmentation"]
each_model = pytest.mark.parametrize("name", MODELS)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.npz"


def contents(value):
    if hasattr(value, "__dict__"):
        return type(value), {
            name: contents(item) for name, item in vars(value).items() if name != "rolled_up_"
        }
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    return list(map(contents, value)) if isinstance(value, list | tuple) else value


def members_of(name):
    with ZipFile(HERE / f"{name}.npz" if "/" in name else VERSION_1 / f"{name}.npz") as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def write_members(file, members):
    with ZipFile(file, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)


def with_array(members, member, change):
    stream = io.BytesIO()
    np.save(stream, change(np.load(io.BytesIO(members[member]))))
    return members | {member: stream.getvalue()}


@each_model
def test_every_attribute_comes_back(name, file):
    model = MODELS[name]()
    save(model, file)
    assert_equal(contents(load(file)), contents(model))
    first = file.read_bytes()
    save(load(file), file)
    assert file.read_bytes() == first


@pytest.mark.parametrize(
    "model",
    [
        KMeans(np.int64(2), init=np.eye(2, 3)),
        AgglomerativeClustering(None, distance_threshold=np.inf),
        AgglomerativeClustering(3, linkage="average", metric="mahalanobis"),
        AgglomerativeClustering(3, linkage="single", metric="precomputed"),
        DBSCAN(1e-9),
        DBSCAN(2, metric="precomputed"),
        DBSCAN(2, metric_params={"w": [1, 2, 0]}),
        HDBSCAN(80),
        HDBSCAN(15, metric="precomputed"),
    ],
    ids=repr,
)
def test_unusual_estimators(model, file):
    X = numbers().to_numpy(np.float32)
    X = cdist(X, X) if getattr(model, "metric", None) == "precomputed" else X
    save(model.fit(X), file)
    assert_equal(contents(load(file)), contents(model))
    assert_array_equal(load(file).predict(X), model.predict(X))


@pytest.mark.parametrize("method", ["divisive", "kmeans", "dbscan", "hdbscan"])
def test_segmentations_by_other_methods(method, file):
    model = segment(customers(), max_k=3, method=method, fill="refuse")
    save(model, file)
    assert_array_equal(load(file).predict(customers(1)), model.predict(customers(1)))
    assert report(load(file)) == report(model)


def test_what_is_not_data_is_refused(file):
    X = numbers()
    for model, message in [
        (DBSCAN(metric=lambda a, b: 1.0).fit(X), "metric, of type function.*named metric"),
        (KMeans(1, init=lambda X, k, random_state: X[:k]).fit(X), "init"),
        (KMeans(random_state=np.random.default_rng(0)).fit(X), "random_state.*set_params"),
        ({}, "model must be one of"),
    ]:
        with pytest.raises(TypeError, match=message):
            save(model, file)
    with pytest.raises(ValueError, match="not fitted"):
        save(KMeans(), file)
    assert not file.exists()


def test_a_failed_write_leaves_the_old_file(file, monkeypatch):
    def full(*arguments, **options):
        raise OSError("no space left")

    file.write_text("old")
    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(OSError, match="no space"):
        save(MODELS["kmeans"](), file)
    assert (os.listdir(file.parent), file.read_text()) == ([file.name], "old")


def test_truncated_and_damaged_files(file):
    whole = (VERSION_1 / "kmeans.npz").read_bytes()
    expected = contents(load(VERSION_1 / "kmeans.npz"))
    for end in range(0, len(whole), 97):
        file.write_bytes(whole[:end])
        with pytest.raises(ValueError, match="truncated"):
            load(file)
    for at in range(0, len(whole), 3):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :])
        try:
            model = load(file)
        except ValueError:
            continue
        assert_equal(contents(model), expected)  # the byte was one that nothing reads


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("kmeans", lambda d: d.update(version=3), "version 3.*upgrade"),
        ("kmeans", lambda d: d.update(format="other"), "not a fastclust model"),
        ("kmeans", lambda d: d["model"].update({"class": "Popen"}), "no known class"),
        ("kmeans", lambda d: d["model"]["parameters"].update(predict=1), "no parameter"),
        ("kmeans", lambda d: d["model"]["state"].update(n_features_in=9), "n_features_in"),
        ("hdbscan", lambda d: d["model"]["state"].update(rank=91), "rank"),
        ("dbscan", lambda d: d["model"]["state"].update(metric="nearness"), "metric"),
        ("dbscan", lambda d: d["model"]["state"].pop("eps"), "eps is missing"),
    ],
)
def test_a_changed_document(name, change, message, file):
    members = members_of(name)
    document = json.loads(members["model.json"])
    change(document)
    write_members(file, members | {"model.json": json.dumps(document)})
    with pytest.raises(ValueError, match=message):
        load(file)


@pytest.mark.parametrize("name", FILES)
def test_every_array_is_checked(name, file):
    members = members_of(name)
    changes = [lambda a: a[None], lambda a: a.astype(object), lambda a: a[:0]]
    for member in sorted(each for each in members if not re.search("json|parameters", each)):
        absent = {key: data for key, data in members.items() if key != member}
        for changed in absent, *(with_array(members, member, change) for change in changes):
            write_members(file, changed)
            with pytest.raises(ValueError, match="cannot load"):
                load(file)


@pytest.mark.parametrize(
    ("name", "array", "factor"),
    [
        ("kmeans", "cluster_centers", np.nan),
        ("kmeans", "labels", 2),
        ("agglomerative", "linkage_matrix", 2),
        ("agglomerative", "known", np.nan),
        ("dbscan", "core_sample_indices", 2),
        ("hdbscan", "cluster_nodes", -1),
        ("segmentation", "segments", 2),
        ("segmentation", "labels", 0),
        ("segmentation", "recipe.scales", 0),
        ("version2/segmentation", "recipe.owners", 2),
        ("version2/segmentation", "tree", 2),
    ],
)
def test_values_are_checked(name, array, factor, file):
    write_members(file, with_array(members_of(name), f"model.{array}.npy", lambda a: a * factor))
    with pytest.raises(ValueError, match="inconsistent"):
        load(file)
