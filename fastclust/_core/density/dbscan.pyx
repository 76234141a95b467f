"""DBSCAN's three stages: count neighbours, link the core points, and label the border points.

Points lie in slots, and LINE slots form a panel. The adjacency of two panels is a 64-bit mask in
which bit LINE * r + c is set if point r of the first may be a neighbour of point c of the second.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport nextafter, sqrt

from fastclust._core.runtime.simd cimport INF, LINE, lowest_bit
from fastclust._core.runtime.strided cimport require_shape
from fastclust._core.runtime.unionfind cimport find, unite_shared

import numpy as np


cdef double loose_limit(Source source, double radius) except -1:
    """A bound above the squared Euclidean distance of any two neighbours, despite rounding."""
    cdef double slack = 0
    if source.points.originals is not None:  # The points are rounded.
        slack = 16 * DBL_EPSILON * source.points.magnitude * sqrt(source.points.width)
    return nextafter((sqrt(radius) * (1 + 1e-10) + slack) ** 2, INF)


cdef double safe_mass(double min_samples, const double[::1] weights) noexcept:
    """A mass that stays at least `min_samples`, whichever of the weights are added to it.

    Rounding keeps order, so at worst only the negative weights follow. Each of them is rounded
    once here and once there, by at most half an epsilon of this mass. The margin is twice that.
    """
    cdef double mass = min_samples
    cdef index negatives = 0, i
    for i in range(0 if weights is None else weights.shape[0]):
        mass -= min(weights[i], 0)
        negatives += weights[i] < 0
    return mass * (1 + 2 * negatives * DBL_EPSILON)


cdef class Dbscan:
    """Stores a few numbers for each point, and no neighbourhoods. A subclass finds the pairs.

    `radius` is in the source's units. The order of the pairs affects only the order in which the
    weights of a point's neighbours are added, and every sweep keeps that fixed.
    """

    def __init__(self, Team team, Source source, double radius, double min_samples, weights,
                 bint exact):
        require_shape(weights, (source.count,))
        self.team, self.arena, self.count, self.weights = team, Arena(), source.count, weights
        self.radius, self.min_samples, self.limit = radius, min_samples, nextafter(radius, INF)
        self.enough = safe_mass(min_samples, self.weights)
        if not exact:
            self.source, self.limit = source, loose_limit(source, radius)

    def run(self):
        """Return the labels, numbered by each cluster's first core point, and a mask of cores."""
        cdef index[::1] labels = np.full(self.count, -1, np.intp)
        cdef uint8_t[::1] cores = np.zeros(self.count, np.uint8)
        cdef index slot, point, clusters = 0
        cdef index* numbers = self.arena.indices(self.count)
        self.run_stages()
        with nogil:
            for slot in range(LINE * self.panels):
                if self.ids[slot] >= 0 and self.labels[slot] < self.count:
                    labels[self.ids[slot]] = self.labels[slot]
                    cores[self.ids[slot]] = self.masses[slot] >= self.min_samples
            for point in range(self.count):
                numbers[point] = clusters
                clusters += labels[point] == point
            for point in range(self.count):
                labels[point] = numbers[labels[point]] if labels[point] >= 0 else -1
        return labels.base, cores.base.view(bool)

    cdef int run_stages(self) except -1:
        for stage, name in [(COUNTING, "neighbours"), (LINKING, "linking"), (BORDERING, "borders")]:
            self.team.begin(name, self.panels)
            self.stage = stage
            with nogil:
                self.begin(self.stage)
            self.sweep()
        return 0

    cdef int allocate(self, index* ids, index panels) except -1:
        self.ids, self.panels = ids, panels
        self.masses = self.arena.doubles_of(LINE * panels, 0)
        self.sets = self.arena.indices_of(LINE * panels, -1)
        self.labels = self.arena.indices_of(LINE * panels, self.count)
        self.active = <uint8_t*>self.arena.take(panels)
        self.cores = <uint8_t*>self.arena.take(panels)
        return 0

    cdef int sweep(self) except -1:
        """Call `add_neighbours` with every adjacency that can matter to the active points."""
        raise NotImplementedError

    cdef void begin(self, Stage stage) noexcept nogil:
        cdef index panel, lane, slot
        cdef uint8_t occupied, cores
        for panel in range(self.panels):
            occupied = cores = 0
            for lane in range(LINE):
                slot = LINE * panel + lane
                occupied |= (self.ids[slot] >= 0) << lane
                cores |= (self.masses[slot] >= self.min_samples) << lane
            self.cores[panel] = cores
            self.active[panel] = cores if stage == LINKING else occupied & ~cores
        if stage == BORDERING:
            self.label_cores()

    cdef void add_neighbours(self, index rows, index columns, uint64_t adjacency) noexcept nogil:
        """Apply the current stage to the adjacency of the panels `rows` and `columns`."""
        cdef uint64_t lanes = self.active[rows], near
        cdef index lane, row, column, root
        if self.stage != COUNTING:
            # The product repeats the mask of core points in each of the eight rows.
            adjacency &= self.cores[columns] * 0x0101010101010101ULL
        while lanes and adjacency:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            near, row = adjacency >> LINE * lane & 0xFF, LINE * rows + lane
            root = find(self.sets, row) if near and self.stage == LINKING else row
            while near:
                column = LINE * columns + lowest_bit(near)
                near &= near - 1
                if self.stage == LINKING:
                    if find(self.sets, column) != root and self.confirmed(row, column):
                        root = unite_shared(self.sets, root, column)
                elif self.stage == BORDERING:
                    if self.labels[column] < self.labels[row] and self.confirmed(row, column):
                        self.labels[row] = self.labels[column]
                elif self.ids[column] >= 0 and self.confirmed(row, column):
                    self.masses[row] += (1 if self.weights is None else
                                         self.weights[self.ids[column]])
                    if self.masses[row] >= self.enough:
                        self.active[rows] &= ~(1 << lane)
                        break

    cdef bint confirmed(self, index row, index column) noexcept nogil:
        return (self.source is None
                or self.source.pair(self.ids[row], self.ids[column]) <= self.radius)

    cdef index common_root(self, index first, index last) noexcept nogil:
        """The root shared by all core points of some panels, or else DIVIDED or NO_CORES."""
        cdef index root = NO_CORES, panel, other
        cdef uint64_t lanes
        for panel in range(first, last):
            lanes = self.cores[panel]
            while lanes:
                other = find(self.sets, LINE * panel + lowest_bit(lanes))
                lanes &= lanes - 1
                if root >= 0 and other != root:
                    return DIVIDED
                root = other
        return root

    cdef void label_cores(self) noexcept nogil:
        """Label each core point with the first core point of its cluster."""
        cdef index slot, root
        for slot in range(LINE * self.panels):
            if self.masses[slot] >= self.min_samples:
                root = find(self.sets, slot)
                self.labels[root] = min(self.labels[root], self.ids[slot])
        for slot in range(LINE * self.panels):
            if self.masses[slot] >= self.min_samples:
                self.labels[slot] = self.labels[find(self.sets, slot)]
