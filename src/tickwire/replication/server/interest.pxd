cimport cython

from tickwire.replication.server.registry cimport Registry
from tickwire.replication.server.slots cimport Slots
from tickwire cimport native
from tickwire.world.storage.table cimport Entity, Handle, Table

cdef int AUDIENCES, AUTONOMOUS, GROUP, OWNER, PHYSICS, REPLAY, EVERYONE, IN_GROUP, WITH_OWNER, SPECIAL
cdef double NOWHERE


@cython.final
cdef class Observer:
    cdef readonly long long player_id
    cdef public tuple viewpoints
    cdef public set groups
    cdef set known_groups
    cdef list ordered_groups
    cdef readonly dict overrides, filters
    cdef object ask_filter
    cdef Py_ssize_t first_point, end_point


@cython.final
cdef class Interest:
    cdef Registry registry
    cdef readonly list observers
    cdef Slots slots
    cdef dict store
    cdef readonly bint spectator
    cdef bint moved, regrouped, mid_tick
    cdef long long* ids
    cdef double* points
    cdef Py_ssize_t id_count, point_capacity, point_end, searched
    cdef double share

    @cython.locals(observer=Observer)
    cpdef void set_observers(self, list observers)
    @cython.locals(end=Py_ssize_t, observer=Observer)
    cpdef void look(self)
    @cython.locals(actor=Entity, table=Table, word=int, start=Py_ssize_t, z=double)
    cdef bint look_from(self, object viewpoint, Py_ssize_t at) except -1
    cdef void set_point(self, Py_ssize_t at, double x, double y, double z) noexcept
    @cython.locals(position=Py_ssize_t)
    cpdef bint is_local(self, long long player_id) noexcept
    @cython.locals(nearest=double, dx=double, dy=double, dz=double)
    cdef double distance_squared(self, Py_ssize_t index, Py_ssize_t at, Py_ssize_t end) noexcept
    cdef double remoteness(self, Py_ssize_t index) noexcept
    @cython.locals(kind=int, reach=double)
    cdef bint in_reach(self, Py_ssize_t index, bint held, Py_ssize_t at, Py_ssize_t end) noexcept
    @cython.locals(observer=Observer)
    cpdef bint relevant(self, Py_ssize_t index, bint held) except -1
    @cython.locals(gone=int, is_seen=bint)
    cdef bint saw_end(self, Py_ssize_t index) except -1
    @cython.locals(registry=Registry, kind=int, anchor=Py_ssize_t, rule=int, is_owner=bint, needs_anchor=bint)
    cdef bint sees(self, Observer observer, Py_ssize_t index, bint held) except -1
    @cython.locals(handle=Handle)
    cdef bint passes_filter(self, Observer observer, int kind, Py_ssize_t index) except -1
    @cython.locals(registry=Registry, root=Py_ssize_t, handle=Handle, x=double, y=double, z=double)
    cpdef bint relevant_now(self, Py_ssize_t index) except -1
    @cython.locals(audience=int, observer=Observer)
    cpdef int audience(self, Py_ssize_t index) except -1
    @cython.locals(plan=int)
    cdef int view_of(self, Py_ssize_t index) except -1
