# The options that the arithmetic reads, and the rules for contexts and for momentum.

from pdptool_py.kernels.common.vector cimport splat, vec

cdef struct Rules:
    double tmax
    double errmargin
    double mu
    double first_context
    double momentum
    double wdecay
    bint cross_entropy
    bint resets  # the context, at the start of each sequence


cdef inline vec next_context(vec sender, vec context, const Rules* rules) noexcept nogil:
    return sender + splat(rules.mu) * context


cdef inline vec next_change(
    vec weight, vec change, vec sender, vec delta, vec momentum, vec wdecay, bint decays
) noexcept nogil:
    """The new dweight, where `sender * delta` is lrate times wed."""
    change = momentum * change
    if decays:
        change = change - wdecay * weight
    return change + sender * delta
