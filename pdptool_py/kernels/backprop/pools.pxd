# One pool at one step: what the loops of bp and srn share.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport Step
from pdptool_py.kernels.common.vector cimport LANES, fill, load, real, size, store, vec
from pdptool_py.kernels.graph.graph cimport OUTPUT, PANEL, Graph, Pool
from pdptool_py.kernels.graph.rules cimport (
    Rules, Score, clipped, count_factors, logistic, next_context, output_delta, score_output, slope,
    target_of,
)


cdef inline void set_context(
    const Graph* graph, real* into, const real* sender, const real* context, size vectors,
    bint clears,
) noexcept nogil:
    cdef size i
    if clears:
        fill(into, vectors, graph.rules.first_context)
        return
    for i from 0 <= i < vectors * LANES by LANES:
        store(into + i, next_context(load(sender + i), load(context + i), graph.rules))


cdef inline void activate(
    const Graph* graph, const Pool* pool, const Step* step, size first, size width,
    const vec* netinput, real* activation, real* delta, Score* score,
) noexcept nogil:
    """Squash one panel of a pool. An output's own delta is written too, and scored."""
    cdef vec[PANEL] x, a
    cdef vec target, error
    cdef size j, unit
    cdef Rules rules
    cdef Score kept
    for j in range(width):
        x[j] = clipped(netinput[j])
        a[j] = logistic(x[j])
        store(activation + (first + j) * LANES, a[j])
    if pool.role != OUTPUT:
        return
    rules, kept = graph.rules[0], score[0]
    for j in range(width):
        unit = (first + j) * LANES
        target = target_of(
            &graph.corpus.targets, step, pool.column + unit, pool.nunits - unit, &rules
        )
        error = score_output(x[j], a[j], target, &rules, &kept)
        store(delta + unit, output_delta(error, a[j], &rules))
    score[0] = kept
    count_factors(score, width)


cdef inline void take_error(
    const Pool* pool, real* delta, const real* error, const real* activation, size vectors
) noexcept nogil:
    """Turn the error that came back through the weights into delta."""
    cdef size i
    cdef vec back
    for i from 0 <= i < vectors * LANES by LANES:
        back = load(error + i) * slope(load(activation + i))
        store(delta + i, load(delta + i) + back if pool.role == OUTPUT else back)


cdef inline not_inlined describe_output(
    const Graph* graph, const Pool* pool, const Step* step, const real* netinput,
    real* targets, real* errors, Score* score,
) noexcept nogil:
    """An output pool's targets and its own errors, which the fast loops do not keep."""
    cdef size unit
    cdef vec x, target
    for unit from 0 <= unit < pool.nunits by LANES:
        x = clipped(load(netinput + unit))
        target = target_of(
            &graph.corpus.targets, step, pool.column + unit, pool.nunits - unit, graph.rules
        )
        store(targets + unit, target)
        store(errors + unit, score_output(x, logistic(x), target, graph.rules, score))
        count_factors(score, 1)
