cimport cython

from tickwire cimport native
from tickwire.world.storage.history cimport History
from tickwire.world.storage.shape cimport Shape

cdef class Table
cdef class View


@cython.final
cdef class Handle:
    # What a frame reads comes first, so that it shares a cache line.
    cdef readonly Table table
    cdef View view
    cdef public bint is_drawn, is_ending
    cdef public long long held, id
    cdef readonly Py_ssize_t place, row, index
    cdef set plain_names
    cdef readonly object actor, spec
    cdef public long long link, parent_id, seed
    cdef public double drawn_at
    cdef public object store, options


cdef class Entity:
    cdef Table __table__
    cdef Py_ssize_t __row__
    cdef readonly Handle __handle__
    cdef list __values__


cdef class View:
    cdef public Entity __actor__


cpdef Handle bind(Entity actor, object spec)


@cython.final
cdef class Access:
    cdef public bint is_server, predicting
    cdef public object limits, rewind
    cdef public dict suspects

    cpdef bint permits(self, Handle handle, int part, str label) except -1


@cython.final
cdef class Table:
    cdef readonly object layout
    cdef readonly int number
    cdef readonly Access access
    cdef readonly Shape shape
    cdef readonly History history
    cdef readonly Py_ssize_t count, capacity, place_count
    cdef readonly list actors, objects, residents
    cdef list free_places
    cdef public list by_age
    cdef long long[::1] stride, origin, ints, captured
    cdef double[::1] floats, captured_floats
    cdef int[::1] places
    cdef unsigned char[::1] dirty
    cdef public bint any_dirty, exposed, has_views

    @cython.locals(places=Py_ssize_t)
    cpdef void reserve(self, Py_ssize_t more)
    @cython.locals(handle=Handle, row=Py_ssize_t, word=int)
    cpdef void add(self, Entity actor)
    cdef Py_ssize_t row_of(self, Handle handle) except -1
    @cython.locals(row=Py_ssize_t, word=int, at=Py_ssize_t)
    cpdef void settle(self, Handle handle)
    @cython.locals(row=Py_ssize_t, last=Py_ssize_t, slots=Py_ssize_t, leaving=Entity, moved=Entity, word=int, target=Py_ssize_t, source=Py_ssize_t)
    cpdef void remove(self, Handle handle)
    @cython.locals(place=Py_ssize_t)
    cpdef void release(self, Handle handle)
    cpdef object word(self, Handle handle, int word)
    cpdef void set_word(self, Handle handle, int word, long long value)
    cdef Py_ssize_t position_of(self, Handle handle, int word) except -1
    cpdef void mark(self, Handle handle, bint force)
    cpdef bint is_dirty(self, Handle handle) except -1

cdef unsigned char CHANGED, FORCED
