# Arrays of one or two dimensions whose type is known only at run time.

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer

from fastclust._core.runtime.simd cimport index

cdef struct Strided:
    char* data
    index height, width  # A one-dimensional array is a single row.
    index row_stride, step  # The bytes from one row, and from one column, to the next.
    index itemsize


cdef inline Strided strided(array) except *:
    """Describe an array's memory. The caller must keep the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef int last = view.ndim - 1
    cdef Strided result = Strided(<char*>view.buf, view.shape[0] if last else 1, view.shape[last],
                                  view.strides[0], view.strides[last], view.itemsize)
    PyBuffer_Release(&view)
    return result


cdef inline index row_origin(index i, index count) noexcept nogil:
    """In a condensed matrix of `count` items, entry (i, j) for i < j is at this plus j."""
    return i * (2 * count - i - 3) // 2 - 1


cdef inline int require_shape(array, tuple shape) except -1:
    """The core does not check its indices, so it checks each array as it comes in."""
    if array is not None and array.shape != shape:
        raise ValueError(f"the core needs an array of shape {shape}, not {array.shape}")
    return 0
