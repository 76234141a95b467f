# The interface of the kernels in this folder. Other modules call them through `kernels()`, once for
# each tile, row or query.
#
# A line is a cache line of LINE doubles. A panel holds a few points with one line for each
# coordinate, and a point's position in those lines is its lane. A tile is a small rectangle of the
# distance matrix. A square is a squared distance.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from fastclust._core.kernels.lance_williams cimport KeyForm, Merge, Rule
from fastclust._core.kernels.transforms cimport Transform
from fastclust._core.runtime.simd cimport LINE, index

cdef enum:
    PAD = 32  # Blocks of points, and the rows of tiles, are padded to a multiple of this.
    SIDE = 256  # A tile of this side stays in the second-level cache, with its points.
    SLAB = 256  # Dot products are summed this many columns at a time, which bounds their error.
    MAX_LEAF = 64  # The most points in a kd-tree leaf, so that a 64-bit mask covers them.
    NARROW = 8  # Up to this many columns, k-means vectorises across points instead of centres.
    BATCH = 8  # This many points are compared with the k-means centres together.
    LEAF_POINTS = 64  # The points in a leaf of k-means' filtering, so that a mask covers them.
    FILTER_WIDTH = 3  # The most columns that filtering takes.
    MAX_WIDTH = 128  # The most columns in a kd-tree, which sizes the buffers on the stack.

# The types of number that are read in place.
cdef enum ItemType:
    FLOAT64, FLOAT32, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64

# Turns a value x of one row into ((x - first) - mean) / length. Subtracting the row's first value
# before its mean leaves a constant row exactly zero, and keeps the digits of a row far from zero.
cdef struct RowScaling:
    double first, mean, length

# A point as it lies in the caller's array: its row, scaled, plus an offset.
cdef struct RawPoint:
    ItemType type
    index itemsize
    const char* row
    const RowScaling* scaling  # NULL if there is none.
    const double* offset  # NULL if there is none.

cdef enum Formula:
    SQUARES  # The sum of squared differences.
    SQUARES_BELOW  # A lower bound: parameter * square - the `norms` of both points.
    CITYBLOCK
    CHEBYSHEV
    MINKOWSKI
    HAMMING
    CANBERRA
    BRAYCURTIS
    JENSENSHANNON
    PRODUCT  # The square in product form, |x|^2 + |y|^2 - 2 x.y.
    PRODUCT16  # The product form of points that are signed 16-bit integers times a scale.
    PRODUCT8  # The product form of points that are unsigned bytes.
    NAN_EUCLIDEAN, NAN_CORRELATION, GOWER  # These leave out the columns in which a row has a gap.
    PLANES, NAN_PLANES  # Hamming distance between integers in bit planes; the same with gaps.
    BITS, WEIGHTED_BITS  # These name the two kernels for the boolean formulas, which come last.
    JACCARD, DICE, MATCHING, MISMATCHES, ROGERSTANIMOTO, RUSSELLRAO, SOKALSNEATH, YULE

# What the tile kernel computes for each pair of points.
cdef struct Metric:
    Formula formula
    Transform transform
    index width  # The number of coordinates.
    const double* weights  # One for each coordinate.
    # Minkowski's p, the number or total weight of the columns, or the factor of the sum in
    # SQUARES_BELOW and the product forms.
    double parameter
    double doubt  # A square under doubt * (|x|^2 + |y|^2) is unreliable, and is stored as -1.

# Points that are packed into panels for the tile kernel.
cdef struct Block:
    index count
    const index* ids  # Each point's number in the source.
    char* data  # The panels.
    double* norms  # Each point's squared norm, for the formulas that need it.
    bint from_rows  # The ids name the source's rows. Otherwise they name its columns.
    # Set on rows that start at the same point as the columns, if the entries left of the diagonal
    # may be skipped.
    bint upper

# A point of integers is a run of 32-bit words. A panel holds WORD_LANES points, with one line for
# each word. Under PRODUCT16 and PRODUCT8, the first lines hold one double for each point instead:
# its scale, or the sum of its bytes.
cdef enum:
    WORD_LANES = 16
    FACTOR_WORDS = 2

# A point of the byte screen starts with these words, and goes on with its bytes, four to a word.
# distance/byte_screen.pyx explains them.
cdef enum:
    FLOAT_COORDINATES = 4  # The first words are coordinates in float32.
    SCALE_WORD = 4
    NORM_WORD = 5
    SUM_WORD = 6
    HEADER_WORDS = 7
    MASK_WORDS = SIDE // 64  # A row of a tile's mask has one bit for each column.

