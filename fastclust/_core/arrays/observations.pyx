"""The caller's table, read in place and in its own type."""

cimport cython
from libc.math cimport sqrt

from fastclust._core.kernels.dispatch cimport (
    INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64,
)
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.strided cimport Strided, strided

import numpy as np

ITEM_TYPES = {
    np.dtype(name): type for name, type in [
        ("float64", FLOAT64), ("float32", FLOAT32), ("bool", UINT8),
        ("int8", INT8), ("int16", INT16), ("int32", INT32), ("int64", INT64),
        ("uint8", UINT8), ("uint16", UINT16), ("uint32", UINT32), ("uint64", UINT64),
    ]
}

cdef enum:
    CHUNK_VALUES = 1 << 16  # Reading this many takes far longer than claiming a chunk.


cdef ItemType item_type(array) except *:
    return ITEM_TYPES[array.dtype]


@cython.final
cdef class Observations:
    """The rows of a C-ordered array, as float64 values. An instance never changes.

    `magnitude` bounds the values, which the caller has checked. Every read is clamped to it, so an
    array that is written to during a call gives meaningless results, but never NaN or infinity.

    Where the rows are a rounded image of other rows, `originals` holds those.
    """

    def __init__(self, array, double magnitude, Observations originals=None):
        cdef Strided view = strided(array)
        if not is_c_table(array) or originals is not None and originals.count != view.height:
            raise ValueError("observations must be a C-ordered table, as long as their originals")
        self.array, self.originals = array, originals
        self.count, self.width = view.height, view.width
        self.reader = Reader(view.data, item_type(array), view.width * view.itemsize,
                             view.itemsize, NULL, NULL, magnitude)

    @property
    def magnitude(self):
        return self.reader.magnitude

    cdef Observations copy(self):
        cdef Observations copy = Observations.__new__(Observations)
        copy.array, copy.originals, copy.reader = self.array, self.originals, self.reader
        copy.count, copy.width = self.count, self.width
        copy.order, copy.scalings = self.order, self.scalings
        return copy

    cpdef Observations take(self, ids):
        """A view of these rows, in this order."""
        cdef Observations view = self.copy()
        view.order = (np.arange(self.count) if self.order is None else self.order).take(ids)
        view.count, view.reader.order = len(ids), <const index*>strided(view.order).data
        if self.originals is not None:
            view.originals = self.originals.take(ids)
        return view

    cdef Observations with_scalings(self, scalings):
        if self.scalings is not None:
            raise ValueError("these rows are scaled already")
        cdef Observations view = self.copy()
        view.scalings, view.reader.scalings = scalings, <const RowScaling*>strided(scalings).data
        return view

    def negated(self):
        """A view in which every value has the opposite sign."""
        return self.with_scalings(np.tile([0, 0, -1.0], (len(self.array), 1)))

    def normalized(self, Team team, bint centred):
        """A view of the rows at unit length; if `centred`, after subtracting each row's mean.

        Also returns the first row that has no length, or None. Values must be safe to square.
        """
        cdef Normalizer job = Normalizer()
        scalings = np.zeros((len(self.array), 3))
        job.rows, job.centred, job.arena = self, centred, Arena()
        job.scalings = <RowScaling*>strided(scalings).data
        job.buffers = job.arena.doubles(team.size * (self.width + SHORT_ROW))
        with nogil:
            team.each(<Task>Normalizer.measure, job, self.count, CHUNK_VALUES // self.width + 1)
        cdef Observations view = self.with_scalings(scalings)
        view.reader.magnitude = 1
        for i in range(self.count):
            if job.scalings[array_row(&self.reader, i)].length == 0:
                return view, i
        return view, None

    def to_array(self):
        """A float64 copy of the rows."""
        cdef double[:, ::1] out = np.empty((self.count, self.width))
        with nogil:
            for i in range(self.count):
                read_row(&self.reader, i, 0, self.width, &out[i, 0])
        return out.base


cdef bint is_c_table(array) except -1:
    return array.ndim == 2 and array.shape[1] > 0 and array.flags.c_contiguous


@cython.internal
cdef class Normalizer:
    cdef Observations rows
    cdef Arena arena
    cdef bint centred
    cdef RowScaling* scalings
    cdef double* buffers

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef index width = self.rows.width, i, k
        cdef double* row = self.buffers + worker * (width + SHORT_ROW)
        cdef double first = 0, mean = 0
        for i in range(start, stop):
            read_row(&self.rows.reader, i, 0, width, row)
            if self.centred:
                first = row[0]
                for k in range(width):
                    row[k] -= first
                mean = kernels().total(row, width) / width
                for k in range(width):
                    row[k] -= mean
            self.scalings[array_row(&self.rows.reader, i)] = RowScaling(
                first, mean, sqrt(kernels().squared_length(row, width))
            )
        return 0
