# Steps on inputs that the user chooses one at a time, as in generating or acting.

from libc.math cimport NAN, isfinite, isinf
from libc.string cimport memcpy

import numpy as np

from pdptool_py.kernels.common.memory cimport allocate, checked, new_reals
from pdptool_py.kernels.common.patterns cimport Corpus, Rows, Step
from pdptool_py.kernels.common.place cimport TEST, Place
from pdptool_py.kernels.common.vector cimport (
    LANES, all_moderate, copy, fill, flush_denormals, keep_row, real, restore_denormals, size,
    vectors_for,
)
from pdptool_py.kernels.graph.graph cimport INPUT, OUTPUT, Graph, Pool
from pdptool_py.kernels.graph.layout cimport unit_row, width_of
from pdptool_py.kernels.graph.noise cimport subkey
from pdptool_py.kernels.graph.pools cimport any_target

cdef enum:
    MOST_CHOSEN_STEPS = 10000  # that error can pass back through


cdef class SingleSteps(General):
    """They run as a test does, on its context and with its options.

    Their inputs are kept as sparse rows, since learning repeats the steps that error reaches.
    """

    cdef Corpus chosen
    cdef Step* chosen_steps
    cdef size nchosen
    cdef size room_for_steps
    cdef size room_for_inputs
    cdef list chosen_arena
    cdef real* chosen_context  # all activations before those steps
    cdef public long long steps_chosen

    def __cinit__(self, *_):
        self.chosen_context = unit_row(&self.graph, self.arena, 1)

    cdef real* unit_values(self, str name, int process) except NULL:
        if name == "chosen_context":
            self.check_idle()
            return self.chosen_context
        return General.unit_values(self, name, process)

    @property
    def chosen_inputs(self):
        """For each step that a target can reach: its number, whether it clears, and its inputs."""
        cdef const Rows* inputs = &self.chosen.inputs
        cdef size t, i
        steps = []
        for t in range(self.nchosen):
            entries = []
            for i in range(inputs.bounds[t], inputs.bounds[t + 1]):
                entries.append([inputs.columns[i], inputs.values[i]])
            steps.append([self.chosen_steps[t].number, bool(self.chosen_steps[t].clears), entries])
        return steps

    @chosen_inputs.setter
    def chosen_inputs(self, list steps):
        cdef size width = width_of(&self.graph, INPUT)
        self.check_idle()
        self.nchosen = 0
        for number, clears, entries in steps[-MOST_CHOSEN_STEPS:]:
            values = np.zeros(width)
            for column, value in entries:
                values[column] = value
            self.make_room()
            self.add_step(<const double*>checked(values, b"d", width), -1, number, clears)

    cdef int make_room(self) except -1:
        """For one more step."""
        cdef Rows* inputs = &self.chosen.inputs
        cdef size used = inputs.bounds[self.nchosen] if self.nchosen else 0
        if self.chosen.targets.dense == NULL:
            inputs.width = width_of(&self.graph, INPUT)
            # With a width of 0, one row of targets serves whichever step has them.
            self.chosen.targets.dense = new_reals(self.arena, width_of(&self.graph, OUTPUT) + LANES)
        if self.nchosen < self.room_for_steps and used + inputs.width <= self.room_for_inputs:
            return 0
        cdef list arena = []
        cdef size steps = 2 * self.nchosen + 1, entries = 2 * used + inputs.width
        cdef Step* tape = <Step*>allocate(arena, steps, sizeof(Step))
        cdef int* bounds = <int*>allocate(arena, steps + 1, sizeof(int))
        cdef int* columns = <int*>allocate(arena, entries, sizeof(int))
        cdef real* values = new_reals(arena, entries)
        if self.nchosen > 0:
            memcpy(tape, self.chosen_steps, self.nchosen * sizeof(Step))
            memcpy(bounds, inputs.bounds, (self.nchosen + 1) * sizeof(int))
            memcpy(columns, inputs.columns, used * sizeof(int))
            memcpy(values, inputs.values, used * sizeof(real))
        inputs.bounds, inputs.columns, inputs.values = bounds, columns, values
        self.chosen_steps, self.chosen_arena = tape, arena
        self.room_for_steps, self.room_for_inputs = steps, entries
        return 0

    cdef void begin_call(self, int process) noexcept nogil:
        General.begin_call(self, process)
        self.nchosen = 0

    cdef int run_chosen(self, size first, bint learns, bint updates) except -1:
        cdef Graph* graph = &self.graph
        cdef double squares = 0, entropy = 0
        cdef unsigned saved = flush_denormals()
        self.select_process(TEST)
        graph.corpus, graph.pass_key = &self.chosen, subkey(self.seed, <size>-1)
        graph.threads.most_helpers = 0  # starting one would take longer than the step
        self.batch.pss_record, self.last_step = NULL, self.chosen_steps[self.nchosen - 1]
        self.run_steps(self.chosen_steps + first, self.nchosen - first, 0, learns, updates)
        self.flush_scores(&squares, &entropy)
        self.end_call(TEST)
        self.leave_call()
        self.shown = TEST
        restore_denormals(saved)
        self.raise_failure()
        if not (isfinite(squares) and all_moderate(graph.units.activation, graph.unit_vectors)):
            raise OverflowError("the activations are no longer numbers")
        return 0

    def present_input(self, values, bint clears):
        """Give the outputs for these inputs, or for the one unit that an int turns on.

        The context goes on from the last such step or test, unless it `clears`, as a test starts.
        """
        cdef Place* place = &self.process_at(TEST).place
        cdef size i, width = width_of(&self.graph, INPUT), symbol = -1
        cdef const double* given = NULL
        if isinstance(values, int):
            symbol = values
            if not 0 <= symbol < width:
                raise ValueError("there is no such input unit")
        else:
            given = <const double*>checked(values, b"d", width)
            for i in range(width):
                if not isfinite(given[i]):
                    raise ValueError("the inputs include NaN or infinity")
        if clears or not place.has_previous:
            self.begin_pass(TEST)
        if clears or not self.learning.through_time or self.nchosen == MOST_CHOSEN_STEPS:
            self.nchosen = 0
        self.make_room()
        if self.nchosen == 0:
            copy(self.chosen_context, self.units[TEST].activation, self.graph.unit_vectors)
        self.add_step(given, symbol, <int>self.steps_chosen, not place.has_previous)
        self.steps_chosen += 1
        place.under_way, place.has_previous, place.patno = False, True, 0
        fill(<real*>self.chosen.targets.dense, vectors_for(width_of(&self.graph, OUTPUT)), NAN)
        self.run_chosen(self.nchosen - 1, False, False)
        return self.outputs()

    cdef void add_step(self, const double* given, size symbol, int number, bint clears) noexcept:
        cdef int* bounds = <int*>self.chosen.inputs.bounds + self.nchosen
        cdef int* columns = <int*>self.chosen.inputs.columns
        cdef real* values = <real*>self.chosen.inputs.values
        cdef int i, row = <int>self.nchosen, count = bounds[0]
        self.chosen_steps[row] = Step(row, 0, number, False, False, False, clears, 1)
        self.nchosen += 1
        if given == NULL:
            columns[count], values[count], bounds[1] = <int>symbol, 1, count + 1
            return
        for i in range(self.chosen.inputs.width):
            columns[count], values[count] = i, given[i]
            count += given[i] != 0
        bounds[1] = count

    cdef object outputs(self):
        cdef size i, width = width_of(&self.graph, OUTPUT)
        cdef const Pool* pool
        values = np.empty(width)
        cdef double* into = <double*>checked(values, b"d", width)
        for i in range(self.graph.npools):
            pool = &self.graph.pools[i]
            if pool.role == OUTPUT:
                keep_row(
                    into + pool.column, 0, self.units[TEST].activation + pool.start, pool.nunits
                )
        return values

    def learn_target(self, values, bint updates):
        """Add the gradient of the last presented input, given its targets or the unit that is on.

        With bptt, error passes back to where the context was cleared or the weights were updated.
        """
        cdef real* targets = <real*>self.chosen.targets.dense
        cdef size i, width = width_of(&self.graph, OUTPUT)
        cdef const double* given
        self.check_idle()
        if self.nchosen == 0:
            raise LookupError("no input is waiting for a target")
        if isinstance(values, int):
            if not 0 <= values < width:
                raise ValueError("there is no such output unit")
            fill(targets, vectors_for(width), 0)
            targets[<size>values] = 1
        else:
            given = <const double*>checked(values, b"d", width)
            for i in range(width):
                if isinf(given[i]):
                    raise ValueError("the targets include infinity")
                targets[i] = given[i]
        if self.nwaiting > 0:
            self.learn_waiting_now()
        cdef Step* last = &self.chosen_steps[self.nchosen - 1]
        last.has_target, updates = any_target(&self.graph, targets), updates and self.learning.lflag
        copy(self.units[TEST].activation, self.chosen_context, self.graph.unit_vectors)
        try:
            self.run_chosen(0, self.learning.lflag, updates)
        finally:
            last.has_target = False
            if updates:
                self.nchosen = 0
