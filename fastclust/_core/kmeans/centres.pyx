"""k-means centres, packed for comparison with rows."""

cimport cython
from libc.string cimport memcpy
from libcpp.atomic cimport atomic

from fastclust._core.arrays.float_rows cimport fetch_row, points_of, row_at, rows_of, value_at
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, UINT8, kernels
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, LINE
from fastclust._core.runtime.strided cimport require_shape

cdef enum:
    GRAIN = 512  # A task takes at most this many rows, so that their results fit on the stack.
    MAX_GROUPS = 64  # A set of groups is a 64-bit mask.

# Smaller squares than these are near enough to underflow that they may have lost digits.
cdef double MIN_SQUARE_FLOAT32 = 1e-30, MIN_SQUARE_FLOAT64 = 1e-290


@cython.final
cdef class Centres:
    """Holds `count` centres, one in each SIMD lane, in groups that a comparison can skip."""

    def __init__(self, Team team, index count, points):
        """The centres will be compared with rows that are like the `points`."""
        cdef Rows rows = points_of(points)
        cdef index width = rows.width
        cdef bint is_float32 = rows.is_float32
        cdef index lanes = 2 * LINE if is_float32 and width > NARROW else LINE, k
        cdef index panels = (count + lanes - 1) // lanes
        cdef index per_group = (panels + MAX_GROUPS - 1) // MAX_GROUPS
        self.arena, self.stride = Arena(), panels * lanes
        self.panels = CentrePanels(width, is_float32, count, lanes, panels, per_group,
                                   <char*>self.arena.doubles(panels * width * LINE),
                                   self.arena.doubles_of(self.stride, INF))
        self.groups = (panels + per_group - 1) // per_group
        self.all_groups = ~<uint64_t>0 >> (MAX_GROUPS - self.groups)
        self.scratch = self.arena.doubles_of(team.size * BATCH * self.stride, INF)
        if rows.is_bytes:
            self.converted = self.arena.doubles(team.size * BATCH * width)
        # Unused lanes are infinitely far from every row.
        for k in range((panels - 1) * width * lanes, panels * width * lanes):
            if lanes > LINE:
                (<float*>self.panels.data)[k] = INF
            else:
                (<double*>self.panels.data)[k] = INF

    cdef void put(self, index lane, index id, const Rows* rows, index row) noexcept nogil:
        """Store a row in a lane, as the centre numbered `id`."""
        cdef index lanes = self.panels.lanes, width = rows.width, k
        cdef index start = lane // lanes * lanes * width + lane % lanes
        cdef Rows table = rows[0]
        cdef char* data = self.panels.data
        self.panels.ids[lane] = id
        if lanes > LINE:
            for k in range(width):
                (<float*>data)[start + k * lanes] = <float>value_at(&table, row, k)
        else:
            for k in range(width):
                (<double*>data)[start + k * lanes] = value_at(&table, row, k)

    cdef const char* as_floats(self, const Rows* rows, index row, index place,
                               int worker) noexcept nogil:
        """A row itself or, if it holds bytes, a copy in that place of the worker's batch."""
        if not rows.is_bytes:
            return row_at(rows, row)
        cdef double* copy = self.converted + (worker * BATCH + place) * rows.width
        kernels().convert(UINT8, row_at(rows, row), 1, rows.width, NULL, -INF, INF, copy)
        return <const char*>copy

    cdef void point_to(self, const Rows* rows, const int* ids, index count, const char** pointers,
                       int worker) noexcept nogil:
        """Point to each row of a batch. A short batch is padded with its last row."""
        cdef index r
        for r in range(BATCH):
            pointers[r] = self.as_floats(rows, ids[r], r, worker) if r < count else pointers[r - 1]

    cdef double* measure(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                         int worker) noexcept nogil:
        """Squared distances from up to BATCH rows to the centres of `groups`, `stride` to a row."""
        cdef const char* pointers[BATCH]
        cdef double* squares = self.squares(worker)
        self.point_to(rows, ids, count, pointers, worker)
        kernels().measure(&self.panels, pointers, groups, squares)
        return squares

    cdef void find_nearest_two(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                               NearestTwo* nearest, int worker) noexcept nogil:
        cdef const char* pointers[BATCH]
        self.point_to(rows, ids, count, pointers, worker)
        kernels().find_nearest_two(&self.panels, pointers, groups, self.squares(worker), nearest)


