# A pattern that is stopped between ticks: the user's writes to it, and its place in a checkpoint.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport (
    LANES, fill, load, magnitude, real, size, splat, store, vec, where_less,
)
from pdptool_py.kernels.graph.graph cimport Graph, Pool
from pdptool_py.kernels.graph.pools cimport silence
from pdptool_py.kernels.rbp.timeline cimport Timeline, from_tick, netinput_of, row_length, sent_by

cdef enum:
    KINDS_OF_HISTORY = 5


cdef inline void forget_writes(const Timeline* line) noexcept nogil:
    cdef size vectors = (line.most_ticks + 2) * row_length(line.graph) // LANES
    fill(line.kept_activation, vectors, 1)
    fill(line.kept_netinput, vectors, 1)


cdef inline void replace(
    real* values, real* kept, const real* written, size vectors
) noexcept nogil:
    """A difference that rounding explains does not count as the user's, and stops no error."""
    cdef size unit
    cdef vec change
    for unit from 0 <= unit < vectors * LANES by LANES:
        change = magnitude(load(written + unit) - load(values + unit))
        store(kept + unit, where_less(splat(1e-9), change, splat(0), load(kept + unit)))
        store(values + unit, load(written + unit))


cdef inline not_inlined take_writes(const Timeline* line) noexcept nogil:
    """Make the latest tick of a stepped pattern what the pools' vectors now hold."""
    cdef const Graph* graph = line.graph
    cdef const Pool* pool
    cdef real* activation
    cdef size i, tick = line.done
    for i in range(1, graph.npools):
        pool = &graph.pools[i]
        activation = graph.units.activation + pool.start
        silence(pool, activation, 0, pool.vectors)
        replace(
            sent_by(line, pool, tick).first,
            from_tick(line, line.kept_activation, pool, tick).first, activation, pool.vectors,
        )
        replace(
            netinput_of(line, pool).first, from_tick(line, line.kept_netinput, pool, tick).first,
            graph.units.netinput + pool.start, pool.vectors,
        )


cdef inline size history_length(const Graph* graph, size ticks) noexcept nogil:
    cdef size i, units = 0
    for i in range(graph.npools):
        units += graph.pools[i].nunits
    return (KINDS_OF_HISTORY * (ticks + 1) + 1) * units


cdef inline double* exchange_row(real* row, double* plain, size count, bint pack) noexcept nogil:
    cdef size unit
    for unit in range(count):
        if pack:
            row[unit] = plain[unit]
        else:
            plain[unit] = row[unit]
    return plain + count


cdef inline not_inlined exchange_history(
    const Timeline* line, double* plain, bint pack
) noexcept nogil:
    """Copy to or from a flat array. Each pool has its net input, then these rows for each tick."""
    cdef real* arrays[KINDS_OF_HISTORY]
    cdef const Pool* pool
    cdef size kind, tick, i
    arrays[:] = [
        line.activation, line.unaltered, line.delta, line.kept_activation, line.kept_netinput
    ]
    for i in range(line.graph.npools):
        pool = &line.graph.pools[i]
        plain = exchange_row(netinput_of(line, pool).first, plain, pool.nunits, pack)
        for tick in range(line.done + 1):
            for kind in range(KINDS_OF_HISTORY):
                plain = exchange_row(
                    from_tick(line, arrays[kind], pool, tick).first, plain, pool.nunits, pack
                )
