"""The limits by which a plan is chosen. Each was found by timing the plans on either side of it.

Code reads them as ``thresholds.NAME``, so a test can force a plan by changing one.

A pass computes the distances between all pairs by brute force, in cache-sized blocks called tiles.
A screen is a cheaper source of lower bounds on those distances.
"""

# Small input

# Up to this many rows, linkage takes the whole matrix. It fits in the cache, and ties break
# as they do in SciPy.
MATRIX_ROWS = 1000
# Centroid and median linkage need not match SciPy's ties, so with few columns their limit is lower.
NARROW_MATRIX_ROWS = 300
# They take it at any size up to this many rows for each column, where it is no larger than two
# copies of the rows. A merge then updates one row of it, instead of reading all the centroids.
MATRIX_ROWS_PER_COLUMN = 2
# It is still the quicker way with this many times more rows, so it is then taken if it is small.
SMALL_MATRIX_FACTOR = 8
# Up to this many columns, a kd-tree beats the matrix even on small input.
NARROW_WIDTH = 4
# Prim's algorithm picks core distances out of matrix rows, which is slow beyond this rank.
MATRIX_RANK = 64

# Whole numbers are copied to bytes from this many columns and rows up. Fewer do not repay the copy.
BYTES_WIDTH = 33
BYTES_ROWS = 500

# Whether a kd-tree pays

# A tree is used if a search reads under this share of the points, since tiles are about this much
# cheaper for each point.
TREE_SHARE = 1 / 8
# No search reads fewer points than this, which is one leaf.
LEAST_READ = 32
# A trial search for DBSCAN stops at this many neighbours, since dense regions are joined cheaply.
PROBED_NEIGHBOURS = 64
# The searches that an algorithm makes for each point, where tiles would make one pass.
CENTROID_SEARCHES = 3
SPANNING_TREE_SEARCHES = 1.2
# The cost of a pass, in the time that a tile takes for one coordinate: for keeping one point's
# list, for each pair, and for each column of a pair in the screen.
LIST_COST = 90_000
PAIR_COST = 4
COLUMN_COST = 1 / 12
# Tiles may skip the pairs between distant clumps. That is estimated if searches read this much.
DEAR_READS = 1500
# Beyond this many columns, boxes no longer prune the search for an edge out of a component.
SPANNING_TREE_WIDTH = 20
# Beyond this many columns, centroids bound complete and average linkage too loosely.
BOUNDED_WIDTH = 6
# The kd-tree is abandoned once its exact distances have cost this many passes. Average linkage gets
# less, because it must still make one pass afterward: every pair counts toward some height.
FARTHEST_PAIR_PASSES = 2
MEAN_DISTANCE_PASSES = 1 / 8
# For `predict`: tiles answer fewer rows than this sooner than a tree is built, and a search of a
# tree never takes under this many nanoseconds.
FEW_QUERIES = 256
QUERY_COST = 300

# Sorting points so that a pass can skip tiles

# With fewer points than this there are hardly any tiles to skip.
SORTED_ROWS = 4000
# Points are sorted by their nearest leader. With one leader in 100, that costs 1/50 of a pass.
ROWS_PER_LEADER = 100
# There are at most about this many leaders, so that ordering them is quick.
MOST_LEADERS = 1000

# Whether the byte screen pays

# Narrower rows gain too little on the 16-bit screen.
BYTE_SCREEN_WIDTH = 8
# With fewer pairs than this, choosing the axes would cost a large part of the pass.
BYTE_SCREEN_PAIRS = 2.5e8
# The axes come from up to this many rows, which is ten times as many as there are axes.
PROJECTION_SAMPLE = 4096
# The estimate is rough, so the byte screen must promise this gain.
BYTE_SCREEN_GAIN = 1.3
# The cost of one pair, in the time that the 16-bit screen takes for one column: in that screen,
# beside its columns; in the byte screen, and for each of its bytes; and when the pair is measured,
# and for each column of that.
DENSE_PAIR_COST = 120
BYTE_PAIR_COST = 55
BYTE_COST = 1 / 2
MEASURE_COST = 1500
MEASURE_COLUMN_COST = 10
# Those two are for a bound in 16 bits. An exact distance costs this many times as much.
EXACT_MEASURE_FACTOR = 3
# A scan in centroid linkage reaches about as far as a point's neighbour of this rank.
SCAN_RANK = 3
# A point's centre is about as far as its neighbour whose rank is this share of a cluster's size.
KMEANS_REACH = 0.2
# A comparison in k-means costs this many times as much as one in the 16-bit screen.
KMEANS_PAIR_COST = 4
# With fewer columns or centres, k-means gains more from the triangle inequality.
KMEANS_SCREEN_WIDTH = 200
KMEANS_SCREEN_CENTRES = 48
# A list's limit starts loose and tightens during a pass. On average it reaches this many times as
# many neighbours as the list holds, in points that are sorted, and in points that are not.
SORTED_REACH = 2
UNSORTED_REACH = 6