@cython.internal
cdef class Comparison:
    """Compares rows with all the centres, which must have the rows' precision.

    `out_of_range` is set if a squared distance is not finite or, where that matters, is nearly
    zero. Then either the rows are not finite, or overflow or underflow may have spoiled the result.
    """

    cdef Centres centres
    cdef Rows rows, out
    cdef int* labels
    cdef double* squares
    cdef double low
    cdef index grain
    cdef atomic[int] out_of_range

    def __init__(self, Team team, points, centres):
        cdef Rows table = rows_of(centres)
        self.rows = points_of(points)
        if not (table.count and table.width == self.rows.width
                and table.is_float32 == self.rows.is_float32):
            raise ValueError("the centres must be like the rows, and there must be at least one")
        self.centres = Centres(team, table.count, points)
        self.grain = self.centres.rows_per_check(GRAIN)
        self.low = MIN_SQUARE_FLOAT32 if self.rows.is_float32 else MIN_SQUARE_FLOAT64
        for id in range(table.count):
            self.centres.put(id, id, &table, id)

    cdef int assign(self, index start, index stop, int worker) except -1 nogil:
        cdef double[GRAIN] squares
        cdef index step = BATCH if self.rows.is_bytes else GRAIN, first, count, r
        cdef const char* rows
        for first from start <= first < stop by step:
            count = min(stop - first, step)
            rows = self.centres.as_floats(&self.rows, first, 0, worker)
            for r in range(1, count if self.rows.is_bytes else 0):  # The copies are consecutive.
                self.centres.as_floats(&self.rows, first + r, r, worker)
            if not kernels().label(&self.centres.panels, rows, count, self.centres.squares(worker),
                                   self.low, self.labels + first, squares + first - start):
                self.out_of_range.store(True)
        if self.squares:
            memcpy(self.squares + start, squares, (stop - start) * sizeof(double))
        return 0

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef int[BATCH] ids
        cdef double* squares
        cdef index first, count, width = self.out.width, r, c
        cdef char* out
        cdef bint in_range = True
        for first from start <= first < stop by BATCH:
            for r in range(BATCH):
                ids[r] = first + r
                fetch_row(&self.rows, min(first + r + 2 * BATCH, stop - 1))
            count = min(stop - first, BATCH)
            squares = self.centres.measure(&self.rows, ids, count, self.centres.all_groups, worker)
            for r in range(count):
                in_range &= kernels().roots(squares, width, self.low)
                out = <char*>row_at(&self.out, first + r)
                if self.out.is_float32:
                    for c in range(width):
                        (<float*>out)[c] = <float>squares[c]
                else:
                    memcpy(out, squares, width * sizeof(double))
                squares += self.centres.stride
        if not in_range:
            self.out_of_range.store(True)
        return 0


def assign(Team team, points, centres, int[::1] labels, double[::1] squares=None):
    """Write each row's nearest centre and squared distance. Returns False if out of range."""
    cdef Comparison job = Comparison(team, points, centres)
    require_shape(labels.base, (job.rows.count,))
    job.labels = &labels[0]
    if squares is not None:
        require_shape(squares.base, (job.rows.count,))
        job.squares = &squares[0]
    with nogil:
        team.each(<Task>Comparison.assign, job, job.rows.count, job.grain)
    return not job.out_of_range.load()


def measure(Team team, points, centres, out):
    """Write each row's distance to each centre. Returns False if out of range."""
    cdef Comparison job = Comparison(team, points, centres)
    require_shape(out, (job.rows.count, len(centres)))
    job.out = rows_of(out)
    with nogil:
        team.each(<Task>Comparison.measure, job, job.rows.count, job.grain)
    return not job.out_of_range.load()
