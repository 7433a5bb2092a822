# The state that engines share if they keep their weights in a Graph: bp, srn, rbp, pa and cl.

import numpy as np

from pdptool_py.kernels.common.memory cimport checked, new_reals
from pdptool_py.kernels.common.patterns cimport Corpus
from pdptool_py.kernels.common.place cimport TEST, TRAIN
from pdptool_py.kernels.common.vector cimport LANES, all_moderate, real, size
from pdptool_py.kernels.graph.graph cimport INPUT, OUTPUT, Graph, Matrix, Units, exchange
from pdptool_py.kernels.graph.layout cimport lay_out, matrix_at, pool_at, unit_row, width_of
from pdptool_py.kernels.graph.rules cimport Rules

cdef struct Learning:
    bint lflag
    bint follow
    bint idle_updates
    int grain
    long long grain_size


cdef class GraphEngine(Machine):
    cdef Graph graph
    cdef Rules[2] rules
    cdef Units[2] units
    cdef Learning learning
    cdef real* last_wed
    cdef public bint holds_wed
    cdef public long long since_update

    def __cinit__(self, bit_generator, plan, *_):
        cdef Graph* graph = &self.graph
        cdef Units* units
        cdef size i
        lay_out(graph, self.arena, plan)
        for i in range(2):
            units = &self.units[i]
            units.activation = unit_row(graph, self.arena, 1)
            units.netinput = unit_row(graph, self.arena, 0)
            units.error = unit_row(graph, self.arena, 0)
            units.delta = unit_row(graph, self.arena, 0)
            units.target = unit_row(graph, self.arena, 0)
        self.last_wed = new_reals(self.arena, graph.weight_vectors * LANES)
        self.npools, self.step_work = graph.npools, graph.weight_vectors * LANES + 300

    def set_lrates(self, lrates, frozen):
        cdef size i
        self.check_idle()
        for i in range(self.graph.nmatrices):
            self.graph.matrices[i].lrate, self.graph.matrices[i].frozen = lrates[i], frozen[i]

    def set_rules(self, Rules train, Rules test, Learning learning):
        self.check_idle()
        self.rules[TRAIN], self.rules[TEST], self.learning = train, test, learning

    cdef int check_patterns(self, Corpus* corpus) except -1:
        if (corpus.inputs.width, corpus.targets.width) != (
            width_of(&self.graph, INPUT), width_of(&self.graph, OUTPUT)
        ):
            raise ValueError("the patterns do not fit the network")
        return 0

    cdef inline void select_process(self, int process) noexcept nogil:
        self.graph.corpus = &self.processes[process].corpus
        self.graph.rules, self.graph.units = &self.rules[process], &self.units[process]

    cdef bint weights_are_finite(self) noexcept nogil:
        return all_moderate(self.graph.weight, self.graph.weight_vectors)

    # State, to and from NumPy.

    cdef real* panels(self, str name) except NULL:
        self.check_idle()
        if name == "weight":
            return self.graph.weight
        if name == "dweight":
            return self.graph.dweight
        if name == "wed":
            return self.graph.workers[0].wed
        if name == "last_wed":
            return self.last_wed
        raise KeyError(name)

    cdef real* unit_values(self, str name, int process) except NULL:
        self.process_at(process)
        if name == "activation":
            return self.units[process].activation
        if name == "netinput":
            return self.units[process].netinput
        if name == "error":
            return self.units[process].error
        if name == "delta":
            return self.units[process].delta
        if name == "target":
            return self.units[process].target
        raise KeyError(name)

    def read_matrix(self, str name, size index):
        cdef const Matrix* matrix = matrix_at(&self.graph, index)
        values = np.empty((matrix.receivers, matrix.senders))
        exchange(matrix, self.panels(name), <double*>checked(values, b"d", 1), False)
        return values

    def write_matrix(self, str name, size index, values):
        cdef const Matrix* matrix = matrix_at(&self.graph, index)
        cdef double* plain = <double*>checked(values, b"d", matrix.receivers * matrix.senders)
        exchange(matrix, self.panels(name), plain, True)
        if name == "wed" and values.any():
            self.holds_wed = True

    cdef size units_in(self, size index) except -1:
        return pool_at(&self.graph, index).nunits

    cdef real* vector_at(self, str name, size index, int process) except NULL:
        return self.unit_values(name, process) + pool_at(&self.graph, index).start

    cdef void record_pool(self, size index, double* activations, double* errors) noexcept:
        self.graph.pools[index].activation_record = activations
        self.graph.pools[index].error_record = errors
