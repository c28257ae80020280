cimport cython

cpdef void write_varint(bytearray out, long long value)


@cython.final
cdef class Reader:
    cdef readonly bytes data
    cdef public Py_ssize_t position
    cdef readonly Py_ssize_t size

    cpdef int byte(self) except -1
    @cython.locals(value=cython.longlong, shift=int, byte=cython.longlong)
    cpdef long long varint(self)
    cpdef bytes take(self, long long count)
