# A feed-forward network's plan and memory.
#
# A pool's vectors are padded to whole SIMD vectors. Its incoming matrices are stored in panels
# of up to PANEL vectors of receivers; a panel holds one short row per sender, so a scan reads
# memory in order. Padding holds zero weights, and zero deltas keep it so.

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.patterns cimport Corpus
from pdptool_py.kernels.common.threads cimport SHARES, Threads
from pdptool_py.kernels.common.vector cimport LANES, keep_row, real, size
from pdptool_py.kernels.graph.rules cimport Rules, Score

cdef enum:
    PANEL = 4
    ROWS_AT_A_TIME = 32

cdef enum:  # roles of pools
    BIAS = 0
    INPUT = 1
    CONTEXT = 2
    HIDDEN = 3
    OUTPUT = 4

cdef struct Matrix:
    size start  # in the arrays of weights
    size senders
    size receivers
    size rows  # senders, padded
    size vectors  # of receivers
    real lrate
    bint frozen
    int sign

cdef struct Pool:
    int role
    size nunits
    size vectors
    size start  # in a row of all pools' units
    size column  # in the patterns' inputs or targets
    size source  # the pool that a context copies
    const Pool* own_context  # one that copies this pool and projects to it, or NULL
    size first_link
    size end_link
    bint copied  # by a context
    bint feeds_context  # needed to work out the next context
    bint has_early_senders  # it has senders that are known a step early
    bint sends  # through weights
    bint shared  # large enough for two threads
    size stride  # between steps in a block
    size block_start
    double* activation_record
    double* error_record

cdef struct Link:
    Pool* sender
    Matrix* matrix
    int* stamps  # per sender: the updates that its weights have had

cdef struct Units:
    # All pools' vectors at the last step of training, or of testing.
    real* activation
    real* netinput
    real* error
    real* delta
    real* target

cdef struct Worker:
    # What one share of a job writes to.
    Score score
    real* wed
    real* error
    real* scratch  # a row of units
    real* block_activation
    real* block_signal  # net input, then error, then delta
    real* block_error
    real* block_before
    char[64] gap  # keeps the two workers off each other's cache lines

cdef struct Graph:
    size npools
    size nlinks
    size nmatrices
    size ncomputed
    size unit_vectors
    size weight_vectors
    size block_steps
    bint recurrent
    bint has_shared_pool
    Pool* pools
    Pool** computed  # hidden and output pools, senders first
    Link* links
    Matrix* matrices
    real* weight
    real* dweight
    Worker[SHARES] workers
    Threads threads
    # These follow the process that is running.
    const Corpus* corpus
    const Rules* rules
    Units* units


cdef inline size panel_width(size vectors, size first) noexcept nogil:
    return min(<size>PANEL, vectors - first)


cdef inline size panel_start(const Matrix* matrix, size first) noexcept nogil:
    """Where the panel begins whose first vector of receivers is `first`."""
    return matrix.start + first * LANES * matrix.rows


cdef inline size place_of(const Matrix* matrix, size sender, size receiver) noexcept nogil:
    cdef size first = receiver // (PANEL * LANES) * PANEL
    cdef size row_length = panel_width(matrix.vectors, first) * LANES
    return panel_start(matrix, first) + sender * row_length + receiver - first * LANES


cdef inline not_inlined exchange(
    const Matrix* matrix, real* panels, double* plain, bint pack
) noexcept nogil:
    """Copy between panels and a plain matrix of receivers by senders."""
    cdef size first, sender, receiver, end, place
    for first from 0 <= first < matrix.receivers by PANEL * LANES:
        end = min(matrix.receivers, first + PANEL * LANES)
        for sender in range(matrix.senders):
            place = place_of(matrix, sender, first) - first
            for receiver in range(first, end):
                if not pack:
                    plain[receiver * matrix.senders + sender] = panels[place + receiver]
                elif panels[place + receiver] != plain[receiver * matrix.senders + sender]:
                    # Only if it differs, so that writing zeros touches no new pages.
                    panels[place + receiver] = plain[receiver * matrix.senders + sender]


cdef inline bint is_sparse(const Graph* graph, const Pool* pool) noexcept nogil:
    return pool.role == INPUT and graph.corpus.inputs.dense == NULL


cdef inline bint takes_error(const Pool* pool) noexcept nogil:
    return pool.role >= HIDDEN


cdef inline not_inlined keep_pools(const Graph* graph, size step) noexcept nogil:
    """Copy the units' present values to a test's records."""
    cdef const Pool* pool
    cdef size i
    for i in range(graph.npools):
        pool = &graph.pools[i]
        keep_row(pool.activation_record, step, graph.units.activation + pool.start, pool.nunits)
        keep_row(pool.error_record, step, graph.units.error + pool.start, pool.nunits)
