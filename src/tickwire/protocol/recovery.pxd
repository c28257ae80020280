cimport cython

from tickwire.protocol.congestion cimport Congestion
from tickwire.protocol.receipt cimport Receipt
from tickwire.protocol.rtt cimport RoundTrip
from tickwire.protocol.wire cimport Reader

cdef double DELAY_UNITS_S, LOSS_MEMORY_S, FORGET_S, PEER_DELAY_S, MAX_PROBE_INTERVAL_S, STALL_S, GRACE_S, NEVER
cdef int MAX_REMEMBERED, MAX_GIVEN_UP


@cython.final
@cython.freelist(64)
cdef class SentPacket:
    cdef double sent_at
    cdef Py_ssize_t size_bytes
    cdef long long sequence, sent_before_bytes, first_receipt, end_receipt


@cython.final
cdef class Recovery:
    cdef Congestion congestion
    cdef bint link_is_reliable
    cdef readonly RoundTrip rtt
    cdef readonly list sent
    cdef list receipts
    cdef long long first_receipt, end_receipt, sent_bytes
    cdef list given_up
    cdef readonly long long oldest, largest_acked, flight_bytes
    cdef double waiting_since, polled_at, recent_lost, recent_settled
    cdef int probes

    cpdef long long next_sequence(self) noexcept
    cpdef double loss(self)
    @cython.locals(packet=SentPacket)
    cdef void on_sent(self, Py_ssize_t size_bytes, double now)
    @cython.locals(
        largest=cython.longlong, delay_s=double, newest=SentPacket, sent_at=double, above=cython.longlong,
        last=cython.longlong, position=cython.longlong, rtt_s=double, _=int, unseen=Py_ssize_t, late=SentPacket,
    )
    cdef void read_ack(self, Reader reader, double now)
    @cython.locals(first=SentPacket, packet=SentPacket, waiting=SentPacket, position=Py_ssize_t)
    cdef void note_answer(self, double now)
    @cython.locals(packet=SentPacket, at=Py_ssize_t, receipt=Receipt)
    cdef void settle(self, Py_ssize_t position, bint arrived)
    @cython.locals(kept=double, patience_s=double, settled=Py_ssize_t, first_receipt=cython.longlong, packet=SentPacket, age_s=double, overtaken=bint, awaited=bint)
    cdef void detect_losses(self, double now)
    @cython.locals(judged=Py_ssize_t, packet=SentPacket, overtaken=bint)
    cdef void count_losses(self, double sent_before)
    @cython.locals(wait_s=double)
    cdef bint probe_due(self, double now) except -1
    @cython.locals(position=Py_ssize_t, packet=SentPacket)
    cdef void give_up(self, Py_ssize_t count)
