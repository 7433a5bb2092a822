# A block's gradients: wed += the sum over its steps of sender x delta.
#
# If the block is the whole batch, wed is not used. Each piece of the gradient is summed in the
# nearest cache, and its weights are updated at once, which saves much of the traffic to memory.

from pdptool_py.kernels.backprop.general.block cimport (
    Block, Stage, activations_of, deltas_of, step_at, tasks_in,
)
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Entries, Rows, entries_of
from pdptool_py.kernels.common.threads cimport MOST_TASKS, run_tasks
from pdptool_py.kernels.common.vector cimport LANES, aligned, fill, load, real, size, splat, vec
from pdptool_py.kernels.graph.graph cimport (
    PANEL, Graph, Link, Range, is_sparse, panel_start, senders_of_task,
)
from pdptool_py.kernels.graph.optimizers cimport update_span
from pdptool_py.kernels.graph.product cimport (
    Sheet, from_vector, panel_in, row_of, sum_gradient, zeros,
)

cdef enum:
    STEPS_AT_A_TIME = 96  # so that a panel's deltas stay in the nearest cache
    SENDERS_AT_A_TIME = 24
    MOST_SENDERS_AT_A_TIME = 126  # if each piece reads many deltas, or all the sparse inputs


cdef inline void add_sparse_gradient(
    const Block* block, const Link* link, real* wed, Sheet deltas, Range senders, size width
) noexcept nogil:
    """`wed` begins at the first of the senders."""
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
                into, value = <vec*>wed + row * width, splat(entries.values[i])
                for j in range(width):
                    into[j] = into[j] + value * delta[j]


cdef inline void sum_piece(
    const Block* block, const Link* link, size first, Range senders, Sheet into, bint adds
) noexcept nogil:
    """The gradient of some senders' rows of a panel."""
    cdef Sheet activations, deltas = from_vector(deltas_of(block, link.receiver, 0), first)
    cdef size slot, width = into.stride // LANES, count = senders.end - senders.start
    if is_sparse(block.graph, link.sender):
        if not adds:
            fill(into.first, count * width, 0)
        with_width(width, add_sparse_gradient, block, link, into.first, deltas, senders)
        return
    for slot from 0 <= slot < block.count by STEPS_AT_A_TIME:
        activations = activations_of(block, link.sender, slot)
        sum_gradient(
            into, into if adds or slot > 0 else zeros(),
            Sheet(activations.first + senders.start, activations.stride),
            Sheet(row_of(deltas, slot), deltas.stride),
            min(<size>STEPS_AT_A_TIME, block.count - slot), count,
        )


cdef inline void learn_panel(
    const Block* block, const Link* link, size first, Range senders
) noexcept nogil:
    cdef vec[MOST_SENDERS_AT_A_TIME * PANEL + 1] memory
    cdef Sheet wed = panel_in(block.wed, link.matrix, first)
    cdef Sheet into = Sheet(row_of(wed, senders.start), wed.stride)
    cdef size start, end, most = senders.end - senders.start
    cdef Range piece = Range(0, senders.start)
    cdef bint updates = block.batch.updates and not link.defers
    if updates:
        into.first = aligned(memory)
        most = SENDERS_AT_A_TIME
        if is_sparse(block.graph, link.sender) or block.count > STEPS_AT_A_TIME:
            most = MOST_SENDERS_AT_A_TIME
    while piece.end < senders.end:
        piece = Range(piece.end, min(piece.end + most, senders.end))
        start = panel_start(link.matrix, first) + piece.start * wed.stride
        end = start + (piece.end - piece.start) * wed.stride
        sum_piece(block, link, first, piece, into, not updates)
        if updates:
            update_span(block.graph, link.matrix, start, end, into.first, False)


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
                learn_panel(stage.block, link, first, senders)


cdef inline void add_gradients(const Block* block) noexcept nogil:
    cdef size work = (block.count + 4) * block.graph.weight_vectors * LANES
    cdef Stage stage
    stage.block, stage.tasks = block, tasks_in(block, work, MOST_TASKS)
    run_tasks(&block.graph.threads, add_task_gradients, &stage, stage.tasks)
