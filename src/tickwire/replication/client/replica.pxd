cimport cython

from tickwire.replication.client.decoder cimport Decoder
from tickwire.replication.client.population cimport Population
from tickwire.replication.client.publisher cimport Publisher

cdef int AT, SPAWN, UPDATE, DESPAWN, VANISH, _MANY_DESPAWNS_BYTES
cdef str _STATE, _STREAM


@cython.final
cdef class Replica:
    cdef dict __dict__  # So that a test can listen in on `accept` and `receive`.
    cdef readonly object store, world, calls
    cdef readonly Publisher publisher
    cdef readonly Population population
    cdef readonly Decoder decoder
    cdef readonly long long newest_tick, complete_tick
    cdef public object on_state
    cdef object _stream, _events, _streams_tick
    cdef Py_ssize_t _position

    cpdef bint accept(self, bytes update) except -1
    @cython.locals(data=bytes)
    cpdef void apply(self)
    @cython.locals(kind=int)
    cdef bint _handle(self, bytes data, bint may_wait) except -1
