cimport cython

from tickwire.protocol.receipt cimport Receipt
from tickwire.replication.storage cimport cache

cdef int FETCHED_SLOTS, BUSY, MOVING, OWED, WAITING, UPDATED, DESPAWNED
cdef long long NEVER

cdef class Ledger


cdef class Shipment(Receipt):
    cdef Ledger ledger
    cdef long long tick
    cdef Py_ssize_t start, end

    @cython.locals(ledger=Ledger, tick=cython.longlong, at=Py_ssize_t, slot=Py_ssize_t, version=cython.longlong)
    cpdef void delivered(self)
    @cython.locals(ledger=Ledger, at=Py_ssize_t, slot=Py_ssize_t, version=cython.longlong)
    cpdef void lost(self)


@cython.final
cdef class Ledger:
    cdef readonly dict slots
    cdef Py_ssize_t top, capacity, cargo_capacity
    cdef int[::1] cargo_slots
    cdef long long[::1] cargo_versions
    cdef list free, spare
    cdef object unconfirmed
    cdef public int[::1] index, view
    cdef public unsigned char[::1] flags
    cdef public long long[::1] seen, sent, acked, since, version_tick, waiting_since
    cdef bint restless

    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t open(self, Py_ssize_t index, long long version, long long version_tick, int view) except -1
    @cython.locals(line=Py_ssize_t)
    cdef void fetch(self) noexcept
    cdef void close(self, Py_ssize_t slot)
    cdef void owe(self, Py_ssize_t slot, long long tick) noexcept
    @cython.locals(what=int, slots=list, slot=Py_ssize_t)
    cdef void confirm(self, object delivered, long long tick)
    @cython.locals(shipment=Shipment)
    cdef Shipment new_shipment(self, long long tick)
