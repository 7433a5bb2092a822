# A block's errors and gradients.

from pdptool_py.kernels.backprop.general.block cimport Batch, Block, in_block, sparse_product
from pdptool_py.kernels.backprop.pools cimport take_error
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport LANES, copy, fill, real, size
from pdptool_py.kernels.graph.graph cimport (
    HIDDEN, OUTPUT, PANEL, Graph, Link, Matrix, Pool, Units, Worker, is_sparse, panel_start,
    panel_width, place_of, takes_error,
)
from pdptool_py.kernels.graph.product cimport Product, multiply, send_error


cdef inline Matrix transposed_shape(const Matrix* matrix) noexcept nogil:
    cdef Matrix shape = matrix[0]
    shape.senders, shape.receivers = matrix.receivers, matrix.senders
    shape.rows, shape.vectors = matrix.vectors * LANES, matrix.rows // LANES
    return shape


cdef inline not_inlined transpose_weights(Batch* batch) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef const Matrix* matrix
    cdef Matrix shape
    cdef size k, first, sender, receiver, source, into, stride
    for k in range(graph.nlinks):
        if not takes_error(graph.links[k].sender):
            continue
        matrix = graph.links[k].matrix
        shape = transposed_shape(matrix)
        for first from 0 <= first < matrix.receivers by PANEL * LANES:
            for sender in range(matrix.senders):
                source, into = place_of(matrix, sender, first), place_of(&shape, first, sender)
                stride = place_of(&shape, first + 1, sender) - into
                for receiver in range(min(matrix.receivers - first, PANEL * LANES)):
                    batch.transposed[into + receiver * stride] = graph.weight[source + receiver]
    batch.transposed_is_current = True


cdef inline not_inlined gather_error(
    const Batch* batch, Worker* worker, const Pool* pool, size start, size end, real* errors
) noexcept nogil:
    """Write the error that comes back to a pool, in rows as far apart as a block's."""
    cdef const Graph* graph = batch.graph
    cdef const Pool* receiver
    cdef const Matrix* matrix
    cdef Matrix shape
    cdef Product job
    cdef size i, k, slot, first, width
    job.result_stride, job.left_step, job.adds = pool.stride, 1, False
    for i in range(graph.ncomputed):
        receiver = graph.computed[i]
        for k in range(receiver.first_link, receiver.end_link):
            if graph.links[k].sender != pool:
                continue
            matrix = graph.links[k].matrix
            if batch.transposed_is_current and batch.learns:
                shape = transposed_shape(matrix)
                job.left = in_block(worker.block_signal, receiver, start)
                job.left_stride, job.depth = receiver.stride, receiver.nunits
                for first from 0 <= first < pool.vectors by PANEL:
                    width = panel_width(pool.vectors, first)
                    job.result, job.right_stride = errors + first * LANES, width * LANES
                    job.right = batch.transposed + panel_start(&shape, first)
                    multiply(&job, end - start, width)
            else:
                for slot in range(start, end):
                    if not job.adds:
                        fill(errors + (slot - start) * pool.stride, pool.vectors, 0)
                    send_error(
                        graph, matrix, in_block(worker.block_signal, receiver, slot),
                        errors + (slot - start) * pool.stride,
                    )
            job.adds = True


cdef inline not_inlined backward_block(
    const Batch* batch, Worker* worker, const Block* block, size start, size end, Units* shown
) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef const Pool* pool
    cdef real* errors
    cdef size i, slot
    for i in range(graph.ncomputed - 1, -1, -1):
        pool = graph.computed[i]
        if not pool.sends:
            for slot in range(start, end if pool.role == HIDDEN else start):
                fill(in_block(worker.block_signal, pool, slot), pool.vectors, 0)
            continue
        # An output's signal already holds its own delta.
        errors = in_block(
            worker.block_error if pool.role == OUTPUT else worker.block_signal, pool, 0
        )
        gather_error(batch, worker, pool, start, end, errors + start * pool.stride)
        if shown != NULL:
            copy(shown.error + pool.start, errors + block.last * pool.stride, pool.vectors)
        for slot in range(start, end):
            take_error(
                pool, in_block(worker.block_signal, pool, slot), errors + slot * pool.stride,
                in_block(worker.block_activation, pool, slot), pool.vectors,
            )


cdef inline not_inlined add_gradients(
    const Graph* graph, Worker* worker, const Block* block
) noexcept nogil:
    cdef const Pool* pool
    cdef const Link* link
    cdef real* delta
    cdef Product job
    cdef size i, k, first, width
    job.left_stride, job.depth, job.adds = 1, block.count, True
    for i in range(graph.ncomputed):
        pool = graph.computed[i]
        for first from 0 <= first < pool.vectors by PANEL:
            width = panel_width(pool.vectors, first)
            delta = in_block(worker.block_signal, pool, 0) + first * LANES
            job.right, job.right_stride, job.result_stride = delta, pool.stride, width * LANES
            for k in range(pool.first_link, pool.end_link):
                link = &graph.links[k]
                job.result = worker.wed + panel_start(link.matrix, first)
                if link.matrix.frozen:
                    continue
                if is_sparse(graph, link.sender):
                    sparse_product(
                        graph, block, link, 0, block.count, job.result, delta, pool.stride, False,
                        width,
                    )
                else:
                    job.left = in_block(worker.block_activation, link.sender, 0)
                    job.left_step = link.sender.stride
                    multiply(&job, link.matrix.senders, width)
