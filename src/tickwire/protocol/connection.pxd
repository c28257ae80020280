cimport cython

from tickwire.protocol.acks cimport Acks
from tickwire.protocol.channel cimport Mailroom
from tickwire.protocol.channels cimport Channels
from tickwire.protocol.congestion cimport Congestion
from tickwire.protocol.envelope cimport Envelope
from tickwire.protocol.pacer cimport Pacer
from tickwire.protocol.path cimport Path
from tickwire.protocol.recovery cimport Recovery
from tickwire.protocol.wire cimport Reader, Writer, new_writer, write_varint

cdef int ACK_ROOM_BYTES, OVERHEAD_BYTES, MAX_PADDING_BYTES
cdef int ACK, CLOSE, FRAGMENT, PADDING, PATH_CHALLENGE, PATH_RESPONSE, PING, SEGMENT


@cython.final
cdef class Connection:
    cdef readonly bytes id
    cdef readonly Path path
    cdef readonly Envelope envelope
    cdef readonly Acks acks
    cdef readonly Congestion congestion
    cdef readonly Recovery recovery
    cdef Pacer pacer
    cdef readonly Channels channels
    cdef readonly Mailroom mailroom
    cdef readonly object reason
    cdef readonly bint finished
    cdef readonly Py_ssize_t capacity
    cdef readonly double timeout_s, heard_at
    cdef double keep_alive_s, flush_until, goodbye_at, asked_at
    cdef int goodbyes_left
    cdef bytes path_response
    cdef readonly long long bytes_sent, bytes_received

    cpdef long long budget_bytes(self, double interval_s, double now) noexcept
    cpdef void spent(self, long long size_bytes, bint held_back) noexcept
    @cython.locals(body=bytes)
    cpdef bint handle_datagram(self, bytes datagram, object address, double now) except -1
    @cython.locals(wants_ack=bint, at_once=bint, kept=bint, frame=int)
    cdef void read_frames(self, Reader reader, object address, double now)
    @cython.locals(ping=bint, sequence=cython.longlong, bodies=list)
    cpdef list poll_datagrams(self, double now)
    @cython.locals(bodies=list, body=Writer, paced_too=bint, receipt_count=Py_ssize_t, wants_ack=bint, size=Py_ssize_t)
    cdef list write_packets(self, bint ping, double now)
    @cython.locals(longest=Py_ssize_t, body=Writer, datagrams=list, position=Py_ssize_t)
    cdef list seal_all(self, long long sequence, list bodies)
    @cython.locals(datagram=bytes)
    cdef bytes seal(self, long long sequence, bytearray body)
    cpdef list seal_alone(self, bytearray body, double now)
