cimport cython

from tickwire.replication.bit_reader cimport BitReader
from tickwire.replication.inbound.decoder cimport Decoder
from tickwire.replication.inbound.mirror cimport Mirror
from tickwire.replication.inbound.publisher cimport Publisher
from tickwire.replication.storage.accessors cimport attach, detach
from tickwire.replication.storage.table cimport Handle


@cython.final
cdef class Population:
    cdef object world, emit
    cdef list classes
    cdef Publisher publisher
    cdef readonly Decoder decoder
    cdef readonly dict known
    cdef readonly long long waiting

    @cython.locals(
        reader=BitReader, end=Py_ssize_t, tick=cython.longlong, arrivals=list, id=cython.longlong, slot=cython.longlong,
        actor=Handle, mirror=Mirror,
    )
    cpdef void read_spawns(self, bytes data)
    @cython.locals(kind=int, mirror=Mirror, pawn_id=cython.longlong, actor=Handle)
    cdef tuple read_spawn(self, BitReader reader, long long slot, long long id, long long tick)
    @cython.locals(reader=BitReader, slot=cython.longlong, mirror=Mirror, actor=Handle)
    cpdef void read_despawns(self, bytes data)
    cpdef void announce(self, object actor)
    cpdef void withdraw(self, Handle actor, bint quietly=*)
    cpdef void bid_farewell(self, object actor)
