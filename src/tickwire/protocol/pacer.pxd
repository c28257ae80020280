cimport cython

from tickwire.protocol.congestion cimport Congestion

cdef double MIN_WINDOW_BYTES, WINDOW_SLACK_S, MAX_BURST_BYTES, BUDGET_SHARE


@cython.final
cdef class Pacer:
    cdef Congestion congestion
    cdef double burst_s, tokens, filled_at
    cdef bint contended

    @cython.locals(rate=double, tokens=double)
    cdef void refill(self, double now) noexcept
    @cython.locals(span_s=double)
    cdef double window_bytes(self) noexcept
    cdef bint allows(self, long long flight_bytes) noexcept
    @cython.locals(budget=double, share=double)
    cdef long long budget_bytes(self, long long flight_bytes, double interval_s, double now) noexcept
