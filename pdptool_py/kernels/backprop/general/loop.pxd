# Runs the steps between two updates, block by block, in one share or two.

from pdptool_py.kernels.backprop.general.backward cimport (
    add_gradients, backward_block, transpose_weights,
)
from pdptool_py.kernels.backprop.general.block cimport (
    STEPS_TO_TRANSPOSE, WORK_TO_SHARE, Batch, Block, in_block, sort_into_waves, step_at,
)
from pdptool_py.kernels.backprop.general.forward cimport forward_block, held_in_block
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport Step
from pdptool_py.kernels.common.threads cimport SHARES, share_out
from pdptool_py.kernels.common.vector cimport LANES, TILE_ROWS, copy, keep_row, real, size
from pdptool_py.kernels.graph.graph cimport CONTEXT, Graph, Pool, Units, Worker, takes_error


cdef inline not_inlined keep_block(
    const Batch* batch, Worker* worker, const Block* block, Units* shown
) noexcept nogil:
    """Keep the last step, for the next block and for the user, and whatever a test records."""
    cdef const Graph* graph = batch.graph
    cdef const Pool* pool
    cdef const real* last
    cdef size i, slot, t
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if not held_in_block(graph, pool):
            continue
        last = in_block(worker.block_activation, pool, block.last)
        if pool.copied or pool.role == CONTEXT:
            copy(worker.block_before + pool.start, last, pool.vectors)
        if shown != NULL:
            copy(shown.activation + pool.start, last, pool.vectors)
        if shown != NULL and takes_error(pool):
            copy(
                shown.delta + pool.start, in_block(worker.block_signal, pool, block.last),
                pool.vectors,
            )
        if batch.pss_record != NULL and pool.activation_record != NULL:
            for slot in range(block.count):
                t = batch.record_start + (step_at(block, slot) - batch.tape)
                keep_row(
                    pool.activation_record, t, in_block(worker.block_activation, pool, slot),
                    pool.nunits,
                )


cdef inline not_inlined run_share(void* subject, int share) noexcept nogil:
    cdef const Batch* batch = <const Batch*>subject
    cdef Graph* graph = batch.graph
    cdef Worker* worker = &graph.workers[share]
    cdef size t = batch.bounds[share], end = batch.bounds[share + 1]
    cdef Block block
    cdef Units* shown
    while t < end:
        sort_into_waves(&block, batch.tape + t, min(end - t, graph.block_steps), graph.recurrent)
        t += block.count
        shown = graph.units if t == batch.bounds[SHARES] else NULL
        forward_block(batch, worker, &block, shown)
        if batch.learns:
            backward_block(batch, worker, &block, 0, block.count, shown)
            add_gradients(graph, worker, &block)
        elif shown != NULL:
            backward_block(batch, worker, &block, block.last, block.last + 1, shown)
        keep_block(batch, worker, &block, shown)


cdef inline bint run_batch(Batch* batch, const Step* tape, size count, bint learns) noexcept nogil:
    """Present the steps. Returns whether the second worker had a share."""
    cdef Graph* graph = batch.graph
    cdef size middle = count
    cdef size fewest = graph.block_steps if graph.recurrent else 2 * TILE_ROWS
    if count >= fewest and count * graph.weight_vectors * LANES >= WORK_TO_SHARE:
        middle = count // 2 // TILE_ROWS * TILE_ROWS
        while graph.recurrent and middle < count and not tape[middle].clears:
            middle += 1
    batch.tape, batch.learns = tape, learns
    batch.bounds[0], batch.bounds[1], batch.bounds[2] = 0, middle, count
    if learns and count >= STEPS_TO_TRANSPOSE and not batch.transposed_is_current:
        transpose_weights(batch)
    if graph.recurrent:
        copy(graph.workers[0].block_before, graph.units.activation, graph.unit_vectors)
    if middle == count:
        run_share(batch, 0)
    else:
        share_out(&graph.threads, run_share, batch, False)
    return middle < count
