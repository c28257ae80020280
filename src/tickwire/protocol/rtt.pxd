cimport cython

cdef double OVER_S


@cython.final
cdef class RoundTrip:
    cdef readonly double smoothed_s, variation_s, jitter_s, latest_s
    cdef readonly long long samples

    cpdef void add(self, double sample_s)
