# Steps that all meet the same weights: tests, and training between updates.
#
# They go through the network a block at a time, as matrix products. Only a context has to
# wait for the step before, so a block is sorted into waves: the first steps of all its
# sequences, then the second steps, and so on.

from libc.string cimport memset

from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.patterns cimport Entries, Rows, Step, entries_of
from pdptool_py.kernels.common.threads cimport SHARES
from pdptool_py.kernels.common.vector cimport LANES, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport PANEL, Graph, Link, Pool

cdef enum:
    MOST_BLOCK_STEPS = 384
    STEPS_TO_TRANSPOSE = 24  # with fewer, transposing the weights costs more than it saves
    WORK_TO_SHARE = 2000000

cdef struct Block:
    size count
    size nwaves
    size last  # the slot of the last step
    const Step* tape
    short[MOST_BLOCK_STEPS] step_in  # each slot
    short[MOST_BLOCK_STEPS] slot_before  # -1: the step before the block
    short[MOST_BLOCK_STEPS + 1] wave_starts

cdef struct Batch:
    Graph* graph
    real* transposed  # the weights, in panels of senders
    bint transposed_is_current
    bint learns
    const Step* tape
    size[SHARES + 1] bounds
    # Per step of a test, from the start of the tape; NULL if not wanted.
    double* pss_record
    double* pce_record
    size record_start


cdef inline real* in_block(real* values, const Pool* pool, size slot) noexcept nogil:
    return values + pool.block_start + slot * pool.stride


cdef inline const Step* step_at(const Block* block, size slot) noexcept nogil:
    return &block.tape[block.step_in[slot]]


cdef inline not_inlined sort_into_waves(
    Block* block, const Step* tape, size count, bint recurrent
) noexcept nogil:
    cdef short[MOST_BLOCK_STEPS] wave_of, filled
    cdef short wave = 0, slot = -1
    cdef size t
    block.tape, block.count, block.nwaves = tape, count, 1
    if not recurrent:
        for t in range(count):
            block.step_in[t] = <short>t
        block.wave_starts[0], block.wave_starts[1], block.last = 0, <short>count, count - 1
        return
    memset(filled, 0, count * sizeof(short))
    for t in range(count):
        wave = wave_of[t] = 0 if t == 0 or tape[t].clears else wave + 1
        filled[wave] += 1
        block.nwaves = max(block.nwaves, wave + 1)
    block.wave_starts[0] = 0
    for t in range(block.nwaves):
        block.wave_starts[t + 1] = block.wave_starts[t] + filled[t]
        filled[t] = block.wave_starts[t]
    for t in range(count):
        block.slot_before[filled[wave_of[t]]] = slot
        slot = filled[wave_of[t]]
        block.step_in[slot] = <short>t
        filled[wave_of[t]] += 1
    block.last = slot


cdef inline void sparse_panel(
    const Graph* graph, const Block* block, const Link* link, size start, size end,
    real* panel, real* signal, size stride, bint forward, size width,
) noexcept nogil:
    """Forward, add the inputs' rows of weights to the net input. Else add delta to those rows."""
    cdef vec[PANEL] held
    cdef Entries entries
    cdef real* weights
    cdef size slot, i, j, row, column = link.sender.column, senders = link.matrix.senders
    cdef Rows inputs = graph.corpus.inputs
    for slot in range(start, end):
        entries = entries_of(&inputs, step_at(block, slot))
        for j in range(width):
            held[j] = load(signal + slot * stride + j * LANES)
        for i in range(entries.count):
            row = entries.columns[i] - column
            if <size_t>row < <size_t>senders:
                weights = panel + row * width * LANES
                for j in range(width):
                    if forward:
                        held[j] = held[j] + splat(entries.values[i]) * load(weights + j * LANES)
                    else:
                        store(
                            weights + j * LANES,
                            load(weights + j * LANES) + splat(entries.values[i]) * held[j],
                        )
        for j in range(width if forward else 0):
            store(signal + slot * stride + j * LANES, held[j])


cdef inline void sparse_product(
    const Graph* graph, const Block* block, const Link* link, size start, size end,
    real* panel, real* signal, size stride, bint forward, size width,
) noexcept nogil:
    with_width(width, sparse_panel, graph, block, link, start, end, panel, signal, stride, forward)
