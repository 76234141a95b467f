"""DBSCAN's sweeps over tiles, for any source."""

from libc.stdint cimport uint8_t, uint64_t

from fastclust._core.density.dbscan cimport BORDERING, COUNTING, DIVIDED, LINKING, Dbscan, Stage
from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.kernels.dispatch cimport MASK_WORDS, SIDE, Block, Reach, kernels
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, index, lowest_bit
from fastclust._core.runtime.unionfind cimport find, unite_shared

cdef enum:
    PANELS = SIDE // LINE  # A group of this many panels forms one side of a tile.


cdef inline uint64_t transposed(uint64_t bits) noexcept nogil:
    """Transpose an 8 x 8 bit matrix, by swapping the corners of its 2, 4 and 8 bit squares."""
    cdef uint64_t swapped = (bits ^ bits >> 7) & 0x00AA00AA00AA00AAULL
    bits ^= swapped ^ swapped << 7
    swapped = (bits ^ bits >> 14) & 0x0000CCCC0000CCCCULL
    bits ^= swapped ^ swapped << 14
    swapped = (bits ^ bits >> 28) & 0x00000000F0F0F0F0ULL
    return bits ^ swapped ^ swapped << 28


cdef inline bint any_marked(const uint64_t* mask, index panel) noexcept nogil:
    """Whether any row of a panel has a bit in a screen's mask."""
    cdef uint64_t bits = 0
    for word in range(LINE * MASK_WORDS):
        bits |= mask[panel * LINE * MASK_WORDS + word]
    return bits != 0


cdef inline uint64_t marked_adjacency(const uint64_t* mask, index rows,
                                      index columns) noexcept nogil:
    """The bits of two panels in a screen's mask."""
    cdef const uint64_t* words = mask + rows * LINE * MASK_WORDS + columns // LINE
    cdef uint64_t bits = 0
    cdef index row
    for row in range(LINE):
        bits |= (words[row * MASK_WORDS] >> LINE * (columns % LINE) & 0xFF) << LINE * row
    return bits


