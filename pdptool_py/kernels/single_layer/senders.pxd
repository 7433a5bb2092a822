# A pattern's inputs, as the senders of one projection.

from pdptool_py.kernels.common.patterns cimport ONE, Entries, Rows, Step, dense_row, entries_of
from pdptool_py.kernels.common.vector cimport LANES, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport BIAS, Pool

cdef struct Senders:
    # A pool's activations: all of them or, if `columns` is set, those that are not zero.
    size count
    size first_column
    size nunits
    const int* columns
    const real* values


cdef inline Senders senders_of(
    const Pool* pool, const Rows* inputs, const Step* step
) noexcept nogil:
    cdef Entries entries
    if pool.role == BIAS:
        return Senders(1, 0, 1, NULL, &ONE[0])
    if inputs.dense != NULL:
        return Senders(pool.nunits, 0, pool.nunits, NULL, dense_row(inputs, step.row) + pool.column)
    entries = entries_of(inputs, step)
    return Senders(entries.count, pool.column, pool.nunits, entries.columns, entries.values)


cdef inline bint is_among(const Senders* senders, size entry) noexcept nogil:
    """Whether one of a pattern's sparse entries belongs to this pool."""
    return <size_t>(senders.columns[entry] - senders.first_column) < <size_t>senders.nunits


cdef inline void visit_senders(
    real* rows, size stride, const Senders* senders, vec* held, size width, bint forward,
    bint sparse,
) noexcept nogil:
    cdef size i, j, row
    cdef real* weights
    cdef vec value
    for i in range(senders.count):
        if sparse and not is_among(senders, i):
            continue
        row = senders.columns[i] - senders.first_column if sparse else i
        weights, value = rows + row * stride * LANES, splat(senders.values[i])
        for j in range(width):
            if forward:
                held[j] = held[j] + value * load(weights + j * LANES)
            else:
                store(weights + j * LANES, load(weights + j * LANES) + value * held[j])


cdef inline void scan_senders(
    real* rows, size stride, Senders senders, vec* held, size width, bint forward
) noexcept nogil:
    """Forward, add each sender's weights to `held`. Otherwise add `held` to those weights.

    `stride` is the vectors from one sender's row to the next, of which `width` are used.
    """
    if senders.columns == NULL:
        visit_senders(rows, stride, &senders, held, width, forward, False)
    else:
        visit_senders(rows, stride, &senders, held, width, forward, True)
