cimport cython

from tickwire.replication.outbound.capture cimport Capture
from tickwire.replication.outbound.encoder cimport Encoder
from tickwire.replication.outbound.interest cimport Interest
from tickwire.replication.outbound.ledger cimport Ledger
from tickwire.replication.outbound.registry cimport Registry
from tickwire.replication.storage.table cimport Handle


@cython.final
cdef class VeiledField:
    cdef Py_ssize_t index
    cdef object part, truth
    cdef frozenset targets, hidden
    cdef list timeline

    @cython.locals(position=Py_ssize_t)
    cdef object form_at(self, long long version)


@cython.final
cdef class Veil:
    cdef Encoder encoder
    cdef Interest interest
    cdef Ledger ledger
    cdef Registry registry
    cdef object forms
    cdef readonly dict actors, fields, referrers, stirred
    cdef long long[::1] reformed
    cdef Py_ssize_t capacity

    @cython.locals(field=VeiledField)
    cdef Py_ssize_t open(self, Py_ssize_t index, long long mask) except -1
    @cython.locals(field=VeiledField)
    cdef void close(self, Py_ssize_t index, Py_ssize_t slot)
    @cython.locals(field=VeiledField)
    cdef void came_or_went(self, object id, bint came)
    @cython.locals(
        registry=Registry, index=Py_ssize_t, was_stirred=bint, changes=list, capture=Capture, sent=cython.longlong,
        acked=cython.longlong, version=cython.longlong, oldest_baseline=cython.longlong, field=VeiledField,
        timeline=list,
    )
    cdef bint review(self, Py_ssize_t slot, int view, long long tick) except -1
    @cython.locals(
        registry=Registry, fields=dict, changes=list, capture=Capture, first=Py_ssize_t, number=int, field=VeiledField
    )
    cdef list new_forms(self, Py_ssize_t index, long long mask, long long kept, bint was_stirred)
    @cython.locals(hidden=list, target=Handle)
    cdef object look(self, VeiledField field, object truth)
    cdef void aim(self, VeiledField field, frozenset targets)
    @cython.locals(edits=list, field=VeiledField, since=cython.longlong)
    cdef Py_ssize_t ask(self, Py_ssize_t index, long long baseline, long long mask) except -1
