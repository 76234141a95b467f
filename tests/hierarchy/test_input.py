"""What every function of a tree does with broken, odd, tiny and deep ones."""

import pickle

import numpy as np
import pytest
from scipy.cluster import hierarchy

import fastclust

from ..datasets import HARD, MARKS, noise
from .trees import ONE_LEAF, STUDENTS, each_tree, ladder

USES = {
    "cophenet": fastclust.cophenet,
    "cophenetic_correlation": lambda Z: fastclust.cophenetic_correlation(Z, MARKS),
    "cut_tree": fastclust.cut_tree,
    "dendrogram": lambda Z: fastclust.dendrogram(Z, no_plot=True, count_sort="descending"),
    "fcluster": lambda Z: fastclust.fcluster(Z, 0.7),
    "inconsistent": fastclust.inconsistent,
    "leaves_list": fastclust.leaves_list,
    "optimal_leaf_ordering": lambda Z: fastclust.optimal_leaf_ordering(Z, MARKS),
    "suggest_cut": fastclust.suggest_cut,
    "to_newick": fastclust.to_newick,
}
FAULTS = {
    "wrong size": (2, 3, 4),
    "repeated child": (1, 0, 0),
    "merged with itself": (0, 1, 0),
    "forward reference": (1, 1, 7),
    "own parent": (1, 1, 6),
    "negative child": (0, 0, -1),
    "fractional child": (0, 0, 0.5),
    "huge child": (0, 0, 1e300),
    "NaN child": (3, 1, np.nan),
    "negative height": (1, 2, -1),
    "NaN height": (1, 2, np.nan),
}


@pytest.mark.parametrize(("row", "column", "value"), FAULTS.values(), ids=FAULTS)
def test_broken_tree_is_refused_everywhere(row, column, value):
    Z = STUDENTS.copy()
    Z[row, column] = value
    for use in USES.values():
        with pytest.raises(ValueError, match=f"Z has .* at row {row}, column {column}"):
            use(Z)
    assert fastclust.is_valid_linkage(Z) is False
    with pytest.warns(UserWarning, match="tree has"):
        fastclust.is_valid_linkage(Z, warning=True, name="tree")


@each_tree
def test_valid_tree_is_valid(Z):
    assert fastclust.is_valid_linkage(Z, throw=True) is True


@pytest.mark.parametrize("Z", [STUDENTS[:, :3], STUDENTS[0], STUDENTS.astype(int), "text", None])
def test_wrong_shape_or_type_is_not_valid(Z):
    assert not fastclust.is_valid_linkage(Z)
    with pytest.raises((TypeError, ValueError), match="Z"):
        fastclust.is_valid_linkage(Z, throw=True)


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_layout_of_the_matrix_does_not_matter(use):
    frozen = STUDENTS.copy()
    frozen.flags.writeable = False
    strided = STUDENTS.repeat(2, axis=1)[:, ::2]
    for Z in frozen, strided, np.asfortranarray(frozen), np.float32(frozen), frozen.tolist():
        np.testing.assert_equal(use(Z), use(STUDENTS))


def test_one_observation():
    assert fastclust.is_valid_linkage(ONE_LEAF)
    for criterion in "inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit":
        assert fastclust.fcluster(ONE_LEAF, 1, criterion, monocrit=[]).tolist() == [1]
    assert fastclust.fclusterdata([[1, 2]], 1).tolist() == [1]
    assert fastclust.cut_tree(ONE_LEAF).tolist() == [[0]]
    assert fastclust.cut_tree(ONE_LEAF, height=1).tolist() == [[0]]
    assert fastclust.suggest_cut(ONE_LEAF) == (0, 1)
    assert fastclust.leaves_list(ONE_LEAF).tolist() == [0]
    assert fastclust.cophenet(ONE_LEAF).shape == (0,)
    assert np.isnan(fastclust.cophenetic_correlation(ONE_LEAF, [[1, 2]]))
    assert fastclust.inconsistent(ONE_LEAF).shape == (0, 4)
    assert fastclust.optimal_leaf_ordering(ONE_LEAF, [[1, 2]]).shape == (0, 4)
    assert fastclust.divisive([[1, 2]]).shape == (0, 4)
    assert fastclust.dendrogram(ONE_LEAF, no_plot=True)["ivl"] == ["0"]
    assert fastclust.to_newick(ONE_LEAF) == "0;"


@pytest.mark.parametrize("kind", ["identical", "growing gaps"])
def test_deep_tree(kind):
    Z = pickle.loads(pickle.dumps(fastclust.linkage(HARD[kind](5000, 2), "single")))
    leaves = hierarchy.leaves_list(Z).tolist()
    assert fastclust.leaves_list(Z).tolist() == leaves
    assert fastclust.dendrogram(Z, no_plot=True)["leaves"] == leaves
    assert fastclust.to_newick(Z).count("(") == 4999
    assert fastclust.cut_tree(Z, 7).max() == 6
    assert (fastclust.fcluster(Z, 7, "maxclust") == hierarchy.fcluster(Z, 7, "maxclust")).all()


def test_infinite_height_cuts_but_does_not_measure():
    Z = STUDENTS.copy()
    Z[3, 2] = np.inf
    assert fastclust.fcluster(Z, 1e300, "distance").max() == 2
    for name in "suggest_cut", "to_newick", "cophenetic_correlation":
        with pytest.raises(ValueError, match="inf at row 3, column 2"):
            USES[name](Z)
    for call in fastclust.inconsistent, lambda Z: fastclust.fcluster(Z, 1, "inconsistent"):
        with pytest.raises(ValueError, match="inconsistency coefficient needs finite heights"):
            call(Z)


def test_result_that_cannot_fit(monkeypatch):
    monkeypatch.setattr(fastclust._utils.machine, "memory", lambda: 10**6)
    Z, X = ladder(1000), noise(1000, 2)
    for call in (
        lambda: fastclust.cophenet(Z),
        lambda: fastclust.cut_tree(Z),
        lambda: fastclust.optimal_leaf_ordering(Z, X),
    ):
        with pytest.raises(MemoryError, match="needs"):
            call()


def test_scipy_helpers_take_our_matrix():
    for Z in fastclust.divisive(noise(30, 2)), fastclust.linkage(noise(30, 2), "ward", None, True):
        R, labels = fastclust.inconsistent(Z), fastclust.fcluster(Z, 3, "maxclust")
        assert hierarchy.is_valid_linkage(Z)
        assert hierarchy.is_valid_im(R)
        assert hierarchy.is_monotonic(Z)
        assert hierarchy.correspond(Z, fastclust.cophenet(Z))
        assert hierarchy.num_obs_linkage(Z) == hierarchy.to_tree(Z).count == 30
        assert len(hierarchy.leaders(Z, labels)[0]) == 3
        assert (hierarchy.maxdists(Z) == Z[:, 2]).all()
        assert (hierarchy.maxinconsts(Z, R) == hierarchy.maxRstat(Z, R, 3)).all()
        assert (hierarchy.from_mlab_linkage(hierarchy.to_mlab_linkage(Z)) == Z).all()
