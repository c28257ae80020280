cimport cython

from tickwire cimport native

cdef long long GOLDEN, LOW_32


@cython.final
cdef class Slots:
    cdef long long* cells
    cdef Py_ssize_t count, mask
    cdef int bits
    cdef dict store

    cdef void allot(self, int bits)
    cdef Py_ssize_t home(self, long long key) noexcept
    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t probe(self, long long key) noexcept
    @cython.locals(cell=cython.longlong)
    cpdef Py_ssize_t find(self, Py_ssize_t index) noexcept
    @cython.locals(store=dict, cells=cython.p_longlong, size=Py_ssize_t, at=Py_ssize_t, key=cython.longlong)
    cpdef void add(self, Py_ssize_t index, Py_ssize_t slot)
    @cython.locals(hole=Py_ssize_t, at=Py_ssize_t)
    cpdef void remove(self, Py_ssize_t index) noexcept
