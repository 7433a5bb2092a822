# The unit types: a forward and a backward rule for each.
#
# Most work a unit at a time, as `activation_of` and `slope_of`. Softmax needs its whole pool.

from pdptool_py.kernels.common.functions cimport decaying_exponential, hyperbolic_tangent, logistic
from pdptool_py.kernels.common.vector cimport (
    LANES, at_least, at_most, first_lanes, load, max_of_lanes, real, size, splat, store,
    sum_of_lanes, vec, vectors_for, where_less,
)

cdef enum:  # in the order of ACTFUNCTION in model/records.py
    LOGISTIC
    TANH
    IDENTITY
    RELU
    SOFTMAX
    UNIT_TYPES  # how many there are


cdef inline vec clipped(vec netinput) noexcept nogil:
    return at_least(splat(-15.935773), at_most(splat(15.935773), netinput))


cdef inline vec slope(vec activation) noexcept nogil:
    """The logistic function's."""
    return activation - activation * activation


cdef inline vec activation_of(int kind, vec netinput) noexcept nogil:
    if kind == LOGISTIC:
        return logistic(clipped(netinput))
    if kind == TANH:
        return hyperbolic_tangent(netinput)
    if kind == RELU:
        return at_least(splat(0), netinput)
    return netinput


cdef inline vec slope_of(int kind, vec activation) noexcept nogil:
    if kind == LOGISTIC:
        return slope(activation)
    if kind == TANH:
        return splat(1) - activation * activation
    if kind == RELU:
        return where_less(splat(0), activation, splat(1), splat(0))
    return splat(1)


cdef inline vec largest_of(const real* values, size nunits) noexcept nogil:
    """The largest value, in every lane."""
    cdef size unit, last = (vectors_for(nunits) - 1) * LANES
    cdef vec top = first_lanes(load(values + last), nunits - last, values[0])
    for unit from 0 <= unit < last by LANES:
        top = at_least(top, load(values + unit))
    return max_of_lanes(top)


cdef inline void softmax_forward(
    real* activation, const real* netinput, size nunits
) noexcept nogil:
    """a[i] = exp(x[i]) / sum(exp(x)). The padding becomes 0."""
    cdef size unit, last = (vectors_for(nunits) - 1) * LANES
    cdef vec top = largest_of(netinput, nunits), share
    cdef vec power = decaying_exponential(at_least(splat(0), top - load(netinput + last)))
    cdef vec powers = first_lanes(power, nunits - last, 0)
    store(activation + last, powers)
    for unit from 0 <= unit < last by LANES:
        power = decaying_exponential(top - load(netinput + unit))
        store(activation + unit, power)
        powers = powers + power
    share = splat(1) / sum_of_lanes(powers)
    for unit from 0 <= unit <= last by LANES:
        store(activation + unit, share * load(activation + unit))


cdef inline void softmax_backward(
    real* delta, const real* error, const real* activation, size nunits
) noexcept nogil:
    """delta[i] += a[i] * (error[i] - sum(a * error))."""
    cdef vec mean = splat(0)
    cdef size unit
    for unit from 0 <= unit < nunits by LANES:
        mean = mean + load(activation + unit) * load(error + unit)
    mean = sum_of_lanes(mean)
    for unit from 0 <= unit < nunits by LANES:
        store(
            delta + unit, load(delta + unit) + load(activation + unit) * (load(error + unit) - mean)
        )
