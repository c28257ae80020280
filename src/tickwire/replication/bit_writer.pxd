cimport cython

from tickwire.replication.storage cimport memory

cdef long long LOW_32, DELTA_REACH
cdef int RAW, SMALL, NEAR
cdef int[::1] WIDTHS, CLASSES, LOGARITHMS, CHANGES


@cython.final
cdef class BitWriter:
    cdef unsigned int[::1] words
    cdef Py_ssize_t capacity, count
    cdef long long pending
    cdef Py_ssize_t pending_bits

    cpdef void reset(self) noexcept
    cpdef Py_ssize_t size_bits(self) noexcept
    cpdef int reserve(self, Py_ssize_t bits) except -1
    @cython.locals(pending=cython.longlong, pending_bits=Py_ssize_t)
    cpdef void put(self, long long value, int bits) noexcept
    cpdef void put_wide(self, long long value, int bits) noexcept
    @cython.locals(bits=int)
    cpdef void put_count(self, long long value) noexcept
    @cython.locals(bits=int, top=cython.longlong)
    cdef void put_large_count(self, long long value) noexcept
    @cython.locals(change=cython.longlong, code=cython.longlong, size=int)
    cpdef void put_word(self, long long new, long long old) noexcept
    @cython.locals(byte=cython.uchar)
    cpdef void put_bytes(self, bytes data)
    @cython.locals(size=Py_ssize_t)
    cdef Py_ssize_t align(self, Py_ssize_t start) noexcept
    @cython.locals(pending=cython.longlong, pending_bits=Py_ssize_t, count=Py_ssize_t, word=cython.longlong)
    cdef void append(self, BitWriter source, Py_ssize_t start, Py_ssize_t bits) noexcept
    cdef void put_heading(self, long long first, long long second, long long mask, int mask_bits) noexcept
    cdef void put_record(
        self, long long gap, long long mark, int mark_bits, BitWriter source, Py_ssize_t start, Py_ssize_t bits
    ) noexcept
    cdef void put_rest(self, long long gap, long long mark, int mark_bits, long long age) noexcept
    @cython.locals(size=Py_ssize_t)
    cpdef bytes take(self)
