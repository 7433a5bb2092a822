# A pattern's timed clamps and targets.

from libc.math cimport floor

from pdptool_py.kernels.common.functions cimport logarithm
from pdptool_py.kernels.common.vector cimport at_least, load, real, size, splat, vec, where_equal
from pdptool_py.kernels.graph.units cimport LOGISTIC, SOFTMAX, TANH, clipped

cdef enum:  # kinds of event
    HARD = 0
    SOFT = 1
    TARGET = 2

cdef struct Event:
    int kind
    int pool
    bint whole  # it leaves no unit out
    double start
    double end
    const real* values

cdef struct Trial:
    # One presentation of a pattern.
    const Event* events
    size nevents
    size first_step  # the ticks before it in the pass
    double frequency
    double pss
    double pce


cdef inline size tick_at(double time, double nticks, size ticks) noexcept nogil:
    cdef double tick = floor(time * nticks + 0.5)
    return <size>min(tick, <double>ticks) if tick > 0 else 0


cdef inline vec unless_clamped(const Event* hard, size unit, vec free, vec clamped) noexcept nogil:
    """NaN leaves a unit out of a hard clamp."""
    return where_equal(load(hard.values + unit), load(hard.values + unit), clamped, free)


cdef inline vec logit(vec value) noexcept nogil:
    cdef vec least = splat(1e-15)
    return clipped(logarithm(at_least(least, value) / at_least(least, splat(1) - value)))


cdef inline vec netinput_giving(int kind, vec activation) noexcept nogil:
    """The net input from which a clamped unit drifts when it is let go."""
    if kind == LOGISTIC:
        return logit(activation)
    if kind == TANH:
        return splat(0.5) * logit(splat(0.5) + splat(0.5) * activation)
    if kind == SOFTMAX:
        return at_least(splat(-15.935773), logarithm(at_least(splat(1e-15), activation)))
    return activation
