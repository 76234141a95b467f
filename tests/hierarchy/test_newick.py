import io

import pandas as pd
import pytest
from Bio import Phylo
from scipy.cluster import hierarchy

import fastclust

from .trees import STUDENTS, each_tree


def read(text):
    return Phylo.read(io.StringIO(text), "newick")


@each_tree
def test_biopython_reads_the_same_tree(Z):
    def compare(clade, node):
        assert len(clade.clades) == (0 if node.is_leaf() else 2)
        assert clade.name == (str(node.id) if node.is_leaf() else None)
        for child, other in zip(clade.clades, [node.left, node.right], strict=False):
            assert child.branch_length == node.dist - other.dist
            compare(child, other)

    compare(read(fastclust.to_newick(Z)).root, hierarchy.to_tree(Z))


@pytest.mark.parametrize(
    "names",
    [
        ["a b", "O'Neil", "x:1", "(y,z);", "[note]"],
        ["snake_case", "Zoë", '"quoted"', "1e5", "tab\there"],
    ],
)
def test_names_survive(names):
    leaves = read(fastclust.to_newick(STUDENTS, names)).get_terminals()
    assert [leaf.name for leaf in leaves] == [names[i] for i in hierarchy.leaves_list(STUDENTS)]


def test_labels_are_taken_by_position():
    labels = pd.Series(["a_1", "b", "c", "d", ""], index=[4, 3, 2, 1, 0])
    expected = "((c:7.0,'':7.0):21.0,(d:13.0,('a_1':3.0,b:3.0):10.0):15.0);"
    assert fastclust.to_newick(STUDENTS, labels) == expected
    with pytest.raises(ValueError, match="labels has 2 items, but Z has 5"):
        fastclust.to_newick(STUDENTS, labels[:2])
