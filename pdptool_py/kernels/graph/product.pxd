# A matrix product on panels, with a tile of the result held in registers.

from pdptool_py.kernels.common.inlining cimport not_inlined, with_width
from pdptool_py.kernels.common.vector cimport (
    LANES, MOST_LANES, TILE_ROWS, load, real, size, splat, store, totals, vec,
)
from pdptool_py.kernels.graph.graph cimport (
    PANEL, ROWS_AT_A_TIME, Graph, Matrix, panel_start, panel_width,
)

cdef struct Product:
    # result[i, :] (+)= sum over k of left[i, k] * right[k, :], a panel wide.
    real* result
    size result_stride
    const real* left
    size left_stride
    size left_step
    const real* right
    size right_stride
    size depth
    bint adds


cdef inline void multiply_tile(const Product* job, size row, size rows, size width) noexcept nogil:
    cdef vec[TILE_ROWS][PANEL] sums
    cdef vec[PANEL] right
    cdef vec left
    cdef real* result = job.result + row * job.result_stride
    cdef const real* lefts = job.left + row * job.left_stride
    cdef const real* rights = job.right
    cdef size stride = job.result_stride, left_stride = job.left_stride, i, j, _
    for i in range(rows):
        for j in range(width):
            sums[i][j] = load(result + i * stride + j * LANES) if job.adds else splat(0)
    for _ in range(job.depth):
        for j in range(width):
            right[j] = load(rights + j * LANES)
        for i in range(rows):
            left = splat(lefts[i * left_stride])
            for j in range(width):
                sums[i][j] = sums[i][j] + left * right[j]
        lefts += job.left_step
        rights += job.right_stride
    for i in range(rows):
        for j in range(width):
            store(result + i * stride + j * LANES, sums[i][j])


cdef inline void multiply_rows(const Product* job, size rows, size width) noexcept nogil:
    cdef size row = 0
    while row + TILE_ROWS <= rows:
        multiply_tile(job, row, TILE_ROWS, width)
        row += TILE_ROWS
    if TILE_ROWS > 4 and row + 4 <= rows:
        multiply_tile(job, row, min(4, <size>TILE_ROWS), width)
        row += 4
    if row + 2 <= rows:
        multiply_tile(job, row, 2, width)
        row += 2
    if row < rows:
        multiply_tile(job, row, 1, width)


cdef inline not_inlined multiply(const Product* job, size rows, size width) noexcept nogil:
    with_width(width, multiply_rows, job, rows)


cdef inline vec weighed_deltas(const real* row, const vec* deltas, size width) noexcept nogil:
    """The lanes add up to one panel's part of one sender's error."""
    cdef vec part = load(row) * deltas[0]
    cdef size j
    for j in range(1, width):
        part = part + load(row + j * LANES) * deltas[j]
    return part


cdef inline void send_panel_error(
    const Graph* graph, const Matrix* matrix, const real* delta, real* error, size first,
    size width,
) noexcept nogil:
    cdef const real* weight = graph.weight + panel_start(matrix, first)
    cdef vec[PANEL] deltas
    cdef vec[ROWS_AT_A_TIME] parts
    cdef vec[MOST_LANES] group
    cdef size j, row, start, end = matrix.rows
    for j in range(width):
        deltas[j] = load(delta + (first + j) * LANES)
    while end > 0:  # backwards, since a scan leaves the last rows in the nearest cache
        start = max(0, end - ROWS_AT_A_TIME)
        for row in range(end - 1, start - 1, -1):
            parts[row - start] = weighed_deltas(weight + row * width * LANES, deltas, width)
        for row from start <= row < end by LANES:
            for j in range(LANES):
                group[j] = parts[row - start + j]
            store(error + row, load(error + row) + totals(group))
        end = start


cdef inline not_inlined send_error(
    const Graph* graph, const Matrix* matrix, const real* delta, real* error
) noexcept nogil:
    """Add one step's deltas, through the matrix, to its senders' errors."""
    cdef size first, width
    for first from 0 <= first < matrix.vectors by PANEL:
        width = panel_width(matrix.vectors, first)
        with_width(width, send_panel_error, graph, matrix, delta, error, first)
