cimport cython


@cython.final
cdef class Shape:
    cdef readonly object layout
    cdef readonly int word_count, live_count, part_count, object_count, exact_word
    cdef readonly bint has_smooth
    cdef int[::1] mode, part, source, first, slot
    cdef unsigned char[::1] rotation
    cdef long long[::1] low, high
    cdef double[::1] scale, lowest, highest

    cdef double restore(self, int word, long long steps) noexcept
