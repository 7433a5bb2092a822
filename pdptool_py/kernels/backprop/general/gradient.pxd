# A block's gradients: wed += the sum over its steps of sender x delta.
#
# If the block is the whole batch, each piece of wed is used for its update while it is in the
# cache. For a short block that saves most of the traffic to memory.

from pdptool_py.kernels.backprop.general.block cimport (
    Block, Stage, activations_of, deltas_of, step_at, tasks_in,
)
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Entries, Rows, entries_of
from pdptool_py.kernels.common.threads cimport MOST_TASKS, run_tasks
from pdptool_py.kernels.common.vector cimport LANES, aligned, load, real, size, splat, vec
from pdptool_py.kernels.graph.graph cimport (
    PANEL, Graph, Link, Range, is_sparse, panel_start, panel_width, senders_of_task,
)
from pdptool_py.kernels.graph.optimizers cimport update_part, update_span
from pdptool_py.kernels.graph.product cimport (
    Sheet, from_vector, panel_in, row_of, sum_gradient, zeros,
)

cdef enum:
    STEPS_AT_A_TIME = 96  # so that a panel's deltas stay in the nearest cache
    SENDERS_AT_A_TIME = 24


cdef inline void add_sparse_gradient(
    const Block* block, const Link* link, real* wed, Sheet deltas, Range senders, size width
) noexcept nogil:
    cdef vec[PANEL] delta
    cdef Entries entries
    cdef vec* into
    cdef vec value
    cdef size slot, i, j, row, column = link.sender.column + senders.start
    cdef Rows inputs = block.graph.corpus.inputs
    for slot in range(block.count):
        entries = entries_of(&inputs, step_at(block, slot))
        for j in range(width):
            delta[j] = load(row_of(deltas, slot) + j * LANES)
        for i in range(entries.count):
            row = entries.columns[i] - column
            if <size_t>row < <size_t>(senders.end - senders.start):
                into, value = <vec*>wed + (senders.start + row) * width, splat(entries.values[i])
                for j in range(width):
                    into[j] = into[j] + value * delta[j]


cdef inline void update_directly(
    const Block* block, const Link* link, size first, Sheet deltas, Range senders
) noexcept nogil:
    """The update from a gradient that is never stored in wed."""
    cdef vec[SENDERS_AT_A_TIME * PANEL + 1] memory
    cdef Sheet gradient = Sheet(aligned(memory), panel_width(link.matrix.vectors, first) * LANES)
    cdef Sheet activations = activations_of(block, link.sender, 0)
    cdef size sender, count, at
    for sender from senders.start <= sender < senders.end by SENDERS_AT_A_TIME:
        count = min(<size>SENDERS_AT_A_TIME, senders.end - sender)
        at = panel_start(link.matrix, first) + sender * gradient.stride
        sum_gradient(
            gradient, zeros(), Sheet(activations.first + sender, activations.stride), deltas,
            block.count, count,
        )
        update_span(
            block.graph, link.matrix, at, at + count * gradient.stride, gradient.first, False
        )


cdef inline void add_panel_gradient(
    const Block* block, const Link* link, size first, Range senders
) noexcept nogil:
    cdef Sheet wed = panel_in(block.share.wed, link.matrix, first), activations
    cdef Sheet deltas = from_vector(deltas_of(block, link.receiver, 0), first)
    cdef size slot, width = wed.stride // LANES
    if is_sparse(block.graph, link.sender):
        with_width(width, add_sparse_gradient, block, link, wed.first, deltas, senders)
    elif block.batch.updates and block.count <= STEPS_AT_A_TIME:
        update_directly(block, link, first, deltas, senders)
        return
    else:
        wed.first = row_of(wed, senders.start)
        for slot from 0 <= slot < block.count by STEPS_AT_A_TIME:
            activations = activations_of(block, link.sender, slot)
            sum_gradient(
                wed, wed, Sheet(activations.first + senders.start, activations.stride),
                Sheet(row_of(deltas, slot), deltas.stride),
                min(<size>STEPS_AT_A_TIME, block.count - slot), senders.end - senders.start,
            )
    if block.batch.updates:
        update_part(block.graph, link.matrix, first, senders)


cdef inline not_inlined add_task_gradients(void* subject, int task, int thread) noexcept nogil:
    """A task has the same part of a matrix for every link that shares it."""
    cdef const Stage* stage = <const Stage*>subject
    cdef const Graph* graph = stage.block.graph
    cdef const Link* link
    cdef Range senders
    cdef size k, first
    for k in range(graph.nlinks):
        link = &graph.links[k]
        if link.matrix.frozen:
            continue
        for first from 0 <= first < link.matrix.vectors by PANEL:
            senders = senders_of_task(link.matrix, first, task, stage.tasks)
            if senders.start < senders.end:
                add_panel_gradient(stage.block, link, first, senders)


cdef inline void add_gradients(const Block* block) noexcept nogil:
    cdef size work = (block.count + 4) * block.graph.weight_vectors * LANES
    cdef Stage stage
    stage.block, stage.tasks = block, tasks_in(block, work, MOST_TASKS)
    run_tasks(&block.graph.threads, add_task_gradients, &stage, stage.tasks)
