# The engine of rbp, back-propagation through time.

from pdptool_py.kernels.common.memory cimport allocate, checked, new_reals, reals_of
from pdptool_py.kernels.common.patterns cimport Corpus, check_bounds, check_range
from pdptool_py.kernels.common.place cimport EPOCH, TEST, TRAIN, Place
from pdptool_py.kernels.common.vector cimport LANES, copy, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport Graph, Pool, Units, keep_pools
from pdptool_py.kernels.graph.layout cimport matrix_at, pool_at
from pdptool_py.kernels.graph.optimizers cimport follow_gradient, update_weights
from pdptool_py.kernels.graph.scoring cimport (
    Score, clear_score, count_factors, flush_score, score_output, where_cared,
)
from pdptool_py.kernels.graph.units cimport clipped
from pdptool_py.kernels.rbp.timeline cimport (
    HARD, TARGET, Cover, Event, Outgoing, Timeline, add_tick_gradients, cover_of, lay_events,
    run_backward, run_forward, target_at,
)

cdef struct Schedule:
    # A pattern set's events.
    const int* bounds
    Event* events


cdef class Recurrent(GraphEngine):
    cdef Timeline line
    cdef list line_arena
    cdef size line_ticks  # that there is room for
    cdef Schedule[2] schedules
    cdef list held_events
    cdef dict pool_numbers
    cdef double[2] nticks
    cdef size last_pattern
    cdef size last_tick  # in this call; 0 if there has been none
    cdef public long long tickno

    def __cinit__(self, bit_generator, plan, pool_numbers):
        cdef Graph* graph = &self.graph
        cdef Timeline* line = &self.line
        cdef size i
        self.clocked, self.pool_numbers, self.held_events = True, dict(pool_numbers), [None, None]
        self.step_work *= 3
        line.graph, line.stride = graph, (graph.unit_vectors | 1) * LANES
        line.reached = <size*>allocate(self.arena, graph.npools, sizeof(size))
        line.outgoing = <Outgoing*>allocate(self.arena, graph.nlinks, sizeof(Outgoing))
        line.first_outgoing = <size*>allocate(self.arena, graph.npools + 1, sizeof(size))
        links = sorted([(*pair, receiver) for receiver, pairs in plan.links for pair in pairs])
        for i, (sender, matrix, receiver) in enumerate(links):
            line.outgoing[i] = Outgoing(pool_at(graph, receiver), matrix_at(graph, matrix))
            line.first_outgoing[<size>sender + 1] += 1
        for i in range(graph.npools):
            line.first_outgoing[i + 1] += line.first_outgoing[i]

    def set_nticks(self, double train, double test):
        self.check_idle()
        self.nticks[TRAIN], self.nticks[TEST] = train, test

    def set_repeats(self, int process, size repeats):
        cdef Timeline line = self.line
        cdef list arena
        self.check_idle()
        if repeats > self.line_ticks:
            arena, count = [], (<object>repeats + 2) * line.stride
            line.activation, line.netinput = new_reals(arena, count), new_reals(arena, count)
            line.signal, line.back = new_reals(arena, count), new_reals(arena, count)
            line.covers = <Cover*>allocate(arena, (repeats + 1) * self.graph.npools, sizeof(Cover))
            self.line, self.line_arena, self.line_ticks = line, arena, repeats
        Machine.set_repeats(self, process, repeats)

    cdef int check_patterns(self, Corpus* corpus) except -1:
        return 0

    def set_patterns(self, int process, patterns):
        given, arena = patterns.events, []
        cdef const int* bounds = <const int*>checked(given.bounds, b"i", len(patterns) + 1)
        check_bounds(bounds, len(patterns), 0)
        cdef size i, unit, nunits, start = 0, count = bounds[<size>len(patterns)]
        cdef const int* kinds = <const int*>checked(given.kinds, b"i", count)
        cdef const int* pools = <const int*>checked(given.pools, b"i", count)
        cdef const double* times = <const double*>checked(given.times, b"d", 2 * count)
        cdef size nvalues = len(given.values) - 8  # the rest is slack
        cdef const real* values = reals_of(arena, given.values, nvalues, LANES)
        cdef Event* events = <Event*>allocate(arena, count, sizeof(Event))
        check_range(kinds, count, HARD, TARGET + 1)
        for i in range(count):
            pool = self.pool_numbers[given.pool_names[pools[i]]]
            nunits = pool_at(&self.graph, pool).nunits
            if start + nunits > nvalues:
                raise ValueError("the patterns do not fit the network")
            events[i] = Event(
                kinds[i], pool, True, times[2 * i], times[2 * i] + times[2 * i + 1], values + start
            )
            for unit in range(start, start + nunits):
                events[i].whole &= values[unit] == values[unit]
            start += nunits
        Machine.set_patterns(self, process, patterns)
        self.schedules[process] = Schedule(bounds, events)
        self.held_events[process] = (given, arena)

    # Running. Nothing is computed until a pattern ends, or Python is about to look.

    cdef void repeat(self, int process, size pattern, size first, size end) noexcept nogil:
        cdef Place* place = &self.processes[process].place
        self.last_pattern, self.last_tick = pattern, end
        if end < self.processes[process].repeats:
            return
        self.run_ticks(process)
        place.tss += place.pss
        place.tce += place.pce
        if process == TRAIN and self.learning.lflag:
            self.learn()

    cdef void run_ticks(self, int process) noexcept nogil:
        cdef Place* place = &self.processes[process].place
        cdef const Schedule* schedule = &self.schedules[process]
        cdef const int* bounds = schedule.bounds + self.last_pattern
        cdef size tick, row = place.presented - self.last_tick
        cdef Score score
        self.select_process(process)
        self.line.ticks, self.line.dt = self.processes[process].repeats, 1 / self.nticks[process]
        lay_events(
            &self.line, schedule.events + bounds[0], bounds[1] - bounds[0], self.nticks[process]
        )
        clear_score(&score)
        run_forward(&self.line, self.last_tick, &score)
        place.pss = place.pce = 0
        flush_score(&score, &place.pss, &place.pce)
        if process == TEST and row >= 0 and place.presented <= self.record_steps:
            for tick in range(self.last_tick):
                self.show(tick + 1, &score)
                self.measures[0][row + tick] = self.measures[1][row + tick] = 0
                flush_score(&score, &self.measures[0][row + tick], &self.measures[1][row + tick])
                keep_pools(&self.graph, row + tick)

    cdef void learn(self) noexcept nogil:
        cdef const Graph* graph = &self.graph
        cdef size i, k
        run_backward(&self.line)
        for i in range(graph.ncomputed):
            for k in range(graph.computed[i].first_link, graph.computed[i].end_link):
                if not graph.links[k].matrix.frozen:
                    add_tick_gradients(&self.line, graph.computed[i], &graph.links[k])
        if self.learning.grain != EPOCH:
            self.count_towards_update()

    cdef void count_towards_update(self) noexcept nogil:
        self.since_update += 1
        if self.since_update >= self.learning.grain_size:
            if self.learning.follow:
                self.gcor = follow_gradient(&self.graph, self.last_wed)
            update_weights(&self.graph)
            self.since_update = 0

    cdef void finish_updates(self, int process, bint pass_ended) noexcept nogil:
        if process == TRAIN and pass_ended and self.learning.lflag and self.learning.grain == EPOCH:
            self.count_towards_update()

    cdef void show(self, size tick, Score* score) noexcept nogil:
        """Copy one tick to the pools' vectors, and score it."""
        cdef const Graph* graph = &self.graph
        cdef Units* units = graph.units
        cdef const Pool* pool
        cdef size i, unit, at
        cdef vec target
        copy(units.activation, self.line.activation + tick * self.line.stride, graph.unit_vectors)
        copy(units.netinput, self.line.netinput + tick * self.line.stride, graph.unit_vectors)
        for i in range(graph.npools):
            pool = &graph.pools[i]
            for unit from 0 <= unit < pool.nunits by LANES:
                at = pool.start + unit
                target = target_at(cover_of(&self.line, pool, tick), pool, unit, graph.rules)
                store(units.target + at, where_cared(target, target, splat(-1)))
                store(
                    units.error + at,
                    score_output(
                        clipped(load(units.netinput + at)), load(units.activation + at), target,
                        graph.rules, score,
                    ),
                )
                count_factors(score, 1)

    cdef void end_call(self, int process) noexcept nogil:
        cdef Score score
        if self.last_tick == 0:
            return
        if self.last_tick < self.processes[process].repeats:
            self.run_ticks(process)
        clear_score(&score)
        self.show(self.last_tick, &score)
        self.tickno, self.last_tick = self.last_tick, 0
