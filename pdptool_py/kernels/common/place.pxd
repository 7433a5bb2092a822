# How far training, or testing, has got through its patterns.

from pdptool_py.kernels.common.inlining cimport rarely
from pdptool_py.kernels.common.patterns cimport Corpus, Step
from pdptool_py.kernels.common.vector cimport real, size

cdef enum:
    TRAIN = 0
    TEST = 1

cdef enum:  # units of a run
    PATTERN = 0
    SEQUENCE = 1
    EPOCH = 2

cdef enum:  # orders of training, as the option trainmode lists them
    IN_ORDER = 0
    PERMUTED = 1
    SAMPLED = 2

cdef enum:  # why `advance` came back
    COUNTED = 0
    PAUSED = 1  # between epochs, to let Python report; `remaining` units are left
    STOPPED = 2
    CRITERION = 3
    DIVERGED = 4

cdef enum:
    LONGEST_TAPE = 1536
    HISTORY_EPOCHS = 1024
    HISTORY_COLUMNS = 4
    MOST_MEASURES = 4
    # In weights visited. Both keep Ctrl-C well under a second.
    WORK_PER_TAPE = 400000000
    WORK_PER_POLL = 200000000

cdef struct Place:
    bint under_way
    bint has_previous
    size count  # sequences in this pass
    size position  # in `order`
    size step  # in the sequence
    size presented  # steps in this pass
    size patno
    int last_target
    double tss
    double pss
    double tce
    double pce

cdef struct Process:
    Place place
    Corpus corpus
    size repeats  # the ticks or cycles that each pattern lasts; 0 if its steps are its rows
    bint weighted  # by the patterns' frequencies
    int* order
    double* keys
    int* buckets


cdef inline bint is_weighted(const Process* process) noexcept nogil:
    return process.weighted and process.corpus.frequency != NULL


cdef inline double frequency_of(const Process* process, size sequence) noexcept nogil:
    """What multiplies a sequence's gradient, and its part in tss and tce."""
    return process.corpus.frequency[sequence] if is_weighted(process) else 1


cdef inline size write_tape(
    Process* process, Step* tape, size room, size* sequences
) noexcept nogil:
    """Move on by at most `room` steps and `sequences[0]` ends of sequences, and list the steps.

    That list is called a tape.
    """
    # A step's flags are chars, which may alias anything, so all that the loop reads is local.
    cdef Place* place = &process.place
    cdef const int* starts = process.corpus.starts
    cdef const int* inputs = process.corpus.inputs.symbols
    cdef const int* targets = process.corpus.targets.symbols
    cdef const char* has_target = process.corpus.has_target
    cdef size position = place.position, done = place.step, presented = place.presented
    cdef size last = min(place.count, position + sequences[0]), count = 0, start, end, stop, row
    cdef int sequence, symbol = 0, last_target = place.last_target
    cdef bint begins
    cdef real frequency
    while count < room and position < last:
        sequence = process.order[position]
        start, end = starts[sequence], starts[sequence + 1]
        place.patno, frequency = sequence + 1, frequency_of(process, sequence)
        stop = min(end, start + done + room - count)
        for row in range(start + done, stop):
            begins = row == start
            if inputs != NULL:
                symbol = inputs[row]
                if rarely(symbol < 0):
                    symbol, begins = last_target, False
                    if symbol < 0:
                        symbol = targets[process.corpus.nsteps - 1]
            if targets != NULL:
                last_target = targets[row]
            tape[count] = Step(
                <int>row, symbol, <int>(presented + count), begins, row == end - 1,
                has_target[row], False, frequency,
            )
            count += 1
        done = stop - start
        if stop == end:
            position, done = position + 1, 0
    sequences[0] = position - place.position
    place.position, place.step, place.presented = position, done, presented + count
    place.last_target = last_target
    return count


cdef inline void start_place(Place* place, size count) noexcept nogil:
    place.under_way, place.count = True, count
    place.position = place.step = place.presented = 0
    place.tss = place.tce = 0
