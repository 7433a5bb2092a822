# Training with an update after every pattern.
#
# Memory traffic is the cost, so updates are put off. One scan over the weights makes the last
# pattern's update and this pattern's forward pass. Updates with no gradient (a sender at zero,
# a step with no target) only carry momentum and decay, which is linear: any number of them
# are made at once, when the weights are next needed.

from libc.string cimport memset

from pdptool_py.kernels.backprop.online.pool cimport Online, scan_share
from pdptool_py.kernels.backprop.online.rows cimport (
    IDLE, LEARN, READ, READ_IDLED, Changes, Idling, Panel, idling_after, panel_of, update_row,
)
from pdptool_py.kernels.backprop.pools cimport set_context, take_error
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport (
    Entries, Rows, Step, entries_of, prefetch_row, read_input,
)
from pdptool_py.kernels.common.threads cimport share_out
from pdptool_py.kernels.common.vector cimport LANES, add, fill, load, real, size, splat
from pdptool_py.kernels.graph.graph cimport (
    CONTEXT, HIDDEN, INPUT, PANEL, Graph, Link, Pool, Units, is_sparse, panel_width, takes_error,
)
from pdptool_py.kernels.graph.product cimport send_error

cdef enum:
    HORIZON = 4096  # the most updates that may be put off


cdef inline void stamp_rows(
    const Online* online, const Pool* pool, const Step* step
) noexcept nogil:
    """Note that the rows of a step's inputs are up to date."""
    cdef const Graph* graph = online.graph
    cdef const Link* link
    cdef Entries entries
    cdef size k, i, row
    for k in range(pool.first_link, pool.end_link):
        link = &graph.links[k]
        if link.sender.role == INPUT:
            entries = entries_of(&graph.corpus.inputs, step)
            for i in range(entries.count):
                row = entries.columns[i] - link.sender.column
                if 0 <= row < link.matrix.senders:
                    link.stamps[row] = online.clock


cdef inline void scan_pool(Online* online, const Pool* pool) noexcept nogil:
    cdef bint sparse = online.graph.corpus.inputs.dense == NULL
    online.pool = pool
    if sparse and online.gradient_pending:
        stamp_rows(online, pool, &online.last)
    if pool.shared:
        share_out(&online.graph.threads, scan_share, online, online.backwards)
    else:
        scan_share(online, 0)
    if sparse:
        stamp_rows(online, pool, online.step)


cdef inline void choose_scan(Online* online, bint needs_weights) noexcept nogil:
    if online.gradient_pending:
        online.scan = LEARN
    elif online.clock == online.dense_stamp:
        online.scan = READ
    else:
        online.scan = IDLE if needs_weights else READ_IDLED


cdef inline void tick(Online* online) noexcept nogil:
    """One more update is due."""
    online.clock += 1
    if online.clock >= online.known_idlings:
        online.idlings[online.clock] = idling_after(
            online.idlings[online.clock - 1], online.graph.rules
        )
        online.known_idlings = online.clock + 1


cdef inline void propagate_back(Online* online) noexcept nogil:
    cdef Graph* graph = online.graph
    cdef Units* units = graph.units
    cdef real* partner_error = graph.workers[1].error
    cdef const Pool* pool
    cdef const Link* link
    cdef size i, k
    for i in range(graph.ncomputed - 1, -1, -1):
        pool = graph.computed[i]
        if not pool.sends:
            if pool.role == HIDDEN:
                fill(units.delta + pool.start, pool.vectors, 0)
            continue
        if graph.has_shared_pool:
            add(units.error + pool.start, partner_error + pool.start, pool.vectors)
            fill(partner_error + pool.start, pool.vectors, 0)
        take_error(
            pool, units.delta + pool.start, units.error + pool.start,
            online.traces.now + pool.start, pool.vectors,
        )
        for k in range(pool.first_link, pool.end_link):
            link = &graph.links[k]
            if takes_error(link.sender):
                send_error(
                    graph, link.matrix, units.delta + pool.start, units.error + link.sender.start
                )


