cimport cython
from libc.stdint cimport int64_t

from tickwire.protocol.connection cimport Connection
from tickwire.protocol.receipt cimport Receipt
from tickwire.protocol.reliable cimport ReliableChannel
from tickwire.protocol.unreliable cimport TrackedChannel


cdef class Outlet:
    cdef public Py_ssize_t payload_bytes
    cdef public long long bytes_sent
    cdef public bint connected, loaded

    cpdef void write(self, str channel, bytes data)
    cpdef int64_t budget_bytes(self) except? -1
    cpdef void spent(self, long long size_bytes, bint wanted_more)
    cpdef void check_size(self, long long size_bytes, bint reliable)
    cpdef void send_state(self, bytes data, Receipt receipt)
    cpdef void send_event(self, bytes data)
    cpdef int64_t send_stream(self, bytes data) except? -1
    cpdef int64_t delivered(self) except? -1
    cpdef int64_t backlog_bytes(self) except? -1


cdef class PeerOutlet(Outlet):
    cdef readonly object peer
    cdef object session, mailroom, events
    cdef TrackedChannel state
    cdef ReliableChannel stream
    cdef double tick_s, credit_bytes
    cdef bint congested, broken

    @cython.locals(connection=Connection, speed=double, allowed=cython.longlong)
    cpdef int64_t budget_bytes(self) except? -1
    @cython.locals(connection=Connection)
    cpdef void spent(self, long long size_bytes, bint wanted_more)
    cpdef void check_size(self, long long size_bytes, bint reliable)
    cpdef void send_state(self, bytes data, Receipt receipt)
    cpdef void send_event(self, bytes data)
    cpdef int64_t send_stream(self, bytes data) except? -1
    cpdef int64_t delivered(self) except? -1
    cpdef int64_t backlog_bytes(self) except? -1
