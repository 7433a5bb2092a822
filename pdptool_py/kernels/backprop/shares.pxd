# Sums that threads add to are cut into shares, by the size of the job alone. The shares are then
# added in order, so no result depends on the number of threads.

from pdptool_py.kernels.common.vector cimport real, size
from pdptool_py.kernels.graph.scoring cimport Score

cdef enum:
    MOST_SHARES = 16

cdef struct Share:
    Score score
    real* wed  # the general loop's; the first share has the network's own
    real* error  # the online loop's: a row of all pools' units
    char[64] gap  # keeps shares off each other's cache lines


cdef inline int shares_for(size work, size least_work) noexcept nogil:
    """The most shares that leave each this much. A power of two divides among most cores."""
    cdef int shares = 1
    while shares < MOST_SHARES and 2 * shares * least_work <= work:
        shares *= 2
    return shares
