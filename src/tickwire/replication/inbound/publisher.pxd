cimport cython

from tickwire.replication.inbound.mirror cimport Mirror
from tickwire.replication.storage.table cimport Handle

cdef int PARENT_WORD


@cython.final
cdef class Publisher:
    cdef object _world
    cdef readonly list mirrors
    cdef dict _wires, _confirmed, _targets, _stale
    cdef readonly dict _referrers
    cdef list _changes, _held_changes

    @cython.locals(mirror=Mirror)
    cpdef void flush(self)
    @cython.locals(changed=cython.longlong, link=cython.longlong, parent_id=cython.longlong)
    cpdef void publish(self, Handle actor, Mirror mirror, bint is_new)
    cpdef void came_or_went(self, bint is_player, object id)
    cdef void _resolve(self)
    cpdef void forget(self, object actor, Mirror mirror)
