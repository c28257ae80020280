cimport cython

from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.viewer cimport Viewer
from tickwire.world.storage.table cimport Access, Table


@cython.final
cdef class Lull:
    cdef object pipeline, store, clock
    cdef Access access
    cdef list tables, viewers
    cdef bint has_filters
    cdef long long audit_ticks
    cdef public object simulate
    cdef public bint was_paused, has_on_tick

    @cython.locals(table=Table, viewer=Viewer, is_paused=bint)
    cpdef bint is_stirred(self) except -1
    @cython.locals(ledger=Ledger, interest=Interest, registry=Registry)
    cdef bint is_owed(self, Viewer viewer) except -1
    cpdef bint pass_tick(self, long long tick) except -1
