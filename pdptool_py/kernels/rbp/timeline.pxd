# One pattern's passage through a recurrent network, forwards and backwards through its ticks.
#
# A pool need not wait for the whole network: it can run as many ticks as its senders have
# reached. So most matrices serve two ticks, or all of them, each time that they are read.

from libc.math cimport floor, log
from libc.string cimport memset

from pdptool_py.kernels.common.functions cimport logistic
from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, fill, first_lanes, load, real, size, splat, store, totals, vec, where_equal,
)
from pdptool_py.kernels.graph.graph cimport (
    BIAS, PANEL, Graph, Link, Matrix, Pool, panel_start, panel_width, takes_error,
)
from pdptool_py.kernels.graph.product cimport (
    Sheet, from_vector, panel_in, receive_panel, sum_gradient,
)
from pdptool_py.kernels.graph.rules cimport Rules
from pdptool_py.kernels.graph.scoring cimport (
    Score, count_factors, output_delta, score_output, softened,
)
from pdptool_py.kernels.graph.units cimport clipped, slope

cdef enum:  # kinds of event
    HARD = 0
    SOFT = 1
    TARGET = 2

cdef struct Event:
    int kind
    int pool
    bint whole  # it leaves no unit out
    double start
    double end
    const real* values

cdef struct Cover:
    # The events in force for one pool at one tick, by kind.
    const Event* events[3]

cdef struct Outgoing:
    Pool* receiver
    Matrix* matrix

cdef struct Timeline:
    Graph* graph
    size ticks
    real dt
    size stride  # between ticks, in the four arrays below
    real* activation
    real* netinput
    real* signal  # a unit's own error term, then dt times its whole gradient
    real* back
    Cover* covers  # by tick, then pool
    size* reached  # by pool
    Outgoing* outgoing  # by sender
    size* first_outgoing


cdef inline Cover* cover_of(const Timeline* line, const Pool* pool, size tick) noexcept nogil:
    return &line.covers[max(tick, 1) * line.graph.npools + (pool - line.graph.pools)]


cdef inline size place_at(const Timeline* line, const Pool* pool, size tick) noexcept nogil:
    return tick * line.stride + pool.start


cdef inline size tick_at(double time, double nticks, size ticks) noexcept nogil:
    cdef double tick = floor(time * nticks + 0.5)
    return <size>min(tick, <double>ticks) if tick > 0 else 0


cdef inline not_inlined lay_events(
    Timeline* line, const Event* events, size count, double nticks
) noexcept nogil:
    cdef const Event* event
    cdef size i, tick
    memset(line.covers, 0, (line.ticks + 1) * line.graph.npools * sizeof(Cover))
    for i in range(count):
        event = &events[i]
        for tick in range(
            tick_at(event.start, nticks, line.ticks), tick_at(event.end, nticks, line.ticks)
        ):
            cover_of(line, &line.graph.pools[event.pool], tick + 1).events[event.kind] = event


cdef inline bint all_clamped(const Timeline* line, const Pool* pool, size tick) noexcept nogil:
    cdef const Event* hard = cover_of(line, pool, tick).events[<int>HARD]
    return hard != NULL and hard.whole


cdef inline size first_free(
    const Timeline* line, const Pool* pool, size first, size end
) noexcept nogil:
    """The first of these ticks at which the pool's net input matters."""
    while first < end and all_clamped(line, pool, first):
        first += 1
    return first


cdef inline vec unless_clamped(const Event* hard, size unit, vec free, vec clamped) noexcept nogil:
    if hard == NULL:
        return free
    return where_equal(load(hard.values + unit), load(hard.values + unit), clamped, free)


cdef inline real logit(real value) noexcept nogil:
    if value <= 0 or value >= 1:
        return 15.935773 if value > 0 else -15.935773
    return max(-15.935773, min(15.935773, log(value / (1 - value))))


cdef inline vec target_at(
    const Cover* cover, const Pool* pool, size unit, const Rules* rules
) noexcept nogil:
    cdef const Event* event = cover.events[<int>TARGET]
    if event == NULL:
        return splat(-1)
    cdef vec target = softened(load(event.values + unit), rules)
    target = first_lanes(target, pool.nunits - unit, -1)
    return unless_clamped(cover.events[<int>HARD], unit, target, splat(-1))


cdef inline not_inlined receive(
    const Timeline* line, const Pool* pool, const Link* link, size first, size end
) noexcept nogil:
    """Add what the link brings at these ticks to the pool's net input."""
    cdef Sheet senders = Sheet(
        line.activation + place_at(line, link.sender, max(first - 1, 0)), line.stride
    )
    cdef Sheet netinput
    cdef size panel
    if first >= end:
        return
    for panel from 0 <= panel < pool.vectors by PANEL:
        netinput = Sheet(line.netinput + place_at(line, pool, first) + panel * LANES, line.stride)
        receive_panel(line.graph, link.matrix, netinput, netinput, senders, end - first, panel)


