# The interface of the kernels in this folder. Other modules call them through `kernels()`, once a
# tile, row or query.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.lance_williams cimport Form, Merge, Rule
from fastclust._core.kernels.transforms cimport Transform
from fastclust._core.runtime.simd cimport LINE, index

cdef enum:
    PAD = 32  # blocks start at multiples of this, and tile rows have room up to the next
    SIDE = 256  # the side of a tile that stays in the second-level cache with its points
    SLAB = 256  # dot products are summed this many columns at a time, which bounds their error
    MAX_LEAF = 64  # points in a kd-tree leaf: one bit each in a word
    NARROW = 8  # columns up to which k-means gives each point a lane, and not each centre
    BATCH = 8  # points that are compared with k-means centres together
    MAX_WIDTH = 128  # columns in a kd-tree

# The types of number that are read in place.
cdef enum ItemType:
    FLOAT64, FLOAT32, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64

# Turns a value x of one row into ((x - first) - mean) / length. Subtracting the row's first value
# before its mean leaves a constant row exactly zero, and keeps the digits of a row far from zero.
cdef struct RowScaling:
    double first, mean, length

cdef enum Formula:
    SQUARES
    SQUARES_BELOW  # parameter * squares - norms, a lower bound
    CITYBLOCK
    CHEBYSHEV
    MINKOWSKI
    HAMMING
    JACCARD
    CANBERRA
    BRAYCURTIS
    PRODUCT  # squares as |x|^2 + |y|^2 - 2 x.y
    PRODUCT32  # the same in float32, as a lower bound

cdef struct Metric:
    Formula formula
    Transform transform
    index width
    const double* weights  # of columns
    double parameter  # Minkowski's p, Hamming's total weight, or the factor of a sum
    double doubt  # a square under doubt * (|x|^2 + |y|^2) is stored as -1

# Points packed for the tile kernel: panels of one cache line for each column.
cdef struct Block:
    index count
    const index* ids
    char* data
    double* norms
    bint from_rows  # The ids name the source's rows. Otherwise they name its columns.
    bint upper  # as rows: they start where the columns do, and want nothing left of the diagonal

# For each of some points, its `length` nearest so far, ascending. Ids are doubles so that they
# move in the same vectors as the values.
cdef struct Lists:
    index length
    double* values
    double* ids
    double* limits  # the last value of each list

# A kd-tree node has LINE children. Link LINE * node + lane names one of them.
cdef struct Child:
    index first  # a node, or a leaf's first panel
    index panels  # 0 for a node

cdef struct Nodes:
    index width
    double* boxes  # for each node, lines of: low and high for each column, least trait, component
    double* panels  # for each panel, lines of: each column, trait, component
    Child* children  # by link
    index* parents  # the link to each node; -1 for the root
    index* ids  # by slot: LINE * panel + lane

cdef struct Query:
    const double* low  # a box, or a point if low == high
    const double* high
    Form form
    double trait
    double component  # points that carry it are passed over
    double limit  # `visit` gets each point whose key is under the limit, and may lower it
    int (*visit)(Query*, index id, double key) except -1 nogil
    index work  # counts the panels read

# k-means centres: panels of one cache line for each column. They are float32 for wide float32 rows.
cdef struct Panels:
    index width
    bint is_float32  # whether the rows are float32
    index centres
    index lanes  # centres in a panel
    index count
    index per_group  # panels for each bit of a 64-bit choice of groups
    char* data
    double* ids  # by lane

cdef struct NearestTwo:  # for a batch: the nearest centre, and the distances to it and the next
    double[BATCH] ids, best, second

# One cluster's weighted gaps from its centre.
cdef struct Total:
    double mass
    double wear  # the largest that the residual has been
    index count  # of points that have weight
    double* residual

cdef struct Visit:
    int point, cluster

cdef struct Scatter:
    index width
    bint is_float32  # whether the rows are float32
    const char* rows
    const double* weights  # or NULL
    const double* centres
    const double* shifts  # added to the centres by `gaps`
    char* totals
    index stride  # of the totals: whole cache lines, so that workers share none

cdef struct Least:
    index at
    double value

cdef struct Extent:
    double low, high
    double tiny  # the least magnitude above zero
    bint finite

cdef enum:  # bits of what `unit_rows` returns
    NOT_FINITE = 1
    ZERO_ROW = 2

cdef struct Kernels:
    void (*convert)(
        ItemType, const char*, index, index, const RowScaling*, double, double, double*
    ) noexcept nogil
    double (*squared_length)(const double*, index) noexcept nogil
    int (*unit_rows)(bint, const void*, void*, index, index) noexcept nogil
    int (*tile)(const Metric*, const Block*, const Block*, double*, index) except -1 nogil
    double (*squares)(
        const double*, const double*, const double*, const double*, index
    ) noexcept nogil
    Extent (*extent)(const double*, index) noexcept nogil
    index (*first_below)(const double*, index, index, double) noexcept nogil
    Least (*least)(const double*, const double*, index) noexcept nogil
    void (*update)(Rule, Merge, const double*, double*, const double*, index) noexcept nogil
    void (*rekey)(Form, double*, double, const double*, index) noexcept nogil
    void (*exclude)(double*, double, const double*, index) noexcept nogil
    void (*fold)(bint, double*, const double*, index, const double*, index, index) noexcept nogil
    void (*offer)(
        const Lists*, const double*, index, index, index, index, index, bint
    ) noexcept nogil
    void (*mirror)(const double*, index, index, index, index, double*, index) noexcept nogil
    double (*total)(const double*, index) noexcept nogil
    void (*measure)(const Panels*, const char**, uint64_t, double*) noexcept nogil
    void (*judge)(const Panels*, const char**, uint64_t, double*, NearestTwo*) noexcept nogil
    bint (*label)(const Panels*, const char*, index, double*, double, int*, double*) noexcept nogil
    uint64_t (*within)(const double*, index, double) noexcept nogil
    double (*least_above)(const double*, index, double) noexcept nogil
    void (*add)(const Scatter*, const Visit*, index, int) noexcept nogil
    void (*gaps)(const Scatter*, const int*, index, index, double*) noexcept nogil
    bint (*roots)(double*, index, double) noexcept nogil
    void (*save)(
        const double*, index, index, const double*, const double*, double*, int*
    ) noexcept nogil
    bint (*fit)(const Nodes*, index) noexcept nogil
    void (*list_leaf)(const Nodes*, index, Query*, const Lists*, double*) noexcept nogil
    uint64_t (*near_children)(const Nodes*, index, const Query*) noexcept nogil
    uint64_t (*near_lanes)(const Nodes*, index, index, double) noexcept nogil
    uint64_t (*adjacent)(const Nodes*, index, index, double) noexcept nogil
    uint64_t (*under)(const double*, double) noexcept nogil
    int (*search)(const Nodes*, Query*, index) except -1 nogil

cdef const Kernels* kernels() noexcept nogil


cdef inline double* box_at(const Nodes* tree, size_t link) noexcept nogil:
    """A child's first low; its other numbers follow a LINE apart."""
    return tree.boxes + link // LINE * LINE * (2 * tree.width + 2) + link % LINE


cdef inline double* panel_at(const Nodes* tree, index panel) noexcept nogil:
    return tree.panels + panel * LINE * (tree.width + 2)
