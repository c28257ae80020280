cimport cython

cdef int PERCENTILE, REVIEW_TICKS


@cython.final
cdef class Lags:
    cdef long long most_ticks, tick, usual_ticks
    cdef long long[::1] counts

    cdef void note(self, long long sent_at) noexcept
    @cython.locals(is_due=bint, total=cython.longlong, quicker=cython.longlong, lag=Py_ssize_t)
    cdef void begin(self, long long tick) noexcept
