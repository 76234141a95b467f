"""Damages linkage matrices and model files at random, and uses them.

A refusal is fine; any other error, a crash or a hang is not. For a longer run than the tests make:

    python -m tests.embedding.fuzzing trees 100000 7    # or models; then the cases and a seed
"""

import faulthandler
import io
import json
import random
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np

import fastclust
from fastclust.hierarchy._linkage import METHODS

from ..datasets import blobs

REFUSALS = ValueError, TypeError
HANG = 60  # seconds for one case
NUMBERS = [0, -1, 0.5, -0.0, 5e-324, 1e308, 2**31, 2**32, 2**53, -(2**63), np.inf, -np.inf, np.nan]
JSON_VALUES = [*NUMBERS, 10**30, None, True, "", "precomputed", "haversine", [], {}, [[]], [1, 2]]


def damaged_array(array, chance):
    array = array.copy()
    match chance.randrange(10) if array.size else 0:
        case 0:
            return chance.choice([array[:0], array[1:], array.T, array[None], array.ravel()])
        case 1:
            return array[chance.choices(range(len(array)), k=len(array))]
        case 2 if not array.dtype.names:
            return array.astype(chance.choice(["f2", "f4", ">f8", "i4", "i8", "u1", "?", "U3"]))
        case 3:
            array.reshape(-1).view(np.uint8)[chance.randrange(array.nbytes)] ^= chance.getrandbits(
                8
            )
        case _:
            values = array[chance.choice(array.dtype.names)] if array.dtype.names else array
            near = [chance.randrange(2 * len(array) + 2), chance.choice(values.flat)]
            new = np.array(chance.choice(chance.choice([NUMBERS, near]))).astype(values.dtype)
            values.flat[chance.randrange(values.size)] = new
    return array


def damaged_json(value, chance):
    if not value or not isinstance(value, dict | list) or chance.random() < 0.05:
        return chance.choice(JSON_VALUES)
    key = chance.choice([*value] if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.05:
        del value[key]
    else:
        value[key] = damaged_json(value[key], chance)
    return value


def damaged_bytes(contents, chance):
    at, length = chance.randrange(len(contents)), chance.choice([1, 1, 4, 64])
    new, rest = chance.randbytes(length), contents[at + length :]
    return contents[:at] + chance.choice([b"", rest, new + rest, new + rest])


def damaged_file(contents, chance):
    """Most damage is to a member, under a true checksum, so that it gets past the archive."""
    if chance.random() < 0.15:
        return damaged_bytes(contents, chance)
    with ZipFile(io.BytesIO(contents)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice([*members, "model.json", "model.json"])
    if chance.random() < 0.15:
        members[name] = damaged_bytes(members[name], chance)
    elif name == "model.json":
        members[name] = json.dumps(damaged_json(json.loads(members[name]), chance))
    else:
        np.save(array := io.BytesIO(), damaged_array(np.load(io.BytesIO(members[name])), chance))
        members[name] = array.getvalue()
    with ZipFile(result := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return result.getvalue()


def trees(chance):
    """Yields for each case whether it was accepted."""
    while True:
        X = blobs(chance.choice([2, 3, 5, 20, 70]), 2, chance.randrange(100)).round()
        Z = fastclust.linkage(X, chance.choice(METHODS), "euclidean")
        Z, t = damaged_array(Z, chance), chance.choice([*NUMBERS, 1, 2, 3, 5])
        criterion = chance.choice(["inconsistent", "distance", "maxclust"])
        truncation = chance.choice([None, "lastp", "level"])
        for function, arguments, options in [
            (fastclust.cophenet, [], {}),
            (fastclust.cophenetic_correlation, [X, "euclidean"], {}),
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


def models(chance):
    X = blobs(300, 2)
    fitted = [
        fastclust.KMeans(4, random_state=0).fit(X),
        fastclust.AgglomerativeClustering(4, metric="seuclidean", linkage="average").fit(X),
        fastclust.DBSCAN(1.0).fit(X),
        fastclust.HDBSCAN().fit(X),
        fastclust.segment(X),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path, files = Path(folder, "model.npz"), []
        for model in fitted:
            fastclust.save(model, path)
            files.append(path.read_bytes())
        while True:
            path.write_bytes(damaged_file(chance.choice(files), chance))
            try:
                model = fastclust.load(path)
            except ValueError:
                yield False
                continue
            for method, argument in ("predict", X), ("cut", 3), ("dbscan_clustering", 1.0):
                with suppress(*REFUSALS):
                    getattr(model, method, id)(argument)
            yield True


def main(kind, cases, seed=0):
    """Prints how many cases were accepted."""
    warnings.simplefilter("ignore")
    outcomes, accepted = {"trees": trees, "models": models}[kind](random.Random(int(seed))), 0
    for _ in range(int(cases)):
        faulthandler.dump_traceback_later(HANG, exit=True)
        accepted += next(outcomes)
    outcomes.close()
    print(accepted)


if __name__ == "__main__":
    main(*sys.argv[1:])
