# One pool's scan in pattern-by-pattern training: the updates that are due, and its activations.
#
# Where a sender's next value is already known, its weights serve two steps in one visit and
# rest at the next. That holds for inputs, and for the context units that copy panels which
# this scan has finished. Scans alternate in direction, so the two triangles of a context's
# matrix take turns, and each step touches only half of it.

from pdptool_py.kernels.backprop.online.rows cimport (
    IDLE, LEARN, LEARN_TWICE, READ, READ_IDLED, Changes, Idling, Panel, SenderSteps, Sums,
    clear_sums, panel_of, scan_row, scan_rows, update_row,
)
from pdptool_py.kernels.backprop.pools cimport activate, set_context
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Entries, Rows, Step, dense_row, entries_of
from pdptool_py.kernels.common.threads cimport SHARES
from pdptool_py.kernels.common.vector cimport LANES, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport (
    INPUT, PANEL, Graph, Link, Pool, Worker, is_sparse, panel_width, takes_error,
)
from pdptool_py.kernels.graph.product cimport send_panel_error

cdef struct Traces:
    # Rows of activations.
    real* earlier
    real* before
    real* now

cdef struct Online:
    Graph* graph
    Idling* idlings  # by the number of updates
    size known_idlings
    int clock  # updates due
    int dense_stamp  # updates made to weights whose senders are not sparse
    bint gradient_pending  # from `last`
    bint backwards
    Step last
    Traces traces
    real* earlier_delta
    real* next_context
    real* next_netinput  # the part that was summed ahead
    real* overlaps  # one per panel
    # Whether this step, the last and the one before looked ahead.
    bint looks_ahead
    bint looked_ahead
    bint looked_earlier
    # The scan in hand.
    int scan
    const Step* step
    const Pool* pool


cdef inline void scan_sparse(
    const Online* online, const Link* link, Sums* sums, Panel panel, const Changes* changes,
    size width, bint decays,
) noexcept nogil:
    """Update the rows of the last pattern's inputs, then catch up and read this pattern's."""
    cdef const Rows* inputs = &online.graph.corpus.inputs
    cdef bint learns = not link.matrix.frozen
    cdef Entries entries
    cdef Idling idling
    cdef size i, row, column = link.sender.column, senders = link.sender.nunits
    if learns and online.gradient_pending:
        entries, idling = entries_of(inputs, &online.last), online.idlings[1]
        for i in range(entries.count):
            row = entries.columns[i] - column
            if 0 <= row < senders:
                update_row(panel, row, entries.values[i], changes, &idling, width, LEARN, decays)
    entries = entries_of(inputs, online.step)
    for i in range(entries.count):
        row = entries.columns[i] - column
        if 0 <= row < senders:
            idling = online.idlings[online.clock - link.stamps[row] if learns else 0]
            scan_row(
                sums, panel, row, 0, 0, entries.values[i], 0, changes, &idling, width, IDLE, False,
                decays,
            )


cdef inline void learn_dense(
    const Online* online, const Link* link, Sums* sums, Panel panel, SenderSteps senders,
    const Changes* changes, size first, size width, bint decays,
) noexcept nogil:
    cdef const Graph* graph = online.graph
    cdef const Pool* sender = link.sender
    cdef Idling update = online.idlings[1]
    # Rows under `low` look ahead in forward scans, and rows from `high` on in backward ones.
    cdef size count = sender.nunits, low = 0, high = count, start, end
    if sender.role == INPUT:
        low = high = count // 2
        if online.looks_ahead:
            senders.upcoming = dense_row(&graph.corpus.inputs, online.step[1].row) + sender.column
    elif sender == online.pool.own_context:
        low, high = first * LANES, min(count, (first + width) * LANES)
        senders.upcoming = online.next_context + online.pool.start
    start, end = high if online.backwards else 0, count if online.backwards else low
    if online.looked_earlier:
        scan_rows(sums, panel, start, end, senders, changes, update, width, LEARN_TWICE, 1, decays)
    elif online.looks_ahead:
        scan_rows(sums, panel, start, end, senders, changes, update, width, LEARN, True, decays)
    elif online.backwards:
        high = count
    else:
        low = 0
    if not online.looked_ahead:
        low, high = 0 if online.backwards else low, high if online.backwards else count
    scan_rows(sums, panel, low, high, senders, changes, update, width, LEARN, False, decays)


