cimport cython

from tickwire.protocol.wire cimport Writer

cdef int ACK, MAX_RANGES, REPEATS, URGENT_COUNT
cdef double NEVER


@cython.final
cdef class Range:
    cdef long long first, last
    cdef int reports


@cython.final
cdef class Acks:
    cdef readonly double max_delay_s, newest_at, due_at
    cdef list ranges
    cdef int unreported

    @cython.locals(ranges=list, position=Py_ssize_t, found=Range)
    cpdef void accept(self, long long sequence, bint wants_ack, bint at_once, double now)
    @cython.locals(ranges=list, newest=Range, span=Range, count_at=Py_ssize_t, above=cython.longlong, count=int, position=Py_ssize_t, size=Py_ssize_t, delay=cython.longlong)
    cpdef void write(self, Writer body, Py_ssize_t capacity, double now)
