# The declarations of bytes.h.

from libc.stdint cimport uint32_t

from fastclust._core.runtime.simd cimport fvec

cdef extern from "bytes.h" nogil:
    ctypedef uint32_t words  # A vector of 32-bit lanes in the kernels.
    enum: FLOAT_LANES
    const bint HAS_BYTE_PRODUCTS

    words splat_word(const uint32_t*)
    fvec splat_float(float)
    fvec load_floats(const float*)
    fvec float_max(fvec, fvec)
    uint32_t float_less_bits(fvec, fvec)

    uint32_t starting_sum(int, int)
    words add_sums(words, words)
    words add_products(words, words, words)
    fvec sum_as_float(words)
