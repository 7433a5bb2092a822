# Elementary functions of a vector, good to a few units in the last place.

from pdptool_py.kernels.common.vector cimport (
    EXPONENT_BIAS, MANTISSA_BITS, SINGLE, at_least, at_most, exponent_of, low_bits_as_exponent,
    mantissa_of, splat, vec, where_less,
)

cdef struct Fraction:
    vec above
    vec below
    vec scale


cdef inline Fraction exp_of_minus(vec x) noexcept nogil:
    """exp(-x) as scale * above / below, for |x| under 700, or 85 in single precision.

    exp(-x) is 2^k exp(r), and exp(r) is the Pade approximant (even + odd) / (even - odd).
    """
    cdef vec rounder = splat(1.5 * (1ULL << MANTISSA_BITS) + EXPONENT_BIAS)
    cdef vec rounded = rounder - x * splat(1.4426950408889634)
    cdef vec r = (rounder - rounded) * splat(0.6931471805599453) - x
    cdef vec r2 = r * r, even, odd_over_r
    if SINGLE:
        even, odd_over_r = splat(12) * r2 + splat(120), r2 + splat(60)
    else:
        even = (splat(30) * r2 + splat(3360)) * r2 + splat(30240)
        odd_over_r = (r2 + splat(420)) * r2 + splat(15120)
    return Fraction(even + r * odd_over_r, even - r * odd_over_r, low_bits_as_exponent(rounded))


cdef inline vec logistic(vec x) noexcept nogil:
    """1 / (1 + exp(-x)), for |x| under 80."""
    cdef Fraction e = exp_of_minus(x)
    return e.below / (e.below + e.scale * e.above)


cdef inline vec hyperbolic_tangent(vec x) noexcept nogil:
    # Beyond 20 it is 1 to the last bit.
    cdef Fraction e = exp_of_minus(at_least(splat(-40), at_most(splat(40), x + x)))
    return (e.below - e.scale * e.above) / (e.below + e.scale * e.above)


cdef inline vec decaying_exponential(vec x) noexcept nogil:
    """exp(-x), for x of 0 or more. It never quite reaches 0."""
    cdef Fraction e = exp_of_minus(at_most(splat(80 if SINGLE else 700), x))
    return e.scale * e.above / e.below


cdef inline vec logarithm(vec x) noexcept nogil:
    """For positive x = 2^k m, with m near 1: log m = 2 atanh((m - 1) / (m + 1)), as a series."""
    cdef vec m = mantissa_of(x), k = exponent_of(x), root = splat(1.4142135623730951)
    cdef vec s, series = splat(0)
    cdef int n
    k, m = where_less(root, m, k + splat(1), k), where_less(root, m, splat(0.5) * m, m)
    s = (m - splat(1)) / (m + splat(1))
    for n in range(9 if SINGLE else 19, 0, -2):
        series = series * (s * s) + splat(2.0 / n)
    return k * splat(0.6931471805599453) + s * series


cdef inline vec sine(vec x) noexcept nogil:
    """For |x| up to pi / 2, by its Taylor series."""
    cdef vec series = splat(1)
    cdef int n
    for n in range(11 if SINGLE else 21, 1, -2):
        series = splat(1) - x * x * splat(1.0 / (n * (n - 1))) * series
    return x * series
