cimport cython

from tickwire.session cimport prefetch

cdef Py_ssize_t AT_ONCE


@cython.final
cdef class Schedule:
    cdef list lanes
    cdef dict lane_of
    cdef object clock
    cdef double tick_s, lane_s, origin
    cdef long long turn
    cdef readonly dict stirred, watchful

    @cython.locals(last=cython.longlong, turn=cython.longlong, due=dict, lane=list, position=Py_ssize_t, began=double)
    cpdef void run(self, double now)
    cdef void load_ahead(self, list sessions)
    @cython.locals(started_at=double, tick=cython.longlong, last=cython.longlong, began=double)
    cdef bint doze(self, object session, double now) except -1
    @cython.locals(ended=double)
    cdef double rest_if_hogging(self, object session, double began)
