cimport cython

from tickwire.world.storage.shape cimport Shape


@cython.final
cdef class History:
    cdef readonly Py_ssize_t depth, width, object_count, capacity
    cdef long long[::1] counts, words
    cdef double[::1] floats
    cdef list objects

    @cython.locals(version=cython.longlong, slot=Py_ssize_t)
    cpdef void clear(self, Py_ssize_t place)
    cpdef bint holds(self, Py_ssize_t place) noexcept
    cdef Py_ssize_t entry(self, Py_ssize_t place, long long version) noexcept
    @cython.locals(count=cython.longlong, version=cython.longlong, ring=Py_ssize_t, oldest=cython.longlong, behind=cython.longlong, guess=cython.longlong)
    cdef long long find(self, Py_ssize_t place, long long tick) noexcept
    @cython.locals(count=cython.longlong, version=cython.longlong, source=Py_ssize_t, target=Py_ssize_t, word=Py_ssize_t, slot=Py_ssize_t)
    cdef Py_ssize_t make_room(self, Py_ssize_t place, long long after) except -1
    cpdef long long held_until(self, Py_ssize_t place) noexcept
    @cython.locals(entry=Py_ssize_t, start=Py_ssize_t, word=Py_ssize_t)
    cpdef tuple newest(self, Py_ssize_t place)
