cimport cython

from tickwire.protocol.receipt cimport Receipt
from tickwire.replication cimport structs
from tickwire.replication.server.lags cimport Lags
from tickwire.replication.server.slots cimport Slots
from tickwire.replication.structs cimport HoldingPointer, RecordPointer
from tickwire.session cimport prefetch
from tickwire cimport native

cdef int BUSY, MOVING, OWED, WAITING, SPAWNED, UPDATED, DESPAWNED, CLOSED, FREE, HELD_BITS, SLOT_BITS
cdef long long NEVER, SLOT_MASK, LOW_32

cdef class Ledger


cdef class Shipment(Receipt):
    cdef Ledger ledger
    cdef long long tick
    cdef Py_ssize_t start, end
    cdef bint arrived, is_flying
    cdef Shipment next

    cpdef void delivered(self)
    cpdef void lost(self)
    cdef void land(self, bint arrived) noexcept


@cython.final
cdef class Ledger:
    cdef long long* cargo
    cdef HoldingPointer holdings
    cdef Lags lags
    cdef Shipment settled, spare
    cdef int* index
    cdef unsigned char* flags
    cdef long long* unconfirmed
    cdef long long* version_tick
    cdef long long* waiting_since
    cdef readonly Slots slots
    cdef dict store
    cdef Py_ssize_t top, lowest_free, capacity, cargo_end, cargo_capacity
    cdef Py_ssize_t confirmed_end, sent_end, unconfirmed_end, unconfirmed_capacity
    cdef bint restless, is_following

    cdef void grow(self, Py_ssize_t capacity)
    @cython.locals(slot=Py_ssize_t, holding=HoldingPointer)
    cdef Py_ssize_t open(self, Py_ssize_t index, long long version, long long version_tick, int view) except -1
    cdef void close(self, Py_ssize_t slot)
    cpdef void prefetch_arrays(self)
    cdef void prefetch_settled(self) noexcept
    @cython.locals(shipment=Shipment)
    cdef void settle(self) noexcept
    @cython.locals(
        tick=cython.longlong, cargo=cython.p_longlong, holdings=HoldingPointer, at=Py_ssize_t, holding=HoldingPointer,
        version=cython.longlong, step=cython.longlong, held=cython.longlong,
    )
    cdef void acknowledge(self, Shipment shipment) noexcept
    @cython.locals(at=Py_ssize_t, slot=Py_ssize_t, version=cython.longlong)
    cdef void make_good(self, Shipment shipment) noexcept
    cdef void owe(self, Py_ssize_t slot, long long tick) noexcept
    @cython.locals(at=Py_ssize_t)
    cdef void expect(self, long long what, Py_ssize_t slot)
    cdef void note_sent(self, long long mark) noexcept
    @cython.locals(note=cython.longlong, what=int, slot=Py_ssize_t, holding=HoldingPointer)
    cdef void confirm(self, long long delivered, long long tick) noexcept
    @cython.locals(shipment=Shipment, cargo=cython.p_longlong, offset=Py_ssize_t, position=Py_ssize_t)
    cdef Shipment ship(self, RecordPointer rows, Py_ssize_t first, Py_ssize_t end, long long tick)
    cpdef tuple state_of(self, Py_ssize_t slot)
