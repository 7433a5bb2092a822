# A pattern set as the kernels see it.

from pdptool_py.kernels.common.memory cimport checked, reals_of
from pdptool_py.kernels.common.vector cimport (
    LANES, copy, fill, lane_numbers, prefetch, real, size, splat, store, vec, vectors_for,
    where_equal,
)

cdef struct Rows:
    # One of: dense rows; sparse rows; or a symbol (the one unit that is on) per row.
    size width
    const real* dense
    const int* symbols
    const int* bounds
    const int* columns
    const real* values

cdef struct Corpus:
    size nsequences
    size nsteps
    const int* starts
    const char* has_target
    const double* frequency  # of each sequence, or NULL
    Rows inputs
    Rows targets

cdef struct Step:
    int row
    int symbol  # the input, if inputs are symbols, with '#' resolved
    int number  # of steps before it in the pass
    char begins  # a sequence, other than with '#'
    char ends  # a sequence
    char has_target
    char clears  # the context; set by the program
    real frequency  # multiplies its gradient and its score

cdef struct Entries:
    size count
    const int* columns
    const real* values

cdef extern from * nogil:
    "static const real ONE[1] = {1};"
    const real* ONE


cdef inline int check_range(const int* values, size count, size low, size high) except -1:
    cdef size i
    for i in range(count):
        if not low <= values[i] < high:
            raise ValueError("a pattern refers to a unit or step that does not exist")
    return 0


cdef inline int check_bounds(const int* bounds, size count, int least) except -1:
    """Check `count` consecutive spans, each at least `least` long, from 0."""
    cdef size i
    for i in range(count):
        if bounds[0] != 0 or <long long>bounds[i + 1] - bounds[i] < least:
            raise ValueError("the patterns' boundaries are out of order")
    return 0


cdef inline int view_rows(Rows* view, list arena, rows, size count) except -1:
    view[0] = Rows(rows.width, NULL, NULL, NULL, NULL, NULL)
    if rows.symbols is not None:
        view.symbols = <const int*>checked(rows.symbols, b"i", count)
        check_range(view.symbols, count, -1, view.width)
    elif rows.bounds is not None:
        view.bounds = <const int*>checked(rows.bounds, b"i", count + 1)
        check_bounds(view.bounds, count, 0)
        view.columns = <const int*>checked(rows.columns, b"i", view.bounds[count])
        view.values = reals_of(arena, rows.values, view.bounds[count], 0)
        check_range(view.columns, view.bounds[count], 0, view.width)
    else:
        # The last row is read in whole vectors too.
        view.dense = reals_of(arena, rows.values, count * view.width, LANES)
    return 0


cdef inline int view_corpus(Corpus* corpus, list arena, patterns) except -1:
    corpus.nsequences = len(patterns)
    if corpus.nsequences < 1:
        raise ValueError("there are no patterns")
    corpus.starts = <const int*>checked(patterns.starts, b"i", corpus.nsequences + 1)
    check_bounds(corpus.starts, corpus.nsequences, 1)
    corpus.nsteps = corpus.starts[corpus.nsequences]
    corpus.has_target = <const char*>checked(patterns.has_target, b"?", corpus.nsteps)
    corpus.frequency = NULL
    if patterns.frequency is not None:
        corpus.frequency = <const double*>checked(patterns.frequency, b"d", corpus.nsequences)
    view_rows(&corpus.inputs, arena, patterns.input_rows, corpus.nsteps)
    view_rows(&corpus.targets, arena, patterns.target_rows, corpus.nsteps)
    if corpus.targets.bounds != NULL:
        raise ValueError("targets are dense rows or symbols")
    if corpus.inputs.symbols != NULL and corpus.targets.symbols == NULL:
        check_range(corpus.inputs.symbols, corpus.nsteps, 0, corpus.inputs.width)
    return 0


cdef inline Entries entries_of(const Rows* inputs, const Step* step) noexcept nogil:
    """The inputs that are not zero. Not for dense rows."""
    cdef Entries entries
    if inputs.symbols != NULL:
        entries.count, entries.columns, entries.values = 1, &step.symbol, ONE
    else:
        entries.count = inputs.bounds[step.row + 1] - inputs.bounds[step.row]
        entries.columns = inputs.columns + inputs.bounds[step.row]
        entries.values = inputs.values + inputs.bounds[step.row]
    return entries


cdef inline const real* dense_row(const Rows* rows, size row) noexcept nogil:
    return rows.dense + row * rows.width


cdef inline void prefetch_row(const Rows* rows, size row) noexcept nogil:
    cdef size unit, line = 64 // sizeof(real)
    if rows.dense != NULL:
        for unit from 0 <= unit < rows.width by line:
            prefetch(dense_row(rows, row) + unit)


cdef inline vec one_hot(size symbol, real on, real off) noexcept nogil:
    return where_equal(lane_numbers(), splat(symbol), splat(on), splat(off))


cdef inline void read_input(
    real* into, const Rows* inputs, const Step* step, size column, size nunits
) noexcept nogil:
    """Write `nunits` inputs from `column` on, in whole vectors."""
    cdef Entries entries
    cdef size i
    if inputs.dense != NULL:
        copy(into, dense_row(inputs, step.row) + column, vectors_for(nunits))
        return
    if inputs.symbols != NULL:
        for i in range(vectors_for(nunits)):
            store(into + i * LANES, one_hot(step.symbol - column - i * LANES, 1, 0))
        return
    fill(into, vectors_for(nunits), 0)
    entries = entries_of(inputs, step)
    for i in range(entries.count):
        if 0 <= entries.columns[i] - column < nunits:
            into[entries.columns[i] - column] = entries.values[i]
