# pa and cl: output pools that are fed straight from the pattern, one pattern at a time.

from pdptool_py.kernels.common.memory cimport allocate, new_reals
from pdptool_py.kernels.common.patterns cimport Rows, Step, read_input
from pdptool_py.kernels.common.place cimport TEST, TRAIN
from pdptool_py.kernels.common.vector cimport LANES, size
from pdptool_py.kernels.graph.graph cimport INPUT, Pool, keep_pools
from pdptool_py.kernels.graph.pools cimport silence
from pdptool_py.kernels.single_layer.senders cimport Gathering


cdef class SingleLayer(GraphEngine):
    cdef public bint learns
    cdef const Rows* last_inputs
    cdef Step last_step
    cdef Gathering room

    def __cinit__(self, *_):
        cdef size units = self.graph.unit_vectors * LANES
        self.room.columns = <int*>allocate(self.arena, units, sizeof(int))
        self.room.values = new_reals(self.arena, units)

    cdef void run_steps(self, int process, const Step* tape, size count) noexcept nogil:
        """Present these steps, add to tss, and leave the last in `last_inputs` and `last_step`."""
        pass

    cdef void measure(self, int process) noexcept nogil:
        """Work out the last step's quantities."""
        pass

    cdef void keep_measures(self, size step) noexcept nogil:
        self.measures[0][step] = self.processes[TEST].place.pss

    cdef void present(self, int process, Step* tape, size count) noexcept nogil:
        cdef size t, presented = self.processes[process].place.presented
        self.select_process(process)
        if process == TRAIN or presented > self.record_steps:
            self.run_steps(process, tape, count)
            return
        for t in range(count):
            self.run_steps(process, tape + t, 1)
            self.measure(process)
            self.keep_measures(presented - count + t)
            keep_pools(&self.graph, presented - count + t)

    cdef void end_call(self, int process) noexcept nogil:
        cdef const Pool* pool
        cdef size i
        if self.last_inputs == NULL:
            return
        for i in range(self.graph.npools):
            pool = &self.graph.pools[i]
            if pool.role == INPUT:
                read_input(
                    self.graph.units.activation + pool.start, self.last_inputs, &self.last_step,
                    pool.column, pool.nunits,
                )
                silence(pool, self.graph.units.activation + pool.start, 0, pool.vectors)
        self.measure(process)
        self.last_inputs = NULL
