# Fills the table of kernels. Each instruction set's module includes this file, and is compiled with
# its own flags.

from cpython.pycapsule cimport PyCapsule_New

# Cython's search for changed files would miss a module that is named after `from ... cimport`.
cimport fastclust._core.kernels.byte_tiles as byte_tiles
cimport fastclust._core.kernels.centre_bounds as centre_bounds
cimport fastclust._core.kernels.centre_distances as centre_distances
cimport fastclust._core.kernels.centre_filter as centre_filter
cimport fastclust._core.kernels.cluster_sums as cluster_sums
cimport fastclust._core.kernels.conversion as conversion
cimport fastclust._core.kernels.kdtree_knn as kdtree_knn
cimport fastclust._core.kernels.kdtree_radius as kdtree_radius
cimport fastclust._core.kernels.kdtree_search as kdtree_search
cimport fastclust._core.kernels.kdtree_select as kdtree_select
cimport fastclust._core.kernels.listed_bits as listed_bits
cimport fastclust._core.kernels.nearest_centres as nearest_centres
cimport fastclust._core.kernels.one_pair as one_pair
cimport fastclust._core.kernels.shorts as shorts
cimport fastclust._core.kernels.sparse_products as sparse_products
cimport fastclust._core.kernels.sweeps as sweeps
cimport fastclust._core.kernels.tiles as tiles
cimport fastclust._core.kernels.top_k as top_k
cimport fastclust._core.kernels.transpose as transpose
cimport fastclust._core.kernels.unit_rows as unit_rows
from fastclust._core.kernels.dispatch cimport Kernels
from fastclust._core.runtime.integers cimport (
    HAS_BYTE_PRODUCTS, HAS_WHOLE_BYTE_PRODUCTS, starting_sum,
)
from fastclust._core.runtime.simd cimport LANES

cdef Kernels table
table.lanes = LANES
table.has_product8 = HAS_WHOLE_BYTE_PRODUCTS
table.mark_near = NULL
if HAS_BYTE_PRODUCTS:
    table.mark_near = byte_tiles.mark_near
table.starting_sum = starting_sum
table.round_to_shorts = shorts.round_to_shorts
table.bound_pairs = shorts.bound_pairs
table.insert = top_k.insert_one
table.convert = conversion.convert
table.squared_length = unit_rows.squared_length
table.unit_rows = unit_rows.unit_rows
table.tile = tiles.tile
table.listed_tile = listed_bits.listed_tile
table.squares = one_pair.squares
table.raw_squares = one_pair.raw_squares
table.extent = sweeps.extent
table.first_below = sweeps.first_below
table.least = sweeps.least
table.update = sweeps.update
table.to_keys = sweeps.to_keys
table.exclude = sweeps.exclude
table.fold = sweeps.fold
table.offer = top_k.offer
table.mirror = transpose.mirror
table.total = sweeps.total
table.measure = centre_distances.measure
table.find_nearest_two = nearest_centres.find_nearest_two
table.label = nearest_centres.label
table.set_bounds = centre_bounds.set_bounds
table.loosen = centre_bounds.loosen
table.list_rivals = centre_bounds.list_rivals
table.measure_listed = centre_bounds.measure_listed
table.filter_centres = centre_filter.filter_centres
table.label_leaf = centre_filter.label_leaf
table.sparse_distances = sparse_products.sparse_distances
table.within = sweeps.within
table.least_above = sweeps.least_above
table.add = cluster_sums.add
table.gaps = cluster_sums.gaps
table.roots = sweeps.roots
table.save = centre_distances.save
table.fit = kdtree_search.fit
table.list_leaf = kdtree_knn.list_leaf
table.near_children = kdtree_radius.near_children
table.near_lanes = kdtree_radius.near_lanes
table.adjacent = kdtree_radius.adjacent
table.under = kdtree_radius.under
table.search = kdtree_search.search
table.select_key = kdtree_select.select_key

KERNELS = PyCapsule_New(&table, "kernels", NULL)
