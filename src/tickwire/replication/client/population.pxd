cimport cython

from tickwire cimport native
from tickwire.replication.bit_reader cimport BitReader
from tickwire.replication.client.decoder cimport Decoder
from tickwire.replication.client.mirror cimport Mirror
from tickwire.replication.client.publisher cimport Publisher
from tickwire.world.rows cimport create, withdraw
from tickwire.world.storage.table cimport Entity, Handle

cdef object new_object, plain_on_spawn, plain_on_despawn, Spawned, Despawned
cdef int TICK_BITS, WAITING_BYTES


@cython.final
cdef class Population:
    cdef object store, emit, calls, impacts, drawn_impacts
    cdef list specs, drawn_handlers
    cdef Publisher publisher
    cdef readonly Decoder decoder
    cdef readonly dict known
    cdef dict undrawn
    cdef readonly long long waiting

    @cython.locals(
        reader=BitReader, end=Py_ssize_t, tick=cython.longlong, arrivals=list, id=cython.longlong, slot=cython.longlong,
        actor=Entity, mirror=Mirror,
    )
    cpdef void read_spawns(self, bytes data)
    @cython.locals(kind=int, mirror=Mirror, actor=Entity, place=Py_ssize_t)
    cdef tuple read_spawn(self, BitReader reader, long long slot, long long id, long long tick)
    @cython.locals(reader=BitReader, slot=cython.longlong)
    cpdef void read_despawns(self, bytes data, bint ended)
    @cython.locals(mirror=Mirror, actor=Entity, handle=Handle)
    cdef void despawn(self, Py_ssize_t slot, bint ended)
    cpdef void announce(self, object actor)
    cpdef void bid_farewell(self, object actor, bint ended)
    cdef bint has_had(self, object impacts, object actor) except -1
    cdef void call_on_despawn(self, object actor)
    cdef object despawned(self, object actor, bint ended)
    cdef object about(self, object cls, object actor)
