cimport cython

from tickwire.world.accessors cimport detach
from tickwire.world.rows cimport create
from tickwire.world.storage.table cimport Access, Entity, Handle, Table

cdef int OWNER_SHIFT
cdef object plain_on_despawn


@cython.locals(
    first=Handle, table=Table, start=Py_ssize_t, last_id=cython.longlong, slots=Py_ssize_t, actors=list, handles=list,
    number=Py_ssize_t, actor=Entity, handle=Handle,
)
cpdef list copy(object store, Entity model, Py_ssize_t count, dict columns)
@cython.locals(actors=dict, parents=dict, overridden=dict, access=Access, actor=Entity, handle=Handle, table=Table)
cpdef void despawn_all(object store, list targets, object despawn_one)