cdef inline void begin_step(Online* online) noexcept nogil:
    """Set the inputs and contexts."""
    cdef const Graph* graph = online.graph
    cdef const Rows* inputs = &graph.corpus.inputs
    cdef real* now = online.traces.earlier
    cdef real* before = online.traces.now
    cdef const Pool* pool
    cdef size i
    online.traces.earlier = online.traces.before
    online.traces.before, online.traces.now = before, now
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if pool.role == CONTEXT:
            set_context(
                graph, now + pool.start, before + graph.pools[pool.source].start,
                before + pool.start, pool.vectors, online.step.clears,
            )
        elif pool.role == INPUT and (pool.copied or inputs.dense != NULL):
            read_input(now + pool.start, inputs, online.step, pool.column, pool.nunits)
        elif takes_error(pool) and pool.sends:
            fill(graph.units.error + pool.start, pool.vectors, 0)


cdef inline not_inlined train_online(
    Online* online, const Step* tape, size count, bint idle_updates
) noexcept nogil:
    cdef Graph* graph = online.graph
    cdef const Step* step
    cdef const Pool* pool
    cdef size t, i
    graph.workers[0].error = graph.units.error
    for t in range(count):
        if online.clock == HORIZON:
            catch_up(online)
        step = online.step = &tape[t]
        if t + 2 < count:
            prefetch_row(&graph.corpus.inputs, step[2].row)
            prefetch_row(&graph.corpus.targets, step[1].row)
        begin_step(online)
        choose_scan(online, step.has_target)
        # Weights that look ahead rest for a step, and then make two updates with gradients.
        online.looked_earlier, online.looked_ahead = online.looked_ahead, online.looks_ahead
        online.looks_ahead = (
            online.gradient_pending and t + 2 < count and step.has_target and step[1].has_target
            and online.clock + 2 < HORIZON
        )
        for i in range(graph.ncomputed):
            pool = graph.computed[i]
            if step.has_target or pool.feeds_context or online.gradient_pending or t == count - 1:
                scan_pool(online, pool)
        if online.scan != READ_IDLED:
            online.dense_stamp = online.clock
        if step.has_target:
            propagate_back(online)
        if step.has_target or idle_updates:
            tick(online)
        online.last, online.gradient_pending = step[0], step.has_target
        online.backwards = not online.backwards


cdef inline not_inlined catch_up(Online* online) noexcept nogil:
    """Make every update that was put off."""
    cdef Graph* graph = online.graph
    cdef const Pool* pool
    cdef size i, k
    if online.clock == 0:
        return
    for i in range(graph.ncomputed):
        pool = graph.computed[i]
        for k in range(pool.first_link, pool.end_link):
            catch_up_link(online, pool, &graph.links[k])
    online.clock = online.dense_stamp = 0
    online.gradient_pending = False


cdef inline void catch_up_link(Online* online, const Pool* pool, const Link* link) noexcept nogil:
    cdef const Graph* graph = online.graph
    cdef const Pool* sender = link.sender
    cdef real* senders = online.traces.now + sender.start
    cdef bint sparse = is_sparse(graph, sender)
    cdef Changes changes
    cdef Panel panel
    cdef Idling idling
    cdef size first, row, j, width, stamp
    if sparse and online.gradient_pending:
        read_input(senders, &graph.corpus.inputs, &online.last, sender.column, sender.nunits)
    for first from 0 <= first < (0 if link.matrix.frozen else pool.vectors) by PANEL:
        panel, width = panel_of(graph, link, first), panel_width(pool.vectors, first)
        for j in range(width):
            changes.before[j] = splat(link.matrix.lrate) * load(
                graph.units.delta + pool.start + (first + j) * LANES
            )
        for row in range(sender.nunits):
            stamp = link.stamps[row] if sparse else online.dense_stamp
            idling = online.idlings[online.clock - stamp]
            if online.gradient_pending and senders[row] != 0:
                update_row(panel, row, senders[row], &changes, &idling, width, LEARN, True)
            else:
                update_row(panel, row, 0, &changes, &idling, width, IDLE, True)
    if sparse:
        memset(link.stamps, 0, sender.nunits * sizeof(int))
