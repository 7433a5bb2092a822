# rbp's backward pass. With d(t) = dt * g(t), the manual's equations become
#     d(t) = dt * (own(t) + f'(t) * (weights' x d(t + 1))) + (1 - dt) * d(t + 1)
#     wed += d(t) x activation(t - 1)
# Tick 0 takes its whole net input at once, so there d is g itself.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, aligned, fill, load, real, size, splat, store, totals, vec,
)
from pdptool_py.kernels.graph.graph cimport (
    BIAS, PANEL, Graph, Link, Matrix, Pool, Range, panel_start, panel_width, senders_of_task,
    takes_error,
)
from pdptool_py.kernels.graph.optimizers cimport update_span
from pdptool_py.kernels.graph.pools cimport silence
from pdptool_py.kernels.graph.product cimport (
    Product, Sheet, from_vector, multiply, panel_in, row_of, sum_gradient, transpose_weights, zeros,
)
from pdptool_py.kernels.graph.units cimport LOGISTIC, SOFTMAX, slope_of, softmax_backward
from pdptool_py.kernels.rbp.events cimport HARD, TARGET, Event, unless_clamped
from pdptool_py.kernels.rbp.timeline cimport (
    Cell, Timeline, cell_at, first_free, from_tick, rows_from, sent_by, stride_of, unaltered_of,
)

cdef enum:
    SENDERS_PER_UPDATE = 24

cdef struct Feedback:
    # The links by sender, and their weights with a row for each receiver.
    const Link** links
    size* first_link  # by pool
    real* transposed
    bint transposes  # in double precision, not worth it for an update after every pattern


