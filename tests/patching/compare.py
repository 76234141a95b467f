"""Runs a call with and without the patch, and requires the same outcome."""

import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator

import fastclust


def outcome(call):
    """The result or the error of a call, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
        except Exception as error:
            result = type(error), str(error), type(error.__context__)
    return result, [(warning.category, str(warning.message)) for warning in caught]


def assert_alike(found, expected):
    """Require the same types throughout, and the same values but for rounding."""
    assert type(found) is type(expected)
    if isinstance(expected, BaseEstimator):
        assert_alike(vars(found), vars(expected))
    elif isinstance(expected, dict):
        assert found.keys() == expected.keys()
        assert_alike([found[key] for key in expected], list(expected.values()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    elif sparse.issparse(expected):
        assert_alike(found.toarray(), expected.toarray())
    elif names := np.asarray(expected).dtype.names:
        assert_alike([found[name] for name in names], [expected[name] for name in names])
    elif np.asarray(expected).dtype.kind == "f":
        error = 1e-4 if np.asarray(expected).dtype == np.float32 else 1e-7
        found, expected = np.asarray(found), np.asarray(expected)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert_allclose(found, expected, rtol=error, atol=error)
    else:
        assert_array_equal(found, expected, strict=True)


def compare(call):
    """Returns the patch, whose counts say whether the call was taken over."""
    expected = outcome(call)
    with fastclust.patch() as patched:
        found = outcome(call)
    assert_alike(found, expected)
    return patched


def is_taken(call):
    patched = compare(call)
    assert not patched.passed, patched.report()
    return patched.taken.total() > 0


def is_passed_on(call):
    return compare(call).passed.total() > 0
