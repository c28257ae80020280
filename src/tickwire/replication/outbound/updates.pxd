cimport cython
from libc.stdint cimport int64_t

from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication.outbound.capture cimport Capture
from tickwire.replication.outbound.encoder cimport Encoder
from tickwire.replication.outbound.interest cimport Interest
from tickwire.replication.outbound.ledger cimport Ledger, Shipment
from tickwire.replication.outbound.outlet cimport Outlet
from tickwire.replication.outbound.registry cimport Registry

cdef int BUSY, MAX_RECORDS, MOVING, OWED, TICK_BITS, AUDIENCES, INITIAL, RUN, WANT, START, BITS, MADE_AT, COPIES
cdef int REST, LEFT_OUT, TYPICAL_HEADER_BITS, MAX_HEADER_BITS, DATAGRAM_COST_BYTES
cdef double NEAR_BOOST, OWNER_BOOST


@cython.final
cdef class Updates:
    cdef readonly Registry registry
    cdef readonly Encoder encoder
    cdef readonly BitWriter writer
    cdef int class_bits, depth
    cdef Py_ssize_t capacity, count
    cdef int[::1] slots
    cdef long long[::1] nodes
    cdef double[::1] scores
    cdef list leaving, large
    cdef readonly long long records, record_bits, deferred

    @cython.locals(
        registry=Registry, stamp=cython.longlong, regrouped=bint, slot=Py_ssize_t, index=Py_ssize_t, is_near=bint,
        stirring=Py_ssize_t,
    )
    cdef void survey(self, Ledger ledger, Interest interest, long long tick)
    @cython.locals(
        registry=Registry, regrouped=bint, count=Py_ssize_t, pending=int, position=Py_ssize_t, slot=Py_ssize_t,
        index=Py_ssize_t, flags=int, version=cython.longlong, plan=int,
    )
    cdef void sift(self, Ledger ledger, Interest interest, Py_ssize_t stirring, long long tick)
    @cython.locals(registry=Registry, version=cython.longlong, plan=int, old_view=int, view=int, mask=cython.longlong)
    cdef bint review(self, Ledger ledger, Interest interest, Py_ssize_t slot, Py_ssize_t index, long long tick) except -1
    cdef long long kept(self, int view) noexcept
    @cython.locals(position=Py_ssize_t)
    cdef void postpone(self, Ledger ledger, long long tick) noexcept
    @cython.locals(capture=Capture, parts=int, part=int)
    cdef bint shows(self, Py_ssize_t index, long long since_version, long long mask) except -1
    @cython.locals(
        encoder=Encoder, count=Py_ssize_t, bits=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t, index=Py_ssize_t,
        baseline=cython.longlong, behind=cython.longlong, registry=Registry, depth=int, view=int, at=Py_ssize_t,
    )
    cdef int64_t prepare(self, Ledger ledger, Py_ssize_t first, Py_ssize_t end) except? -1
    @cython.locals(budget_bits=cython.longlong, bits=cython.longlong, first=Py_ssize_t, rank=Py_ssize_t, order=cython.longlong[::1])
    cdef bint choose(self, Ledger ledger, Interest interest, long long budget_bytes, long long tick) except -1
    @cython.locals(
        registry=Registry, furthest=double, position=Py_ssize_t, index=Py_ssize_t, slot=Py_ssize_t,
        nearness=double, urgency=double, since=cython.longlong,
    )
    cdef void score(self, Ledger ledger, Interest interest, long long tick)
    @cython.locals(
        registry=Registry, encoder=Encoder, writer=BitWriter, room_bits=Py_ssize_t, shipment=Shipment,
        spent=cython.longlong, last_slot=Py_ssize_t, last_kind=int, position=Py_ssize_t, node=Py_ssize_t,
        slot=Py_ssize_t, index=Py_ssize_t, kind=int, bits=Py_ssize_t, version=cython.longlong, at=Py_ssize_t, cargo_end=Py_ssize_t, arena=BitWriter,
        records=Py_ssize_t, record_bits=Py_ssize_t, made_at=cython.longlong, mark=cython.longlong, mark_bits=int,
    )
    cdef int64_t send(self, Ledger ledger, Outlet outlet, long long tick) except? -1
    @cython.locals(data=bytes)
    cdef Py_ssize_t ship(self, Shipment shipment, Py_ssize_t end, Outlet outlet) except -1
    @cython.locals(writer=BitWriter)
    cdef bytes alone(self, Py_ssize_t node, Py_ssize_t slot, int kind, long long tick)
