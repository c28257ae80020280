cimport cython

from tickwire cimport native
from tickwire.world.collections.tracker cimport Tracker, holders_of
from tickwire.world.storage.table cimport Entity, Handle, Table

cdef object _WHOLE, _FIXED, _SETTLED, _ACTOR, _LIST, _DICT, _PLAIN, MethodType, partial
cdef Py_ssize_t _ALONE, GROUP, SHARDS, SMALL, UNNOTED, SAMPLE, BATCH

cdef bint is_atom(object value) noexcept
cdef Py_ssize_t shard_of(size_t key) noexcept
cdef list hidden_list()


@cython.final
cdef class Picture:
    cdef object store, manner_of, read
    cdef readonly dict manners
    cdef readonly list tape
    cdef list values, lists, waiting, starts, unvisited, met
    cdef set followed
    cdef readonly set shared
    cdef Py_ssize_t groups, unnoted, indexed

    @cython.locals(taken=list)
    cpdef list take_all(self, object values)
    @cython.locals(taken=list, objects=list, stride=Py_ssize_t, row=Py_ssize_t, tracker=Tracker, is_alone=bint, start=Py_ssize_t, position=Py_ssize_t)
    cpdef list take_collections(self, Table table, Py_ssize_t slot)
    @cython.locals(taken=list, actors=list, row=Py_ssize_t, actor=Entity, handle=Handle, start=Py_ssize_t, attributes=dict, name=str)
    cpdef list take_actors(self, Table table, long long[::1] ids, list options)
    cdef list new_list(self)
    cdef object manner(self, object value)
    cdef void follow(self, object value)
    @cython.locals(waiting=list, position=Py_ssize_t)
    cdef void copy_waiting(self)
    cdef bint is_new(self, object value, bint is_small) except -1
    @cython.locals(actor=Entity, handle=Handle)
    cdef bint is_live(self, object value) except -1
    @cython.locals(tape=list, is_simple=bint, start=Py_ssize_t, position=Py_ssize_t)
    cdef void copy(self, object value)
    cdef void look_into(self, object value)
    @cython.locals(tape=list)
    cpdef bint develop(self) except -1
    cdef bint meet(self, object value) except -1
    cpdef bint has(self, object value) except -1
    @cython.locals(start=Py_ssize_t)
    cpdef object parts(self, object value)
