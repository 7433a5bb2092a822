# How far training, or testing, has got through its patterns.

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
    cdef Place place = process.place
    cdef Corpus corpus = process.corpus
    cdef size count = 0, ended = 0, sequence, start, end, row
    cdef Step* step
    cdef real frequency
    while count < room and place.position < place.count and ended < sequences[0]:
        sequence = process.order[place.position]
        start, end = corpus.starts[sequence], corpus.starts[sequence + 1]
        place.patno, frequency = sequence + 1, frequency_of(process, sequence)
        for row in range(start + place.step, min(end, start + place.step + room - count)):
            step = &tape[count]
            step[0] = Step(
                <int>row, 0, <int>(place.presented + count), row == start, row == end - 1,
                corpus.has_target[row], False, frequency,
            )
            if corpus.inputs.symbols != NULL:
                step.symbol = corpus.inputs.symbols[row]
                if step.symbol < 0:
                    step.symbol, step.begins = place.last_target, False
                    if step.symbol < 0:
                        step.symbol = corpus.targets.symbols[corpus.nsteps - 1]
            if corpus.targets.symbols != NULL:
                place.last_target = corpus.targets.symbols[row]
            count += 1
            place.step += 1
        if start + place.step >= end:
            place.position += 1
            place.step = 0
            ended += 1
    place.presented += count
    process.place = place
    sequences[0] = ended
    return count


cdef inline void start_place(Place* place, size count) noexcept nogil:
    place.under_way, place.count = True, count
    place.position = place.step = place.presented = 0
    place.tss = place.tce = 0