cdef inline not_inlined finish_tick(
    const Timeline* line, const Pool* pool, size tick, Score* score
) noexcept nogil:
    """Turn what the pool has received into its net input, activation and own error term."""
    cdef const Cover* cover = cover_of(line, pool, tick)
    cdef const Event* hard = cover.events[<int>HARD]
    cdef const Event* soft = cover.events[<int>SOFT]
    cdef size unit, at = place_at(line, pool, tick), before = at - line.stride if tick else at
    cdef bint judged = tick > 0 and cover.events[<int>TARGET] != NULL
    cdef bint free = not all_clamped(line, pool, tick)
    cdef Rules rules = line.graph.rules[0]
    cdef Score kept = score[0]
    cdef vec net, x = splat(0), a = splat(0), own, dt = splat(line.dt), stays = splat(1 - line.dt)
    for unit from 0 <= unit < pool.nunits by LANES:
        net, own = load(line.netinput + at + unit), splat(0)
        if tick > 0:
            if soft != NULL:
                net = net + first_lanes(load(soft.values + unit), pool.nunits - unit, 0)
            net = dt * net + stays * load(line.netinput + before + unit)
        if free:
            x = clipped(net)
            a = logistic(x)
        if judged and free:
            own = score_output(x, a, target_at(cover, pool, unit, &rules), &rules, &kept)
            own = output_delta(own, a, &rules)
            count_factors(&kept, 1)
        if hard != NULL:
            a = unless_clamped(hard, unit, a, load(hard.values + unit))
            net = unless_clamped(hard, unit, net, load(line.netinput + before + unit))
        store(line.netinput + at + unit, net)
        store(line.activation + at + unit, a)
        store(line.signal + at + unit, own)
    score[0] = kept
    if hard != NULL and (tick == 0 or hard != cover_of(line, pool, tick - 1).events[<int>HARD]):
        for unit in range(pool.nunits):
            if hard.values[unit] == hard.values[unit]:
                line.netinput[at + unit] = logit(hard.values[unit])


cdef inline not_inlined run_pool(
    const Timeline* line, const Pool* pool, size first, size end, Score* score
) noexcept nogil:
    cdef const Link* link
    cdef const Link* loop = NULL
    cdef size k, tick, free = first_free(line, pool, first, end)
    for tick in range(first, end):
        fill(line.netinput + place_at(line, pool, tick), pool.vectors, 0)
    for k in range(pool.first_link, pool.end_link):
        link = &line.graph.links[k]
        if link.sender == pool and first > 0:
            loop = link
        elif first > 0 or link.sender.role == BIAS:
            receive(line, pool, link, free, end)
    for tick in range(first, end):
        if loop != NULL and tick >= free:
            receive(line, pool, loop, tick, tick + 1)
        finish_tick(line, pool, tick, score)


cdef inline not_inlined hold_pool(const Timeline* line, const Pool* pool, size last) noexcept nogil:
    """The activations of a pool that receives nothing."""
    cdef const Event* hard
    cdef real* activation
    cdef size tick, unit
    for tick in range(last + 1):
        activation = line.activation + place_at(line, pool, tick)
        hard = cover_of(line, pool, tick).events[<int>HARD]
        fill(activation, pool.vectors, pool.role == BIAS)
        for unit from 0 <= unit < (pool.nunits if hard != NULL else 0) by LANES:
            store(activation + unit, unless_clamped(hard, unit, splat(0), load(hard.values + unit)))


cdef inline not_inlined run_forward(const Timeline* line, size last, Score* score) noexcept nogil:
    cdef const Graph* graph = line.graph
    cdef const Pool* pool
    cdef size i, k, limit
    cdef bint unfinished = True
    for i in range(graph.npools):
        pool = &graph.pools[i]
        line.reached[i] = 0 if takes_error(pool) else last
        if takes_error(pool):
            run_pool(line, pool, 0, 1, score)
        else:
            hold_pool(line, pool, last)
    while unfinished:
        unfinished = False
        for i in range(graph.npools):
            pool, limit = &graph.pools[i], last
            for k in range(pool.first_link, pool.end_link):
                if graph.links[k].sender != pool:
                    limit = min(limit, line.reached[graph.links[k].sender - graph.pools] + 1)
            if limit > line.reached[i]:
                run_pool(line, pool, line.reached[i] + 1, limit + 1, score)
                line.reached[i] = limit
            unfinished |= line.reached[i] < last


