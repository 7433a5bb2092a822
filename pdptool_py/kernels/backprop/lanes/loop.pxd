# Small networks of one shape, trained side by side: each lane of a vector is one network.
#
# Lanes never mix, so a network's result does not depend on its neighbours.

from libc.math cimport frexp, log

from pdptool_py.kernels.backprop.pools cimport take_error
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Corpus, Rows, Step, read_input
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, copy, fill, load, real, size, splat, store, vec, where_equal,
)
from pdptool_py.kernels.graph.graph cimport (
    CONTEXT, HIDDEN, INPUT, OUTPUT, PANEL, Graph, Pool, panel_width, takes_error,
)
from pdptool_py.kernels.graph.rules cimport (
    MOST_FACTORS, Rules, Score, clipped, logistic, next_change, next_context, output_delta,
    score_output, softened,
)

cdef enum:
    LANE_STEPS = 64  # patterns are turned into lanes this many steps at a time

cdef struct Layer:
    # A pool's incoming weights, with the senders of all its projections in one list.
    const Pool* pool
    size senders
    size first_taker  # senders from here on take error
    size* sender_units
    vec* lrates  # per sender
    real* weight  # in panels of receivers, as in a Graph
    real* dweight

cdef struct SideBySide:
    const Graph* shape
    Layer* layers
    Rules rules
    vec momentum
    vec wdecay
    bint decays
    bint update_pending
    Score score
    real[MOST_LANES] exponents  # of two, taken out of the score's products
    vec* now
    vec* before
    vec* netinput
    vec* error
    vec* delta
    # Per step: whether to clear the context, the inputs, then the targets.
    vec* steps
    size input_columns  # 1 for symbols
    size target_columns
    bint symbol_inputs
    bint symbol_targets


cdef inline size lane_place(const Layer* layer, size sender, size receiver) noexcept nogil:
    cdef size first = receiver // PANEL * PANEL
    return LANES * (
        first * layer.senders + sender * panel_width(layer.pool.nunits, first) + receiver - first
    )


cdef inline void lane_panel(
    SideBySide* lanes, const Layer* layer, const vec* targets, size first, bint decays, size width
) noexcept nogil:
    """Make one panel's last update and, unless `targets` is NULL, its next forward pass."""
    cdef vec[PANEL] sums, deltas
    cdef vec w, d, now, before, x, activation, target
    cdef vec momentum = lanes.momentum, wdecay = lanes.wdecay
    cdef size row, j, start = layer.pool.start + first
    cdef real* weight = layer.weight + first * layer.senders * LANES
    cdef real* dweight = layer.dweight + first * layer.senders * LANES
    cdef Layer kept = layer[0]
    cdef const vec* nows = lanes.now
    cdef const vec* befores = lanes.before
    cdef bint update_pending = lanes.update_pending
    cdef Rules rules
    cdef Score score
    for j in range(width):
        sums[j], deltas[j] = splat(0), lanes.delta[start + j]
    for row in range(kept.senders):
        now = nows[kept.sender_units[row]]
        before = befores[kept.sender_units[row]] * kept.lrates[row]
        for j in range(width):
            w = load(weight + j * LANES)
            if update_pending:
                d = next_change(
                    w, load(dweight + j * LANES), before, deltas[j], momentum, wdecay, decays
                )
                w = w + d
                store(weight + j * LANES, w)
                store(dweight + j * LANES, d)
            sums[j] = sums[j] + now * w
        weight += width * LANES
        dweight += width * LANES
    if targets == NULL:
        return
    for j in range(width):
        lanes.netinput[start + j] = sums[j]
        sums[j] = clipped(sums[j])
        lanes.now[start + j] = deltas[j] = logistic(sums[j])
    if kept.pool.role != OUTPUT:
        return
    rules, score = lanes.rules, lanes.score
    for j in range(width):
        x, activation = sums[j], deltas[j]
        if lanes.symbol_targets:
            target = where_equal(
                targets[0], splat(kept.pool.column + first + j), splat(rules.tmax),
                splat(1 - rules.tmax),
            )
        else:
            target = softened(targets[kept.pool.column + first + j], &rules)
        lanes.delta[start + j] = output_delta(
            score_output(x, activation, target, &rules, &score), activation, &rules
        )
    score.factors += width
    lanes.score = score
    if score.factors >= MOST_FACTORS * LANES:
        rescale_products(lanes)


cdef inline not_inlined rescale_products(SideBySide* lanes) noexcept nogil:
    """Take out powers of two. That is exact, so when it happens makes no difference."""
    cdef real* products = <real*>&lanes.score.product
    cdef int k, exponent
    for k in range(LANES):
        products[k] = frexp(products[k], &exponent)
        lanes.exponents[k] += exponent
    lanes.score.factors = 0


cdef inline not_inlined flush_lane_score(
    SideBySide* lanes, int k, double* squares, double* entropy
) noexcept nogil:
    """Take one network's error sums, just after `rescale_products`, and clear them."""
    cdef real* lane_squares = <real*>&lanes.score.squares + k
    cdef real* linear = <real*>&lanes.score.linear + k
    cdef real* product = <real*>&lanes.score.product + k
    squares[0] = lane_squares[0]
    entropy[0] = linear[0] - (log(product[0]) + lanes.exponents[k] * log(2))
    lane_squares[0], linear[0], product[0], lanes.exponents[k] = 0, 0, 1, 0


