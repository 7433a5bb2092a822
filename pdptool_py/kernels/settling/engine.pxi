# What iac and cs share: all units in one row, and one matrix with a row per sender.
#
# Their pools are often tiny, so they are not padded apart. The bias is the last sender.

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory

import numpy as np

from pdptool_py.kernels.common.memory cimport allocate, checked, new_reals
from pdptool_py.kernels.common.patterns cimport Corpus, Rows, Step, read_input
from pdptool_py.kernels.common.place cimport TEST
from pdptool_py.kernels.common.vector cimport LANES, fill, keep_row, real, size, vectors_for

cdef enum:
    NVECTORS = 6

cdef tuple SETTLING_VECTORS = (
    "activation", "netinput", "extinput", "excitation", "inhibition", "weighted_sum"
)

cdef struct Span:
    size start
    size nunits
    double* record


cdef class Settling(Machine):
    cdef Span* spans
    cdef list projections  # (receiver, sender), by matrix
    cdef size nunits
    cdef size vectors
    cdef size stride  # of the vectors below, and of the matrix's rows
    cdef real* weight
    cdef real* activation
    cdef real* netinput
    cdef real* extinput
    cdef real* excitation
    cdef real* inhibition
    cdef real* weighted_sum
    cdef real* bias_values  # the bias pool's entry in each of those
    cdef real* alive  # 0 for each silenced unit
    cdef bint has_silenced
    cdef real rest
    cdef public bint stale  # activations or weights have changed since the engine last looked
    cdef public long long cycleno

    def __cinit__(self, bit_generator, sizes, projections):
        """`sizes` is of all pools but the bias, which is pool 0."""
        cdef size i
        self.clocked, self.stale, self.shown = True, True, TEST
        self.npools, self.projections = len(sizes) + 1, list(projections)
        self.spans = <Span*>allocate(self.arena, self.npools, sizeof(Span))
        for i in range(1, self.npools):
            self.spans[i] = Span(self.nunits, sizes[i - 1], NULL)
            self.nunits += self.spans[i].nunits
            if not (0 < self.spans[i].nunits and self.nunits < 2 ** 28):
                raise ValueError("the plan has an impossible pool")
        self.spans[0] = Span(self.nunits, 1, NULL)
        self.vectors = vectors_for(self.nunits)
        self.stride = self.vectors * LANES
        self.weight = new_reals(self.arena, (self.nunits + 1) * self.stride)
        self.activation = new_reals(self.arena, self.stride)
        self.netinput = new_reals(self.arena, (NVECTORS - 1) * self.stride)
        self.extinput = self.row_of(2)
        self.excitation, self.inhibition = self.row_of(3), self.row_of(4)
        self.weighted_sum = self.row_of(5)
        self.bias_values = new_reals(self.arena, NVECTORS)
        self.bias_values[0] = 1
        self.alive = new_reals(self.arena, self.stride)
        fill(self.alive, self.vectors, 1)

    def set_silenced(self, silenced):
        """A flag for each unit but the bias."""
        cdef const char* flags = <const char*>checked(silenced, b"?", self.nunits)
        cdef size i
        self.check_idle()
        self.has_silenced = False
        for i in range(self.nunits):
            self.alive[i] = not flags[i]
            self.has_silenced |= flags[i]
        self.silence_units()

    cdef void silence_units(self) noexcept nogil:
        cdef size i
        if self.has_silenced:
            for i in range(self.nunits):
                if self.alive[i] == 0 and self.activation[i] != 0:
                    self.activation[i], self.stale = 0, True

    cdef inline real* row_of(self, size vector) noexcept nogil:
        return self.netinput + (vector - 1) * self.stride if vector else self.activation

    cdef int check_patterns(self, Corpus* corpus) except -1:
        """Patterns with no inputs stand for the pools' own extinput."""
        if corpus.inputs.width not in (0, self.nunits) or corpus.nsteps != corpus.nsequences:
            raise ValueError("the patterns do not fit the network")
        return 0

    # State, to and from NumPy.

    cdef size units_in(self, size index) except -1:
        if not 0 <= index < self.npools:
            raise ValueError("there is no such pool")
        return self.spans[index].nunits

    cdef real* vector_at(self, str name, size index, int process) except NULL:
        cdef size vector = SETTLING_VECTORS.index(name)
        self.check_idle()
        return self.row_of(vector) + self.spans[index].start if index else self.bias_values + vector

    cdef void record_pool(self, size index, double* activations, double* errors) noexcept:
        self.spans[index].record = activations if index else NULL

    def write_vector(self, str name, size index, int process, values):
        if name == "activation" and not np.array_equal(values, self.read_vector(name, index, TEST)):
            self.stale = True
        Machine.write_vector(self, name, index, process, values)
        self.silence_units()

    cdef object block(self, size index):
        """A view of one projection's weights, as receivers by senders."""
        receiver, sender = self.projections[index]
        cdef size receivers = self.units_in(receiver), senders = self.units_in(sender)
        cdef size row = self.spans[<size>sender].start, column = self.spans[<size>receiver].start
        self.check_idle()
        memory = PyMemoryView_FromMemory(
            <char*>self.weight, (self.nunits + 1) * self.stride * sizeof(real), PyBUF_WRITE
        )
        matrix = np.frombuffer(memory, f"f{sizeof(real)}").reshape(self.nunits + 1, self.stride)
        return matrix[row : row + senders, column : column + receivers].T

    def read_matrix(self, str name, size index):
        return self.block(index).copy()

    def write_matrix(self, str name, size index, values):
        block = self.block(index)
        if not np.array_equal(block, values):
            block[...], self.stale = values, True

    # Running.

    cdef void run_cycle(self, bint shown) noexcept nogil:
        """Unless the cycle is `shown` to the user, only the activations need be right."""
        pass

    cdef void keep_measures(self, size step) noexcept nogil:
        self.measures[0][step] = self.cycleno

    cdef void start_pattern(self, const Rows* inputs, size pattern) noexcept nogil:
        cdef Step step = Step(<int>pattern, 0, 0, 0, 0, 0, 0, 1)
        cdef size i
        if inputs.symbols != NULL:
            step.symbol = inputs.symbols[pattern]
        fill(self.netinput, (NVECTORS - 1) * self.vectors, 0)
        fill(self.activation, self.vectors, 0)
        read_input(self.extinput, inputs, &step, 0, self.nunits)
        for i in range(self.nunits):
            self.activation[i] = self.rest
        self.silence_units()
        self.cycleno, self.stale = 0, True

    cdef void repeat(self, int process, size pattern, size first, size end) noexcept nogil:
        cdef const Rows* inputs = &self.processes[process].corpus.inputs
        cdef size i, step, presented = self.processes[process].place.presented
        cdef const Span* span
        if inputs.width == 0:
            self.processes[process].place.patno = 0
        elif first == 0:
            self.start_pattern(inputs, pattern)
        for step in range(presented - (end - first), presented):
            self.run_cycle(step == presented - 1)
            self.cycleno += 1
            if 0 <= step < self.record_steps:
                self.keep_measures(step)
                for i in range(self.npools):
                    span = &self.spans[i]
                    keep_row(span.record, step, self.activation + span.start, span.nunits)
