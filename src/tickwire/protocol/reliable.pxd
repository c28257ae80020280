cimport cython
from libc.stdint cimport int64_t

from tickwire cimport native
from tickwire.protocol.channel cimport Channel
from tickwire.protocol.receipt cimport Receipt
from tickwire.protocol.wire cimport Reader, Writer, write_varint

cdef int FRAME_HEADER_BYTES, SEGMENT, LARGE_BYTES, WINDOW_BYTES, MIN_SEGMENT_BYTES, ALWAYS_ALLOWED_BYTES

cdef class ReliableChannel


cdef class Segment(Receipt):
    cdef ReliableChannel channel
    cdef long long offset
    cdef bytes data

    cpdef void delivered(self)
    cpdef void lost(self)


cdef class ReliableChannel(Channel):
    cdef public object carrier
    cdef readonly long long acked_offset, cut_offset, queued_offset, large_bytes, received_offset, early_bytes, held_bytes
    cdef readonly bytearray uncut, unread
    cdef readonly object resend, large, carried
    cdef dict acked_early, early

    @cython.locals(size=Py_ssize_t, before=Py_ssize_t)
    cpdef void send(self, bytes data)
    @cython.locals(limit=cython.longlong, backlog=cython.longlong)
    cdef void check_backlog(self, Py_ssize_t size)
    cpdef int64_t delivered_offset(self) except? -1
    cpdef bint is_flushed(self) except -1
    cdef void on_acked(self, long long offset, Py_ssize_t size)
    @cython.locals(room=Py_ssize_t, size=cython.longlong, segment=Segment)
    cdef void write(self, Writer body, Py_ssize_t capacity, list receipts, double now)
    @cython.locals(offset=cython.longlong, data=bytes)
    cdef bint read(self, int frame, Reader reader) except -1
    @cython.locals(
        unread=bytearray, start=Py_ssize_t, position=Py_ssize_t, header=cython.longlong, shift=int,
        byte=cython.longlong, size=cython.longlong,
    )
    cpdef void deliver(self)
