cimport cython

from tickwire.saves cimport heap
from tickwire.world.collections.tracker cimport Tracker, holders_of
from tickwire.world.storage.table cimport Entity, Handle, Table

cdef int _WHOLE, _FIXED, _SETTLED, _ACTOR, _LIST, _DICT, _PLAIN
cdef object MethodType, partial
cdef size_t RECENT
cdef Py_ssize_t _ALONE, GROUP, SHARDS, SMALL, UNNOTED, SAMPLE, BATCH

cdef bint is_atom(object value) noexcept
cdef Py_ssize_t shard_of(size_t key) noexcept
cdef size_t recent_of(size_t address) noexcept
cdef list hidden_list()
cdef bint is_simple(int manner) noexcept


@cython.final
cdef class Picture:
    cdef readonly object access
    cdef object manner_of, read
    cdef readonly dict manners
    cdef readonly list tape
    cdef long long[::1] recent
    cdef list tapes, values, lists, waiting, postponed, kept, scraps, starts, unvisited, met
    cdef set followed
    cdef readonly set shared
    cdef Py_ssize_t groups, unnoted, indexed, indexed_tapes
    cdef bint is_draft

    @cython.locals(start=Py_ssize_t)
    cpdef void draft_actors(self, list actors, list drafted)
    cpdef void draft_all(self, list values)
    @cython.locals(entry=Py_ssize_t, count=Py_ssize_t)
    cdef void revise(self, list tape)
    @cython.locals(taken=list)
    cpdef list take_all(self, object values, Py_ssize_t drafted_count=*)
    @cython.locals(taken=list, objects=list, stride=Py_ssize_t, row=Py_ssize_t)
    cpdef list take_objects(self, Table table, Py_ssize_t slot)
    @cython.locals(taken=list, objects=list, stride=Py_ssize_t, row=Py_ssize_t, tracker=Tracker, suspects=dict)
    cpdef list take_collections(self, Table table, Py_ssize_t slot, bint is_flat)
    @cython.locals(is_alone=bint, start=Py_ssize_t, manner=int)
    cdef void take_collection(self, list taken, Tracker tracker)
    @cython.locals(
        taken=list, actors=list, row=Py_ssize_t, actor=Entity, handle=Handle, start=Py_ssize_t, entry=Py_ssize_t,
        count=Py_ssize_t, attributes=dict,
    )
    cpdef list take_actors(self, Table table, long long[::1] ids, list options, list drafted)
    @cython.locals(position=Py_ssize_t)
    cdef int discard(self, list drafted, Py_ssize_t start, Py_ssize_t count) except -1
    cdef list new_list(self)
    @cython.locals(address=Py_ssize_t, at=size_t, manner=int)
    cdef inline int manner(self, object value) except -1
    @cython.locals(position=Py_ssize_t)
    cdef int follow_all(self, list taken, Py_ssize_t start) except -1
    @cython.locals(offset=Py_ssize_t, address=size_t)
    cdef inline int follow_new(self, list taken, Py_ssize_t start, list drafted, Py_ssize_t old_start, Py_ssize_t old_count) except -1
    @cython.locals(address=Py_ssize_t, at=size_t, is_lone=bint)
    cdef inline int follow_part(self, list taken, Py_ssize_t position) except -1
    @cython.locals(manner=int)
    cdef void follow(self, object value, bint is_lone)
    @cython.locals(waiting=list, position=Py_ssize_t)
    cdef void copy_waiting(self)
    cdef bint is_new(self, object value, bint is_small) except -1
    @cython.locals(actor=Entity)
    cdef inline bint is_live(self, object value) except -1
    @cython.locals(manner=int, start=Py_ssize_t, position=Py_ssize_t)
    cdef void copy(self, object value, bint is_lone)
    @cython.locals(tape=list, start=Py_ssize_t)
    cdef Py_ssize_t add_entry(self, object value, object source) except -1
    cdef void look_into(self, object value)
    @cython.locals(tape=list)
    cpdef bint develop(self) except -1
    @cython.locals(manner=int)
    cdef bint meet(self, object value) except -1
    cpdef bint has(self, object value) except -1
    @cython.locals(start=Py_ssize_t, tape=list)
    cpdef object parts(self, object value)
