# The narrow loop: pattern-by-pattern training of a three-layer network a few vectors wide.
#
# There the cost is not the work but the wait: each step's hidden units need the last step's
# deltas. So values stay in registers, and the last update's effect on the net input is added
# as a single product, so that the update itself is not waited for. See docs/engine.md.

from libc.string cimport memset

from pdptool_py.kernels.backprop.online.loop cimport start_online
from pdptool_py.kernels.backprop.online.pool cimport Online
from pdptool_py.kernels.backprop.online.rows cimport (
    LEARN, READ, READ_IDLED, Changes, Idling, Panel, Sums, clear_sums, idling_after, no_idling,
    panel_of, scan_row,
)
from pdptool_py.kernels.common.functions cimport logistic
from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Step, read_input
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, real, size, splat, store, totals, vec,
)
from pdptool_py.kernels.graph.graph cimport (
    BIAS, CONTEXT, HIDDEN, INPUT, OUTPUT, Graph, Link, Pool, Units, takes_error,
)
from pdptool_py.kernels.graph.pools cimport set_context
from pdptool_py.kernels.graph.product cimport weighed_deltas
from pdptool_py.kernels.graph.rules cimport Rules
from pdptool_py.kernels.graph.scoring cimport (
    Score, add_weighted, clear_score, count_factors, output_delta, score_output, target_of,
)
from pdptool_py.kernels.graph.units cimport clipped, slope

cdef enum:
    NARROW = 4  # vectors; with weight decay only two, to keep the build small
    MOST_NARROW_ROWS = 112  # into the hidden pool, in vectors; beyond that the work counts

cdef struct Source:
    Panel panel
    size count  # of senders
    size start  # in a row of units

cdef struct Narrow:
    const Pool* input
    const Pool* context  # may be NULL
    const Pool* hidden
    const Pool* output
    Source[3] to_hidden  # from the bias, the input and the context
    Source[2] to_output  # from the bias and the hidden pool
    real lrate


cdef inline bint plan_narrow(Narrow* narrow, const Graph* graph, bint decays) noexcept:
    """Whether this loop can train the network."""
    cdef const Pool* roles[OUTPUT + 1]
    cdef const Link* link
    cdef Source* source
    cdef size i
    cdef bint to_hidden
    memset(roles, 0, sizeof(roles))
    memset(narrow, 0, sizeof(Narrow))
    for i in range(graph.npools):
        if roles[graph.pools[i].role] != NULL:
            return False
        roles[graph.pools[i].role] = &graph.pools[i]
    narrow.input, narrow.context = roles[<int>INPUT], roles[<int>CONTEXT]
    narrow.hidden, narrow.output = roles[<int>HIDDEN], roles[<int>OUTPUT]
    if (
        graph.npools != 4 + graph.recurrent or graph.nlinks != graph.npools
        or narrow.input == NULL or narrow.hidden == NULL or narrow.output == NULL
        or max(narrow.hidden.vectors, narrow.output.vectors) > (2 if decays else NARROW)
        or (graph.recurrent and not takes_error(&graph.pools[narrow.context.source]))
    ):
        return False
    narrow.lrate = graph.links[0].matrix.lrate
    for i in range(graph.nlinks):
        link, to_hidden = &graph.links[i], narrow.hidden.first_link <= i < narrow.hidden.end_link
        if to_hidden and link.sender.role <= CONTEXT:
            source = &narrow.to_hidden[link.sender.role]
        elif not to_hidden and link.sender.role in (BIAS, HIDDEN):
            source = &narrow.to_output[<int>(link.sender.role == HIDDEN)]
        else:
            return False
        if link.matrix.frozen or link.matrix.lrate != narrow.lrate or source.count > 0:
            return False
        source[0] = Source(panel_of(graph, link, 0), link.sender.nunits, link.sender.start)
    i = narrow.to_hidden[1].count + narrow.to_hidden[2].count
    return i * narrow.hidden.vectors <= MOST_NARROW_ROWS


cdef inline void scan_sources(
    Sums* sums, const Source* sources, size nsources, const real* before, const real* now,
    const Changes* changes, const Idling* idling, size width, int scan, bint decays,
    size symbol,
) noexcept nogil:
    """A whole pool's scan. It also sums the senders' overlap with those of the last step.

    Of the inputs it reads only `symbol`, unless that is negative.
    """
    cdef size k, row, unit, end
    clear_sums(sums)
    for k in range(nsources):
        end = 1 if k == 0 else symbol + 1 if k == 1 and symbol >= 0 else sources[k].count
        for row in range(symbol if k == 1 and symbol >= 0 else 0, end):
            unit = sources[k].start + row
            sums.overlap += now[unit] * before[unit]
            scan_row(
                sums, sources[k].panel, row, 0, before[unit], now[unit], 0, changes, idling, width,
                scan, False, decays,
            )


cdef inline vec error_behind(const real* weight, const vec* deltas, size width) noexcept nogil:
    """The errors of the LANES senders whose rows start here."""
    cdef vec[MOST_LANES] parts
    cdef size row
    for row in range(LANES):
        parts[row] = weighed_deltas(weight + row * width * LANES, deltas, width)
    return totals(parts)


