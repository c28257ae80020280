cimport cython

from tickwire.protocol.unanswered cimport Unanswered

cdef double MIN_ROUND_S, SPARSE_ROUND_S, BASE_MEMORY_S, LOSS_MEMORY_BYTES
cdef int ENOUGH_SAMPLES


@cython.final
cdef class Congestion:
    cdef public double rate_bytes_s, base_rtt_s, growth, rate_before_queue, capacity_bytes_s
    cdef double least_rtt_s, older_least_rtt_s, least_since, round_began_at, round_rtt_s, first_queue_s, lengthened_at
    cdef double loss, stall_s, trickled_at
    cdef bint had_backlog, trickles, follows_trickle, trickled, was_held_back
    cdef readonly Unanswered unanswered
    cdef int queued_rounds, round_samples
    cdef long long delivered_bytes, lost_bytes
    cdef readonly bint held_back

    cdef void start_round(self, double now)
    @cython.locals(limit_bytes_s=double)
    cdef double pace_bytes_s(self, double now) noexcept
    cdef void on_held_back(self) noexcept
    cdef void on_answer(self, long long unanswered_bytes, double since, double now) noexcept
    @cython.locals(length_s=double, round_s=double, settled_bytes=cython.longlong, queue_s=double, delivered_bytes_s=double, crossing_s=double)
    cpdef void on_sample(self, double rtt_s, double jitter_s, double sent_at, long long flight_bytes, double now)
    cdef void drain(self, double queue_s, double jitter_s, double delivered_bytes_s, long long flight_bytes, double now)
    cdef void explore(self, double delivered_bytes_s, double sent_bytes_s, double round_s)
