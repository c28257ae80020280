cimport cython

from tickwire.protocol.congestion cimport Congestion

cdef double MAX_BURST_BYTES, SPARE_DEBT_BYTES, BUDGET_SHARE, WORTHWHILE_BYTES


@cython.final
cdef class Pacer:
    cdef Congestion congestion
    cdef double burst_s, rate_bytes_s, tokens, share_tokens, filled_at
    cdef bint contended

    @cython.locals(rate=double, earned=double, most=double, least=double)
    cdef void refill(self, double now) noexcept
    cdef void spend(self, Py_ssize_t size_bytes, bint is_urgent) noexcept
    @cython.locals(budget=double, share=double)
    cdef long long budget_bytes(self, double interval_s, double now) noexcept
