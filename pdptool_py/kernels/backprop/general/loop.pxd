# The general loop, which can test and train any network: a batch of steps, block by block.
#
# Threads get work in one of two ways. A long batch is cut into shares, each with its own wed.
# Otherwise, as when there are too many weights to copy, each stage of a block is divided.

from pdptool_py.kernels.backprop.general.backward cimport backward_block
from pdptool_py.kernels.backprop.general.block cimport (
    MANY_WEIGHTS, Batch, Block, activations_of, held_in_block, row_at, sort_into_waves, step_at,
)
from pdptool_py.kernels.backprop.general.deferring cimport begin_deferring, update_used_rows
from pdptool_py.kernels.backprop.general.forward cimport forward_block
from pdptool_py.kernels.backprop.general.gradient cimport add_gradients
from pdptool_py.kernels.backprop.shares cimport shares_for
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.threads cimport run_tasks
from pdptool_py.kernels.common.vector cimport (
    LANES, TILE_ROWS, copy, keep_row, load, real, size, splat, store,
)
from pdptool_py.kernels.graph.graph cimport CONTEXT, Graph, Pool, Range, part_of, takes_error
from pdptool_py.kernels.graph.optimizers cimport begin_update
from pdptool_py.kernels.graph.pools cimport Row

cdef enum:
    WORK_PER_SHARE = 1000000  # multiply-adds
    STEPS_PER_SHARE = 320  # if there are more than two; fewer do not pay for adding up their wed


cdef inline void cut_into_shares(Batch* batch) noexcept nogil:
    """A share must begin where the context is cleared."""
    cdef const Graph* graph = batch.graph
    cdef size weights = graph.weight_vectors * LANES, count = batch.count, start
    cdef int k, shares = shares_for(count * weights, WORK_PER_SHARE)
    if count < (batch.block_steps if graph.recurrent else 96) or (
        weights > MANY_WEIGHTS and (batch.learns or count < 2 * STEPS_PER_SHARE)
    ):
        shares = 1
    shares = min(shares, max(2, shares_for(count, STEPS_PER_SHARE)))
    batch.nshares, batch.bounds[0] = 0, 0
    for k in range(1, shares):
        start = count * k // shares // TILE_ROWS * TILE_ROWS
        while graph.recurrent and start < count and not batch.tape[start].clears:
            start += 1
        if batch.bounds[batch.nshares] < start < count:
            batch.nshares += 1
            batch.bounds[batch.nshares] = start
    batch.nshares += 1
    batch.bounds[batch.nshares] = count


cdef inline size end_of_block(const Batch* batch, size start, size end) noexcept nogil:
    """A test's blocks end where the context is cleared if they can, and bptt's always do."""
    cdef size t, usual = min(end, start + batch.block_steps)
    if usual == end or not batch.graph.recurrent or (batch.learns and not batch.through_time):
        return usual
    for t in range(usual, start, -1):
        if batch.tape[t].clears:
            return t
    while batch.through_time and usual < end and not batch.tape[usual].clears:
        usual += 1
    return usual


cdef inline size longest_block(const Batch* batch) noexcept nogil:
    cdef size start, end, longest = 0
    cdef int share
    for share in range(batch.nshares):
        start = batch.bounds[share]
        while start < batch.bounds[share + 1]:
            end = end_of_block(batch, start, batch.bounds[share + 1])
            start, longest = end, max(longest, end - start)
    return longest


cdef inline void keep_block(const Block* block) noexcept nogil:
    """Keep the last step, for the next block and for the user, and whatever a test records."""
    cdef const Batch* batch = block.batch
    cdef const Graph* graph = block.graph
    cdef const Pool* pool
    cdef Row last
    cdef const real* activation
    cdef size i, slot, t
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if not held_in_block(graph, pool):
            continue
        last = row_at(block, pool, block.last)
        if pool.copied or pool.role == CONTEXT:
            copy(block.space.before + pool.start, last.activation, pool.vectors)
        if block.shown != NULL:
            copy(block.shown.activation + pool.start, last.activation, pool.vectors)
        if block.shown != NULL and takes_error(pool):
            copy(block.shown.delta + pool.start, last.delta, pool.vectors)
        if batch.pss_record != NULL and pool.activation_record != NULL:
            for slot in range(block.count):
                t = batch.record_start + (step_at(block, slot) - batch.tape)
                activation = activations_of(block, pool, slot).first
                keep_row(pool.activation_record, t, activation, pool.nunits)


cdef inline not_inlined run_blocks(Batch* batch, int share, int thread, real* wed) noexcept nogil:
    cdef size t = batch.bounds[share], end = batch.bounds[share + 1]
    cdef Block block
    block.batch, block.graph, block.share = batch, batch.graph, &batch.shares[share]
    block.space, block.before, block.wed = batch.workspaces[thread], batch.before, wed
    while t < end:
        block.tape, block.count = batch.tape + t, end_of_block(batch, t, end) - t
        t += block.count
        block.shown = batch.graph.units if t == batch.count else NULL
        sort_into_waves(&block)
        forward_block(&block)
        if batch.learns:
            backward_block(&block, Range(0, block.count))
            add_gradients(&block)
        elif block.shown != NULL and batch.tape[t - 1].has_target:
            backward_block(&block, Range(block.last, block.last + 1))
        keep_block(&block)
        block.before = block.space.before


cdef inline not_inlined run_share(void* subject, int share, int thread) noexcept nogil:
    run_blocks(<Batch*>subject, share, thread, (<Batch*>subject).shares[share].wed)


cdef inline void move_wed(real* into, real* wed, Range vectors) noexcept nogil:
    cdef size at
    for at from vectors.start * LANES <= at < vectors.end * LANES by LANES:
        store(into + at, load(into + at) + load(wed + at))
        store(wed + at, splat(0))


cdef inline not_inlined add_shares(void* subject, int task, int thread) noexcept nogil:
    """Move part of each share's wed to the network's."""
    cdef const Batch* batch = <const Batch*>subject
    cdef Range part = part_of(batch.graph.weight_vectors, task, batch.nshares)
    cdef int share
    for share in range(1, batch.nshares):
        move_wed(batch.graph.wed, batch.shares[share].wed, part)


cdef inline void run_batch(Batch* batch) noexcept nogil:
    """Present the steps. They have been cut into shares, for which there is memory."""
    cdef Graph* graph = batch.graph
    cdef int share
    if graph.recurrent:
        copy(batch.before, graph.units.activation, graph.unit_vectors)
    if batch.idlings != NULL:
        begin_deferring(batch)
    if batch.updates:
        begin_update(graph)
    batch.shares_used = max(batch.shares_used, batch.nshares)
    if graph.threads.wanted > 1 or not batch.learns:
        run_tasks(&graph.threads, run_share, batch, batch.nshares)
        if batch.learns and batch.nshares > 1:
            run_tasks(&graph.threads, add_shares, batch, batch.nshares)
    else:  # the same sums, with one share's memory, which stays in the cache
        run_blocks(batch, 0, 0, graph.wed)
        for share in range(1, batch.nshares):
            run_blocks(batch, share, 0, batch.shares[1].wed)
            move_wed(graph.wed, batch.shares[1].wed, Range(0, graph.weight_vectors))
    if batch.idlings != NULL and batch.updates:
        update_used_rows(batch)
