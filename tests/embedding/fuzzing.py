"""Damages trees, dense and sparse rows, bits, graphs and model files at random, and uses them.

A refusal is fine; any other error, a crash or a hang is not. Each fuzzer is a generator that runs
one case at a time, and yields whether it was accepted. For a longer run than the tests make:

    python -m tests.embedding.fuzzing trees 100000 7    # a name in FUZZERS, the cases and a seed
"""

import faulthandler
import random
import sys
import tempfile
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import fastclust
from fastclust.hierarchy._linkage import METHODS

from ..conftest import PATHS, SEARCHES, force
from ..datasets import HARD, blobs
from ..kinds.cases import bits, customers, with_gaps
from ..oracles import BOOLEAN, GAPPED, METRICS, OTHER_METRICS
from ..saving.models import MODELS, new_rows
from ..segmentation.tables import purchases
from ..sparse.conftest import PLANS
from .damage import NUMBERS, damaged_array, damaged_file, damaged_sparse

REFUSALS = ValueError, TypeError
VERSION_1 = Path(__file__).parents[1] / "saving/version1/segmentation.npz"
SECONDS_FOR_A_CASE = 60
COUNTS = [1, 2, 3, 5, 17, 33, 70, 150]
BIT_METRICS = [*BOOLEAN, "hamming"]
DENSE_PLANS = [*PATHS.values(), *SEARCHES.values()]


def trees(chance):
    while True:
        X = blobs(chance.choice([2, 3, 5, 20, 70]), 2, chance.randrange(100)).round()
        Z = fastclust.linkage(X, chance.choice(METHODS), "euclidean")
        Z, t = damaged_array(Z, chance), chance.choice([*NUMBERS, 1, 2, 3, 5])
        criterion = chance.choice(["inconsistent", "distance", "maxclust"])
        truncation = chance.choice([None, "lastp", "level"])
        for function, arguments, options in [
            (fastclust.cophenet, [], {}),
            (fastclust.cophenetic_correlation, [X, "euclidean"], {}),
            (fastclust.cut_dynamic, [X], {"metric": "euclidean", "min_cluster_size": 2}),
            (fastclust.cut_tree, [], {chance.choice(["n_clusters", "height"]): t}),
            (fastclust.dendrogram, [3, truncation], {"no_plot": True, "distance_sort": t == 1}),
            (fastclust.fcluster, [t, criterion], {}),
            (fastclust.inconsistent, [chance.choice([1, 2, 100])], {}),
            (fastclust.leaves_list, [], {}),
            (fastclust.optimal_leaf_ordering, [X, "euclidean"], {}),
            (fastclust.suggest_cut, [], {}),
            (fastclust.to_newick, [], {}),
        ]:
            with suppress(*REFUSALS):
                function(Z, *arguments, **options)
        yield fastclust.is_valid_linkage(Z)


def random_sparse(count, width, chance):
    """An array with ties, copies and empty rows."""
    rng = np.random.default_rng(chance.getrandbits(32))
    X = rng.choice([1, 1, 2, 0.3, chance.choice([1, -1, 1e-9])], (count, width))
    X *= rng.random(X.shape) < chance.choice([0, 0.02, 0.1, 0.1, 0.4, 1])
    return sparse.csr_array(X[rng.integers(count, size=count)])


def checked_linkage(*arguments, **options):
    Z = fastclust.linkage(*arguments, **options)
    assert fastclust.is_valid_linkage(Z)


