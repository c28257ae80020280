cimport cython

from tickwire.world.collections.identity cimport are_unchanged
from tickwire.world.storage.table cimport Handle

cdef Py_ssize_t AUDIT_COST, _ALONE

cpdef Py_ssize_t holders_of(list box) except -1


@cython.final
cdef class Tracker:
    cdef readonly Handle handle
    cdef readonly object accessor, kind, wire
    cdef readonly list box
    cdef readonly bint is_changed
    cdef list copy
    cdef object record
    cdef list unclaimed, retried, converted
    cdef long long audit_at
    cdef Py_ssize_t usual_holders

    cpdef object read(self)
    cdef bint is_at_rest(self, dict suspects) except -1
    @cython.locals(is_lent=bint, is_due=bint, is_current=bint)
    cpdef bint audit(self, long long tick) except -1
