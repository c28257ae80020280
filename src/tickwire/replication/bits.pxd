cimport cython
# Cython 3.3 writes invalid C for `long long` with an exception value, so such functions return int64_t.
from libc.stdint cimport int64_t

cdef long long LOW_32, TWO_31, DELTA_REACH
cdef int RAW, SMALL
cdef int[::1] WIDTHS, CLASSES


@cython.final
cdef class BitWriter:
    cdef unsigned int[::1] words
    cdef object view
    cdef Py_ssize_t capacity, count
    cdef long long pending
    cdef int pending_bits

    cpdef void reset(self) noexcept
    cpdef Py_ssize_t size_bits(self) noexcept
    cpdef int reserve(self, Py_ssize_t bits) except -1
    cpdef void put(self, long long value, int bits) noexcept
    cpdef void put_wide(self, long long value, int bits) noexcept
    @cython.locals(bits=int, top=cython.longlong)
    cpdef void put_count(self, long long value) noexcept
    @cython.locals(change=cython.longlong, code=cython.longlong, size=int)
    cpdef void put_word(self, long long new, long long old) noexcept
    @cython.locals(byte=cython.uchar)
    cpdef void put_bytes(self, bytes data)
    cdef void align(self) noexcept
    cdef void append(self, BitWriter source, Py_ssize_t start, Py_ssize_t bits) noexcept
    cdef void put_record(
        self, long long gap, long long mark, int mark_bits, BitWriter source, Py_ssize_t start, Py_ssize_t bits
    ) noexcept
    @cython.locals(size=Py_ssize_t)
    cpdef bytes take(self)


@cython.final
cdef class BitReader:
    cdef bytes data
    cdef Py_ssize_t position, size
    cdef long long pending
    cdef int pending_bits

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
    cpdef int64_t get_word(self, long long old) except? -7777777
    @cython.locals(size=Py_ssize_t, position=Py_ssize_t, data=bytearray)
    cpdef bytes get_bytes(self)
