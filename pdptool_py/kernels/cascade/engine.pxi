# bp's cascade mode: in a test, activation builds up over cycles. Each takes the pools in order:
#     netinput = crate * (weighted sum) + (1 - crate) * netinput

from pdptool_py.kernels.common.patterns cimport Step, read_input
from pdptool_py.kernels.common.place cimport TEST, Place
from pdptool_py.kernels.common.vector cimport LANES, fill, load, real, size, splat, store
from pdptool_py.kernels.graph.graph cimport (
    BIAS, INPUT, OUTPUT, PANEL, Graph, Link, Pool, Units, keep_pools,
)
from pdptool_py.kernels.graph.layout cimport unit_row
from pdptool_py.kernels.graph.noise cimport ON_ACTIVATION
from pdptool_py.kernels.graph.pools cimport (
    Row, activate_row, alter_activation, apply_unit_type, describe_output, row_in, score_row,
    silence,
)
from pdptool_py.kernels.graph.product cimport Sheet, receive_panel, zeros
from pdptool_py.kernels.graph.scoring cimport Score, Target, clear_score, flush_score, step_target


cdef void run_cascade_cycle(const Graph* graph, real crate, real* sums, size step) noexcept nogil:
    """`step` counts the test's cycles, for the noise. With -1 there is no noise."""
    cdef const Pool* pool
    cdef const Link* link
    cdef Sheet start, result
    cdef Row row
    cdef size i, k, panel, unit
    for i in range(graph.ncomputed):
        pool = graph.computed[i]
        row = row_in(graph.units, pool)
        for panel from 0 <= panel < pool.vectors by PANEL:
            start, result = zeros(), Sheet(sums + panel * LANES, 0)
            for k in range(pool.first_link, pool.end_link):
                link = &graph.links[k]
                receive_panel(
                    graph, link.matrix, result, start,
                    Sheet(graph.units.activation + link.sender.start, 0), 1, panel,
                )
                start = result
        for unit from 0 <= unit < pool.nunits by LANES:
            store(
                row.netinput + unit,
                splat(crate) * load(sums + unit) + splat(1 - crate) * load(row.netinput + unit),
            )
        if step >= 0:
            activate_row(graph, row, step)
        else:
            apply_unit_type(&row, 1, 0)
            silence(pool, row.activation, 0, pool.vectors)


cdef void start_cascade(const Graph* graph, real* sums) noexcept nogil:
    """The state that an input of all zeros gives."""
    cdef const Pool* pool
    cdef size i
    for i in range(graph.npools):
        pool = &graph.pools[i]
        fill(graph.units.activation + pool.start, pool.vectors, pool.role == BIAS)
    fill(graph.units.netinput, graph.unit_vectors, 0)
    fill(graph.units.error, graph.unit_vectors, 0)
    fill(graph.units.delta, graph.unit_vectors, 0)
    run_cascade_cycle(graph, 1, sums, -1)


cdef void set_cascade_inputs(const Graph* graph, const Step* step, bint is_first) noexcept nogil:
    """After the first cycle an input keeps what the user wrote, unless it has noise."""
    cdef const Pool* pool
    cdef Row row
    cdef size i
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if pool.role == INPUT:
            row = row_in(graph.units, pool)
            if is_first or pool.noise[<int>TEST][<int>ON_ACTIVATION] > 0:
                read_input(row.activation, &graph.corpus.inputs, step, pool.column, pool.nunits)
            alter_activation(graph, row, step.number)


cdef void score_cascade(
    const Graph* graph, const Step* step, real* spare, Place* place
) noexcept nogil:
    cdef const Units* units = graph.units
    cdef const Pool* pool
    cdef Score score
    cdef Target target
    cdef Row row
    cdef size i
    clear_score(&score)
    for i in range(graph.npools):
        pool = &graph.pools[i]
        if pool.role == OUTPUT:
            row, target = row_in(units, pool), step_target(&graph.corpus.targets, step, pool.column)
            row.delta = spare
            score_row(graph, &row, &target, &score)
            describe_output(
                graph, pool, target, row.activation, units.target + pool.start,
                units.error + pool.start,
            )
    place.pss = place.pce = 0
    flush_score(&score, &place.pss, &place.pce)


cdef class Cascade(Backprop):
    """A test is in cascade mode if it has `repeats`, which are each pattern's cycles."""

    cdef public real crate
    cdef real* sums
    cdef bint has_cycled  # in this call

    def __cinit__(self, *_):
        self.sums = unit_row(&self.graph, self.arena, 0)

    @property
    def cycleno(self):
        cdef const Place* place = &self.processes[TEST].place
        if self.shown != TEST or place.patno == 0 or self.last_repeats[TEST] == 0:
            return 0
        return place.step or self.last_repeats[TEST]

    cdef void repeat(self, int process, size pattern, size first, size end) noexcept nogil:
        cdef Graph* graph = &self.graph
        cdef Place* place = &self.processes[process].place
        cdef size cycle, number
        self.select_process(process)
        cdef int row = graph.corpus.starts[pattern]
        cdef Step step = Step(row, 0, 0, True, True, graph.corpus.has_target[row], False, 1)
        if graph.corpus.inputs.symbols != NULL:
            step.symbol = graph.corpus.inputs.symbols[row]
        self.has_cycled = True
        if first == 0:
            start_cascade(graph, self.sums)
        for cycle in range(first, end):
            number = place.presented - end + cycle
            step.number = <int>number
            set_cascade_inputs(graph, &step, cycle == 0)
            run_cascade_cycle(graph, self.crate, self.sums, number)
            if cycle == end - 1 or number < self.record_steps:
                score_cascade(graph, &step, self.sums, place)
            if 0 <= number < self.record_steps:
                self.measures[0][number], self.measures[1][number] = place.pss, place.pce
                keep_pools(graph, number)
        if end == self.processes[process].repeats:
            place.tss += place.pss
            place.tce += place.pce

    cdef void end_call(self, int process) noexcept nogil:
        if not self.has_cycled:
            Backprop.end_call(self, process)
        self.has_cycled = False
