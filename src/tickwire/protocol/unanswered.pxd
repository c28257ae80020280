cimport cython

cdef double QUIET_S, SLACK_S, SLACK_SHARE, LONGEST_USUAL_S, STEADY_WITHIN_S, STEADY_FOR_S, STALL_S, BACKLOG_S, CRAWL_RATIO
cdef double TRICKLE_SHARE, TRICKLE_BYTES_S, TRICKLE_S, LEAST_SHARE, DRIP_BYTES_S, UNLIMITED
cdef int STEADY_SAMPLES, SMALL_BYTES


@cython.final
cdef class Unanswered:
    cdef long long size_bytes, timely_bytes, answered_bytes
    cdef double since, sent_at, answered_at, stall_ended_at, usual_silence_s, stall_s, usual_rtt_s, steady_rtt_s, steady_since
    cdef int steady_samples

    cdef double patience_s(self) noexcept
    cdef bint is_lone(self) noexcept
    cdef void on_sent(self, Py_ssize_t size_bytes, double now) noexcept
    cdef void on_sample(self, double rtt_s, double sent_at) noexcept
    @cython.locals(silence_s=double)
    cdef double on_answer(self, long long size_bytes, double since, double now) noexcept
    @cython.locals(late_s=double, crawls=bint)
    cdef bint has_backlog(self, double now) noexcept
    @cython.locals(waited_s=double, patience_s=double, fading=double, least_bytes_s=double)
    cdef double limit_bytes_s(self, double now) noexcept
