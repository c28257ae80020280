cimport cython
# Cython 3.3 writes invalid C for `long long` with an exception value, so such functions return int64_t.
from libc.stdint cimport int64_t

cdef long long LOW_32, TWO_31, DELTA_REACH
cdef int RAW
cdef int[::1] WIDTHS


@cython.final
cdef class BitReader:
    cdef bytes data
    cdef Py_ssize_t position, size
    cdef long long pending
    cdef int pending_bits
    cdef bint was_raw

    cdef void start(self, bytes data, Py_ssize_t position, Py_ssize_t end) noexcept
    cpdef bint at_end(self) noexcept
    @cython.locals(value=cython.longlong)
    cpdef int64_t get(self, int bits) except? -1
    @cython.locals(count=Py_ssize_t, position=Py_ssize_t, byte=cython.longlong)
    cdef int refill(self, int bits) except -1
    @cython.locals(low=cython.longlong)
    cpdef int64_t get_wide(self, int bits) except? -1
    @cython.locals(bits=int, top=cython.longlong)
    cpdef int64_t get_count(self) except? -1
    @cython.locals(size=int, low=cython.longlong, code=cython.longlong)
    cdef int64_t get_change(self) except? -7777777
    @cython.locals(change=cython.longlong)
    cpdef int64_t get_word(self, long long old) except? -7777777
    @cython.locals(size=Py_ssize_t, position=Py_ssize_t, data=bytearray)
    cpdef bytes get_bytes(self)
