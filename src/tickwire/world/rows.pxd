cimport cython

from tickwire.world.accessors cimport attach, detach
from tickwire.world.storage.table cimport Entity, Handle, Table, bind

cdef int OWNER_SHIFT, INTERVAL_SHIFT, PARENT_WORD
cdef long long PACING


@cython.locals(actor=Entity, handle=Handle, actors=dict)
cpdef Entity create(object store, Table table, object spec, long long id)
@cython.locals(handle=Handle, table=Table, actors=dict)
cpdef void withdraw(object store, Entity actor)
@cython.locals(handle=Handle, actors=dict)
cpdef void enter(object store, Table table, Entity actor, object id)
@cython.locals(table=Table, interval=cython.longlong, is_possessed=bint)
cpdef void configure(object store, Handle handle, bint flush)
