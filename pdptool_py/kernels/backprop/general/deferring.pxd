# With a large vocabulary and short batches, most input units are off for a whole batch. Their
# rows' updates are idle, so they are deferred as in the online loop, until the unit is next on.

from libc.string cimport memset

from pdptool_py.kernels.backprop.general.block cimport LARGE_MATRIX, MOST_DEFERRED, Batch
from pdptool_py.kernels.backprop.online.rows cimport (
    IDLE, Idling, idling_after, panel_of, update_row,
)
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport size
from pdptool_py.kernels.graph.graph cimport (
    MOMENTUM, PANEL, Graph, Link, Matrix, Range, is_sparse, panel_width,
)
from pdptool_py.kernels.graph.optimizers cimport update_part


cdef inline bint can_defer(const Batch* batch, const Link* link) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef const Matrix* matrix = link.matrix
    return (
        batch.updates and graph.optimizer.kind == MOMENTUM and graph.corpus.inputs.symbols != NULL
        and is_sparse(graph, link.sender) and matrix.sign == 0 and not matrix.frozen
        and matrix.senders * matrix.receivers >= LARGE_MATRIX and 4 * batch.count < matrix.senders
    )


cdef inline not_inlined catch_up_row(const Batch* batch, const Link* link, size row) noexcept nogil:
    cdef Idling idling = batch.idlings[batch.clock - link.stamps[row]]
    cdef size first
    if link.stamps[row] == batch.clock:
        return
    for first from 0 <= first < link.matrix.vectors by PANEL:
        update_row(
            panel_of(batch.graph, link, first), row, 0, NULL, &idling,
            panel_width(link.matrix.vectors, first), IDLE, True,
        )
    link.stamps[row] = batch.clock


cdef inline not_inlined catch_up_rows(Batch* batch) noexcept nogil:
    """Make all the updates that were deferred."""
    cdef Link* link
    cdef size k, row
    for k in range(batch.graph.nlinks):
        link = &batch.graph.links[k]
        if link.defers:
            for row in range(link.matrix.senders):
                catch_up_row(batch, link, row)
            memset(link.stamps, 0, link.matrix.senders * sizeof(int))
            link.defers = False
    batch.clock = 0


cdef inline void begin_deferring(Batch* batch) noexcept nogil:
    """Choose the links that defer in this batch, and bring the rows that it reads up to date."""
    cdef Link* links = batch.graph.links
    cdef size k, t, row
    for k in range(batch.graph.nlinks):
        if links[k].defers != can_defer(batch, &links[k]) or batch.clock == MOST_DEFERRED:
            catch_up_rows(batch)
    for k in range(batch.graph.nlinks):
        links[k].defers = can_defer(batch, &links[k])
        if links[k].defers:
            for t in range(batch.count):
                row = batch.tape[t].symbol - links[k].sender.column
                if 0 <= row < links[k].matrix.senders:
                    catch_up_row(batch, &links[k], row)


cdef inline void update_used_rows(Batch* batch) noexcept nogil:
    """Of the links that defer. Their gradients are in wed."""
    cdef const Graph* graph = batch.graph
    cdef const Link* link
    cdef size k, t, row, first
    for k in range(graph.nlinks):
        link = &graph.links[k]
        if not link.defers:
            continue
        for t in range(batch.count):
            row = batch.tape[t].symbol - link.sender.column
            if 0 <= row < link.matrix.senders and link.stamps[row] == batch.clock:
                for first from 0 <= first < link.matrix.vectors by PANEL:
                    update_part(graph, link.matrix, first, Range(row, row + 1))
                link.stamps[row] += 1
    batch.clock += 1
    batch.idlings[batch.clock] = idling_after(batch.idlings[batch.clock - 1], graph.rules)