# A panel of the byte screen has `byte_words` lines. If `short_words` is not zero, the scales of its
# points in 16 bits follow, and then those points, one after another. Each is whole lines long.
cdef struct ScreenLayout:
    index byte_words, short_words
    index words  # The size of a point in all.
    double to_units  # This factor takes a limit or a trait to the units of the bytes.
    double parameter  # The factor of a product of shorts in the bound.

cdef struct NearPair:  # Two places in a tile, and their reduced distance or a lower bound on it.
    int row, column
    double value

cdef struct Rounded:  # The squared lengths of a rounded vector, and of what it lost, in steps.
    double kept, lost

# How far the points of a block look. A pair is near if its key is under the limit of either point.
cdef struct Reach:
    const double* limits
    const double* weights  # If not NULL, the key is Ward's.
    const double* traits  # If not NULL, the traits of both points are added to the square.

# For each of some points, the `length` nearest neighbours found so far, nearest first. Ids are
# doubles so that they move in the same vectors as the values.
cdef struct Lists:
    index length
    double* values
    double* ids
    double* limits  # The last value of each list, which a candidate must beat.

# A kd-tree node has LINE children. The number LINE * node + lane, a link, names one of them.
# Likewise a slot, LINE * panel + lane, names the place of one point.
cdef struct Child:
    index first  # The child's node number or, for a leaf, its first panel.
    index panels  # The number of panels in a leaf, or 0 for a node.

# The distance by which a kd-tree searches.
cdef struct Norm:
    Formula formula  # SQUARES, CITYBLOCK, CHEBYSHEV or MINKOWSKI.
    const double* weights  # These and `p` are the source's own.
    double p
    const double* scales  # A gap in column k counts as scales[k] times that gap without weights.
    # A Minkowski distance is at least the largest scaled gap, at least `sum_factor` times their
    # sum, and at least `root_factor` times the root of the sum of their squares.
    double sum_factor, root_factor

# The arrays of a kd-tree. `KdTree` explains traits and components.
cdef struct Nodes:
    index width
    # Each node has 2 * width + 2 lines, with a lane for each child: the low and the high bound of
    # each column, then the least trait, then the shared component.
    double* boxes
    double* panels  # Each panel has width + 2 lines: the coordinates, trait and component.
    Child* children  # Indexed by link.
    index* parents  # The link that leads to each node, or -1 for the root.
    index* ids  # The point in each slot, or -1.
    Norm norm

# One search of a kd-tree. It ranks points by key: see `keyed` in lance_williams.pxd.
cdef struct Query:
    const double* low  # The corners of a box. For a point, `low` and `high` are one pointer.
    const double* high
    KeyForm form
    double trait  # The query's own trait.
    double component  # Points of this component are skipped.
    double limit  # `visit` is called for each point whose key is under this, and may lower it.
    int (*visit)(Query*, index id, double key) except -1 nogil
    index work  # The panels read so far. A node's boxes count as two.

# A search of a kd-tree for the key of one rank.
cdef struct Selection:
    index rank  # It counts from 1, and falls by one for each key that is found under the floor.
    double floor
    double* keys  # Room for 2 * rank + MAX_LEAF of the keys from the floor up.
    index kept  # The number of those so far.

# k-means centres, packed into panels. These hold float32 if the rows are float32 and wide.
cdef struct CentrePanels:
    index width
    bint is_float32  # Whether the rows are float32.
    index centres  # The number of centres.
    index lanes  # The number of centres in a panel.
    index count  # The number of panels.
    index per_group  # The panels in a group. A 64-bit mask selects the groups to compare.
    char* data
    double* ids  # The number of the centre in each lane.

# For each row of a batch: its nearest centre, and its distances to the nearest two.
cdef struct NearestTwo:
    double[BATCH] ids, best, second

cdef struct Entry:  # One value of a sparse row.
    index column
    double value

# Dense k-means centres, stored by column so that a sparse row meets them all at once. The distance
# to centre c is the row's norm, plus norms[c], less factors[c] times its product with the table.
cdef struct CentreColumns:
    index stride  # The centres in a row of the table, padded to a multiple of two lines.
    const int* slots  # The row of the table for each column.
    double* table
    const double* norms  # These are infinite in the padding.
    const double* factors

