# A pattern's inputs, as the senders of one projection.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport ONE, Entries, Rows, Step, dense_row, entries_of
from pdptool_py.kernels.common.vector cimport LANES, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport BIAS, Graph, Pool
from pdptool_py.kernels.graph.product cimport Sheet, row_of

cdef struct Senders:
    # A pool's activations: all of them or, if `columns` is set, those that are not zero.
    size count
    const int* columns
    const real* values

cdef struct Gathering:
    # Room for a column and a value for each of the network's units.
    int* columns
    real* values


cdef inline not_inlined gather_senders(
    Senders* senders, const Pool* pool, const Rows* inputs, const Step* step, Gathering room
) noexcept nogil:
    """List a pattern's inputs that belong to this pool and are not silenced."""
    cdef Entries entries = Entries(pool.nunits, NULL, NULL)
    cdef int* columns = room.columns + pool.start
    cdef real* values = room.values + pool.start
    cdef size i, unit, count = 0
    if inputs.dense != NULL:
        entries.values = dense_row(inputs, step.row) + pool.column
    else:
        entries = entries_of(inputs, step)
    for i in range(entries.count):
        unit = i if entries.columns == NULL else entries.columns[i] - pool.column
        if 0 <= unit < pool.nunits > count and (pool.alive == NULL or pool.alive[unit] != 0):
            columns[count], values[count] = <int>unit, entries.values[i]
            count += 1
    senders[0] = Senders(count, columns, values)


cdef inline bint takes_sparse_rows(const Pool* pool, const Rows* inputs) noexcept nogil:
    """Whether the patterns are sparse, and this pool takes them just as they are."""
    return pool.alive == NULL and inputs.bounds != NULL and pool.nunits == inputs.width


cdef inline Senders sparse_row(const Rows* inputs, size row) noexcept nogil:
    cdef size first = inputs.bounds[row]
    return Senders(inputs.bounds[row + 1] - first, inputs.columns + first, inputs.values + first)


cdef inline Senders senders_of(
    const Pool* pool, const Rows* inputs, const Step* step, Gathering room
) noexcept nogil:
    cdef Senders gathered
    if pool.role == BIAS:
        return Senders(1, NULL, ONE)
    if pool.alive == NULL and inputs.dense != NULL:
        return Senders(pool.nunits, NULL, dense_row(inputs, step.row) + pool.column)
    if takes_sparse_rows(pool, inputs):
        return sparse_row(inputs, step.row)
    gather_senders(&gathered, pool, inputs, step, room)
    return gathered


cdef inline size sender_at(Senders senders, size i) noexcept nogil:
    return i if senders.columns == NULL else senders.columns[i]


cdef inline void sum_weights(vec* sums, Sheet weights, Senders senders, size width) noexcept nogil:
    """sums += each sender's activation times `width` vectors of its row."""
    cdef const real* row
    cdef size i, j
    for i in range(senders.count):
        row = row_of(weights, sender_at(senders, i))
        for j in range(width):
            sums[j] = sums[j] + splat(senders.values[i]) * load(row + j * LANES)


cdef inline void change_weights(
    const Graph* graph, Sheet weights, Senders senders, const vec* change, size width, bint has_cuts
) noexcept nogil:
    """Add each sender's activation times `change` to its row, except where a link is cut."""
    cdef const real* live
    cdef real* row
    cdef vec value
    cdef size i, j
    for i in range(senders.count):
        row, value = row_of(weights, sender_at(senders, i)), splat(senders.values[i])
        for j in range(width):
            store(row + j * LANES, load(row + j * LANES) + value * change[j])
    if has_cuts:
        for i in range(senders.count):
            row = row_of(weights, sender_at(senders, i))
            live = graph.live + (row - graph.weight)
            for j from 0 <= j < width * LANES by LANES:
                store(row + j, load(row + j) * load(live + j) + splat(0))  # never -0
