"""k-means centres, packed for comparison with rows."""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer

from fastclust._core.kernels cimport BATCH, Verdict, kernels
from fastclust._core.primitives cimport INF, LINE
from fastclust._core.team cimport Task

cdef enum:
    GRAIN = 1024


cdef Rows rows_of(array) except *:
    """The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef Rows rows = Rows(<char*>view.buf, view.shape[0], view.shape[1],
                          view.shape[1] * view.itemsize, view.itemsize == sizeof(float))
    PyBuffer_Release(&view)
    return rows


cdef class Centres:
    """Lanes for `count` centres, in up to 64 groups that a comparison can leave out."""

    def __init__(self, Team team, index count, index width, bint single):
        cdef index lanes = 2 * LINE if single else LINE, panels = (count + lanes - 1) // lanes, k
        cdef index per_group = (panels + 63) // 64
        self.arena, self.stride = Arena(), panels * lanes
        self.panels = Panels(width, single, lanes, panels, per_group,
                             <char*>self.arena.doubles(panels * width * LINE),
                             self.arena.doubles_of(self.stride, INF))
        self.groups = (panels + per_group - 1) // per_group
        self.all_groups = ~<uint64_t>0 >> (64 - self.groups)
        self.scratch = self.arena.doubles(team.size * BATCH * self.stride)
        for k in range((panels - 1) * width * lanes, panels * width * lanes):  # spare lanes
            if single:
                (<float*>self.panels.data)[k] = INF
            else:
                (<double*>self.panels.data)[k] = INF

    cdef void put(self, index lane, index id, const Rows* rows, index row) noexcept nogil:
        cdef index lanes = self.panels.lanes, width = rows.width, k
        cdef index start = lane // lanes * lanes * width + lane % lanes
        cdef Rows table = rows[0]
        cdef char* data = self.panels.data
        self.panels.ids[lane] = id
        if self.panels.single:
            for k in range(width):
                (<float*>data)[start + k * lanes] = <float>value_at(&table, row, k)
        else:
            for k in range(width):
                (<double*>data)[start + k * lanes] = value_at(&table, row, k)

    cdef double* measure(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                         int worker) noexcept nogil:
        """The squares of up to BATCH rows to the lanes of some groups, `stride` apart."""
        cdef const char* pointers[BATCH]
        cdef double* squares = self.scratch + worker * BATCH * self.stride
        cdef index r
        for r in range(BATCH):
            pointers[r] = row_at(rows, ids[min(r, count - 1)])
        kernels().measure(&self.panels, pointers, groups, squares)
        return squares

    cdef void judge(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                    Verdict* verdicts, int worker) noexcept nogil:
        kernels().judge(&self.panels, self.measure(rows, ids, count, groups, worker), groups,
                        verdicts)


@cython.internal
cdef class Assignment:
    cdef Centres centres
    cdef Rows rows
    cdef int* labels
    cdef bint doubtful

    cdef int assign(self, index start, index stop, int worker) except -1 nogil:
        cdef int[BATCH] ids
        cdef Verdict[BATCH] verdicts
        cdef index first, count, r
        cdef double low = 1e-30 if self.rows.single else 1e-290
        for first from start <= first < stop by BATCH:
            count = min(stop - first, BATCH)
            for r in range(count):
                ids[r] = first + r
                fetch_row(&self.rows, min(first + r + 2 * BATCH, stop - 1))
            self.centres.judge(&self.rows, ids, count, self.centres.all_groups, verdicts, worker)
            for r in range(count):
                self.labels[first + r] = verdicts[r].id
                if not (verdicts[r].best < INF and verdicts[r].second > low):
                    self.doubtful = True
        return 0


def assign(Team team, points, centres, int[::1] labels):
    """Label each row with its nearest centre.

    Returns False if a square was not finite or two of a row's were near zero. Then either the
    points are not finite, or the labels may have been lost to overflow or underflow.
    """
    cdef Assignment job = Assignment()
    cdef Rows table = rows_of(centres)
    cdef index id
    job.rows, job.labels = rows_of(points), &labels[0]
    job.centres = Centres(team, table.count, table.width, job.rows.single)
    with nogil:
        for id in range(table.count):
            job.centres.put(id, id, &table, id)
        team.each(<Task>Assignment.assign, job, job.rows.count, GRAIN)
    return not job.doubtful
