cimport cython

from tickwire.protocol.receipt cimport Receipt
from tickwire.replication.outbound cimport structs
from tickwire.replication.outbound.lags cimport Lags
from tickwire.replication.outbound.structs cimport HoldingPointer
from tickwire.replication.storage cimport memory

cdef int FETCHED_SLOTS, BUSY, MOVING, OWED, WAITING, SPAWNED, UPDATED, DESPAWNED, CLOSED, FREE, HELD_BITS, SLOT_BITS
cdef long long NEVER, SLOT_MASK, LOW_32

cdef class Ledger


cdef class Shipment(Receipt):
    cdef Ledger ledger
    cdef long long tick
    cdef Py_ssize_t start, end

    @cython.locals(
        ledger=Ledger, tick=cython.longlong, cargo=cython.p_longlong, holdings=HoldingPointer, at=Py_ssize_t,
        holding=HoldingPointer, version=cython.longlong, step=cython.longlong, held=cython.longlong,
    )
    cpdef void delivered(self)
    @cython.locals(ledger=Ledger, at=Py_ssize_t, slot=Py_ssize_t, version=cython.longlong)
    cpdef void lost(self)


@cython.final
cdef class Ledger:
    cdef long long* cargo
    cdef HoldingPointer holdings
    cdef Lags lags
    cdef list spare
    cdef int* index
    cdef unsigned char* flags
    cdef long long* unconfirmed
    cdef long long* version_tick
    cdef long long* waiting_since
    cdef readonly dict slots
    cdef dict store
    cdef Py_ssize_t top, lowest_free, capacity, cargo_capacity
    cdef Py_ssize_t confirmed_end, sent_end, unconfirmed_end, unconfirmed_capacity
    cdef bint restless

    cdef void grow(self, Py_ssize_t capacity)
    @cython.locals(slot=Py_ssize_t, holding=HoldingPointer)
    cdef Py_ssize_t open(self, Py_ssize_t index, long long version, long long version_tick, int view) except -1
    cdef void close(self, Py_ssize_t slot)
    @cython.locals(line=Py_ssize_t)
    cdef void fetch(self) noexcept
    cdef void owe(self, Py_ssize_t slot, long long tick) noexcept
    @cython.locals(at=Py_ssize_t)
    cdef void expect(self, long long what, Py_ssize_t slot)
    cdef void note_sent(self, long long mark) noexcept
    @cython.locals(note=cython.longlong, what=int, slot=Py_ssize_t, holding=HoldingPointer)
    cdef void confirm(self, long long delivered, long long tick) noexcept
    @cython.locals(shipment=Shipment)
    cdef Shipment new_shipment(self, long long tick)
    cpdef tuple state_of(self, Py_ssize_t slot)
