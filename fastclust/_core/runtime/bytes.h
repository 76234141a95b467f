// Dot products of bytes. Each 32-bit lane holds four bytes from 0 to 127, and one running sum.
//
// x86 keeps that sum as two 16-bit halves, which wrap around. They come out right as long as each
// half's final value fits, whatever happened on the way.
#pragma once
#include <cstdlib>

#include "simd.h"

#ifdef VECTOR_BYTES
typedef uint32_t lanes32 __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef uint32_t lanes32;
#endif
#ifdef X86  // A sum must be held in the type that it is added in, or GCC keeps a copy of each.
typedef uint16_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));
#else
typedef lanes32 words;
#endif
enum { FLOAT_LANES = sizeof(fvec) / sizeof(float) };

static inline words splat_word(const uint32_t* p) { return (words)(*p + lanes32{}); }
static inline words add_sums(words a, words b) { return a + b; }
static inline fvec splat_float(float x) { return x - fvec{}; }
static inline fvec load_floats(const float* p) { fvec x; memcpy(&x, p, sizeof x); return x; }
static inline fvec float_max(fvec a, fvec b) { return a > b ? a : b; }

// A sum that starts from one value for bytes 0 and 1, and another for bytes 2 and 3.
static inline uint32_t starting_sum(int low, int high) {
#ifdef __x86_64__
    return uint16_t(low) | uint32_t(high) << 16;
#else
    return low + high;
#endif
}

#if defined(X86) && VECTOR_BYTES >= 32
#define HAS_BYTE_PRODUCTS true
typedef long long x86_words __attribute__((vector_size(VECTOR_BYTES)));
static inline words add_products(words sum, words a, words b) {
    return sum + (words)X86(maddubs_epi16)((x86_words)a, (x86_words)b);
}
static inline fvec sum_as_float(words sum) {
    return X86(cvtepi32_ps)(X86(madd_epi16)((x86_words)sum, X86(set1_epi16)(1)));
}
#if VECTOR_BYTES == 64
static inline uint32_t float_less_bits(fvec a, fvec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}
#else
static inline uint32_t float_less_bits(fvec a, fvec b) { return _mm256_movemask_ps((fvec)(a < b)); }
#endif
#elif defined(VECTOR_BYTES) && defined(__ARM_FEATURE_DOTPROD)
#define HAS_BYTE_PRODUCTS true
static inline words add_products(words sum, words a, words b) {
    return (words)vdotq_s32((int32x4_t)sum, (int8x16_t)a, (int8x16_t)b);
}
static inline fvec sum_as_float(words sum) { return vcvtq_f32_s32((int32x4_t)sum); }
static inline uint32_t float_less_bits(fvec a, fvec b) {
    return vaddvq_u32(vcltq_f32(a, b) & uint32x4_t{1, 2, 4, 8});
}
#else  // The kernel must compile everywhere, but without byte products it is never called.
#define HAS_BYTE_PRODUCTS false
static inline words add_products(words, words, words) { std::abort(); }
static inline fvec sum_as_float(words) { std::abort(); }
static inline uint32_t float_less_bits(fvec, fvec) { std::abort(); }
#endif