# The bounds of k-means

# Boxes of points rule out centres in up to this many columns, and from this many rows up.
FILTERING_WIDTH = 3
FILTERING_ROWS = 10_000
# A cluster must be this many rows across, or nearly every box would lie in several.
FILTERING_SPAN = 5
# Elkan's bounds pay from this many columns and centres up, if all the centres take this many bytes.
ELKAN_WIDTH = 100
ELKAN_CENTRES = 20
ELKAN_CENTRE_BYTES = 75_000
# With more centres than this for each column, the bounds would take more room than the rows.
ELKAN_CENTRES_PER_COLUMN = 1

# Sparse rows

# A column that over this share of the rows use is kept dense, since its postings would be long.
DENSE_COLUMN_SHARE = 1 / 16
# At most this many are, since every cluster that a search measures reads them all.
MOST_DENSE_COLUMNS = 16
# An inverted index beats tiles while two rows share at most this many other columns, on average.
INDEXED_OVERLAP = 0.1
# With fewer rows than this, a pass over all pairs takes no longer than building a prefix filter.
INDEXED_ROWS = 3000
# The filter is used if the links that a search reads are under this share of the nanoseconds that
# tiles are reckoned to take for a row.
INDEX_SHARE = 1 / 32
# Sparse tiles of dense rows cost about as much as dense tiles of this many times the columns.
MOST_WIDENING = 20

# Neighbour lists

# Linkage keeps this many neighbours for each cluster. Lengths from 24 to 96 were no faster.
LINKAGE_LIST_LENGTH = 40
# Beyond this many rows of under this width, such lists would dwarf the input, so those of
# centroids are short.
MANY_ROWS = 250_000
NARROW_LIST_WIDTH = 32
SHORT_LIST_LENGTH = 16
# Where a pair costs this many nanoseconds, lists of this length save passes over the members.
DEAR_PAIR_COST = 2
MEMBER_LIST_LENGTH = 120
# Boruvka's algorithm keeps short lists with a kd-tree, and longer ones if refilling takes a pass.
TREE_LIST_LENGTH = 6
TILE_LIST_LENGTH = 16
# A list of lower bounds needs this many places beyond a rank to prove the neighbour of that rank.
SPARE_PLACES = 6
# Inserting into a list takes time for each place, so higher ranks are searched for one by one.
LONGEST_LIST = 64
# One pass joins this many components, or the square root of the number of rows if that is more.
FEW_COMPONENTS = 128
# No bound separates copies of a row, so searches set spare ones aside once they are this share.
SPARE_COPIES = 0.01
# DBSCAN saves a second pass by keeping `min_samples` neighbours for each row, up to this many.
MOST_KEPT_NEIGHBOURS = 256

# The steps that finish a linkage

# Neighbour lists are rebuilt if the last ones gave this many merges for each remaining cluster.
CONTRACTION = 0.25
# For the cost of one pass, a row cache makes this many merges for each row that it holds.
CACHE_YIELD = 0.5
# A pass over members reads a screen if it is this many times cheaper. Its lists must be confirmed.
MEMBER_SCREEN_GAIN = 2.5
# Its bounds must tell most distances apart from those that are this share of all pairs further on.
RESOLVED_SHARE = 0.03
# The matrix of complete linkage is screened if the clusters have this many members on average.
# About one pair is then measured for each entry, at many times its cost in a tile.
SCREENED_MEMBERS = 5
# Filling and merging a square matrix takes this many nanoseconds for each entry.
MATRIX_COST = 1.2
# A matrix of this many bytes is never worth avoiding for its size alone.
SMALL_MATRIX_BYTES = 256 << 20
# A larger one must be at most a fifth of SciPy's condensed matrix, which takes 4 n^2 bytes.
MATRIX_BYTES_PER_ENTRY = 0.8

# Divisive clustering

# It reads each distance many times, so it stores those that cost more nanoseconds than this.
WORTH_STORING = 4
