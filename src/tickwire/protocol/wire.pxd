cimport cython
from libc.stdint cimport int64_t

from tickwire cimport native

cpdef void write_varint(bytearray out, long long value)


@cython.final
@cython.freelist(16)
cdef class Writer:
    cdef bytearray buffer
    cdef Py_ssize_t size

    cdef int byte(self, unsigned char value) except -1
    cdef int varint(self, long long value) except -1
    cdef int put(self, bytes data) except -1
    cpdef bytearray finish(self)


@cython.locals(writer=Writer)
cpdef Writer new_writer(Py_ssize_t most_bytes)


@cython.final
@cython.freelist(4)
cdef class Reader:
    cdef readonly bytes data
    cdef public Py_ssize_t position
    cdef readonly Py_ssize_t size

    cpdef int byte(self) except -1
    @cython.locals(value=cython.longlong, shift=int, byte=cython.longlong)
    cpdef int64_t varint(self) except? -1
    cpdef bytes take(self, long long count)
