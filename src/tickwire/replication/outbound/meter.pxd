cimport cython

cdef int ROW, NOTE


@cython.final
cdef class Meter:
    cdef long long[::1] totals, notes
    cdef Py_ssize_t capacity, end

    @cython.locals(end=Py_ssize_t)
    cdef void note(self, Py_ssize_t copies_at, int kind, int total, long long amount)
    cdef void note_record(self, Py_ssize_t copies_at, int kind, long long bits)
    @cython.locals(at=Py_ssize_t)
    cdef void settle(self, long long[::1] nodes) noexcept
