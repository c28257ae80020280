cimport cython

from tickwire.replication.storage.history cimport History
from tickwire.replication.storage.shape cimport Shape

cdef class Table


cdef class Handle:
    cdef public Table _table
    cdef public Py_ssize_t _row, _place, _index
    cdef public list _values
    cdef public long long _id, _link, _parent_id, _held
    cdef public object _world


@cython.final
cdef class Access:
    cdef public bint is_server, predicting
    cdef public object limits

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
    cdef long long[::1] stride, origin, ints, captured
    cdef double[::1] floats, captured_floats
    cdef int[::1] places
    cdef unsigned char[::1] dirty
    cdef public bint any_dirty, exposed

    @cython.locals(places=Py_ssize_t)
    cpdef void reserve(self, Py_ssize_t more)
    @cython.locals(row=Py_ssize_t, word=int)
    cpdef void add(self, Handle handle)
    @cython.locals(word=int, at=Py_ssize_t)
    cpdef void settle(self, Py_ssize_t row) noexcept
    @cython.locals(row=Py_ssize_t, last=Py_ssize_t, slots=Py_ssize_t, moved=Handle, word=int, target=Py_ssize_t, source=Py_ssize_t)
    cpdef void remove(self, Handle handle)
    cpdef void release(self, Handle handle)
    cpdef long long word(self, Py_ssize_t row, int word) noexcept
    cpdef void set_word(self, Py_ssize_t row, int word, long long value) noexcept
    cpdef void mark(self, Py_ssize_t row, bint force) noexcept

cdef unsigned char CHANGED, FORCED
