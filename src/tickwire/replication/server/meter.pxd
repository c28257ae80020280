cimport cython

from tickwire.replication cimport structs
from tickwire.replication.structs cimport NodePointer

cdef int ROW, PART_BITS


@cython.final
cdef class Meter:
    cdef long long[::1] totals, notes
    cdef Py_ssize_t capacity, end

    cdef void grow(self)
    @cython.locals(at=Py_ssize_t, row=Py_ssize_t, note=cython.longlong, copies=cython.longlong)
    cdef void settle(self, NodePointer nodes) noexcept
