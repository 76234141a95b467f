"""What the sources that compute distances from coordinates have in common."""

from fastclust._core.arrays.observations cimport Reader, read_row
from fastclust._core.kernels.dispatch cimport SLAB, kernels

# In nanoseconds: what any pair costs, and what each column adds to a direct sum of squares.
cdef double PAIR_COST = 0.3, COLUMN_COST = 0.04


cdef class Points(Source):
    """Packs coordinates, and hands them to the tile kernel with the formula in `metric`."""

    cdef int set_points(self, Observations rows, Observations columns) except -1:
        if rows.width != columns.width:
            raise ValueError(f"rows of {rows.width} values cannot meet rows of {columns.width}")
        if (rows.scalings is None) != (columns.scalings is None):
            raise ValueError("the rows and the columns must both be scaled, or neither")
        self.rows, self.points = rows, columns
        self.row_count, self.count = rows.count, columns.count
        self.width = self.metric.width = columns.width
        return 0

    cdef void set_cost(self, double per_column) noexcept:
        """`per_column` is the cost of one column, relative to a direct sum of squares."""
        self.cost = PAIR_COST + COLUMN_COST * per_column * self.width

    cdef Source copy(self):
        cdef Points copy = Source.copy(self)
        copy.rows, copy.metric = self.rows, self.metric
        return copy

    cdef Source on(self, Observations points):
        """A square view on points that are a selection of this source's."""
        cdef Points view = self.copy()
        view.set_points(points, points)
        return view

    def take(self, ids):
        return self.on(self.points.take(ids))

    cpdef Source against(self, Observations rows):
        cdef Points view = self.copy()
        view.set_points(rows, self.points)
        return view

    cdef void pack(self, Block* block) noexcept nogil:
        cdef Reader reader = self.rows.reader if block.from_rows else self.points.reader
        cdef index width = self.width, i, first, count, k
        cdef double[SLAB] values
        cdef double* out
        clear_padding(block, self.point_bytes)
        for i in range(block.count):
            out = packed_point(<double*>block.data, i, width)
            for first from 0 <= first < width by SLAB:
                count = min(width - first, SLAB)
                read_row(&reader, block.ids[i], first, count, values)
                for k in range(count):
                    out[(first + k) * LINE] = values[k]

    cdef int compute(self, const Block* rows, const Block* columns, double* out,
                     index stride) except -1 nogil:
        return kernels().tile(&self.metric, rows, columns, out, stride)
