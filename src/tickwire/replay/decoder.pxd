cimport cython

from tickwire.replication.bit_reader cimport BitReader

cdef int TICK_BITS


@cython.final
cdef class Entity:
    cdef readonly long long id
    cdef readonly Py_ssize_t kind
    cdef public long long made_at, shown, changed
    cdef readonly list values

    @cython.locals(twin=Entity)
    cpdef Entity copy(self)


@cython.final
cdef class Decoder:
    cdef readonly list sizes, steps
    cdef readonly bytes snapshot
    cdef readonly dict entities, players
    cdef readonly object away
    cdef dict slots
    cdef int class_bits
    cdef object max_items, schema

    @cython.locals(twin=Decoder, entity=Entity)
    cpdef Decoder copy(self)
    @cython.locals(reader=BitReader, tick=cython.longlong, id=cython.longlong, entity=Entity, spawned=list)
    cpdef list read_spawns(self, bytes entry)
    @cython.locals(reader=BitReader, tick=cython.longlong, slot=cython.longlong, entity=Entity)
    cpdef read_updates(self, bytes entry, list updated)
    @cython.locals(whole=bint, rests=bint, made_at=cython.longlong, mask=cython.longlong, bit=cython.longlong, part=Py_ssize_t, sizes=list, values=list)
    cdef read_record(self, BitReader reader, long long tick, Entity entity)
    @cython.locals(words=list, word=Py_ssize_t)
    cdef object read_part(self, BitReader reader, Py_ssize_t size, object old)