# A box around some points: its middle, and how far they are from that in each column at most.
cdef struct Box:
    double[FILTER_WIDTH] middle, reach

# The centres that may be nearest to some point of a box, by ascending number. `values` has a row of
# `stride` numbers for each column, then one of the centres' numbers, and one for scratch.
cdef struct Candidates:
    index width, stride, count
    double* values

# The running sums of one k-means cluster.
cdef struct Total:
    double mass  # The total weight of its points.
    double peak_residual  # The largest that the residual has been, which sets its rounding error.
    index count  # The number of its points whose weight is not zero.
    bint changed  # Whether any point has joined or left since the centre last moved.
    double* residual  # The weighted sum of point - centre, for each column.

# A point to add to a cluster's Total, or to subtract from it.
cdef struct Visit:
    int point, cluster

# The arrays that the kernels in cluster_sums.pxd work on.
cdef struct Scatter:
    index width
    bint is_float32, is_bytes  # The type of the rows, unless it is float64.
    const char* rows
    const double* weights  # One for each row, or NULL.
    const double* centres
    const double* shifts  # `gaps` adds these to the centres.
    char* totals  # A Total for each cluster.
    index stride  # The bytes between totals: whole cache lines, so that workers share none.

cdef struct Least:  # A minimum and its position.
    index at
    double value

cdef struct Extent:
    double low, high
    double tiny  # The least magnitude above zero.
    bint finite  # Whether every value is finite.

cdef enum:  # The flags that `unit_rows` returns.
    NOT_FINITE = 1
    ZERO_ROW = 2

