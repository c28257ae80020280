cimport cython

from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger, Shipment
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.viewer cimport Viewer
from tickwire.world.storage.table cimport Access, Table

cdef int MAX_RECORDS


@cython.final
cdef class Lull:
    cdef object store, clock, timers, kept_slices
    cdef Access access
    cdef list tables
    cdef Registry registry
    cdef object pipeline
    cdef bint has_filters, has_inner_collections, has_inner_lists, has_on_tick, is_audit_due, is_game_due, was_paused
    cdef long long audit_ticks, marks, timers_added
    cdef double timer_due
    cdef public object simulate, wants_every_tick

    @cython.locals(table=Table, viewer=Viewer, is_paused=bint, marks=cython.longlong, is_settled=bint)
    cpdef bint is_stirred(self) except -1
    @cython.locals(ledger=Ledger, interest=Interest)
    cdef bint is_owed(self, Viewer viewer) except -1
    @cython.locals(ledger=Ledger, slot=Py_ssize_t)
    cdef bint has_flags(self, Viewer viewer) except -1
    @cython.locals(shipment=Shipment, room=Py_ssize_t)
    cdef bint has_landed(self, Viewer viewer) noexcept
    cpdef bint pass_tick(self, long long tick) except -1
    cdef bint is_timer_due(self) except -1
