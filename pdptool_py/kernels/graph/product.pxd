# Matrix products on panels, with a tile of the result held in registers.
#
# Each element is summed in order of depth, so no result depends on how a product is cut up.

from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, TILE_ROWS, aligned, first_totals, load, prefetch, real, size, splat, store,
    transpose, vec,
)
from pdptool_py.kernels.graph.graph cimport PANEL, Graph, Matrix, Range, panel_start, panel_width

cdef enum:
    MOST_TILE_ROWS = 8
    TRANSPOSED_DEPTH = 128  # so that a transposed panel fits in the nearest cache

cdef struct Sheet:
    # Rows of values, such as one pool's at each of several steps.
    real* first
    size stride

cdef struct Product:
    # result[i, :] = start[i, :] + sum over k of left[i, k] * right[k, :], a panel wide.
    Sheet result
    Sheet start  # NULL for zeros. It may be the result, or one row with a stride of 0
    const real* left
    size left_stride
    size left_step
    Sheet right
    size depth


cdef inline Sheet zeros() noexcept nogil:
    return Sheet(NULL, 0)


cdef inline real* row_of(Sheet sheet, size row) noexcept nogil:
    return sheet.first + row * sheet.stride


cdef inline Sheet from_vector(Sheet sheet, size first) noexcept nogil:
    return Sheet(sheet.first + first * LANES, sheet.stride)


cdef inline Sheet panel_in(real* weights, const Matrix* matrix, size first) noexcept nogil:
    """A panel of weight, wed or the like: a row for each sender."""
    return Sheet(weights + panel_start(matrix, first), panel_width(matrix.vectors, first) * LANES)


cdef inline void multiply_tile(const Product* job, size row, size rows, size width) noexcept nogil:
    cdef vec[MOST_TILE_ROWS][PANEL] sums
    cdef vec[PANEL] right
    cdef vec left
    cdef const real* lefts = job.left + row * job.left_stride
    cdef const real* rights = job.right.first
    cdef size left_stride = job.left_stride, i, j, _
    cdef Sheet ends = job.start
    for i in range(rows):
        for j in range(width):
            sums[i][j] = splat(0) if ends.first == NULL else load(row_of(ends, row + i) + j * LANES)
    if ends.stride != 0 and job.depth >= 64:  # or the next tile's sums would wait for their start
        for i in range(rows):
            for j in range(width):
                prefetch(row_of(ends, row + rows + i) + j * LANES)
    for _ in range(job.depth):
        for j in range(width):
            right[j] = load(rights + j * LANES)
        for i in range(rows):
            left = splat(lefts[i * left_stride])
            for j in range(width):
                sums[i][j] = sums[i][j] + left * right[j]
        lefts += job.left_step
        rights += job.right.stride
    ends = job.result
    for i in range(rows):
        for j in range(width):
            store(row_of(ends, row + i) + j * LANES, sums[i][j])