cdef inline void scan_dense(
    const Online* online, const Link* link, Sums* sums, Panel panel, const Changes* changes,
    size first, size width, bint decays,
) noexcept nogil:
    cdef Idling idling = online.idlings[online.clock - online.dense_stamp]
    cdef size start = link.sender.start, count = link.sender.nunits
    cdef const real* now = online.traces.now + start
    cdef SenderSteps senders = SenderSteps(
        online.traces.earlier + start, online.traces.before + start, now, now
    )
    if online.scan == READ or link.matrix.frozen:
        scan_rows(sums, panel, 0, count, senders, changes, idling, width, READ, False, False)
    elif online.scan == IDLE:
        scan_rows(sums, panel, 0, count, senders, changes, idling, width, IDLE, False, decays)
    elif online.scan == READ_IDLED:
        scan_rows(sums, panel, 0, count, senders, changes, idling, width, READ_IDLED, False, decays)
    else:
        learn_dense(online, link, sums, panel, senders, changes, first, width, decays)


cdef inline void sum_panel(
    const Online* online, Sums* sums, size first, size width, bint decays
) noexcept nogil:
    cdef const Graph* graph = online.graph
    cdef const Pool* pool = online.pool
    cdef size j, k, unit = pool.start + first * LANES
    cdef const vec* deltas = <const vec*>(graph.units.delta + unit)
    cdef vec* earlier_deltas = <vec*>(online.earlier_delta + unit)
    cdef vec* summed_ahead = <vec*>(online.next_netinput + unit)
    cdef real overlap = 0
    cdef const Link* link
    cdef Changes changes
    clear_sums(sums)
    for k in range(pool.first_link, pool.end_link):
        link = &graph.links[k]
        for j in range(width):
            changes.before[j] = splat(link.matrix.lrate) * deltas[j]
            changes.earlier[j] = splat(link.matrix.lrate) * (
                earlier_deltas[j] if pool.has_early_senders else deltas[j]
            )
        if is_sparse(graph, link.sender):
            scan_sparse(online, link, sums, panel_of(graph, link, first), &changes, width, decays)
        else:
            scan_dense(
                online, link, sums, panel_of(graph, link, first), &changes, first, width, decays
            )
            overlap, sums.overlap = overlap + link.matrix.lrate * sums.overlap, 0
    if online.looked_ahead and pool.has_early_senders:
        for j in range(width):
            sums.now[j] = sums.now[j] + (summed_ahead[j] + splat(online.overlaps[unit]) * deltas[j])
            earlier_deltas[j] = deltas[j]
    if online.looks_ahead and pool.has_early_senders:
        online.overlaps[unit] = overlap
        for j in range(width):
            summed_ahead[j] = sums.upcoming[j]


cdef inline void scan_panel(
    const Online* online, Worker* worker, size first, bint decays, size width
) noexcept nogil:
    cdef const Graph* graph = online.graph
    cdef const Pool* pool = online.pool
    cdef real* now = online.traces.now
    cdef real* delta = graph.units.delta + pool.start
    cdef const Link* link
    cdef Sums sums
    cdef size j, k, unit = pool.start + first * LANES
    sum_panel(online, &sums, first, width, decays)
    for j in range(width):
        store(graph.units.netinput + unit + j * LANES, sums.now[j])
    activate(
        graph, pool, online.step, first, width, sums.now, now + pool.start, delta, &worker.score
    )
    if online.looks_ahead and pool.own_context != NULL:
        set_context(
            graph, online.next_context + unit, now + unit,
            now + pool.own_context.start + first * LANES, width, online.step[1].clears,
        )
    if pool.sends or not online.step.has_target:
        return
    # This panel's deltas are final, so send them back while its weights are in the cache.
    for k in range(pool.first_link, pool.end_link):
        link = &graph.links[k]
        if takes_error(link.sender):
            send_panel_error(
                graph, link.matrix, delta, worker.error + link.sender.start, first, width
            )


cdef inline void scan_panels(
    const Online* online, Worker* worker, size start, size end, bint decays
) noexcept nogil:
    cdef size i, first, width
    for i in range(end - start):
        first = PANEL * (end - 1 - i if online.backwards else start + i)
        width = panel_width(online.pool.vectors, first)
        with_width(width, scan_panel, online, worker, first, decays)


cdef inline not_inlined scan_share(void* subject, int share) noexcept nogil:
    cdef const Online* online = <const Online*>subject
    cdef Graph* graph = online.graph
    cdef const Pool* pool = online.pool
    cdef Worker* worker = &graph.workers[share]
    cdef size start = 0, end = (pool.vectors + PANEL - 1) // PANEL
    if pool.shared:
        start, end = end * share // SHARES, end * (share + 1) // SHARES
    if graph.rules.wdecay != 0:
        scan_panels(online, worker, start, end, True)
    else:
        scan_panels(online, worker, start, end, False)
