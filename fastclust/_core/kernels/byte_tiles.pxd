# The byte screen's kernel. It tests a lower bound on each pair of a tile against the pair's limit
# while both are still in registers, and writes only one bit for the pair.

from libc.float cimport FLT_MAX
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastclust._core.kernels.dispatch cimport (
    FLOAT_COORDINATES, HEADER_WORDS, MASK_WORDS, NORM_WORD, SCALE_WORD, SIDE, SUM_WORD,
    WORD_LANES, Block, Reach, ScreenLayout, word_panel,
)
from fastclust._core.runtime.integers cimport (
    FLOAT_LANES, add_products, add_sums, float_max, load_floats, splat_float, splat_word,
    store_less_bits, sum_as_float, words,
)
from fastclust._core.runtime.simd cimport INF, clamped, fvec, index, multiply_add, round_up

cdef enum:
    PANEL = WORD_LANES
    PATCH_ROWS = 4 + 4 * (FLOAT_LANES // 16)  # Half of the registers hold sums.
    PATCH_COLUMNS = 2 * FLOAT_LANES
    BAND_ROWS = 64  # These stay in the first-level cache while the columns pass.
    PADDED_SIDE = SIDE + 2 * PANEL

# A block's side of the test, in the screen's units. A pair is near if its bound, with both `norms`
# in it, is under the larger of its `limits` times the sum of its `shares`.
cdef struct Side:
    Block block
    float[PADDED_SIDE] norms, limits, shares


cdef inline const uint32_t* point_words(const Side* side, size_t i,
                                        ScreenLayout layout) noexcept nogil:
    """The first word of point i. Each later word is PANEL further on."""
    return word_panel(&side.block, i, layout.words) + i % PANEL


cdef inline double test_rounding() noexcept nogil:
    """The float32 test loses under this share, which byte_screen.pyx allows for too."""
    return 2.0 ** -19


cdef inline float rounded_up(double value) noexcept nogil:
    """A float32 that is above a value by more than the test's own rounding, and not tiny."""
    cdef double least = 2.0 ** -60  # A limit of this size stays far from underflow in the test.
    value = max(value * (1 + test_rounding()), least)
    return <float>value if value < FLT_MAX else <float>INF


cdef inline void prepare(Side* side, const Block* block, Reach reach,
                         ScreenLayout layout) noexcept nogil:
    """Ward's key, 2ab / (a + b) * square, is under a limit if square < limit * (1/2a + 1/2b)."""
    cdef index i
    cdef double factor = layout.to_units
    cdef double most = 2.0 ** 100  # A few such traits add up without overflow.
    side.block = block[0]
    for i from 0 <= i < block.count by PANEL:
        memcpy(&side.norms[i], point_words(side, i, layout) + NORM_WORD * PANEL,
               PANEL * sizeof(float))
    for i in range(block.count):
        side.limits[i], side.shares[i] = 0, 0.5
    for i in range(block.count if reach.traits else 0):
        side.norms[i] += clamped(reach.traits[i] * factor * (1 - test_rounding()), 0, most)
    for i in range(block.count if reach.limits else 0):
        side.limits[i] = rounded_up(reach.limits[i] * factor)
    for i in range(block.count if reach.weights else 0):
        side.shares[i] = rounded_up(0.5 / reach.weights[i])
    for i in range(block.count, round_up(block.count, 2 * PANEL)):  # Padding is near to nothing.
        side.norms[i], side.limits[i], side.shares[i] = <float>INF, 0, 0.5


cdef inline void mark_vector(bint weighted, words sums, const Side* rows, index row,
                             const float* own, const Side* columns, index column,
                             const float* other, uint64_t* mask) noexcept nogil:
    """Test one row against a vector of columns. `own` and `other` are their first words."""
    cdef fvec gap, bound = multiply_add(
        sum_as_float(sums) * load_floats(other + SCALE_WORD * PANEL),
        splat_float(-own[SCALE_WORD * PANEL]),
        load_floats(&columns.norms[column]) + splat_float(rows.norms[row]),
    )
    cdef int k
    for k in range(FLOAT_COORDINATES):
        gap = load_floats(other + k * PANEL) - splat_float(own[k * PANEL])
        bound = multiply_add(gap, gap, bound)
    cdef fvec limit = float_max(load_floats(&columns.limits[column]), splat_float(rows.limits[row]))
    if weighted:
        limit = limit * (load_floats(&columns.shares[column]) + splat_float(rows.shares[row]))
    store_less_bits(mask + row * MASK_WORDS, column, bound, limit)


cdef inline void mark_patch(bint weighted, int height, const Side* rows, index row,
                            const Side* columns, index column, ScreenLayout layout,
                            uint64_t* mask) noexcept nogil:
    cdef const uint32_t* x = point_words(rows, row, layout)
    cdef const uint32_t* y[2]
    cdef words[PATCH_ROWS][2] sums
    cdef index k
    cdef int r, c
    for c in range(2):
        y[c] = point_words(columns, column + c * FLOAT_LANES, layout)
        for r in range(height):
            sums[r][c] = add_sums(splat_word(x + SUM_WORD * PANEL + r),
                                  (<const words*>(y[c] + SUM_WORD * PANEL))[0])
    for k in range(HEADER_WORDS, layout.byte_words):
        for r in range(height):
            for c in range(2):
                sums[r][c] = add_products(sums[r][c], (<const words*>(y[c] + k * PANEL))[0],
                                          splat_word(x + k * PANEL + r))
    for c in range(2):
        for r in range(height):
            mark_vector(weighted, sums[r][c], rows, row + r, <const float*>x + r, columns,
                        column + c * FLOAT_LANES, <const float*>y[c], mask)


cdef inline void mark_tile(bint weighted, int height, const Side* rows, const Side* columns,
                           ScreenLayout layout, uint64_t* mask) noexcept nogil:
    cdef index top, column, row, count = rows.block.count
    for top from 0 <= top < count by BAND_ROWS:
        column = top if rows.block.upper else 0
        while column < columns.block.count:
            for row from top <= row < min(top + BAND_ROWS, count) by height:
                mark_patch(weighted, height, rows, row, columns, column, layout, mask)
            column += PATCH_COLUMNS


cdef inline void mark_near(const ScreenLayout* layout, const Block* rows, Reach row_reach,
                           const Block* columns, Reach column_reach, uint64_t* mask) noexcept nogil:
    """Set a bit for each pair that may be near. Neither block has more than SIDE points."""
    cdef Side[2] sides
    prepare(&sides[0], rows, row_reach, layout[0])
    prepare(&sides[1], columns, column_reach, layout[0])
    memset(mask, 0, round_up(rows.count, PANEL) * MASK_WORDS * sizeof(uint64_t))
    if row_reach.weights:
        mark_tile(True, PATCH_ROWS, &sides[0], &sides[1], layout[0], mask)
    elif rows.count == 1:
        mark_tile(False, 1, &sides[0], &sides[1], layout[0], mask)
    else:
        mark_tile(False, PATCH_ROWS, &sides[0], &sides[1], layout[0], mask)
