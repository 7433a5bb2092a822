# The engine of the bp and srn programs. It picks a loop for the options.

from pdptool_py.kernels.backprop.general.block cimport Batch
from pdptool_py.kernels.backprop.general.loop cimport run_batch
from pdptool_py.kernels.backprop.narrow cimport Narrow, plan_narrow, train_narrow
from pdptool_py.kernels.backprop.online.loop cimport HORIZON, catch_up, train_online
from pdptool_py.kernels.backprop.online.pool cimport Online, Traces
from pdptool_py.kernels.backprop.online.rows cimport Idling, no_idling
from pdptool_py.kernels.backprop.pools cimport describe_output
from pdptool_py.kernels.common.memory cimport allocate, new_reals
from pdptool_py.kernels.common.patterns cimport Step, read_input
from pdptool_py.kernels.common.place cimport EPOCH, PATTERN, SEQUENCE, TEST, TRAIN, Place
from pdptool_py.kernels.common.threads cimport free_threads, stop_threads
from pdptool_py.kernels.common.vector cimport LANES, add, copy, fill, real, size, total
from pdptool_py.kernels.graph.graph cimport INPUT, OUTPUT, Graph, Pool, Units, takes_error
from pdptool_py.kernels.graph.layout cimport unit_row
from pdptool_py.kernels.graph.rules cimport Score, clear_score, flush_score
from pdptool_py.kernels.graph.update cimport follow_gradient, update_weights


