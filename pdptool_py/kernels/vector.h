/* Vector primitives. A `vec` is LANES doubles and takes the ordinary arithmetic operators.
   The compiler, GCC or Clang, fuses a * b + c into one instruction where there is one. */
#ifndef PDP_VECTOR_H
#define PDP_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "processor.h"

/* The kernels pass sizes as constants to inline functions, so that tiles live in registers. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))

#if defined(__AVX512F__)
#define VECTOR_INSTRUCTIONS "AVX-512"
#define LANES 8
#define NATIVE(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
#define VECTOR_INSTRUCTIONS "AVX2"
#define LANES 4
#define NATIVE(operation) _mm256_##operation##_pd
#elif defined(__x86_64__)
#define VECTOR_INSTRUCTIONS "SSE2"
#define LANES 2
#define NATIVE(operation) _mm_##operation##_pd
#elif defined(__aarch64__)
#include <arm_neon.h>
#define VECTOR_INSTRUCTIONS "NEON"
#define LANES 2
#define NATIVE(operation) v##operation##q_f64
#else
#define VECTOR_INSTRUCTIONS "generic vectors"
#define LANES 2
#endif

typedef double vec __attribute__((vector_size(8 * LANES), aligned(8)));
typedef int64_t vec_bits __attribute__((vector_size(8 * LANES), aligned(8)));

#define splat(x) ((double)(x) - (vec){0})
#if LANES == 8
#define where_less(a, b, yes, no) _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes)
#define where_equal(a, b, yes, no) _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ), no, yes)
#else
static CYTHON_INLINE vec blend(vec_bits mask, vec yes, vec no) {
    return (vec)((mask & (vec_bits)yes) | (~mask & (vec_bits)no));
}
#define where_less(a, b, yes, no) blend((vec_bits)((a) < (b)), yes, no)
#define where_equal(a, b, yes, no) blend((vec_bits)((a) == (b)), yes, no)
#endif
#define magnitude(v) ((vec)((vec_bits)(v) & INT64_MAX))
#define low_bits_as_exponent(v) ((vec)((vec_bits)(v) << 52))
#define lane(v, index) ((v)[index])
#define prefetch __builtin_prefetch

#ifdef __clang__
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (vec_bits){__VA_ARGS__})
#endif
/* add_lanes sums neighbouring lanes, interleaving those of a and b. add_pairs sums neighbouring
   pairs of lanes: those of a, then those of b. */
#if LANES == 8
#define add_lanes(a, b) (PICK(a, b, 0, 8, 2, 10, 4, 12, 6, 14) + PICK(a, b, 1, 9, 3, 11, 5, 13, 7, 15))
#define add_pairs(a, b) (PICK(a, b, 0, 1, 4, 5, 8, 9, 12, 13) + PICK(a, b, 2, 3, 6, 7, 10, 11, 14, 15))
#elif LANES == 4
#define add_lanes(a, b) (PICK(a, b, 0, 4, 2, 6) + PICK(a, b, 1, 5, 3, 7))
#define add_pairs(a, b) (PICK(a, b, 0, 1, 4, 5) + PICK(a, b, 2, 3, 6, 7))
#else
#define add_lanes(a, b) (PICK(a, b, 0, 2) + PICK(a, b, 1, 3))
#define add_pairs(a, b) ((a) + (b))
#endif

#define load(address) (*(const vec *)(address))
#define store(address, v) (*(vec *)(address) = (v))

/* Both return NaN when v is NaN. The bound must be a number: x86 and ARM differ if it is not. */
#ifdef NATIVE
#define at_least(bound, v) NATIVE(max)(bound, v)
#define at_most(bound, v) NATIVE(min)(bound, v)
#else
#define at_least(bound, v) where_less(v, bound, bound, v)
#define at_most(bound, v) where_less(bound, v, bound, v)
#endif

static const double LANE_NUMBERS[8] = {0, 1, 2, 3, 4, 5, 6, 7};
#define lane_numbers() load(LANE_NUMBERS)

/* Rows of a matrix product's tile that fit in the vector registers, at four vectors a row.
   AVX-512 and NEON have 32 registers, and the others 16. */
#if LANES == 8 || defined(__aarch64__)
#define TILE_ROWS 6
#else
#define TILE_ROWS 3
#endif

#endif
