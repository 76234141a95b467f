"""Finds nearest clusters from short neighbour lists, under any reducible rule and any source."""

from libc.stdint cimport uint8_t
from libc.string cimport memset
from libcpp.algorithm cimport nth_element

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Least, Lists
from fastclust._core.kernels.lance_williams cimport Merge, updated
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, index

cdef enum:
    MAX_LENGTH = 120  # This is small enough for a one-byte mark to index the entries of two lists.
    WAITING = 3  # The mark WAITING + i says that entry i waits at a node for its sibling's entry.
    COPY_GRAIN = 1024  # A task copies this many lists, since each is cheap.
    UNITE_GRAIN = 32  # A task unites this many pairs of lists, which takes far longer.

cdef struct Entry:
    double value  # A lower bound on the distance to the node, or the distance itself if `exact`.
    int node
    bint exact

cdef struct Step:  # Step i is the merge that makes node count + i of the dendrogram.
    Merge merge
    index first  # The child node whose weight is merge.weight_a.
    index a, b


cdef inline bint nearer(const Entry& x, const Entry& y) noexcept nogil:
    return x.value < y.value or x.value == y.value and x.node < y.node


cdef class ListFinder(Finder):
    """Each cluster lists lower bounds on its distances to some others; a radius bounds the rest.

    After a merge, the bounds are updated by the rule's Lance-Williams formula, with the radius in
    place of any distance that is not listed. Only the least entry is ever measured. Once that is
    exact and within the radius, it is the nearest neighbour. Entries refer to nodes of the
    dendrogram, and are brought up to date only when their list is read.
    """

    cdef KnnGraph neighbours
    cdef index length, steps_made, steps_listed
    cdef double least_weight
    cdef Step* steps
    cdef uint8_t* marks  # Scratch space for each worker and node. It is zero between uses.

    # By position
    cdef Entry* entries
    cdef index* lengths
    cdef double* radii
    cdef index* slots
    cdef index* nodes

    # By node
    cdef int* parents
    cdef index* positions

    def __init__(self, Clusters clusters, KnnGraph neighbours):
        super().__init__(clusters)
        cdef index count = self.count
        self.neighbours, self.length = neighbours, min(neighbours.lists.length, MAX_LENGTH)
        self.entries = <Entry*>self.arena.take(count * self.length * sizeof(Entry))
        self.lengths, self.radii = self.arena.indices(count), self.arena.doubles(count)
        self.slots, self.nodes = self.arena.indices(count + 1), self.arena.ascending(count)
        self.parents = <int*>self.arena.indices_of(count, -1)
        self.positions = self.arena.ascending(2 * count)
        self.steps = <Step*>self.arena.take(count * sizeof(Step))
        self.marks = <uint8_t*>self.arena.take(self.team.size * 2 * count)
        self.least_weight = INF
        with nogil:
            memset(self.marks, 0, self.team.size * 2 * count)
            clusters.list_live(self.slots)
            for a in range(count):
                self.least_weight = min(self.least_weight, clusters.weights[self.slots[a]])
            self.team.each(<Task>ListFinder.copy_lists, self, count, COPY_GRAIN)
        self.neighbours = None

    cdef int copy_lists(self, index start, index stop, int worker) except -1 nogil:
        cdef Lists* lists = &self.neighbours.lists
        cdef const double* values
        cdef index a, i
        for a in range(start, stop):
            values = lists.values + a * lists.length
            self.lengths[a], self.radii[a] = 0, values[self.length - 1]
            for i in range(self.length):
                self.lengths[a] += values[i] < INF  # A list holds no neighbour at infinity.
                self.entries[a * self.length + i] = Entry(
                    values[i], <int>lists.ids[a * lists.length + i], self.neighbours.exact
                )
        return 0

    cdef bint is_live(self, index a) noexcept nogil:
        return self.nodes[a] >= 0

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        cdef Entry* entries = self.entries + a * self.length
        cdef Entry* best
        cdef index i, b
        self.update_list(a, self.clusters.weights[self.slots[a]], worker)
        while self.lengths[a]:
            best = entries
            for i in range(1, self.lengths[a]):
                best = entries + i if entries[i].value < best.value else best
            if best.value > self.radii[a]:
                break
            b = self.positions[best.node]
            if best.exact:
                found[0] = Least(b, best.value)
                return 0
            best.value = self.clusters.between(self.slots[a], self.slots[b], INF, worker)
            best.exact = True
        found[0] = Least(-1, self.radii[a])
        return 0

    cdef void update_list(self, index a, double weight, int worker) noexcept nogil:
        """Replace the entries for clusters that have merged by entries for their unions.

        Such entries climb the dendrogram twice. The first climb counts the entries that reach each
        node. In the second, the first of two entries waits at the node to be combined with the
        other.
        """
        cdef Entry* entries = self.entries + a * self.length
        cdef Entry[MAX_LENGTH] climbing
        cdef uint8_t* marks = self.marks + worker * 2 * self.count
        cdef const int* parents = self.parents
        cdef Entry entry, other
        cdef index kept = 0, climbers = 0, i
        cdef double radius = self.radii[a]
        cdef int node
        for i in range(self.lengths[a]):
            entries[kept] = climbing[climbers] = entry = entries[i]
            kept += parents[entry.node] < 0
            climbers += parents[entry.node] >= 0
        for i in range(climbers):
            node = parents[climbing[i].node]
            while node >= 0:
                marks[node] += 1
                node = parents[node] if marks[node] == 1 else -1
        for i in range(climbers):
            entry = climbing[i]
            node = parents[entry.node]
            while node >= 0 and marks[node] != 2:
                other = climbing[marks[node] - WAITING] if marks[node] > 1 else Entry(radius, 0, 0)
                marks[node] = 0
                entry = self.entry_to_union(node, entry, other, weight)
                node = parents[node]
            if node >= 0:
                climbing[i], marks[node] = entry, WAITING + i
            else:
                entries[kept] = entry
                kept += entry.exact | (entry.value < radius)
        self.lengths[a] = kept

    cdef inline Entry entry_to_union(self, int node, Entry entry, Entry other,
                                     double weight) noexcept nogil:
        """The entry for `node`, from the entries for its two children."""
        cdef Step* step = self.steps + node - self.count
        cdef bint first = entry.node == step.first
        cdef double value = updated(self.clusters.rule, step.merge,
                                    entry.value if first else other.value,
                                    other.value if first else entry.value, weight)
        return Entry(value, node, entry.exact & other.exact)

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        cdef index node = self.count + self.steps_made
        cdef const double* weights = self.clusters.weights
        cdef Merge merge = Merge(height, weights[self.slots[a]], weights[self.slots[b]])
        self.steps[self.steps_made] = Step(merge, self.nodes[a], a, b)
        self.steps_made += 1
        self.parents[self.nodes[a]] = self.parents[self.nodes[b]] = <int>node
        self.nodes[a], self.nodes[b], self.positions[node] = -1, node, b
        self.clusters.merge(self.slots[a], self.slots[b], height)
        return 0

    cdef int finish_merges(self) except -1 nogil:
        cdef index count = self.steps_made - self.steps_listed
        if count == 1:
            self.unite_lists(0, 1, 0)
        else:
            self.team.each(<Task>ListFinder.unite_lists, self, count, UNITE_GRAIN)
        self.steps_listed = self.steps_made
        return 0

    cdef int unite_lists(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(self.steps_listed + start, self.steps_listed + stop):
            self.update_list(self.steps[i].a, self.steps[i].merge.weight_a, worker)
            self.update_list(self.steps[i].b, self.steps[i].merge.weight_b, worker)
            self.unite(self.steps + i, self.marks + worker * 2 * self.count)
        return 0

    cdef void unite(self, const Step* step, uint8_t* marks) noexcept nogil:
        """Give a merged cluster the nearest entries of its two halves."""
        cdef Entry* of_a = self.entries + step.a * self.length
        cdef Entry* of_b = self.entries + step.b * self.length
        cdef Entry[2 * MAX_LENGTH] both
        cdef Entry beyond_a = Entry(self.radii[step.a], 0, 0)
        cdef Entry beyond_b = Entry(self.radii[step.b], 0, 0), entry
        cdef double radius = updated(self.clusters.rule, step.merge, beyond_a.value,
                                     beyond_b.value, self.least_weight)
        cdef index count = 0, i
        cdef int node, own = <int>self.nodes[step.b]
        for i in range(self.lengths[step.a]):
            marks[of_a[i].node] = i + 1
        for i in range(self.lengths[step.b]):
            node = of_b[i].node
            entry = self.entry_from_union(
                step, node, of_a[marks[node] - 1] if marks[node] else beyond_a, of_b[i]
            )
            marks[node], both[count] = 0, entry
            count += (node != own) & (entry.exact | (entry.value < radius))
        for i in range(self.lengths[step.a]):
            node = of_a[i].node
            both[count] = entry = self.entry_from_union(step, node, of_a[i], beyond_b)
            count += (node != own) & (marks[node] > 0) & (entry.value < radius)
            marks[node] = 0
        if count > self.length:
            nth_element(&both[0], &both[self.length], &both[0] + count, &nearer)
            count, radius = self.length, min(radius, both[self.length].value)
        for i in range(count):
            of_b[i] = both[i]
        self.lengths[step.b], self.radii[step.b] = count, radius

    cdef inline Entry entry_from_union(self, const Step* step, int node, Entry of_a,
                                       Entry of_b) noexcept nogil:
        """A merged cluster's entry for `node`, from the entries that its two halves had."""
        cdef double weight = self.clusters.weights[self.slots[self.positions[node]]]
        return Entry(updated(self.clusters.rule, step.merge, of_a.value, of_b.value, weight), node,
                     of_a.exact & of_b.exact)