def random_call(X, new, metric, chance):
    """A call that takes the rows or distances `X`, and may measure the rows `new` against them."""
    method, k, eps = chance.choice(METHODS), chance.choice([1, 2, 5]), chance.choice([0.1, 1, 3])
    labels = np.arange(X.shape[0]) % 3
    weights = chance.choice([None, None, labels + 0.5, damaged_array(labels + 1.0, chance)])

    def predict(model):
        return model.fit(X, sample_weight=weights).predict(new)

    calls = [
        lambda: checked_linkage(X, method, metric),
        lambda: checked_linkage(X, chance.choice(["single", "complete", "average"]), metric),
        lambda: fastclust.cdist(X, new, metric),
        lambda: fastclust.divisive(X, metric=metric),
        lambda: fastclust.k_distances(X, k, metric=metric),
        lambda: fastclust.silhouette_samples(X, labels, metric=metric),
        lambda: (
            fastclust.AgglomerativeClustering(k, metric=metric, linkage=method).fit(X).predict(new)
        ),
        lambda: predict(fastclust.DBSCAN(eps, min_samples=k, metric=metric)),
        lambda: predict(fastclust.HDBSCAN(3, k, metric=metric)),
        lambda: predict(fastclust.KMeans(k, metric=metric, random_state=0)),
        lambda: predict(fastclust.KMedoids(k, metric=metric, random_state=0)),
    ]
    return chance.choice(calls)


def accepts(call, constants):
    """Whether a call ends without a refusal, under thresholds that force one of the plans."""
    with pytest.MonkeyPatch.context() as patch, suppress(*REFUSALS):
        force(patch, constants)
        call()
        return True
    return False


def dense_rows(chance):
    while True:
        metric = chance.choice(["euclidean", "cosine", chance.choice(METRICS + OTHER_METRICS)])
        make = chance.choice([blobs, *HARD.values()])
        X = make(chance.choice([17, 33, 70, 150]), chance.choice([1, 2, 3, 17, 70]))
        if metric in GAPPED:
            X = with_gaps(X, chance.choice([0.1, 0.9]))
        new = chance.choice([X[::-3], damaged_array(X, chance)])
        call = random_call(damaged_array(X, chance), new, metric, chance)
        yield accepts(call, chance.choice(DENSE_PLANS))


def sparse_rows(chance):
    while True:
        width = chance.choice(COUNTS)
        X, new = (random_sparse(chance.choice(COUNTS), width, chance) for _ in range(2))
        if chance.random() < 0.1:  # Far more columns than entries, as after hashing.
            X, new = (
                sparse.csr_array((Y.data, Y.indices, Y.indptr), (Y.shape[0], 2**20))
                for Y in (X, new)
            )
        X, new = damaged_sparse(X, chance), chance.choice([new, damaged_sparse(new, chance)])
        others = ["sqeuclidean", "cityblock", chance.choice(BIT_METRICS)]
        metric = chance.choice(["euclidean", "cosine", chance.choice(others)])
        yield accepts(random_call(X, new, metric, chance), chance.choice([*PLANS.values()]))


def packed_bits(chance):
    """The damage includes set bits beyond the last column, and bytes that are not adjacent."""
    while True:
        width, share = chance.choice([1, 7, 64, 65, 511, 520, 2100]), chance.choice([0.01, 0.3, 1])
        array = np.packbits(bits(chance.choice(COUNTS), width, chance.randrange(100), share), 1)
        array = damaged_array(array, chance)
        array = chance.choice([array, array[::-1], array[..., ::-1], np.asfortranarray(array)])
        try:
            X = fastclust.PackedBits(array, width)
        except REFUSALS:
            yield False
            continue
        new = chance.choice([X[::2], np.asarray(X[:3]), fastclust.PackedBits(array)])
        metric = chance.choice([*BIT_METRICS, "euclidean", "cityblock"])
        yield accepts(random_call(X, new, metric, chance), chance.choice(DENSE_PLANS))


def connectivity(chance):
    while True:
        count = chance.choice(COUNTS)
        X = blobs(count, chance.choice([1, 3, 20]), chance.randrange(100)).round()
        X = chance.choice([X, X, damaged_array(X, chance), sparse.csr_array(X)])
        graph = damaged_sparse(random_sparse(count, count, chance), chance)
        metric = chance.choice(["euclidean", "euclidean", "cosine", "jaccard", "nan_euclidean"])
        call = partial(checked_linkage, X, chance.choice(METHODS), metric, connectivity=graph)
        yield accepts(call, chance.choice(DENSE_PLANS))


