cimport cython

from tickwire.protocol.channel cimport Channel, Mailroom
from tickwire.protocol.wire cimport Reader, Writer


@cython.final
cdef class Channels:
    cdef readonly Mailroom mailroom
    cdef readonly list numbered
    cdef readonly dict named
    cdef list tiers

    @cython.locals(still_waiting=bint, tier=list, first=Channel, channel=Channel, size=Py_ssize_t)
    cdef void write(self, Writer body, Py_ssize_t capacity, list receipts, bint paced_too, double now)
    @cython.locals(channel=Channel)
    cdef void expire(self, double now)
    @cython.locals(number=int, channel=Channel, start=Py_ssize_t, kept=bint)
    cdef bint read(self, int frame, Reader reader) except -1
    @cython.locals(channel=Channel)
    cpdef bint is_flushed(self) except -1
