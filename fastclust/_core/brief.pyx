"""The way for small, ordinary arrays, on which the checks in Python would outlast the work.

It leads to the same code, and so to the same bits. It declines, with None, any input that needs
scaling, threads or an error message.
"""

from libc.string cimport memcpy

from fastclust._core.exhaustive cimport link_on_matrix
from fastclust._core.kernels cimport Extent, kernels
from fastclust._core.pairwise cimport write_condensed, write_rectangle, write_square
from fastclust._core.points cimport Euclidean, Points
from fastclust._core.primitives cimport index
from fastclust._core.strided cimport Strided, strided
from fastclust._core.team cimport Team

from numpy import dtype, empty, ndarray

from fastclust._core import clusters

cdef object FLOAT64 = dtype("float64"), FLOAT32 = dtype("float32")
cdef tuple METHODS = clusters.METHODS, GEOMETRIC = clusters.GEOMETRIC
cdef double ORDINARY = 1e100  # magnitudes lie between this and its reciprocal, or are zero

cdef enum:
    MOST_VALUES = 1 << 15
    MOST_PAIRS = 1 << 16


cdef Strided table_in(value):
    """A C-ordered float table; or, for anything else, one of no rows."""
    cdef Strided view
    if type(value) is ndarray and value.ndim == 2 and (
        (kind := value.dtype) is FLOAT64 or kind is FLOAT32
    ):
        view = strided(value)
        if (view.step == view.itemsize and view.row_stride == view.width * view.step
                and <size_t>view.data % view.itemsize == 0
                and 0 < view.height * view.width <= MOST_VALUES):
            return view
    view.height = view.width = 0
    return view


cdef void widen(Strided table, double* out) noexcept:
    if table.itemsize == sizeof(double):
        memcpy(out, table.data, table.height * table.row_stride)
    else:
        for i in range(table.height * table.width):
            out[i] = (<const float*>table.data)[i]


cdef Points source_of(array, Strided first, Strided second, metric):
    """The rows of `first`, which is a view of the array, and then those of `second`."""
    if type(metric) is not str:
        return None
    cdef str name = metric
    cdef index count = first.height + second.height, width = first.width
    cdef double* rows = <double*>first.data
    if second.height or first.itemsize != sizeof(double) or name == "cosine":
        array = empty((count, width))
        rows = <double*>strided(array).data
        widen(first, rows)
        if second.height:
            widen(second, rows + first.height * width)
    cdef Extent extent = kernels().extent(rows, count * width)
    cdef double magnitude = max(-extent.low, extent.high)
    if not (extent.finite and extent.tiny * ORDINARY > 1 and magnitude < ORDINARY):
        return None
    if name == "euclidean" or name == "sqeuclidean":
        return Euclidean(array, "root" if name == "euclidean" else "square", magnitude)
    if name == "cityblock" or name == "chebyshev":
        return Points(array, name, None)
    if name == "cosine" and kernels().unit_rows(False, rows, rows, count, width) == 0:
        return Euclidean(array, "half", 1)
    return None


cdef Strided NO_TABLE


def linkage(y, method, metric, index most_rows):
    cdef Strided table = table_in(y)
    if not 1 < table.height <= most_rows or type(method) is not str:
        return None
    if metric is None and table.height != table.width:  # a square may hold distances
        metric = "euclidean"
    cdef Points source = source_of(y, table, NO_TABLE, metric)
    if source is None or method not in METHODS or method in GEOMETRIC and metric != "euclidean":
        return None
    return link_on_matrix(Team(), source, method, None)


def among(X, metric, bint square):
    """The square or condensed matrix of the distances between rows."""
    cdef Strided table = table_in(X)
    cdef index count = table.height
    if not 1 < count * count <= MOST_PAIRS:
        return None
    cdef Points source = source_of(X, table, NO_TABLE, metric)
    if source is None:
        return None
    if square:
        return write_square(Team(), source, empty((count, count)))
    return write_condensed(Team(), source, empty(count * (count - 1) // 2))


def between(XA, XB, metric):
    cdef Strided first = table_in(XA), second = table_in(XB)
    if not 0 < first.height * second.height <= MOST_PAIRS or first.width != second.width:
        return None
    cdef Points source = source_of(XA, first, second, metric)
    if source is None:
        return None
    return write_rectangle(Team(), source, empty((first.height, second.height)))