def distance_graphs(chance):
    while True:
        count = chance.choice(COUNTS)
        upper = sparse.triu(abs(random_sparse(count, count, chance)), 1)
        graph = damaged_sparse(chance.choice([upper, upper + upper.T]), chance)
        new = damaged_sparse(abs(random_sparse(3, count, chance)), chance)
        yield accepts(random_call(graph, new, "precomputed", chance), {})


def fitted_models():
    """Pairs of a model and rows to give it. Between them they have every field of a file."""
    X, frame = blobs(120, 4), customers(60)
    rows, gapped, chain = sparse.csr_array(X.clip(0)), with_gaps(X), sparse.eye_array(len(X), k=1)
    packed = fastclust.PackedBits(np.packbits(bits(60, 70), 1), 70)
    graph, weights = sparse.csr_array(fastclust.cdist(X, X)), np.arange(len(X)) % 3 + 0.5
    tree = partial(fastclust.AgglomerativeClustering, 4, linkage="average")
    medoids = partial(fastclust.KMedoids, 3, random_state=0)
    for model, data in [
        (fastclust.KMeans(4, random_state=0), X),
        (fastclust.KMeans(4, metric="cosine", random_state=0), rows),
        (tree(metric="seuclidean"), X),
        (tree(connectivity=chain), X),
        (tree(metric="cosine"), rows),
        (tree(metric="gower"), frame),
        (fastclust.FeatureAgglomeration(2), X),
        (fastclust.DBSCAN(1.0), X),
        (fastclust.DBSCAN(0.8, metric="jaccard"), packed),
        (fastclust.DBSCAN(2.0, metric="precomputed"), graph),
        (fastclust.HDBSCAN(store_centers="both"), X),
        (fastclust.HDBSCAN(), rows),
        (fastclust.HDBSCAN(metric="nan_euclidean"), gapped),
        (medoids(metric="gower"), frame),
        (medoids(metric="hamming"), packed),
    ]:
        yield model.fit(data), data
    yield fastclust.HDBSCAN().fit(X, sample_weight=weights), X
    yield fastclust.segment(frame), frame
    yield MODELS["transactions"](), purchases()


def models(chance):
    """`load` may refuse a file only with a ValueError, and what it accepts must be safe to use."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        files = [(VERSION_1.read_bytes(), new_rows("segmentation"))]
        for model, X in fitted_models():
            fastclust.save(model, path)
            files.append((path.read_bytes(), X))
        while True:
            contents, X = chance.choice(files)
            path.write_bytes(damaged_file(contents, chance))
            try:
                model = fastclust.load(path)
            except ValueError:
                yield False
                continue
            methods = {"predict": X, "assess": X, "transform": X, "cut": 3, "dbscan_clustering": 1}
            for name, argument in methods.items():
                if hasattr(model, name):
                    with suppress(*REFUSALS):
                        getattr(model, name)(argument)
            str(model)
            yield True


FUZZERS = {
    fuzzer.__name__: fuzzer
    for fuzzer in [
        trees,
        dense_rows,
        sparse_rows,
        packed_bits,
        connectivity,
        distance_graphs,
        models,
    ]
}


def main(kind, cases, seed=0):
    """Print how many cases were accepted. An error names its case, which the seed will repeat."""
    warnings.simplefilter("ignore")
    outcomes, accepted = FUZZERS[kind](random.Random(int(seed))), 0
    for case in range(1, int(cases) + 1):
        faulthandler.dump_traceback_later(SECONDS_FOR_A_CASE, exit=True)
        try:
            accepted += next(outcomes)
        except Exception as error:
            raise AssertionError(f"case {case} of {kind} failed with the seed {seed}") from error
    faulthandler.cancel_dump_traceback_later()
    outcomes.close()
    print(accepted)


if __name__ == "__main__":
    main(*sys.argv[1:])