cdef inline void lane_scan(SideBySide* lanes, const vec* targets, bint decays) noexcept nogil:
    cdef const Layer* layer
    cdef size i, first, width
    for i in range(lanes.shape.ncomputed):
        layer = &lanes.layers[i]
        for first from 0 <= first < layer.pool.nunits by PANEL:
            width = panel_width(layer.pool.nunits, first)
            with_width(width, lane_panel, lanes, layer, targets, first, decays)


cdef inline void lane_errors(
    SideBySide* lanes, const Layer* layer, size first, size width
) noexcept nogil:
    cdef vec[PANEL] deltas
    cdef vec part
    cdef vec* errors = lanes.error
    cdef const size* units = layer.sender_units
    cdef const real* weight = layer.weight + first * layer.senders * LANES
    cdef size row, j
    for j in range(width):
        deltas[j] = lanes.delta[layer.pool.start + first + j]
    for row in range(layer.first_taker, layer.senders):
        part = errors[units[row]]
        for j in range(width):
            part = part + load(weight + (row * width + j) * LANES) * deltas[j]
        errors[units[row]] = part


cdef inline void lane_backward(SideBySide* lanes) noexcept nogil:
    cdef const Layer* layer
    cdef const Pool* pool
    cdef size i, first, width
    for i in range(lanes.shape.ncomputed - 1, -1, -1):
        layer = &lanes.layers[i]
        pool = layer.pool
        if pool.sends or pool.role == HIDDEN:
            take_error(
                pool, <real*>(lanes.delta + pool.start), <real*>(lanes.error + pool.start),
                <real*>(lanes.now + pool.start), pool.nunits,
            )
        if layer.first_taker == layer.senders:
            continue
        for first from 0 <= first < pool.nunits by PANEL:
            width = panel_width(pool.nunits, first)
            with_width(width, lane_errors, lanes, layer, first)


cdef inline void lane_inputs(SideBySide* lanes, const vec* step) noexcept nogil:
    cdef const Graph* shape = lanes.shape
    cdef const Pool* pool
    cdef const vec* source
    cdef vec* now
    cdef vec clears = step[0], symbol = step[1]
    cdef size i, unit
    for i in range(shape.npools):
        pool = &shape.pools[i]
        now = lanes.now + pool.start
        if pool.role == CONTEXT:
            source = lanes.before + shape.pools[pool.source].start
            for unit in range(pool.nunits):
                now[unit] = where_equal(
                    clears, splat(1), splat(lanes.rules.first_context),
                    next_context(source[unit], lanes.before[pool.start + unit], &lanes.rules),
                )
        elif pool.role == INPUT and lanes.symbol_inputs:
            for unit in range(pool.nunits):
                now[unit] = where_equal(symbol, splat(pool.column + unit), splat(1), splat(0))
        elif pool.role == INPUT:
            copy(<real*>now, <real*>(step + 1 + pool.column), pool.nunits)
        elif takes_error(pool) and pool.sends:
            fill(<real*>(lanes.error + pool.start), pool.nunits, 0)


cdef inline not_inlined train_lanes(SideBySide* lanes, size count, bint ends_epoch) noexcept nogil:
    """Present the steps. When any network's epoch ends, make the last update too."""
    cdef const vec* step
    cdef const vec* targets
    cdef size t
    for t in range(count + ends_epoch):
        step, targets = lanes.steps + t * (1 + lanes.input_columns + lanes.target_columns), NULL
        lanes.now, lanes.before = lanes.before, lanes.now
        if t < count:
            lane_inputs(lanes, step)
            targets = step + 1 + lanes.input_columns
        if lanes.decays:
            lane_scan(lanes, targets, True)
        else:
            lane_scan(lanes, targets, False)
        lanes.update_pending = t < count
        if t < count:
            lane_backward(lanes)
        else:
            lanes.now, lanes.before = lanes.before, lanes.now


cdef inline void write_lane(
    SideBySide* lanes, int k, const Corpus* corpus, const Step* tape, size count, real* scratch
) noexcept nogil:
    """Put one network's next steps in lane `k`."""
    cdef size t, i, stride = (1 + lanes.input_columns + lanes.target_columns) * LANES
    cdef real* clears = <real*>lanes.steps + k
    cdef real* inputs = clears + LANES
    cdef real* targets = inputs + lanes.input_columns * LANES
    cdef Rows rows = corpus.targets
    for t in range(count):
        clears[t * stride], inputs[t * stride] = tape[t].clears, tape[t].symbol
    for t in range(0 if lanes.symbol_inputs else count):
        read_input(scratch, &corpus.inputs, &tape[t], 0, lanes.input_columns)
        for i in range(lanes.input_columns):
            inputs[t * stride + i * LANES] = scratch[i]
    for t in range(count if lanes.symbol_targets else 0):
        targets[t * stride] = rows.symbols[tape[t].row]
    for t in range(0 if lanes.symbol_targets else count):
        for i in range(rows.width):
            targets[t * stride + i * LANES] = rows.dense[tape[t].row * rows.width + i]