cdef inline void multiply_rows(const Product* job, size rows, size width) noexcept nogil:
    cdef size row = 0, tile = MOST_TILE_ROWS if width == 1 else min(6, TILE_ROWS * PANEL // width)
    while row + tile <= rows:
        multiply_tile(job, row, tile, width)
        row += tile
    if tile > 4 and row + 4 <= rows:
        multiply_tile(job, row, 4, width)
        row += 4
    if row + 2 <= rows:
        multiply_tile(job, row, 2, width)
        row += 2
    if row < rows:
        multiply_tile(job, row, 1, width)


cdef inline not_inlined multiply(const Product* job, size rows, size width) noexcept nogil:
    with_width(width, multiply_rows, job, rows)


cdef inline void receive_panel(
    const Graph* graph, const Matrix* matrix, Sheet netinput, Sheet start, Sheet senders,
    size rows, size first,
) noexcept nogil:
    """netinput = start + senders x weights. Both begin at the panel's first receiver."""
    cdef Product job = Product(
        netinput, start, senders.first, senders.stride, 1, panel_in(graph.weight, matrix, first),
        matrix.senders,
    )
    multiply(&job, rows, panel_width(matrix.vectors, first))


cdef inline void multiply_row(const Product* job, size width) noexcept nogil:
    cdef vec[PANEL] even, odd
    cdef const real* right = job.right.first
    cdef size j, k, depth = job.depth
    for j in range(width):
        even[j] = splat(0) if job.start.first == NULL else load(job.start.first + j * LANES)
        odd[j] = splat(0)
        if depth % 2:
            odd[j] = splat(job.left[depth - 1]) * load(right + ((depth - 1) * width + j) * LANES)
    for k from 0 <= k < depth - 1 by 2:
        for j in range(width):
            even[j] = even[j] + splat(job.left[k]) * load(right + (k * width + j) * LANES)
            odd[j] = odd[j] + splat(job.left[k + 1]) * load(right + ((k + 1) * width + j) * LANES)
    for j in range(width):
        store(job.result.first + j * LANES, even[j] + odd[j])


cdef inline not_inlined receive_row(
    const Graph* graph, const Matrix* matrix, real* netinput, real* start, const real* senders,
    size first,
) noexcept nogil:
    """As `receive_panel` for one row, in two sums that do not wait for each other."""
    cdef Product job = Product(
        Sheet(netinput, 0), Sheet(start, 0), senders, 0, 1, panel_in(graph.weight, matrix, first),
        matrix.senders,
    )
    with_width(panel_width(matrix.vectors, first), multiply_row, &job)


cdef inline void sum_gradient(
    Sheet wed, Sheet start, Sheet senders, Sheet deltas, size rows, size nsenders
) noexcept nogil:
    """wed = start + the sum over rows of sender x delta, for `nsenders` rows of a panel."""
    cdef Product job = Product(wed, start, senders.first, 1, senders.stride, deltas, rows)
    multiply(&job, nsenders, wed.stride // LANES)


cdef inline void transpose_weights(
    real* into, const Graph* graph, const Matrix* matrix, size first_sender, size width,
    Range receivers,
) noexcept nogil:
    """Write a row for each of these receivers, of its weights from `width` vectors of senders."""
    cdef vec[MOST_LANES] square
    cdef Sheet panel
    cdef size receiver, i, j
    for receiver from receivers.start <= receiver < receivers.end by LANES:
        panel = panel_in(graph.weight, matrix, receiver // LANES // PANEL * PANEL)
        panel = from_vector(panel, receiver // LANES % PANEL)
        for j in range(width):
            for i in range(LANES):
                square[i] = load(row_of(panel, (first_sender + j) * LANES + i))
            transpose(square)
            for i in range(LANES):
                store(into + ((receiver - receivers.start + i) * width + j) * LANES, square[i])


cdef inline not_inlined send_errors(
    const Graph* graph, const Matrix* matrix, Sheet errors, bint adds, Sheet deltas, size rows,
    size first,
) noexcept nogil:
    """errors (+)= deltas x the transposed weights, for the PANEL vectors of senders from `first`.

    The transposing costs about as much as four rows. For fewer, `send_error` is quicker.
    """
    cdef vec[TRANSPOSED_DEPTH * PANEL + 1] memory
    cdef size receiver, width = panel_width(matrix.rows // LANES, first)
    cdef Product job
    job.result = from_vector(errors, first)
    job.start, job.left_stride, job.left_step = job.result if adds else zeros(), deltas.stride, 1
    job.right = Sheet(aligned(memory), width * LANES)
    for receiver from 0 <= receiver < matrix.receivers by TRANSPOSED_DEPTH:
        job.left = deltas.first + receiver
        job.depth = min(<size>TRANSPOSED_DEPTH, matrix.receivers - receiver)
        transpose_weights(
            job.right.first, graph, matrix, first, width, Range(receiver, receiver + job.depth)
        )
        multiply(&job, rows, width)
        job.start = job.result


cdef inline vec weighed_deltas(const real* row, const vec* deltas, size width) noexcept nogil:
    """The lanes add up to one panel's part of one sender's error."""
    cdef vec part = load(row) * deltas[0]
    cdef size j
    for j in range(1, width):
        part = part + load(row + j * LANES) * deltas[j]
    return part


cdef inline vec errors_behind(
    const real* weight, const vec* deltas, size width, int senders
) noexcept nogil:
    """One panel's part of the errors of up to LANES senders, whose rows start here."""
    cdef vec[MOST_LANES] parts
    cdef size row
    for row in range(senders):
        parts[row] = weighed_deltas(weight + row * width * LANES, deltas, width)
    return first_totals(parts, senders)


cdef inline void send_panel_error(
    const Graph* graph, const Matrix* matrix, const real* delta, real* error, size first,
    size width,
) noexcept nogil:
    cdef const real* weight = graph.weight + panel_start(matrix, first)
    cdef vec[PANEL] deltas
    cdef vec errors
    cdef size j, row
    for j in range(width):
        deltas[j] = load(delta + (first + j) * LANES)
    # Backwards, since the forward pass leaves the last rows in the nearest cache.
    for row from matrix.rows - LANES >= row >= 0 by LANES:
        if LANES > 4 and matrix.senders - row <= 4:
            errors = errors_behind(weight + row * width * LANES, deltas, width, 4)
        else:
            errors = errors_behind(weight + row * width * LANES, deltas, width, LANES)
        store(error + row, load(error + row) + errors)


cdef inline not_inlined send_error(
    const Graph* graph, const Matrix* matrix, const real* delta, real* error
) noexcept nogil:
    """Add one step's deltas, through the matrix, to its senders' errors."""
    cdef size first, width
    for first from 0 <= first < matrix.vectors by PANEL:
        width = panel_width(matrix.vectors, first)
        with_width(width, send_panel_error, graph, matrix, delta, error, first)
