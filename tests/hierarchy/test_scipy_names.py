"""The small functions of ``scipy.cluster.hierarchy``, with SciPy as the reference."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as theirs
from scipy.spatial.distance import pdist

from fastclust import hierarchy as ours

from ..datasets import noise

METHODS = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
X = noise(60, 3)
each_tree = pytest.mark.parametrize("Z", [theirs.linkage(X, m) for m in METHODS], ids=METHODS)


@pytest.mark.parametrize("name", sorted({*theirs.__all__} - {"ClusterWarning"}))
def test_every_name_has_scipys_arguments(name):
    assert name in ours.__all__
    expected = list(inspect.signature(getattr(theirs, name)).parameters)
    assert list(inspect.signature(getattr(ours, name)).parameters)[: len(expected)] == expected
    assert pickle.loads(pickle.dumps(getattr(ours, name))) is getattr(ours, name)


def test_the_warning_has_scipys_name():
    with pytest.warns(ours.ClusterWarning):
        ours.is_valid_linkage(X, warning=True)


@pytest.mark.parametrize("method", METHODS)
def test_shortcuts(method):
    expected = theirs.linkage(X, method)
    for Z in *map(getattr(ours, method), [X, pdist(X)]), ours.linkage_vector(X, method):
        assert_allclose(Z, expected)


@pytest.mark.parametrize(
    ("metric", "option", "value"),
    [("minkowski", "p", 3), ("seuclidean", "V", [1, 2, 3.0]), ("mahalanobis", "VI", np.eye(3) + 1)],
)
def test_the_extra_argument_is_the_metrics_option(metric, option, value):
    expected = theirs.single(pdist(X, metric, **{option: value}))
    assert_allclose(ours.linkage_vector(X, "single", metric, value), expected)


@each_tree
def test_functions_of_a_tree(Z):
    R = theirs.inconsistent(Z, 3)
    calls = [("maxdists",), ("maxinconsts", R), *[("maxRstat", R, i) for i in range(4)]]
    calls += [("is_monotonic",), ("num_obs_linkage",), ("to_mlab_linkage",)]
    calls += [("correspond", pdist(X)), ("correspond", pdist(X[1:]))]
    for name, *arguments in calls:
        assert_array_equal(getattr(ours, name)(Z, *arguments), getattr(theirs, name)(Z, *arguments))
    assert_array_equal(ours.from_mlab_linkage(theirs.to_mlab_linkage(Z)), Z)
    assert ours.is_valid_im(R)


@each_tree
@pytest.mark.parametrize("k", [1, 2, 7, 30, 60])
def test_leaders(Z, k):
    labels = theirs.fcluster(Z, k, "maxclust")
    for found, expected in zip(ours.leaders(Z, labels), theirs.leaders(Z, labels), strict=True):
        assert_array_equal(found, expected, strict=True)


def test_the_column_from_cut_tree_serves_as_labels():
    labels = ours.cut_tree(TREE, 2)
    assert_array_equal(ours.leaders(TREE, labels), [[2, 3], [1, 0]])
    assert ours.is_isomorphic(labels, ["b", "b", "a"])


@each_tree
def test_nodes(Z):
    def fields(node):
        children = [child and child.get_id() for child in (node.get_left(), node.get_right())]
        return node.id, node.dist, node.get_count(), node.is_leaf(), children, node.pre_order()

    (root, nodes), (_, expected) = ours.to_tree(Z, rd=True), theirs.to_tree(Z, rd=True)
    assert root is nodes[-1]
    assert list(map(fields, nodes)) == list(map(fields, expected))
    assert [node.id for node in sorted(nodes)] == [node.id for node in sorted(expected)]
    assert root > nodes[0] == nodes[1]


def test_a_deep_tree_needs_no_recursion():
    Z = ours.single(np.arange(5000.0)[:, None] ** 2)
    root = ours.to_tree(Z)
    root.left.name = "kept"
    for same in root, copy.deepcopy(root), pickle.loads(pickle.dumps(root)):
        assert same.pre_order() == ours.leaves_list(Z).tolist()
        assert (same.count, same.dist, same.left.name) == (5000, Z[-1, 2], "kept")


def test_isomorphism_is_equality_of_the_partitions():
    labellings = np.random.default_rng(0).integers(3, size=(200, 2, 4))
    for a, b in labellings:
        assert ours.is_isomorphic(a, b) == np.array_equal(a[:, None] == a, b[:, None] == b)


def test_disjoint_sets():
    sets, expected = ours.DisjointSet(range(30, 0, -1)), theirs.DisjointSet(range(30, 0, -1))
    for x, y in np.random.default_rng(0).integers(1, 40, size=(40, 2)).tolist():
        for both in sets, expected:
            both.add(x)
            both.add(y)
        assert sets.merge(x, y) == expected.merge(x, y)
        assert [(x, sets[x]) for x in sets] == [(x, expected[x]) for x in expected]
        assert (sets.subsets(), sets.n_subsets) == (expected.subsets(), expected.n_subsets)
    with pytest.raises(KeyError):
        sets.subset(0)


def test_the_palette():
    Z = theirs.ward(X)
    for palette in ["r", "g"], [f"C{i}" for i in range(20)], None:
        pictures = []
        for module in ours, theirs:
            module.set_link_color_palette(palette)
            pictures.append(module.dendrogram(Z, color_threshold=1.5, no_plot=True))
        assert pictures[0] == pictures[1]


TREE = [[0, 1, 3, 2], [2, 3, 5, 3]]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("leaders", (TREE, [1, 2, 1]), "cluster 1 is not one whole subtree"),
        ("leaders", (TREE, [1, 2]), "T must have one value for each of the 3 rows"),
        ("is_isomorphic", ([1], [1, 2]), "T2 must have one value for each of the 1 rows"),
        ("is_isomorphic", ([1, None], [1, 2]), "T1 has None for row 1"),
        ("maxRstat", (TREE, np.ones((2, 4)), 4), "i must be at most 3"),
        ("maxRstat", (TREE, np.ones((2, 4)), 1.0), "i must be an integer"),
        ("maxinconsts", (TREE, np.ones((3, 4))), "R must have shape"),
        ("from_mlab_linkage", ([[0, 1, 3]],), "-1 at row 0, column 0"),
        ("from_mlab_linkage", (TREE,), "Z must have shape"),
        ("is_valid_im", ([[1.0, -1, 1, 0]], False, True), "-1.0 at row 0, column 1"),
        ("is_valid_im", ([[1, 1, 1, 0]], False, True), "float64"),
        ("is_valid_im", ([1.0], False, True), "four columns"),
        ("linkage_vector", (X, "single", "euclidean", 3), "takes no extraarg"),
        ("linkage_vector", ([1, 2, 3],), "X must be a 2-D array"),
        ("set_link_color_palette", ("red",), "list or tuple"),
        ("set_link_color_palette", ([],), "at least one"),
        ("ClusterNode", (-1,), "at least 0"),
        ("ClusterNode", (1, ours.ClusterNode(0)), "both left and right"),
    ],
)
def test_bad_arguments(name, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(ours, name)(*arguments)
