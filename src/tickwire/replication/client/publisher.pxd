cimport cython

from tickwire.replication.client.mirror cimport Mirror
from tickwire.world.storage.table cimport Entity, Handle

cdef int PARENT_WORD


@cython.final
cdef class Publisher:
    cdef object _store
    cdef readonly list mirrors
    cdef dict _wires, _confirmed, _targets, _stale
    cdef readonly dict _referrers, listeners, shown_ahead
    cdef list _changes, _held_changes

    @cython.locals(mirror=Mirror)
    cpdef void listen(self, object cls, object field, object handler, bint drawn)
    @cython.locals(mirror=Mirror, handle=Handle)
    cpdef void flush(self)
    @cython.locals(handle=Handle, changed=cython.longlong, is_exact=bint, former_link=cython.longlong, link=cython.longlong, parent_id=cython.longlong)
    cpdef void publish(self, Entity actor, Mirror mirror, bint is_new)
    cpdef void came_or_went(self, bint is_player, object id)
    cdef void _resolve(self)
    cpdef void forget(self, object actor, Mirror mirror)