cdef class TileDbscan(Dbscan):
    """Counts neighbours in one pass over all pairs, and then moves the core points to the front.

    Linking and labelling the borders then read different tiles, so together they cost about one
    more pass. A tile is skipped when none of its active points needs anything from the other side.
    """

    cdef Source bounds
    cdef Packing packing
    cdef double* tiles
    cdef index* roots  # For each group, a point that all its core points have joined, or DIVIDED.
    cdef double[SIDE] limits  # The same limit for every row, as a screen's kernel takes it.

    def __init__(self, Team team, Source source, Source bounds, double radius, double min_samples,
                 weights, bint exact):
        """`bounds` is the source, or gives lower bounds on it."""
        super().__init__(team, source, radius, min_samples, weights, exact)
        cdef index panels = (self.count + LINE - 1) // LINE, slot
        self.allocate(self.arena.ascending(LINE * panels), panels)
        for slot in range(self.count, LINE * panels):
            self.ids[slot] = -1
        self.bounds, self.packing = bounds, Packing(bounds, self.count)
        for slot in range(SIDE):
            self.limits[slot] = self.limit
        self.roots = self.arena.indices_of(panels // PANELS + 1, DIVIDED)
        self.tiles = self.arena.doubles_of(team.size * min(LINE * panels, SIDE) * SIDE, 0)

    cdef void begin(self, Stage stage) noexcept nogil:
        cdef index cores = 0, slot
        for slot in range(self.count if stage == LINKING else 0):
            if self.masses[slot] >= self.min_samples:
                self.ids[cores], self.ids[slot] = self.ids[slot], self.ids[cores]
                self.masses[cores], self.masses[slot] = self.masses[slot], self.masses[cores]
                cores += 1
        Dbscan.begin(self, stage)

    cdef int sweep(self) except -1:
        cdef index groups = (self.count + SIDE - 1) // SIDE
        self.team.total = groups * (groups + 1) // 2
        with nogil:
            if self.stage != BORDERING:
                self.packing.fill(self.team, self.ids, self.count)
            return self.team.each_pair(<Task>TileDbscan.visit, self, groups)

    cdef bint needs_tile(self, index rows, index columns) noexcept nogil:
        return self.has_any(self.active, rows) and (self.stage == COUNTING
                                                    or self.has_any(self.cores, columns))

    cdef inline bint has_any(self, const uint8_t* masks, index group) noexcept nogil:
        cdef uint8_t bits = 0
        for panel in range(PANELS * group, self.end(group)):
            bits |= masks[panel]
        return bits != 0

    cdef inline index end(self, index group) noexcept nogil:
        return min(PANELS * (group + 1), self.panels)

    cdef index root_of(self, index group) noexcept nogil:
        """The group's `common_root`, which is kept once the group can gain no more core points."""
        if self.roots[group] != DIVIDED:
            return self.roots[group]
        cdef index root = self.common_root(PANELS * group, self.end(group))
        if self.stage == LINKING or not self.has_any(self.active, group):
            self.roots[group] = root
        return root

    cdef bint linked(self, index i, index j) noexcept nogil:
        cdef index first = self.root_of(i), second = self.root_of(j)
        return first >= 0 and second >= 0 and find(self.sets, first) == find(self.sets, second)

    cdef int visit(self, index i, index j, int worker) except -1 nogil:
        cdef bint forward = self.needs_tile(i, j)
        cdef bint backward = i != j and self.stage != LINKING and self.needs_tile(j, i)
        self.team.advance(1, worker)
        if not (forward or backward) or self.stage == LINKING and self.linked(i, j):
            return 0
        cdef Block top = self.packing.cut(SIDE * i, SIDE), left = self.packing.cut(SIDE * j, SIDE)
        cdef double* tile = self.tiles + worker * min(LINE * self.panels, SIDE) * SIDE
        cdef index rows, columns
        cdef uint64_t adjacency
        cdef uint64_t[SIDE * MASK_WORDS] mask
        if self.bounds.marks_pairs:
            self.bounds.mark_near(&top, Reach(&self.limits[0], NULL, NULL), &left,
                                  Reach(NULL, NULL, NULL), mask)
        else:
            self.bounds.tile(&top, &left, tile, SIDE, self.team, worker)
        for rows in range(PANELS * i, self.end(i)):
            if self.bounds.marks_pairs and not any_marked(mask, rows % PANELS):
                continue
            for columns in range(PANELS * j, self.end(j)):
                if self.bounds.marks_pairs:
                    adjacency = marked_adjacency(mask, rows % PANELS, columns % PANELS)
                else:
                    adjacency = kernels().under(
                        tile + LINE * (rows % PANELS * SIDE + columns % PANELS), self.limit
                    )
                if adjacency and forward:
                    self.add_neighbours(rows, columns, adjacency)
                if adjacency and backward and self.active[columns]:
                    self.add_neighbours(columns, rows, transposed(adjacency))
        return 0


cdef class OnePassDbscan(TileDbscan):
    """Without weights one pass is enough, since a point has few neighbours until it is a core.

    Each point stores its first `min_samples` neighbours for later. From then on it is joined to
    each neighbour that is already a core. Any other neighbour stores the pair itself.
    """

    cdef int* neighbours
    cdef index capacity  # The number of neighbours that each slot can store.

    cdef int run_stages(self) except -1:
        self.stage, self.capacity = COUNTING, <index>self.min_samples
        self.neighbours = <int*>self.arena.take(self.count * self.capacity * sizeof(int))
        self.team.begin("neighbours", self.panels)
        with nogil:
            self.begin(COUNTING)
        self.sweep()
        with nogil:
            self.apply_stored(LINKING)
            self.label_cores()
            self.apply_stored(BORDERING)
        return 0

    cdef bint needs_tile(self, index rows, index columns) noexcept nogil:
        return (TileDbscan.needs_tile(self, rows, columns)
                or rows <= columns and not self.linked(rows, columns))

    cdef void add_neighbours(self, index rows, index columns, uint64_t adjacency) noexcept nogil:
        cdef index lane, row, column, root
        cdef uint64_t near
        while adjacency:
            lane = lowest_bit(adjacency) // LINE
            near, row = adjacency >> LINE * lane & 0xFF, LINE * rows + lane
            adjacency ^= near << LINE * lane
            while near and self.active[rows] >> lane & 1:
                column = LINE * columns + lowest_bit(near)
                near &= near - 1
                if column < self.count and self.confirmed(row, column):
                    self.neighbours[row * self.capacity + <index>self.masses[row]] = <int>column
                    self.masses[row] += 1
                    if self.masses[row] == self.min_samples:
                        self.active[rows] ^= 1 << lane
                        self.cores[rows] ^= 1 << lane
            near &= self.cores[columns] if self.cores[rows] >> lane & 1 else 0
            root = find(self.sets, row) if near else row
            while near:
                column = LINE * columns + lowest_bit(near)
                near &= near - 1
                if find(self.sets, column) != root and self.confirmed(row, column):
                    root = unite_shared(self.sets, root, column)

    cdef void apply_stored(self, Stage stage) noexcept nogil:
        cdef index row, at, column
        for row in range(self.count):
            if (self.masses[row] == self.min_samples) != (stage == LINKING):
                continue
            for at in range(row * self.capacity, row * self.capacity + <index>self.masses[row]):
                column = self.neighbours[at]
                if self.masses[column] < self.min_samples:
                    continue
                if stage == LINKING:
                    unite_shared(self.sets, row, column)
                else:
                    self.labels[row] = min(self.labels[row], self.labels[column])
