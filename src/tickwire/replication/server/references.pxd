cimport cython

from tickwire.replication.server.capture cimport Capture
from tickwire.replication.server.encoder cimport Encoder
from tickwire.replication.server.interest cimport Interest
from tickwire.replication.server.ledger cimport Ledger
from tickwire.replication.server.registry cimport Registry
from tickwire.world.storage.table cimport Entity


@cython.final
cdef class FilteredField:
    cdef Py_ssize_t index
    cdef object part, truth
    cdef frozenset targets, hidden
    cdef list timeline

    @cython.locals(position=Py_ssize_t)
    cdef object form_at(self, long long version)


@cython.final
cdef class ReferenceFilter:
    cdef Encoder encoder
    cdef Interest interest
    cdef Ledger ledger
    cdef Registry registry
    cdef object forms
    cdef readonly dict actors, fields, referrers, stirred
    cdef long long[::1] reformed
    cdef Py_ssize_t capacity

    @cython.locals(field=FilteredField)
    cdef Py_ssize_t open(self, Py_ssize_t index, long long mask) except -1
    @cython.locals(field=FilteredField)
    cdef void close(self, Py_ssize_t index, Py_ssize_t slot)
    @cython.locals(field=FilteredField)
    cdef void came_or_went(self, object id, bint came)
    @cython.locals(
        registry=Registry, index=Py_ssize_t, was_stirred=bint, changes=list, capture=Capture, sent=cython.longlong,
        acked=cython.longlong, version=cython.longlong, oldest_baseline=cython.longlong, field=FilteredField,
        timeline=list,
    )
    cdef bint review(self, Py_ssize_t slot, int view, long long tick) except -1
    @cython.locals(field=FilteredField)
    cdef void conclude(self, Py_ssize_t index, long long mask)
    @cython.locals(
        registry=Registry, fields=dict, changes=list, capture=Capture, first=Py_ssize_t, number=int, field=FilteredField
    )
    cdef list new_forms(self, Py_ssize_t index, long long mask, long long kept, bint was_stirred)
    @cython.locals(hidden=list, target=Entity, index=Py_ssize_t)
    cdef object look(self, FilteredField field, object truth)
    cdef void aim(self, FilteredField field, frozenset targets)
    @cython.locals(edits=list, field=FilteredField, since=cython.longlong)
    cdef Py_ssize_t ask(self, Py_ssize_t index, long long baseline, long long mask) except -1
