cimport cython

from tickwire.protocol.receipt cimport Receipt
from tickwire.replication cimport structs
from tickwire.replication.server.commons cimport Commons, Edition
from tickwire.replication.server.lags cimport Lags
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.outlet cimport Outlet
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.updates cimport Updates
from tickwire.replication.structs cimport HoldingPointer, MemberPointer
from tickwire.world.storage.table cimport Handle

cdef int AUDIENCES, BUSY, COMMON, HELD_BITS, MOVING, SHARED, MOST_ADMITTED, RETRY_TICKS, MIN_PAYLOAD_BYTES
cdef long long NEVER, ONE

cdef class Follower
cdef class Followers


cdef class Delivery(Receipt):
    cdef Follower follower
    cdef long long issue, tick
    cdef Py_ssize_t missing
    cdef bint is_full

    cpdef void delivered(self)
    cpdef void lost(self)


@cython.final
cdef class Follower:
    cdef Followers followers
    cdef Ledger ledger
    cdef Commons commons
    cdef long long issue, full_in, complete_in, arrived, complete, flying, retry_at
    cdef bint has_gap

    @cython.locals(may_start=bint, behind=cython.longlong, complete=cython.longlong, back=int, edition=Edition)
    cdef Edition choose(self, long long budget_bytes, long long own_bytes, Py_ssize_t payload_bytes, long long tick)
    @cython.locals(delivery=Delivery, updates=Updates, data=bytes, number=Py_ssize_t)
    cdef int send(self, Edition edition, Outlet outlet, long long tick) except -1
    @cython.locals(more=cython.longlong)
    cdef void on_arrived(self, long long issue, bint is_full) noexcept
    cdef bint is_owed(self) noexcept
    @cython.locals(
        commons=Commons, ledger=Ledger, issue=cython.longlong, position=Py_ssize_t, member=MemberPointer, slot=Py_ssize_t,
        version=cython.longlong, back=cython.longlong,
    )
    cdef bint start(self, long long tick) except -1
    @cython.locals(ledger=Ledger, slot=Py_ssize_t)
    cdef Py_ssize_t settled_slot(self, Py_ssize_t index) noexcept
    @cython.locals(position=Py_ssize_t)
    cpdef void stop(self)
    @cython.locals(commons=Commons, ledger=Ledger, slot=Py_ssize_t, holding=HoldingPointer, acked=cython.longlong)
    cdef void take_back(self, MemberPointer member) noexcept


@cython.final
cdef class Followers:
    cdef readonly Updates updates
    cdef Lags lags
    cdef Registry registry
    cdef readonly Commons commons
    cdef readonly dict all
    cdef int reach, usual_back
    cdef public int fewest_clients, fewest_changes
    cdef bint is_open

    @cython.locals(commons=Commons, is_worthwhile=bint)
    cpdef void begin(self, long long tick, Py_ssize_t client_count)
    @cython.locals(commons=Commons, kept=Py_ssize_t, position=Py_ssize_t, member=MemberPointer, follower=Follower)
    cdef int dismiss_lapsed(self) except -1
    @cython.locals(registry=Registry, commons=Commons, newcomers=list, position=Py_ssize_t, index=Py_ssize_t, handle=Handle)
    cdef int admit_changed(self) except -1
    @cython.locals(follower=Follower)
    cdef bint all_hold(self, Py_ssize_t index) except -1
