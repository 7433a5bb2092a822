# Memory for the kernels, and checked views of NumPy's.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS,
    PyBUF_FORMAT,
    PyBuffer_Release,
    PyObject_GetBuffer,
)

from pdptool_py.kernels.common.inlining cimport not_inlined
from pdptool_py.kernels.common.vector cimport SINGLE, real, size


cdef inline not_inlined find_values(void** address, array, char kind, size count) except *:
    cdef Py_buffer view
    cdef size itemsize = 8 if kind == b"d" else 4 if kind == b"i" else 1
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
    address[0] = view.buf
    cdef bint fits = (
        view.itemsize == itemsize
        and (view.format[0] == kind or (kind == b"i" and view.format[0] == b"l"))
        and 0 <= count <= view.len // itemsize
    )
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError(f"the engine needs {count} values of type '{chr(kind)}'")


cdef inline void* checked(array, char kind, size count) except NULL:
    """The address of an array of at least `count` float64 ('d'), int32 ('i') or bool ('?')."""
    cdef void* address
    find_values(&address, array, kind, count)
    return address


cdef inline double* writable(array, size count) except NULL:
    if not array.flags.writeable:
        raise ValueError("the engine cannot write to a read-only array")
    return <double*>checked(array, b"d", count)


cdef inline not_inlined add_block(void** address, list arena, size count, size itemsize) except *:
    import numpy
    # Arrays that are read together must not start at the same place in a page.
    cdef size stagger = 64 * (len(arena) * 11 % 64) if count > 4096 else 0
    cdef size doubles = (count * itemsize + stagger) // 8 + 16
    block = numpy.zeros(doubles)
    arena.append(block)
    address[0] = <void*>((<size_t>checked(block, b"d", doubles) + 63) // 64 * 64 + stagger)


cdef inline void* allocate(list arena, size count, size itemsize) except NULL:
    """Zeroed memory that starts on a cache line, and lasts as long as `arena`.

    Pages that are never used cost nothing.
    """
    cdef void* address
    add_block(&address, arena, count, itemsize)
    return address


cdef inline real* new_reals(list arena, size count) except NULL:
    return <real*>allocate(arena, count, sizeof(real))


cdef inline const real* reals_of(list arena, array, size count, size slack) except NULL:
    """`count` float64 values in this build's precision. `slack` more can be read after them."""
    cdef const double* values = <const double*>checked(array, b"d", count)
    cdef size i
    if not SINGLE and len(array) >= count + slack:
        return <const real*>values
    cdef real* converted = new_reals(arena, count + slack)
    for i in range(count):
        converted[i] = values[i]
    return converted
