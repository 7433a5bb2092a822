# The weight update from summed gradients.

from libc.math cimport sqrt

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport (
    LANES, at_least, at_most, load, real, size, splat, store, total, vec,
)
from pdptool_py.kernels.graph.graph cimport Graph, Matrix, panel_start
from pdptool_py.kernels.graph.rules cimport next_change


cdef inline not_inlined update_weights(Graph* graph) noexcept nogil:
    cdef vec momentum = splat(graph.rules.momentum), wdecay = splat(graph.rules.wdecay)
    cdef vec zero = splat(0), lrate, w, d
    cdef real* weight = graph.weight
    cdef real* dweight = graph.dweight
    cdef real* wed = graph.workers[0].wed
    cdef Matrix matrix
    cdef size m, at
    for m in range(graph.nmatrices):
        matrix = graph.matrices[m]
        if matrix.frozen:
            continue
        lrate = splat(matrix.lrate)
        for at from matrix.start <= at < panel_start(&matrix, matrix.vectors) by LANES:
            w = load(weight + at)
            d = next_change(w, load(dweight + at), lrate, load(wed + at), momentum, wdecay, True)
            w = w + d
            if matrix.sign != 0:
                w = at_least(zero, w) if matrix.sign > 0 else at_most(zero, w)
            store(weight + at, w)
            store(dweight + at, d)
            store(wed + at, zero)


cdef inline double follow_gradient(const Graph* graph, real* last_wed) noexcept nogil:
    """The cosine of wed and the last update's, which it then replaces."""
    cdef vec both = splat(0), new_squares = splat(0), old_squares = splat(0), new, old
    cdef const Matrix* matrix
    cdef size m, at
    cdef double lengths
    for m in range(graph.nmatrices):
        matrix = &graph.matrices[m]
        if matrix.frozen:
            continue
        for at from matrix.start <= at < panel_start(matrix, matrix.vectors) by LANES:
            new, old = load(graph.workers[0].wed + at), load(last_wed + at)
            both = both + new * old
            new_squares, old_squares = new_squares + new * new, old_squares + old * old
            store(last_wed + at, new)
    lengths = sqrt(total(new_squares)) * sqrt(total(old_squares))
    return total(both) / lengths if lengths > 0 else 0