cdef inline Sheet transposed_panel(
    const Feedback* feedback, const Matrix* matrix, size first
) noexcept nogil:
    """The weights from the PANEL vectors of senders that begin with vector `first`."""
    return Sheet(
        feedback.transposed + matrix.start + first * LANES * matrix.vectors * LANES,
        panel_width(matrix.rows // LANES, first) * LANES,
    )


cdef inline not_inlined transpose_all(const Graph* graph, const Feedback* feedback) noexcept nogil:
    cdef const Link* link
    cdef Sheet panel
    cdef size k, first
    if not feedback.transposes:
        return
    for k in range(graph.nlinks):
        link = &graph.links[k]
        if takes_error(link.sender):
            for first from 0 <= first < link.sender.vectors by PANEL:
                panel = transposed_panel(feedback, link.matrix, first)
                transpose_weights(
                    panel.first, graph, link.matrix, first, panel.stride // LANES,
                    Range(0, link.matrix.receivers),
                )


cdef inline void send_rows_back(
    const Graph* graph, const Matrix* matrix, Sheet errors, Sheet deltas, size rows
) noexcept nogil:
    """errors += deltas x the weights as they are stored, for one or two rows."""
    cdef vec[2][MOST_LANES] sums
    cdef vec[2] delta
    cdef vec weight
    cdef Sheet weights
    cdef size sender, panel, i, j, row
    for sender from 0 <= sender < matrix.rows by LANES:
        for row in range(rows):
            for i in range(LANES):
                sums[row][i] = splat(0)
        for panel from 0 <= panel < matrix.vectors by PANEL:
            weights = rows_from(panel_in(graph.weight, matrix, panel), sender)
            for j from 0 <= j < weights.stride by LANES:
                for row in range(rows):
                    delta[row] = load(row_of(deltas, row) + panel * LANES + j)
                for i in range(LANES):
                    weight = load(row_of(weights, i) + j)
                    for row in range(rows):
                        sums[row][i] = sums[row][i] + weight * delta[row]
        for row in range(rows):
            store(
                row_of(errors, row) + sender, load(row_of(errors, row) + sender) + totals(sums[row])
            )


cdef inline not_inlined send_back(
    const Timeline* line, const Feedback* feedback, const Link* link, Sheet errors, size first,
    size end,
) noexcept nogil:
    """Add the receiver's gradients, from one tick later, to the errors of these ticks."""
    end = min(end, line.clock.ticks)
    cdef size free = first_free(line, link.receiver, first + 1, end + 1, Range(0, line.count)) - 1
    cdef Sheet deltas = from_tick(line, line.delta, link.receiver, free + 1), result, weights
    cdef size panel, row, rows = (end - free) * line.count
    cdef Product job
    if rows <= 0:
        return
    errors = rows_from(errors, (free - first) * line.count)
    if not feedback.transposes:
        for row from 0 <= row < rows - 1 by 2:
            send_rows_back(line.graph, link.matrix, errors, deltas, 2)
            errors, deltas = rows_from(errors, 2), rows_from(deltas, 2)
        if rows % 2:
            send_rows_back(line.graph, link.matrix, errors, deltas, 1)
        return
    for panel from 0 <= panel < link.sender.vectors by PANEL:
        result, weights = from_vector(errors, panel), transposed_panel(feedback, link.matrix, panel)
        job = Product(result, result, deltas.first, deltas.stride, 1, weights, link.receiver.nunits)
        multiply(&job, rows, weights.stride // LANES)


cdef inline void step_back(
    int kind, const Timeline* line, const Pool* pool, size tick, size pattern, real* error
) noexcept nogil:
    cdef const Cell* cell = cell_at(line, pool, tick, pattern)
    cdef const Event* hard = cell.events[<int>HARD]
    cdef const real* activation = row_of(unaltered_of(line, pool, tick), pattern)
    cdef real* delta = row_of(from_tick(line, line.delta, pool, tick), pattern)
    cdef const real* later = delta + line.count * stride_of(pool)
    cdef bint has_own = cell.events[<int>TARGET] != NULL
    cdef double dt = line.clock.dt
    cdef vec share = splat(dt if tick else 1), stays = splat(1 - dt if tick else (1 - dt) / dt)
    cdef vec gradient
    cdef size unit, nunits = pool.nunits
    if line.kept_activation != NULL:
        # No error passes through a value that the user replaced.
        multiply_units(error, error, from_tick(line, line.kept_activation, pool, tick).first, pool)
        multiply_units(
            line.spare, later, from_tick(line, line.kept_netinput, pool, tick).first, pool
        )
        later = line.spare
    if kind == SOFTMAX:
        if not has_own:
            fill(delta, pool.vectors, 0)
        softmax_backward(delta, error, activation, nunits)
        has_own = True
    for unit from 0 <= unit < nunits by LANES:
        gradient = load(delta + unit) if has_own else splat(0)
        if kind != SOFTMAX:
            gradient = gradient + load(error + unit) * slope_of(kind, load(activation + unit))
        store(delta + unit, share * gradient + stays * load(later + unit))
    if hard != NULL:
        for unit from 0 <= unit < nunits by LANES:
            store(delta + unit, unless_clamped(hard, unit, load(delta + unit), splat(0)))
    silence(pool, delta, 0, pool.vectors)


cdef inline void multiply_units(
    real* into, const real* a, const real* b, const Pool* pool
) noexcept nogil:
    cdef size unit
    for unit from 0 <= unit < pool.nunits by LANES:
        store(into + unit, load(a + unit) * load(b + unit))


cdef inline not_inlined rewind_pool(
    const Timeline* line, const Feedback* feedback, size index, size first, size end
) noexcept nogil:
    cdef const Pool* pool = &line.graph.pools[index]
    cdef const Link* loop = NULL
    cdef Sheet errors = Sheet(line.sums, stride_of(pool)), tick_errors
    cdef size k, tick, pattern, vectors_a_tick = line.count * errors.stride // LANES
    cdef size free = first_free(line, pool, first, end, Range(0, line.count))
    fill(errors.first, (end - free) * vectors_a_tick, 0)
    for k in range(feedback.first_link[index], feedback.first_link[index + 1]):
        if feedback.links[k].receiver == pool:
            loop = feedback.links[k]
        else:
            send_back(line, feedback, feedback.links[k], errors, free, end)
    for tick in range(end - 1, free - 1, -1):
        tick_errors = rows_from(errors, (tick - free) * line.count)
        if loop != NULL:
            send_back(line, feedback, loop, tick_errors, tick, tick + 1)
        for pattern in range(line.count):
            if pool.kind == LOGISTIC:
                step_back(LOGISTIC, line, pool, tick, pattern, row_of(tick_errors, pattern))
            else:
                step_back(pool.kind, line, pool, tick, pattern, row_of(tick_errors, pattern))
    fill(from_tick(line, line.delta, pool, first).first, (free - first) * vectors_a_tick, 0)


cdef inline not_inlined run_backward(const Timeline* line, const Feedback* feedback) noexcept nogil:
    """As in the forward pass, each pool goes as far as the pools that it waits for allow."""
    cdef const Graph* graph = line.graph
    cdef const Pool* pool
    cdef const Pool* receiver
    cdef size i, k, limit, end = line.clock.ticks + 1
    cdef bint unfinished = True
    for i in range(graph.npools):
        pool = &graph.pools[i]
        line.reached[i] = end if takes_error(pool) else 0
        fill(from_tick(line, line.delta, pool, end).first, line.count * stride_of(pool) // LANES, 0)
    while unfinished:
        unfinished = False
        for i in range(graph.npools - 1, -1, -1):
            limit = 0
            for k in range(feedback.first_link[i], feedback.first_link[i + 1]):
                receiver = feedback.links[k].receiver
                if receiver != &graph.pools[i]:
                    limit = max(limit, line.reached[receiver - graph.pools] - 1)
            if limit < line.reached[i]:
                rewind_pool(line, feedback, i, limit, line.reached[i])
                line.reached[i] = limit
            unfinished |= line.reached[i] > 0


cdef inline void apply_gradient(
    const Graph* graph, const Matrix* matrix, size panel, Sheet sent, Sheet deltas, size rows
) noexcept nogil:
    """Update a panel a few senders at a time, while their gradient is in the nearest cache."""
    cdef vec[SENDERS_PER_UPDATE * PANEL + 1] memory
    cdef Sheet gradient = Sheet(aligned(memory), panel_width(matrix.vectors, panel) * LANES)
    cdef size sender, count, at
    for sender from 0 <= sender < matrix.senders by SENDERS_PER_UPDATE:
        count = min(<size>SENDERS_PER_UPDATE, matrix.senders - sender)
        at = panel_start(matrix, panel) + sender * gradient.stride
        sum_gradient(
            gradient, zeros(), Sheet(sent.first + sender, sent.stride), deltas, rows, count
        )
        update_span(graph, matrix, at, at + count * gradient.stride, gradient.first, False)


cdef inline not_inlined add_gradient(
    const Timeline* line, size pattern, int task, int tasks, bint updates
) noexcept nogil:
    """Add one pattern's gradient to a task's part of wed, or if it `updates`, apply it at once."""
    cdef const Graph* graph = line.graph
    cdef const Link* link
    cdef Sheet sent, deltas, wed
    cdef Range senders
    cdef size k, panel, first, end = line.clock.ticks + 1
    for k in range(graph.nlinks):
        link = &graph.links[k]
        if link.matrix.frozen:
            continue
        first = first_free(
            line, link.receiver, link.sender.role != BIAS, end, Range(pattern, pattern + 1)
        )
        sent = rows_from(sent_by(line, link.sender, first - 1), pattern)
        deltas = rows_from(from_tick(line, line.delta, link.receiver, first), pattern)
        sent.stride, deltas.stride = sent.stride * line.count, deltas.stride * line.count
        for panel from 0 <= panel < link.matrix.vectors by PANEL:
            senders = senders_of_task(link.matrix, panel, task, tasks)
            if updates:
                apply_gradient(
                    graph, link.matrix, panel, sent, from_vector(deltas, panel), end - first
                )
                continue
            wed = rows_from(panel_in(graph.wed, link.matrix, panel), senders.start)
            sum_gradient(
                wed, wed, Sheet(sent.first + senders.start, sent.stride),
                from_vector(deltas, panel), end - first, senders.end - senders.start,
            )