# Each entry points to the function of the same name, in the file that table.pxi gives.
cdef struct Kernels:
    index lanes  # The number of doubles in a vector.
    bint has_product8  # Whether `tile` can compute that formula.

    # Mark the pairs of a tile that the byte screen cannot rule out. It is NULL where the processor
    # has no products of bytes.
    void (*mark_near)(
        const ScreenLayout*, const Block*, Reach, const Block*, Reach, uint64_t*
    ) noexcept nogil
    uint32_t (*starting_sum)(int, int) noexcept nogil  # A point's SUM_WORD, from its two halves.
    # Round values to 16 bits; bound some pairs of the byte screen from such points.
    Rounded (*round_to_shorts)(const double*, index, double, short*) noexcept nogil
    void (*bound_pairs)(
        const ScreenLayout*, const Block*, const Block*, NearPair*, index
    ) noexcept nogil

    # Read numbers as float64; find a row's squared length; scale rows to unit length.
    void (*convert)(
        ItemType, const char*, index, index, const RowScaling*, double, double, double*
    ) noexcept nogil
    double (*squared_length)(const double*, index) noexcept nogil
    int (*unit_rows)(bint, const void*, void*, index, index) noexcept nogil
    # Compute a tile of distances; the square between two float64 vectors, or two raw points.
    int (*tile)(const Metric*, const Block*, const Block*, double*, index) except -1 nogil
    double (*squares)(const double*, const double*, index) noexcept nogil
    double (*raw_squares)(const RawPoint*, const RawPoint*, index) noexcept nogil
    # Compute a tile of boolean distances, given a list of the bits of each row.
    void (*listed_tile)(
        const Metric*, const uint16_t**, const Block*, const Block*, double*, index
    ) noexcept nogil
    # Scan values for their range; for the first one under a limit; for their minimum.
    Extent (*extent)(const double*, index) noexcept nogil
    index (*first_below)(const double*, index, index, double) noexcept nogil
    Least (*least)(const double*, const double*, index) noexcept nogil
    # Change a row of distances: apply a merge; turn squares into keys; mask out a component.
    void (*update)(Rule, Merge, const double*, double*, const double*, index) noexcept nogil
    void (*to_keys)(KeyForm, double*, double, const double*, index) noexcept nogil
    void (*exclude)(double*, double, const double*, index) noexcept nogil
    # Consume a tile: reduce its rows; update neighbour lists; copy it across the diagonal.
    void (*fold)(bint, double*, const double*, index, const double*, index, index) noexcept nogil
    void (*offer)(
        const Lists*, const double*, index, index, index, index, index, bint
    ) noexcept nogil
    void (*insert)(const Lists*, index, index, double) noexcept nogil  # Offer one neighbour.
    void (*mirror)(const double*, index, index, index, index, double*, index) noexcept nogil
    double (*total)(const double*, index) noexcept nogil  # Sum values.
    # k-means: a batch's squares to the centres; its nearest two centres; the labels of many rows.
    void (*measure)(const CentrePanels*, const char**, uint64_t, double*) noexcept nogil
    void (*find_nearest_two)(
        const CentrePanels*, const char**, uint64_t, double*, NearestTwo*
    ) noexcept nogil
    bint (*label)(
        const CentrePanels*, const char*, index, double*, double, int*, double*
    ) noexcept nogil
    # Elkan's k-means: set a point's lower bounds; lower them; list those within a limit; measure
    # the point against the listed centres.
    void (*set_bounds)(const double*, index, double, float*) noexcept nogil
    bint (*loosen)(float*, const float*, index, double) noexcept nogil
    index (*list_rivals)(const float*, index, double, int*) noexcept nogil
    void (*measure_listed)(
        bint, const void*, const void*, index, const int*, index, double*
    ) noexcept nogil
    # Filtering k-means: keep the candidates that suit a box; label the points of a leaf.
    void (*filter_centres)(const Box*, const Candidates*, Candidates*) noexcept nogil
    uint64_t (*label_leaf)(double*, const Candidates*) noexcept nogil
    # Sparse k-means: a row's distances to the centres without its own norm, and the least of them.
    Least (*sparse_distances)(const CentreColumns*, const Entry*, index, double*) noexcept nogil
    # Find the values that are within a limit; find the least one that is beyond it.
    uint64_t (*within)(const double*, index, double) noexcept nogil
    double (*least_above)(const double*, index, double) noexcept nogil
    # k-means: update the cluster sums; find each point's square to its own centre.
    void (*add)(const Scatter*, const Visit*, index, int) noexcept nogil
    void (*gaps)(const Scatter*, const int*, index, index, double*) noexcept nogil
    # Take square roots; add up the gain of each k-means++ candidate.
    bint (*roots)(double*, index, double) noexcept nogil
    void (*save)(
        const double*, index, index, const double*, const double*, double*, int*
    ) noexcept nogil
    # kd-tree: recompute a child's box; fill the neighbour lists of a leaf.
    bint (*fit)(const Nodes*, index) noexcept nogil
    void (*list_leaf)(const Nodes*, index, Query*, const Lists*, double*) noexcept nogil
    # Bit masks of what is within a radius: a node's children; a panel's points; the pairs of two
    # panels; the pairs of a tile.
    uint64_t (*near_children)(const Nodes*, index, const Query*) noexcept nogil
    uint64_t (*near_lanes)(const Nodes*, index, index, double) noexcept nogil
    uint64_t (*adjacent)(const Nodes*, index, index, double) noexcept nogil
    uint64_t (*under)(const double*, double) noexcept nogil
    # kd-tree: visit every point whose key is under a query's limit.
    int (*search)(const Nodes*, Query*, index) except -1 nogil
    # kd-tree: find the key of one rank.
    double (*select_key)(const Nodes*, Query*, Selection) noexcept nogil

cdef const Kernels* kernels() noexcept nogil


cdef inline double* box_at(const Nodes* tree, size_t link) noexcept nogil:
    """The address of a child's first low bound. Its other numbers follow LINE doubles apart."""
    return tree.boxes + link // LINE * LINE * (2 * tree.width + 2) + link % LINE


cdef inline double* panel_at(const Nodes* tree, index panel) noexcept nogil:
    return tree.panels + panel * LINE * (tree.width + 2)


cdef inline index packed_words(Formula formula, index width) noexcept nogil:
    """The words of a point under PRODUCT16 or PRODUCT8."""
    return FACTOR_WORDS + ((width + 3) // 4 if formula == PRODUCT8 else (width + 1) // 2)


cdef inline uint32_t* word_panel(const Block* block, size_t point, size_t words) noexcept nogil:
    """The panel that holds a point of so many words."""
    return <uint32_t*>block.data + point // WORD_LANES * WORD_LANES * words


cdef inline double* factor_at(const uint32_t* lines, size_t point) noexcept nogil:
    """A point's double in the FACTOR_WORDS lines of its panel."""
    return <double*>lines + point % WORD_LANES


cdef inline uint32_t* shorts_at(const ScreenLayout* layout, const uint32_t* panel,
                                size_t point) noexcept nogil:
    return (<uint32_t*>panel + (layout.byte_words + FACTOR_WORDS) * WORD_LANES
            + point % WORD_LANES * layout.short_words)