cdef inline void narrow_steps(
    const Narrow* plan, Online* online, const Step* tape, size count, bint idle_updates,
    bint decays, size hidden, size output,
) noexcept nogil:
    """`hidden` and `output` are those pools' widths in vectors."""
    cdef Graph* graph = online.graph
    cdef Narrow narrow = plan[0]
    cdef Rules rules = graph.rules[0]
    cdef Score score = online.shares[0].score, earlier, own
    cdef Idling update = idling_after(no_idling(), &rules), idling
    cdef Units units = graph.units[0]
    cdef const Step* step
    cdef real* now = online.traces.now
    cdef real* before = online.traces.before
    cdef const Source* to_hidden = narrow.to_hidden
    cdef const Source* to_output = narrow.to_output
    cdef vec[NARROW] activations, errors, deltas
    cdef Sums inner, outer, unused  # the hidden pool's, and the output's
    cdef Changes inward, outward
    cdef vec x, activation, target, error, lrate = splat(narrow.lrate)
    cdef size t, j, hidden_start = narrow.hidden.start, output_start = narrow.output.start
    cdef size symbol, symbols = 0 if graph.corpus.inputs.symbols == NULL else narrow.input.nunits
    cdef bint pending = False
    clear_sums(&inner)
    clear_sums(&outer)
    for j in range(NARROW):
        inward.before[j] = outward.before[j] = activations[j] = errors[j] = deltas[j] = splat(0)
    for t in range(count):
        step = &tape[t]
        now, before = before, now
        read_input(now + narrow.input.start, &graph.corpus.inputs, step, 0, narrow.input.nunits)
        if narrow.context != NULL:
            set_context(
                graph, now + narrow.context.start,
                before + graph.pools[narrow.context.source].start, before + narrow.context.start,
                narrow.context.vectors, step.clears,
            )
        idling = update if pending else no_idling()
        symbol = step.symbol if 0 <= step.symbol < symbols else -1
        scan_sources(
            &inner, to_hidden, 3, before, now, &inward, &idling, hidden, READ_IDLED, decays, symbol
        )
        for j in range(hidden):
            inner.now[j] = inner.now[j] + splat(inner.overlap) * inward.before[j]
            activations[j] = logistic(clipped(inner.now[j]))
            store(now + hidden_start + j * LANES, activations[j])
        if pending:
            scan_sources(
                &outer, to_output, 2, before, now, &outward, &update, output, LEARN, decays, -1
            )
        else:
            scan_sources(&outer, to_output, 2, before, now, &outward, &update, output, READ, 0, -1)
        if step.frequency != 1:
            earlier = score
            clear_score(&score)
        for j in range(output):
            x = clipped(outer.now[j])
            activation = logistic(x)
            store(now + output_start + j * LANES, activation)
            target = target_of(
                &graph.corpus.targets, step, j * LANES, narrow.output.nunits - j * LANES, &rules
            )
            error = score_output(x, activation, target, &rules, &score)
            deltas[j] = output_delta(error, activation, &rules)
        if step.frequency != 1:
            own = score
            add_weighted(&earlier, &own, step.frequency)
            score = earlier
            for j in range(output):
                deltas[j] = splat(step.frequency) * deltas[j]
        for j in range(output):
            outward.before[j] = lrate * deltas[j]
        if pending:
            scan_sources(
                &unused, to_hidden, 3, before, now, &inward, &update, hidden, LEARN, decays, -1
            )
        for j in range(hidden):
            errors[j] = error_behind(
                to_output[1].panel.weight + j * LANES * output * LANES, deltas, output
            )
            inward.before[j] = errors[j] * (lrate * slope(activations[j]))
        count_factors(&score, output)
        pending = step.has_target or idle_updates
    for j in range(hidden):
        store(units.netinput + hidden_start + j * LANES, inner.now[j])
        store(units.error + hidden_start + j * LANES, errors[j])
        store(units.delta + hidden_start + j * LANES, errors[j] * slope(activations[j]))
    for j in range(output):
        store(units.netinput + output_start + j * LANES, outer.now[j])
        store(units.delta + output_start + j * LANES, deltas[j])
    if pending:
        scan_sources(&unused, to_hidden, 3, now, now, &inward, &update, hidden, LEARN, decays, -1)
        scan_sources(&unused, to_output, 2, now, now, &outward, &update, output, LEARN, decays, -1)
    online.traces.now, online.traces.before, online.shares[0].score = now, before, score


cdef inline void narrow_outputs(
    const Narrow* narrow, Online* online, const Step* tape, size count, bint idle_updates,
    bint decays, size hidden,
) noexcept nogil:
    cdef size output = narrow.output.vectors
    if not decays:
        with_width(output, narrow_steps, narrow, online, tape, count, idle_updates, False, hidden)
    elif hidden <= 2 and output == 1:
        narrow_steps(narrow, online, tape, count, idle_updates, True, hidden, 1)
    elif hidden <= 2:
        narrow_steps(narrow, online, tape, count, idle_updates, True, hidden, 2)


cdef inline not_inlined train_narrow(
    const Narrow* narrow, Online* online, const Step* tape, size count, bint idle_updates
) noexcept nogil:
    cdef bint decays = online.graph.rules.wdecay != 0
    start_online(online)
    with_width(
        narrow.hidden.vectors, narrow_outputs, narrow, online, tape, count, idle_updates, decays
    )
