# What the loops leave out about a call's last step, which the user may now look at.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport Step, read_input
from pdptool_py.kernels.common.vector cimport add, fill, real, scale, size
from pdptool_py.kernels.graph.graph cimport (
    INPUT, OUTPUT, Graph, Pool, Units, is_altered, takes_error,
)
from pdptool_py.kernels.graph.pools cimport Row, describe_output, row_in, score_row
from pdptool_py.kernels.graph.scoring cimport Score, Target, clear_score, flush_score, step_target


cdef inline not_inlined show_step(
    const Graph* graph, const Step* step, real* scratch, double* pss, double* pce
) noexcept nogil:
    """`scratch` is a row of all pools' units. Errors and deltas are shown without the frequency."""
    cdef Units* units = graph.units
    cdef const Pool* pool
    cdef Score score
    cdef Target target
    cdef Row row
    cdef real* error
    cdef size i
    clear_score(&score)
    for i in range(graph.npools):
        pool = &graph.pools[i]
        row, error = row_in(units, pool), units.error + pool.start
        if pool.role == INPUT and not is_altered(graph, pool):
            read_input(row.activation, &graph.corpus.inputs, step, pool.column, pool.nunits)
        if not (takes_error(pool) and pool.sends and step.has_target):
            fill(error, pool.vectors, 0)
        if not step.has_target:
            fill(row.delta, pool.vectors, 0)
        if step.frequency != 1 and step.frequency > 0:
            scale(error, pool.vectors, 1 / step.frequency)
            scale(row.delta, pool.vectors, 1 / step.frequency)
        if pool.role == OUTPUT:
            target = step_target(&graph.corpus.targets, step, pool.column)
            row.delta = scratch + pool.start
            score_row(graph, &row, &target, &score)
            describe_output(
                graph, pool, target, row.activation, units.target + pool.start, row.delta
            )
            add(error, row.delta, pool.vectors)
    flush_score(&score, pss, pce)
