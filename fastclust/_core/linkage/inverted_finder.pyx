"""Finds nearest clusters of sparse rows through an inverted index of their centroids."""

cimport cython

from fastclust._core.arrays.sparse_rows cimport Entry, Row
from fastclust._core.clusters.sparse_centroids cimport Postings, SparseCentroids, Summary
from fastclust._core.distance.sparse cimport doubt_for, product_error, untied
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.kernels.lance_williams cimport PLAIN, WARD, WEIGHT, keyed
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.runtime.simd cimport INF, index

import numpy as np

cdef enum:
    LEAF = 8  # The clusters in a leaf. Reading this many costs about as much as one more level.

cdef double ROUNDING = 1e-14  # This bounds the relative error of a dense length.
cdef double LOOSE = 1 - 1e-9  # The quick test shrinks squares by more than any product's error.

cdef struct Node:  # The extremes over the live clusters under a node.
    double lightest, heaviest, shortest, longest  # Of their weights, and of their dense lengths.
    # Under Ward's rule, each cluster's value is multiplied by its weight in these three.
    double least_square, least_sparse_square, greatest_length

cdef struct Search:
    index own
    Row row  # The shared part of its centroid.
    const Summary* summary
    double* products  # For each slot, the product of its shared part with that of `own`.
    Least best
    index work  # The number of postings and clusters that were read.


