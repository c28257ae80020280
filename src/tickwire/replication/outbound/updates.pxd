cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.outbound cimport structs
from tickwire.replication.outbound.encoder cimport Encoder
from tickwire.replication.outbound.interest cimport Interest
from tickwire.replication.outbound.ledger cimport Ledger, Shipment
from tickwire.replication.outbound.outlet cimport Outlet
from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.outbound.sharing cimport Sharing
from tickwire.replication.outbound.structs cimport HoldingPointer, NodePointer, SharePointer
from tickwire.replication.outbound.survey cimport Survey

cdef int BUSY, HELD_BITS, MAX_RECORDS, MOVING, OWED, RUN, SLOT_BITS, TICK_BITS, WANTED
cdef int REST, LEFT_OUT, TYPICAL_HEADER_BITS, REST_BITS, MAX_HEADER_BITS, DATAGRAM_COST_BYTES
cdef double NEAR_BOOST, OWNER_BOOST


@cython.final
cdef class Updates:
    cdef readonly Survey survey
    cdef readonly Sharing sharing
    cdef readonly Registry registry
    cdef readonly Encoder encoder
    cdef readonly BitWriter writer
    cdef int class_bits, depth
    cdef Py_ssize_t capacity
    cdef int[::1] chosen, unshared
    cdef double[::1] scores
    cdef list large
    cdef readonly long long records, record_bits, deferred

    @cython.locals(
        count=Py_ssize_t, budget_bits=cython.longlong, bits=cython.longlong, first=Py_ssize_t, rank=Py_ssize_t,
        order=cython.longlong[::1],
    )
    cdef bint choose(self, Ledger ledger, Interest interest, long long budget_bytes, long long tick) except -1
    @cython.locals(
        registry=Registry, encoder=Encoder, survey=Survey, shares=SharePointer, holdings=HoldingPointer,
        tick=cython.longlong, count=Py_ssize_t, bits=cython.longlong, wanted=int, position=Py_ssize_t, slot=Py_ssize_t,
        index=Py_ssize_t, holding=HoldingPointer, share=SharePointer, node=NodePointer, back=cython.longlong,
        held=cython.longlong,
    )
    cdef int64_t prepare(self, Ledger ledger, Py_ssize_t first, Py_ssize_t end, bint may_share) except? -1
    @cython.locals(
        registry=Registry, encoder=Encoder, bits=cython.longlong, at=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t,
        index=Py_ssize_t, holding=HoldingPointer, baseline=cython.longlong, behind=cython.longlong, number=Py_ssize_t,
    )
    cdef int64_t prepare_own(self, Ledger ledger, Py_ssize_t count) except? -1
    @cython.locals(position=Py_ssize_t)
    cdef void postpone(self, Ledger ledger, long long tick) noexcept
    @cython.locals(
        registry=Registry, survey=Survey, furthest=double, position=Py_ssize_t, index=Py_ssize_t, slot=Py_ssize_t,
        nearness=double, urgency=double, since=cython.longlong,
    )
    cdef void score(self, Ledger ledger, Interest interest, long long tick)
    @cython.locals(
        registry=Registry, survey=Survey, writer=BitWriter, arena=BitWriter, nodes=NodePointer, holdings=HoldingPointer,
        room_bits=Py_ssize_t, shipment=Shipment, spent=cython.longlong, last_slot=Py_ssize_t, last_kind=int,
        records=Py_ssize_t, record_bits=Py_ssize_t, at=Py_ssize_t, cargo_end=Py_ssize_t, position=Py_ssize_t,
        number=Py_ssize_t, slot=Py_ssize_t, holding=HoldingPointer, node=NodePointer, kind=int, version=cython.longlong,
        bits=Py_ssize_t, mark=cython.longlong, mark_bits=int,
    )
    cdef int64_t send(self, Ledger ledger, Outlet outlet, long long tick) except? -1
    cdef long long class_mark(self, int kind, int last_kind) noexcept
    cdef int class_mark_bits(self, int kind, int last_kind) noexcept
    @cython.locals(data=bytes)
    cdef Py_ssize_t ship(self, Shipment shipment, Py_ssize_t end, Outlet outlet) except -1
    @cython.locals(writer=BitWriter)
    cdef bytes alone(self, NodePointer node, Py_ssize_t slot, long long tick)