cdef inline void weigh_ticks(
    const Timeline* line, const Matrix* matrix, const real* signal, real* back, size ticks
) noexcept nogil:
    """Send one or two ticks' gradients back through a matrix, LANES senders at a time."""
    cdef vec[2][MOST_LANES] sums
    cdef vec[2] gradients
    cdef vec weight
    cdef const real* weights
    cdef size sender, panel, width, i, j, t
    for sender from 0 <= sender < matrix.rows by LANES:
        for t in range(ticks):
            for i in range(LANES):
                sums[t][i] = splat(0)
        for panel from 0 <= panel < matrix.vectors by PANEL:
            width = panel_width(matrix.vectors, panel)
            weights = line.graph.weight + panel_start(matrix, panel) + sender * width * LANES
            for j in range(width):
                for t in range(ticks):
                    gradients[t] = load(signal + t * line.stride + (panel + j) * LANES)
                for i in range(LANES):
                    weight = load(weights + (i * width + j) * LANES)
                    for t in range(ticks):
                        sums[t][i] = sums[t][i] + weight * gradients[t]
        for t in range(ticks):
            i = t * line.stride + sender
            store(back + i, load(back + i) + totals(sums[t]))


cdef inline not_inlined send_back(
    const Timeline* line, const Pool* pool, const Outgoing* link, size first, size end
) noexcept nogil:
    """Add the receiver's gradients, from one tick later, to what comes back at these ticks."""
    cdef const real* signal
    cdef real* back
    cdef size tick
    end = min(end, line.ticks)
    first = first_free(line, link.receiver, first + 1, end + 1) - 1
    for tick from first <= tick < end by 2:
        signal = line.signal + place_at(line, link.receiver, tick + 1)
        back = line.back + place_at(line, pool, tick)
        if tick + 1 < end:
            weigh_ticks(line, link.matrix, signal, back, 2)
        else:
            weigh_ticks(line, link.matrix, signal, back, 1)


cdef inline void take_gradient(const Timeline* line, const Pool* pool, size tick) noexcept nogil:
    cdef const Event* hard = cover_of(line, pool, tick).events[<int>HARD]
    cdef size unit, at = place_at(line, pool, tick)
    # Tick 0 takes its whole net input at once, so its gradient is not scaled by dt.
    cdef vec share = splat(line.dt if tick else 1), gradient
    cdef vec stays = splat(1 - line.dt if tick else (1 - line.dt) / line.dt)
    for unit from at <= unit < at + pool.nunits by LANES:
        gradient = load(line.back + unit) * slope(load(line.activation + unit))
        gradient = share * (load(line.signal + unit) + gradient)
        gradient = gradient + stays * load(line.signal + unit + line.stride)
        store(line.signal + unit, unless_clamped(hard, unit - at, gradient, splat(0)))


cdef inline not_inlined rewind_pool(
    const Timeline* line, size index, size first, size end
) noexcept nogil:
    cdef const Pool* pool = &line.graph.pools[index]
    cdef const Outgoing* loop = NULL
    cdef size k, tick, free = first_free(line, pool, first, end)
    for tick in range(first, end):
        fill(line.back + place_at(line, pool, tick), pool.vectors, 0)
    for k in range(line.first_outgoing[index], line.first_outgoing[index + 1]):
        if line.outgoing[k].receiver == pool:
            loop = &line.outgoing[k]
        else:
            send_back(line, pool, &line.outgoing[k], free, end)
    for tick in range(end - 1, first - 1, -1):
        if loop != NULL and tick >= free:
            send_back(line, pool, loop, tick, tick + 1)
        take_gradient(line, pool, tick)


cdef inline not_inlined run_backward(const Timeline* line) noexcept nogil:
    cdef const Graph* graph = line.graph
    cdef size i, k, limit
    cdef bint unfinished = True
    fill(line.signal + (line.ticks + 1) * line.stride, graph.unit_vectors, 0)
    for i in range(graph.npools):
        line.reached[i] = line.ticks + 1 if takes_error(&graph.pools[i]) else 0
    while unfinished:
        unfinished = False
        for i in range(graph.npools - 1, -1, -1):
            limit = 0
            for k in range(line.first_outgoing[i], line.first_outgoing[i + 1]):
                if line.outgoing[k].receiver != &graph.pools[i]:
                    limit = max(limit, line.reached[line.outgoing[k].receiver - graph.pools] - 1)
            if limit < line.reached[i]:
                rewind_pool(line, i, limit, line.reached[i])
                line.reached[i] = limit
            unfinished |= line.reached[i] > 0


cdef inline not_inlined add_tick_gradients(
    const Timeline* line, const Pool* pool, const Link* link
) noexcept nogil:
    cdef bint from_bias = link.sender.role == BIAS
    cdef size panel, first = first_free(line, pool, 0 if from_bias else 1, line.ticks + 1)
    cdef Sheet wed, deltas = Sheet(line.signal + place_at(line, pool, first), line.stride)
    cdef Sheet senders = Sheet(
        line.activation + place_at(line, link.sender, 0 if from_bias else first - 1), line.stride
    )
    for panel from 0 <= panel < pool.vectors by PANEL:
        wed = panel_in(line.graph.wed, link.matrix, panel)
        sum_gradient(
            wed, wed, senders, from_vector(deltas, panel), line.ticks + 1 - first,
            link.matrix.senders,
        )
