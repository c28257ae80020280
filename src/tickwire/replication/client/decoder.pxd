cimport cython

from tickwire.replication.bit_reader cimport BitReader
from tickwire.replication.client.mirror cimport Mirror

cdef int AT, AT_BYTES, TICK_BITS
cdef long long BY_ID


@cython.final
cdef class Decoder:
    cdef readonly list mirrors, actors
    cdef dict slots
    cdef int class_bits
    cdef int[::1] kinds, places
    cdef long long[::1] spawned_at
    cdef Py_ssize_t capacity
    cdef BitReader reader
    cdef readonly long long tick

    cpdef Mirror mirror(self, Py_ssize_t kind)
    cpdef void claim(self, Py_ssize_t slot)
    cpdef void open(self, Py_ssize_t slot, object actor, Py_ssize_t place, int kind, long long tick)
    cdef Mirror mirror_at(self, Py_ssize_t slot)
    cpdef object close(self, Py_ssize_t slot)
    @cython.locals(near=cython.longlong, span=cython.longlong, low_bits=cython.longlong, position=Py_ssize_t)
    cpdef tuple undated(self, bytes data, long long newest_tick, long long own_tick)
    @cython.locals(reader=BitReader, heading=cython.longlong, tick=cython.longlong, number=cython.longlong, slot=cython.longlong, kind=int, mirror=Mirror, stored=bint, known=bint, unsettled=list)
    cpdef bint read(self, bytes data, Py_ssize_t position) except -1
