cimport cython

from tickwire cimport native
from tickwire.replication cimport structs
from tickwire.replication.structs cimport RecordPointer
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape

cdef long long LOW_32, DELTA_REACH
cdef int RAW, SMALL, NEAR
cdef int[::1] WIDTHS, CHANGE_CODES, COUNT_CODES


@cython.final
cdef class BitWriter:
    cdef dict store
    cdef unsigned int* words
    cdef Py_ssize_t capacity, count
    cdef long long pending
    cdef Py_ssize_t pending_bits

    cpdef void reset(self) noexcept
    cpdef Py_ssize_t size_bits(self) noexcept
    cpdef int reserve(self, Py_ssize_t bits) except -1
    @cython.locals(pending=cython.longlong, pending_bits=Py_ssize_t)
    cpdef void put(self, long long value, int bits) noexcept
    cpdef void put_wide(self, long long value, int bits) noexcept
    cpdef void put_count(self, long long value) noexcept
    @cython.locals(bits=int, top=cython.longlong)
    cdef void put_large_count(self, long long value) noexcept
    @cython.locals(change=cython.longlong, code=cython.longlong, size=int)
    cpdef void put_word(self, long long new, long long old) noexcept
    @cython.locals(word=Py_ssize_t)
    cdef void put_changes(self, History history, Shape shape, Py_ssize_t new, Py_ssize_t old, long long mask) noexcept
    @cython.locals(byte=cython.uchar)
    cpdef void put_bytes(self, bytes data)
    @cython.locals(size=Py_ssize_t)
    cdef Py_ssize_t align(self, Py_ssize_t start) noexcept
    cdef inline void append(self, BitWriter source, Py_ssize_t start, Py_ssize_t bits) noexcept
    cdef void put_heading(self, long long first, long long second, long long mask, int mask_bits) noexcept
    @cython.locals(
        last_slot=Py_ssize_t, last_kind=int, position=Py_ssize_t, slot=Py_ssize_t, kind=int, bits=Py_ssize_t,
        words=cython.p_uint, count=Py_ssize_t, pending=cython.longlong, pending_bits=Py_ssize_t, code=cython.longlong,
        word=cython.longlong, start=Py_ssize_t,
    )
    cdef Py_ssize_t put_records(
        self, BitWriter source, RecordPointer rows, Py_ssize_t first, Py_ssize_t end, int class_bits, Py_ssize_t room_bits
    ) noexcept
    @cython.locals(size=Py_ssize_t)
    cpdef bytes take(self)
