cimport cython

cdef double MIN_ROUND_S, SPARSE_ROUND_S, BASE_MEMORY_S
cdef int ENOUGH_SAMPLES


@cython.final
cdef class Congestion:
    cdef public double rate_bytes_s, base_rtt_s, growth, rate_before_queue, capacity_bytes_s
    cdef double least_rtt_s, older_least_rtt_s, least_since, round_began_at, round_rtt_s, first_queue_s, lengthened_at
    cdef int queued_rounds, round_samples
    cdef long long delivered_bytes, lost_bytes
    cdef public bint held_back

    cdef void start_round(self, double now)
    @cython.locals(length_s=double, queue_s=double, delivered_bytes_s=double, crossing_s=double)
    cpdef void on_sample(self, double rtt_s, double jitter_s, double sent_at, long long flight_bytes, double now)
    cdef void drain(self, double queue_s, double jitter_s, double delivered_bytes_s, long long flight_bytes, double now)
    cdef void explore(self, double delivered_bytes_s, double sent_bytes_s)
