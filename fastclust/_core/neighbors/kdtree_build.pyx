"""Decides the shape of a kd-tree."""

from fastclust._core.arrays.observations cimport Reader, row_address
from fastclust._core.kernels.dispatch cimport MAX_WIDTH
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport LINE

cdef enum:
    SAMPLE = 16  # This many points are sampled to choose a split.
    MAX_PIVOT_DEPTH = 100  # From this depth on, spans are halved by count, which bounds the depth.
    LEVEL_CHUNKS = 64  # A level is cut into up to this many chunks, to balance the threads.
    NARROW_LEAF = 16  # A part of up to this many points is not split.
    WIDE_LEAF = 32  # The same for wide points, whose boxes prune less.
    NARROW_WIDTH = 4  # Points with more columns than this are wide.


cdef inline double coordinate(const Reader* reader, const double* offsets, index width, index id,
                              index column) noexcept nogil:
    """A tree's points are float64. They are read unclamped, since even NaN goes to one side."""
    cdef double value = (<const double*>row_address(reader, id))[column]
    return value + offsets[id * width + column] if offsets else value


cdef class Splitter:
    """Divides points, level by level, into nodes of LINE children. Parents come before children.

    A node halves its largest part until it has LINE of them. A part that is left with up to twice
    `leaf_size` points is a leaf all the same, since a node of two children would not pay.
    """

    def __init__(self, Team team, Euclidean points):
        self.team, self.points, self.arena = team, points, Arena()
        self.leaf_size = NARROW_LEAF if points.width <= NARROW_WIDTH else WIDE_LEAF
        self.order = self.arena.ascending(points.count + 1)

    cdef int split(self, index count) except -1 nogil:
        """Divide the first `count` points of `order`."""
        cdef index link, level_stop
        self.spans.assign(LINE, Span(0, 0, -1))
        self.parents.assign(1, -1)
        self.spans[0].stop = count
        self.level_start = self.depth = 0
        while self.level_start < <index>self.parents.size():
            level_stop = self.parents.size()
            self.team.each(<Task>Splitter.split_nodes, self, level_stop - self.level_start,
                           1 + (level_stop - self.level_start) // LEVEL_CHUNKS)
            for link in range(LINE * self.level_start, LINE * level_stop):
                if self.spans[link].stop - self.spans[link].start > 2 * self.leaf_size:
                    self.spans.push_back(Span(self.spans[link].start, self.spans[link].stop, -1))
                    self.spans.resize(self.spans.size() + LINE - 1, Span(0, 0, -1))
                    self.spans[link].node = self.parents.size()
                    self.parents.push_back(link)
            self.level_start = level_stop
            self.depth += 1
        return 0

    cdef int split_nodes(self, index start, index stop, int worker) except -1 nogil:
        cdef Span* parts
        cdef index node, count, largest, i, middle
        for node in range(self.level_start + start, self.level_start + stop):
            parts = &self.spans[LINE * node]
            for count in range(1, LINE):
                largest = 0
                for i in range(1, count):
                    if parts[i].stop - parts[i].start > parts[largest].stop - parts[largest].start:
                        largest = i
                if parts[largest].stop - parts[largest].start <= self.leaf_size:
                    break
                middle = self.halve(parts[largest])
                parts[count] = Span(middle, parts[largest].stop, -1)
                parts[largest].stop = middle
                if self.depth == 0:
                    self.team.check(worker)
        return 0

    cdef index halve(self, Span span) noexcept nogil:
        """Partition a span at a sample's mean, in the column where the sample varies most."""
        cdef Reader reader = self.points.points.reader
        cdef const double* offsets = NULL
        if self.points.offsets is not None:
            offsets = self.points.offsets.values
        cdef index* order = self.order
        cdef index width = self.points.width, size = span.stop - span.start
        cdef index column = 0, middle = span.start, i, k, id
        cdef double[MAX_WIDTH] first, sums, squares
        cdef double gap
        self.points.locate(order[span.start], first)
        for k in range(width):
            sums[k] = squares[k] = 0
        for i in range(1, SAMPLE):
            id = order[span.start + i * size // SAMPLE]
            for k in range(width):
                gap = coordinate(&reader, offsets, width, id, k) - first[k]
                sums[k] += gap
                squares[k] += gap * gap
        for k in range(width):
            squares[k] -= sums[k] * sums[k] / SAMPLE
            squares[k] *= self.scales[k] * self.scales[k]
            column = k if squares[k] > squares[column] else column
        cdef double pivot = first[column] + sums[column] / SAMPLE
        for i in range(span.start, span.stop):  # This partition has no branch to mispredict.
            id = order[i]
            order[i], order[middle] = order[middle], id
            middle += coordinate(&reader, offsets, width, id, column) < pivot
        if span.start < middle < span.stop and self.depth < MAX_PIVOT_DEPTH:
            return middle
        return span.start + size // 2