@cython.final
cdef class InvertedFinder(Finder):
    """A search adds up products only with the clusters that share a column with its own.

    Every other cluster's distance follows from its summary and its dense part. A binary tree over
    the slots bounds those distances, so clusters that have nothing in common, and may all tie, are
    ruled out together.
    """

    cdef SparseCentroids centroids
    cdef bint ward
    cdef double* products  # One row for each worker. It is zero between searches.
    cdef Node* nodes  # The children of node i are 2i and 2i + 1, and the root is 1.
    cdef index leaves
    cdef const index[::1] order, places  # The slot at each place in the leaves, and the reverse.

    def __init__(self, SparseCentroids centroids):
        super().__init__(centroids)
        self.centroids, self.ward = centroids, centroids.rule == WARD
        self.products = self.arena.doubles_of(self.team.size * self.count, 0)
        self.leaves = 1 << <int>(<object>((self.count - 1) // LEAF)).bit_length()
        self.nodes = <Node*>self.arena.take(2 * self.leaves * sizeof(Node))
        summaries = np.asarray(<double[:self.count, :4]><double*>centroids.summaries)
        order = np.lexsort(summaries.T)  # Similar summaries give tight bounds.
        self.order, self.places = order, order.argsort()
        for node in reversed(range(1, 2 * self.leaves)):
            self.fit(node)

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        cdef Search search = Search(a, self.centroids.row(a), self.centroids.summaries + a,
                                    self.products + worker * self.count, Least(-1, INF), 0)
        self.add_products(&search)
        self.offer_positive(&search, worker)
        self.descend(&search, 1, self.bound(&search, 1), worker)
        if self.centroids.has_negatives:
            self.clear_products(&search)
        found[0] = search.best
        self.team.count_distances(search.work, worker)
        return self.team.check(worker)

    cdef void add_products(self, Search* search) noexcept nogil:
        cdef double* products = search.products
        cdef Postings postings
        cdef Entry entry
        for entry in search.row.entries[:search.row.count]:
            postings = self.centroids.postings[entry.column]
            search.work += postings.count
            for i in range(postings.count):
                products[postings.slots[i]] += entry.value * postings.values[i]

    cdef int offer_positive(self, Search* search, int worker) except -1 nogil:
        """Offer the clusters whose products are positive, and set those products back to zero.

        The tree's bounds hold for all the others. A cluster that is offered again, with a product
        of zero, then seems further than it is, which does no harm.
        """
        cdef double* products = search.products
        cdef double product
        cdef Postings postings
        cdef Entry entry
        cdef int b
        for entry in search.row.entries[:search.row.count]:
            postings = self.centroids.postings[entry.column]
            for b in postings.slots[:postings.count]:
                product = products[b]
                products[b] = min(product, 0)
                if self.may_be_nearer(search, b, product):
                    self.offer(search, b, product, worker)
        return 0

    cdef void clear_products(self, Search* search) noexcept nogil:
        """Set the negative products back to zero too."""
        cdef const Postings* postings
        for k in range(search.row.count):
            postings = self.centroids.postings + search.row.entries[k].column
            for i in range(postings.count):
                search.products[postings.slots[i]] = 0

    cdef inline bint may_be_nearer(self, const Search* search, index b,
                                   double product) noexcept nogil:
        """A quick test, which bounds the dense parts' product by the Cauchy-Schwarz inequality."""
        cdef const Summary* own = search.summary
        cdef const Summary* other = self.centroids.summaries + b
        cdef double square = ((own.square + other.square) * LOOSE
                              - 2 * (product + own.dense_length * other.dense_length))
        if self.ward:
            return (2 * own.weight * other.weight * square
                    < search.best.value * (own.weight + other.weight))
        return self.centroids.scale * square < search.best.value

    cdef int offer(self, Search* search, index b, double product, int worker) except -1 nogil:
        cdef index a = search.own, terms = search.row.count + self.centroids.dense_width
        if a == b:
            return 0
        for k in range(self.centroids.dense_width):
            product += self.centroids.dense_part(a)[k] * self.centroids.dense_part(b)[k]
        cdef double norms = search.summary.square + self.centroids.summaries[b].square
        cdef double square = norms - 2 * product
        cdef bint doubtful = square < doubt_for(terms) * norms
        if doubtful:
            square = max(square - product_error(terms) * norms, 0)
        cdef double value = self.centroids.adjusted(a, b, self.centroids.scale * square)
        if doubtful and value < search.best.value:
            value = self.centroids.between(a, b, INF, worker)
        if value < search.best.value:
            search.best = Least(b, value)
        return 0

    cdef int descend(self, Search* search, index node, double bound, int worker) except -1 nogil:
        """Offer the clusters under a node that its `bound` cannot rule out."""
        cdef index first = (node - self.leaves) * LEAF, place, b
        if bound >= untied(search.best.value):
            return 0
        if node >= self.leaves:
            search.work += LEAF
            for place in range(first, min(first + LEAF, self.count)):
                b = self.order[place]
                if self.centroids.weights[b] and self.may_be_nearer(search, b, search.products[b]):
                    self.offer(search, b, search.products[b], worker)
            return 0
        cdef double left = self.bound(search, 2 * node), right = self.bound(search, 2 * node + 1)
        cdef bint swapped = right < left
        self.descend(search, 2 * node + swapped, min(left, right), worker)
        return self.descend(search, 2 * node + 1 - swapped, max(left, right), worker)

    cdef inline double bound(self, const Search* search, index i) noexcept nogil:
        """A lower bound on the distance to any cluster under a node whose product is not positive.

        The dense parts are at least as far apart as their lengths. That is applied in two ways, of
        which the first is tight where all the squares are equal, and the second where their sparse
        parts are.
        """
        cdef const Summary* own = search.summary
        cdef const Node* node = self.nodes + i
        if node.least_square == INF:
            return INF
        cdef double gap = max(node.shortest - own.dense_length, own.dense_length - node.longest)
        gap = max(gap - ROUNDING * own.dense_length, 0)
        cdef double across = 2 * (1 + ROUNDING) * own.dense_length * node.greatest_length
        cdef double first = self.least_sum(own, own.square, node, node.least_square - across)
        cdef double second = self.least_sum(own, own.sparse_square, node, node.least_sparse_square)
        second += keyed(WEIGHT if self.ward else PLAIN, gap * gap, own.weight, node.lightest)
        return self.centroids.scale * max(first, second)

    cdef inline double least_sum(self, const Summary* own, double ours, const Node* node,
                                 double theirs) noexcept nogil:
        """The least distance for a squared distance that has a part from each of two clusters.

        Half of Ward's squared height is then a mean of the two weighted parts, in which each counts
        by the other cluster's weight. So it is least at one end of the node's weights.
        """
        if not self.ward:
            return ours + theirs
        ours *= own.weight
        cdef double weight = node.lightest if theirs < ours else node.heaviest
        return 2 * (weight * ours + own.weight * theirs) / (weight + own.weight)

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        self.centroids.unite(a, b)
        self.centroids.merge(a, b, height)
        self.refit(a)
        self.refit(b)
        return self.team.check(0)

    cdef void refit(self, index slot) noexcept nogil:
        cdef index node = self.leaves + self.places[slot] // LEAF
        while node:
            self.fit(node)
            node //= 2

    cdef void fit(self, index i) noexcept nogil:
        """Compute a node's extremes from its children, or from its clusters if it is a leaf."""
        cdef index first = (i - self.leaves) * LEAF, place
        if i < self.leaves:
            self.nodes[i] = joined(self.nodes[2 * i], self.nodes[2 * i + 1])
            return
        self.nodes[i] = Node(INF, 0, INF, 0, INF, INF, 0)
        for place in range(first, min(first + LEAF, self.count)):
            if self.centroids.weights[self.order[place]]:
                self.nodes[i] = joined(self.nodes[i], self.node_of(self.order[place]))

    cdef inline Node node_of(self, index slot) noexcept nogil:
        cdef const Summary* x = self.centroids.summaries + slot
        cdef double factor = x.weight if self.ward else 1
        return Node(x.weight, x.weight, x.dense_length, x.dense_length,
                    factor * x.square, factor * x.sparse_square, factor * x.dense_length)


cdef inline Node joined(Node x, Node y) noexcept nogil:
    return Node(min(x.lightest, y.lightest), max(x.heaviest, y.heaviest),
                min(x.shortest, y.shortest), max(x.longest, y.longest),
                min(x.least_square, y.least_square),
                min(x.least_sparse_square, y.least_sparse_square),
                max(x.greatest_length, y.greatest_length))
