# Completes a symmetric matrix from tiles of its upper triangle.

from fastclust._core.kernels.dispatch cimport SIDE
from fastclust._core.runtime.simd cimport LANES, LINE, index, load, store, vec, zipped


cdef inline void transpose(const double* tile, double* out, index stride) noexcept nogil:
    """Transpose LANES by LANES entries.

    Each round of interleaving rotates the bits of (row, column) by one, so log2(LANES) rounds, at
    most three, swap them.
    """
    cdef vec[LANES] rows, mixed
    cdef int r, turn
    for r in range(LANES):
        rows[r] = load(tile + r * SIDE)
    for turn in range(3):
        if 1 << turn < LANES:
            for r in range(LANES):
                mixed[r] = zipped(rows[r // 2], rows[(r + LANES) // 2], r % 2)
            rows = mixed
    for r in range(LANES):
        store(out + r * stride, rows[r])


cdef inline void mirror(const double* tile, index top, index rows, index left, index columns,
                        double* matrix, index stride) noexcept nogil:
    """Copy the part of a tile of stride SIDE that is above the diagonal to below it."""
    cdef index r, c, i, j
    for c from 0 <= c < columns by LINE:
        for r from 0 <= r < min(rows, left + c + LINE - top) by LINE:
            if r + LINE <= min(rows, left + c - top) and c + LINE <= columns:
                for j from c <= j < c + LINE by LANES:
                    for i from r <= i < r + LINE by LANES:
                        transpose(tile + i * SIDE + j, matrix + (left + j) * stride + top + i,
                                  stride)
                continue
            for j in range(c, min(c + LINE, columns)):
                for i in range(r, min(r + LINE, rows, left + j - top)):
                    matrix[(left + j) * stride + top + i] = tile[i * SIDE + j]
