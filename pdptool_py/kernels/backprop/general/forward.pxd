# A block's forward pass.

from pdptool_py.kernels.backprop.general.block cimport (
    Batch, Block, in_block, sparse_product, step_at,
)
from pdptool_py.kernels.backprop.pools cimport activate, describe_output, set_context
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport read_input
from pdptool_py.kernels.common.vector cimport LANES, copy, fill, keep_row, load, real, size, vec
from pdptool_py.kernels.graph.graph cimport (
    CONTEXT, INPUT, OUTPUT, PANEL, Graph, Link, Pool, Units, Worker, is_sparse, panel_start,
    panel_width,
)
from pdptool_py.kernels.graph.product cimport Product, multiply
from pdptool_py.kernels.graph.rules cimport Score, clear_score, flush_score


cdef inline not_inlined gather_netinput(
    const Graph* graph, Worker* worker, const Block* block, const Pool* pool,
    size start, size end, size first, size width,
) noexcept nogil:
    cdef real* signal = in_block(worker.block_signal, pool, 0) + first * LANES
    cdef const Link* link
    cdef Product job
    cdef size k, slot
    job.result, job.result_stride = signal + start * pool.stride, pool.stride
    job.left_step, job.right_stride, job.adds = 1, width * LANES, False
    for k in range(pool.first_link, pool.end_link):
        link = &graph.links[k]
        if not is_sparse(graph, link.sender):
            job.left = in_block(worker.block_activation, link.sender, start)
            job.left_stride, job.depth = link.sender.stride, link.matrix.senders
            job.right = graph.weight + panel_start(link.matrix, first)
            multiply(&job, end - start, width)
            job.adds = True
    for slot in range(start, start if job.adds else end):
        fill(signal + slot * pool.stride, width, 0)
    for k in range(pool.first_link, pool.end_link):
        link = &graph.links[k]
        if is_sparse(graph, link.sender):
            sparse_product(
                graph, block, link, start, end, graph.weight + panel_start(link.matrix, first),
                signal, pool.stride, True, width,
            )


cdef inline void activate_slots(
    const Graph* graph, Worker* worker, const Block* block, const Pool* pool,
    size start, size end, size first, size width,
) noexcept nogil:
    cdef vec[PANEL] netinput
    cdef real* signal
    cdef size slot, j
    for slot in range(start, end):
        signal = in_block(worker.block_signal, pool, slot)
        for j in range(width):
            netinput[j] = load(signal + (first + j) * LANES)
        activate(
            graph, pool, step_at(block, slot), first, width, netinput,
            in_block(worker.block_activation, pool, slot), signal, &worker.score,
        )


cdef inline not_inlined record_errors(
    const Batch* batch, Worker* worker, const Block* block, const Pool* pool, size start, size end
) noexcept nogil:
    cdef Score score
    cdef size slot, t
    # The block's activations are not yet written, so they can take the unwanted targets.
    for slot in range(start, end):
        t = batch.record_start + (step_at(block, slot) - batch.tape)
        clear_score(&score)
        describe_output(
            batch.graph, pool, step_at(block, slot), in_block(worker.block_signal, pool, slot),
            in_block(worker.block_activation, pool, slot), worker.scratch, &score,
        )
        flush_score(&score, &batch.pss_record[t], &batch.pce_record[t])
        keep_row(pool.error_record, t, worker.scratch, pool.nunits)


cdef inline not_inlined forward_pool(
    const Batch* batch, Worker* worker, const Block* block, const Pool* pool,
    size start, size end, Units* shown,
) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef size first, width
    for first from 0 <= first < pool.vectors by PANEL:
        gather_netinput(
            graph, worker, block, pool, start, end, first, panel_width(pool.vectors, first)
        )
    if shown != NULL and start <= block.last < end:
        copy(
            shown.netinput + pool.start, in_block(worker.block_signal, pool, block.last),
            pool.vectors,
        )
    if pool.role == OUTPUT and batch.pss_record != NULL:
        record_errors(batch, worker, block, pool, start, end)
    for first from 0 <= first < pool.vectors by PANEL:
        width = panel_width(pool.vectors, first)
        with_width(width, activate_slots, graph, worker, block, pool, start, end, first)


cdef inline const real* activation_before(
    Worker* worker, const Block* block, const Pool* pool, size slot
) noexcept nogil:
    if block.slot_before[slot] < 0:
        return worker.block_before + pool.start
    return in_block(worker.block_activation, pool, block.slot_before[slot])


cdef inline bint held_in_block(const Graph* graph, const Pool* pool) noexcept nogil:
    return pool.copied or not is_sparse(graph, pool)


cdef inline not_inlined forward_block(
    const Batch* batch, Worker* worker, const Block* block, Units* shown
) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef const Pool* pool
    cdef size i, slot, wave, start, end
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if pool.role == INPUT and held_in_block(graph, pool):
            for slot in range(block.count):
                read_input(
                    in_block(worker.block_activation, pool, slot), &graph.corpus.inputs,
                    step_at(block, slot), pool.column, pool.nunits,
                )
    for wave in range(block.nwaves if graph.recurrent else 0):
        start, end = block.wave_starts[wave], block.wave_starts[wave + 1]
        for i in range(graph.npools):
            pool = &graph.pools[i]
            for slot in range(start, end if pool.role == CONTEXT else start):
                set_context(
                    graph, in_block(worker.block_activation, pool, slot),
                    activation_before(worker, block, &graph.pools[pool.source], slot),
                    activation_before(worker, block, pool, slot), pool.vectors,
                    step_at(block, slot).clears,
                )
        for i in range(graph.ncomputed):
            if graph.computed[i].feeds_context:
                forward_pool(batch, worker, block, graph.computed[i], start, end, shown)
    for i in range(graph.ncomputed):
        if not graph.computed[i].feeds_context:
            forward_pool(batch, worker, block, graph.computed[i], 0, block.count, shown)
