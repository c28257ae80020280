cimport cython
from libc.stdint cimport int64_t

from tickwire cimport native
from tickwire.replication.bit_writer cimport BitWriter
from tickwire.replication cimport structs
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.outlet cimport Outlet
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.sharing cimport Sharing
from tickwire.session cimport prefetch
from tickwire.replication.structs cimport HoldingPointer, NodePointer, RecordPointer
from tickwire.replication.server.scan cimport ChangeScan
from tickwire.replication.server.references cimport ReferenceFilter

cdef int BUSY, HELD_BITS, MAX_RECORDS, MOVING, OWED, RUN, SLOT_BITS, TICK_BITS, WAYS
cdef int REST, LEFT_OUT, TYPICAL_HEADER_BITS, REST_BITS, MAX_HEADER_BITS, DATAGRAM_COST_BYTES
cdef double NEAR_BOOST, OWNER_BOOST


@cython.final
cdef class Updates:
    cdef readonly ChangeScan scan
    cdef readonly Sharing sharing
    cdef readonly Registry registry
    cdef readonly Encoder encoder
    cdef readonly BitWriter writer
    cdef int class_bits, depth
    cdef Py_ssize_t capacity
    cdef dict store
    cdef int* chosen
    cdef RecordPointer rows
    cdef int[::1] unshared
    cdef double[::1] scores
    cdef list large
    cdef Ledger upcoming
    cdef readonly long long records, record_bits, deferred

    @cython.locals(
        count=Py_ssize_t, budget_bits=cython.longlong, bits=cython.longlong, first=Py_ssize_t, rank=Py_ssize_t,
        order=cython.longlong[::1],
    )
    cdef bint choose(self, Ledger ledger, Interest interest, ReferenceFilter references, long long budget_bytes, long long tick) except -1
    @cython.locals(
        encoder=Encoder, due=cython.p_int, chosen=cython.p_int, registry=Registry, nodes=NodePointer,
        holdings=HoldingPointer, indices=cython.p_int, flags=cython.p_uchar, count=Py_ssize_t, bits=cython.longlong,
        tick=cython.longlong, position=Py_ssize_t, slot=Py_ssize_t, index=Py_ssize_t, holding=HoldingPointer,
        node=NodePointer, back=cython.longlong, held=cython.longlong, is_outdated=bint,
    )
    cdef int64_t prepare(self, Ledger ledger, ReferenceFilter references, Py_ssize_t first, Py_ssize_t end, int reach) except? -1
    @cython.locals(
        registry=Registry, encoder=Encoder, bits=cython.longlong, at=Py_ssize_t, position=Py_ssize_t, slot=Py_ssize_t,
        index=Py_ssize_t, holding=HoldingPointer, baseline=cython.longlong, behind=cython.longlong, number=Py_ssize_t,
        mask=cython.longlong, referring=cython.longlong,
    )
    cdef int64_t prepare_own(self, Ledger ledger, ReferenceFilter references, Py_ssize_t count) except? -1
    @cython.locals(position=Py_ssize_t)
    cdef void postpone(self, Ledger ledger, long long tick) noexcept
    @cython.locals(
        registry=Registry, scan=ChangeScan, furthest=double, position=Py_ssize_t, index=Py_ssize_t, slot=Py_ssize_t,
        nearness=double, urgency=double, since=cython.longlong,
    )
    cdef void score(self, Ledger ledger, Interest interest, long long tick)
    @cython.locals(
        writer=BitWriter, rows=RecordPointer, room_bits=Py_ssize_t, count=Py_ssize_t, first=Py_ssize_t, end=Py_ssize_t,
        spent=cython.longlong, data=bytes,
    )
    cdef int64_t send(self, Ledger ledger, Outlet outlet, long long tick) except? -1
    @cython.locals(
        registry=Registry, due=cython.p_int, chosen=cython.p_int, flags=cython.p_uchar, nodes=NodePointer,
        holdings=HoldingPointer, upcoming=HoldingPointer, count=Py_ssize_t, records=Py_ssize_t, record_bits=Py_ssize_t,
        position=Py_ssize_t, number=Py_ssize_t, slot=Py_ssize_t, row=RecordPointer, node=NodePointer, flag=int,
    )
    cdef Py_ssize_t book(self, Ledger ledger, Py_ssize_t most_bits, long long tick) except -1
    cdef void book_rest(self, Ledger ledger, Py_ssize_t slot, RecordPointer row, long long tick)
    @cython.locals(writer=BitWriter, bits=Py_ssize_t)
    cdef bytes alone(self, Py_ssize_t position, long long tick)
