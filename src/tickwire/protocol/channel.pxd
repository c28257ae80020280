cimport cython

from tickwire.protocol.wire cimport Reader, Writer


@cython.final
cdef class Mailroom:
    cdef public object limits, allowance, drops
    cdef public bint is_server, trusted, is_full, has_output
    cdef public Py_ssize_t payload_bytes
    cdef public list inbox


cdef class Channel:
    cdef readonly int number
    cdef readonly object spec
    cdef public Mailroom mailroom
    cdef readonly bint paced, before_login, waiting
    cdef public long long bytes_sent, bytes_received

    cpdef void send(self, bytes data)
    cpdef void wake(self)
    cdef void write(self, Writer body, Py_ssize_t capacity, list receipts, double now)
    cdef bint read(self, int frame, Reader reader) except -1
    cpdef bint is_flushed(self) except -1
