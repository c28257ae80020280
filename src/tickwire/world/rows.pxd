cimport cython

from tickwire.world.accessors cimport detach
from tickwire.world.storage.table cimport Entity, Handle, Table, bind


@cython.locals(actor=Entity, handle=Handle, actors=dict)
cpdef Entity create(object store, Table table, object spec, long long id)
@cython.locals(handle=Handle, table=Table, actors=dict)
cpdef void withdraw(object store, Entity actor)
