cimport cython

from tickwire.protocol.channel cimport Channel
from tickwire.protocol.receipt cimport Receipt
from tickwire.protocol.wire cimport Reader, Writer

cdef int FRAME_HEADER_BYTES, FRAGMENT, MESSAGE, QUEUE_BYTES, MESSAGE_COST_BYTES, MIN_FRAGMENT_BYTES, SPARE_HEADER_BYTES
cdef double NEVER


@cython.final
@cython.freelist(64)
cdef class Outgoing:
    cdef readonly long long number
    cdef readonly bytes data
    cdef public Py_ssize_t written
    cdef public double waiting_since


cdef class UnreliableChannel(Channel):
    cdef bint newest_only
    cdef object queue
    cdef Py_ssize_t queue_bytes
    cdef long long next_number, newest_received
    cdef dict partial

    cpdef void send(self, bytes data)
    @cython.locals(message=Outgoing, total=Py_ssize_t, room=Py_ssize_t, whole=bint, size=Py_ssize_t)
    cdef void write(self, Writer body, Py_ssize_t capacity, list receipts, double now)
    @cython.locals(number=cython.longlong, data=bytes)
    cdef bint read(self, int frame, Reader reader) except -1
    cdef void deliver(self, long long number, bytes data)


cdef class TrackedChannel(Channel):
    cdef list queue
    cdef Py_ssize_t written
    cdef public object accept

    cpdef void send(self, bytes data)
    cpdef void send_tracked(self, bytes data, Receipt receipt)
    @cython.locals(data=bytes)
    cdef void write(self, Writer body, Py_ssize_t capacity, list receipts, double now)
    cdef bint read(self, int frame, Reader reader) except -1
