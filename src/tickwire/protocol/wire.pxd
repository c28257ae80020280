cimport cython
from libc.stdint cimport int64_t

cpdef void write_varint(bytearray out, long long value)


@cython.final
cdef class Reader:
    cdef readonly bytes data
    cdef public Py_ssize_t position
    cdef readonly Py_ssize_t size

    cpdef int byte(self) except -1
    @cython.locals(value=cython.longlong, shift=int, byte=cython.longlong)
    cpdef int64_t varint(self) except? -1
    cpdef bytes take(self, long long count)
