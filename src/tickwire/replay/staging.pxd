cimport cython

from tickwire.replay.decoder cimport Entity
from tickwire.replication.bit_writer cimport BitWriter

cdef int TICK_BITS


@cython.final
cdef class Plan:
    cdef long long kind
    cdef Py_ssize_t most_bits
    cdef list sizes
    cdef readonly list sources, converters


@cython.final
cdef class Staging:
    cdef list plans, free
    cdef int class_bits
    cdef readonly dict slots
    cdef BitWriter writer

    @cython.locals(writer=BitWriter, entity=Entity, plan=Plan, slot=cython.longlong, last_id=cython.longlong)
    cpdef bytes spawns(self, list entities, long long tick, long long shift)
    @cython.locals(writer=BitWriter, entity=Entity, plan=Plan, slot=cython.longlong, last_slot=cython.longlong, by_slot=dict)
    cpdef bytes updates(self, list entities, bint whole, long long tick, long long shift)
    @cython.locals(writer=BitWriter, slot=cython.longlong, last_slot=cython.longlong, slots=list)
    cpdef bytes despawns(self, list ids)
    @cython.locals(writer=BitWriter, part=Py_ssize_t, source=int)
    cdef write_record(self, Entity entity, Plan plan, long long changed, long long tick)
    @cython.locals(writer=BitWriter, size=Py_ssize_t, word=Py_ssize_t)
    cdef write_part(self, Plan plan, Py_ssize_t part, object value)