cdef class Backprop(GraphEngine):
    cdef Online online
    cdef Narrow narrow
    cdef bint is_narrow
    cdef Batch batch
    cdef Step last_step
    cdef bint constrained  # by signs or shared weights, which the online loop cannot put off
    cdef bint partner_holds_wed
    cdef Traces between_calls  # as they are between calls
    cdef str shape

    def __cinit__(self, bit_generator, plan):
        cdef Graph* graph = &self.graph
        cdef size i
        self.shape = repr(plan)
        self.batch.graph = self.online.graph = graph
        self.batch.transposed = new_reals(self.arena, graph.weight_vectors * LANES)
        self.online.idlings = <Idling*>allocate(self.arena, HORIZON + 1, sizeof(Idling))
        self.online.idlings[0], self.online.known_idlings = no_idling(), 1
        self.online.traces = self.between_calls = Traces(
            unit_row(graph, self.arena, 1), unit_row(graph, self.arena, 1),
            self.units[TRAIN].activation,
        )
        self.online.earlier_delta = unit_row(graph, self.arena, 0)
        self.online.next_context = unit_row(graph, self.arena, 0)
        self.online.next_netinput = unit_row(graph, self.arena, 0)
        self.online.overlaps = unit_row(graph, self.arena, 0)
        self.constrained = graph.nmatrices < graph.nlinks
        for i in range(graph.nmatrices):
            self.constrained |= graph.matrices[i].sign != 0

    def __dealloc__(self):
        free_threads(&self.graph.threads)

    def configure(self, train, test, learning, lrates, frozen, int threads):
        self.set_lrates(lrates, frozen)
        self.set_rules(train, test, learning)
        self.graph.threads.wanted = threads > 1
        self.online.known_idlings = 1
        self.is_narrow = plan_narrow(&self.narrow, &self.graph, self.rules[TRAIN].wdecay != 0)

    # Running.

    cdef void begin_pass(self, int process) noexcept nogil:
        cdef Place* place = &self.processes[TEST].place
        if process == TRAIN:
            return
        place.last_target = -1
        place.has_previous = (
            not self.rules[TEST].resets and self.processes[TRAIN].place.has_previous
        )
        copy(self.units[TEST].activation, self.units[TRAIN].activation, self.graph.unit_vectors)

    cdef inline void mark_clears(self, int process, Step* tape, size count) noexcept nogil:
        cdef Place* place = &self.processes[process].place
        cdef size t
        for t in range(count if self.rules[process].resets else 0):
            tape[t].clears = tape[t].begins
        tape[0].clears |= not place.has_previous
        place.has_previous = True

    cdef inline bint updates_every_step(self) noexcept nogil:
        return (
            self.learning.lflag and self.learning.grain == PATTERN
            and self.learning.grain_size == 1
            and not (self.learning.follow or self.constrained or self.holds_wed)
        )

    cdef void present(self, int process, Step* tape, size count) noexcept nogil:
        cdef size presented = self.processes[process].place.presented
        self.select_process(process)
        self.mark_clears(process, tape, count)
        self.last_step = tape[count - 1]
        self.batch.pss_record = NULL
        if process == TEST and presented <= self.record_steps:
            self.batch.pss_record, self.batch.pce_record = self.measures[0], self.measures[1]
            self.batch.record_start = presented - count
        if process == TEST or not self.learning.lflag:
            run_batch(&self.batch, tape, count, False)
        elif not self.updates_every_step():
            self.train_in_batches(tape, count)
        elif self.is_narrow:
            train_narrow(&self.narrow, &self.online, tape, count, self.learning.idle_updates)
        else:
            train_online(&self.online, tape, count, self.learning.idle_updates)

    cdef void train_in_batches(self, const Step* tape, size count) noexcept nogil:
        cdef size t, start = 0
        cdef bint counts
        for t in range(count if self.learning.grain != EPOCH else 0):
            if self.learning.grain == SEQUENCE:
                counts = tape[t].ends
            else:
                counts = tape[t].has_target or self.learning.idle_updates
            self.since_update += counts
            if counts and self.since_update >= self.learning.grain_size:
                self.accumulate(tape + start, t + 1 - start)
                self.update()
                start = t + 1
        if start < count:
            self.accumulate(tape + start, count - start)

    cdef inline void accumulate(self, const Step* tape, size count) noexcept nogil:
        self.partner_holds_wed |= run_batch(&self.batch, tape, count, True)
        self.holds_wed = True

    cdef inline void merge_wed(self) noexcept nogil:
        cdef Graph* graph = &self.graph
        if self.partner_holds_wed:
            add(graph.workers[0].wed, graph.workers[1].wed, graph.weight_vectors)
            fill(graph.workers[1].wed, graph.weight_vectors, 0)
        self.partner_holds_wed = False

    cdef void update(self) noexcept nogil:
        self.merge_wed()
        if self.learning.follow:
            self.gcor = follow_gradient(&self.graph, self.last_wed)
        update_weights(&self.graph)
        self.since_update = self.holds_wed = self.batch.transposed_is_current = False

    cdef void finish_updates(self, int process, bint pass_ended) noexcept nogil:
        cdef Place* place = &self.processes[process].place
        cdef Online* online = &self.online
        cdef Score* partner = &self.graph.workers[1].score
        self.select_process(process)
        if process == TRAIN:
            catch_up(online)
            if online.traces.now != self.between_calls.now:
                copy(self.between_calls.now, online.traces.now, self.graph.unit_vectors)
            online.traces = self.between_calls
            self.merge_wed()
            online.backwards = self.batch.transposed_is_current = False
            if pass_ended and self.learning.lflag and self.learning.grain == EPOCH:
                self.since_update += 1
                if self.since_update >= self.learning.grain_size:
                    self.update()
        flush_score(&self.graph.workers[0].score, &place.tss, &place.tce)
        if total(partner.linear + partner.squares) != 0 or partner.factors > 0:
            flush_score(partner, &place.tss, &place.tce)

    cdef void show(self, Place* place) noexcept nogil:
        """Fill in what the loops leave out about the last step."""
        cdef Graph* graph = &self.graph
        cdef Units* units = graph.units
        cdef real* own_error = graph.workers[0].scratch
        cdef const Pool* pool
        cdef Score score
        cdef size i
        clear_score(&score)
        for i in range(graph.npools):
            pool = &graph.pools[i]
            if pool.role == INPUT:
                read_input(
                    units.activation + pool.start, &graph.corpus.inputs, &self.last_step,
                    pool.column, pool.nunits,
                )
            if not (takes_error(pool) and pool.sends and self.last_step.has_target):
                fill(units.error + pool.start, pool.vectors, 0)
            if not self.last_step.has_target:
                fill(units.delta + pool.start, pool.vectors, 0)
            if pool.role == OUTPUT:
                describe_output(
                    graph, pool, &self.last_step, units.netinput + pool.start,
                    units.target + pool.start, own_error, &score,
                )
                add(units.error + pool.start, own_error, pool.vectors)
        place.pss = place.pce = 0
        flush_score(&score, &place.pss, &place.pce)

    cdef void end_call(self, int process) noexcept nogil:
        self.show(&self.processes[process].place)
        stop_threads(&self.graph.threads)
