cimport cython

from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.viewer cimport Viewer
from tickwire.world.storage.table cimport Handle, Table

cdef int OWNER_SHIFT, INTERVAL_SHIFT, WITH_OWNER, ENDED, WITNESSED
cdef long long INTERVAL_MASK


cdef class Lifecycle:
    cdef readonly object store, wire_forms
    cdef object call, origins
    cdef readonly Registry registry
    cdef readonly list captures, viewers, retired
    cdef public list late
    cdef public long long captured_tick
    cdef public bint is_captured
    cdef readonly bint is_judging_end
    cdef bint is_reading
    cdef Py_ssize_t overdue_count
    cdef list remains

    cpdef void check_population_may_change(self)
    cpdef void on_spawn(self, Handle handle)
    @cython.locals(
        table=Table, index=Py_ssize_t, owner_id=cython.longlong, interval=int, anchor=Handle, by_all=bint, capture=Capture
    )
    cpdef void on_configure(self, Handle handle)
    @cython.locals(
        registry=Registry, table=Table, index=Py_ssize_t, capture=Capture, version=cython.longlong, is_unsent=bint,
        was_reading=bint,
    )
    cpdef void on_despawning(self, Handle handle)
    @cython.locals(capture=Capture, handle=Handle)
    cpdef void on_copies(self, Handle model, list handles)
    @cython.locals(
        registry=Registry, is_needed=cython.uchar[::1], viewer=Viewer, slot=Py_ssize_t, index=Py_ssize_t, handle=Handle,
        table=Table,
    )
    cpdef void vacate_unseen(self)
    @cython.locals(count=Py_ssize_t)
    cpdef void release_retired(self)
    cpdef void on_despawn(self, Handle handle, Table table)
